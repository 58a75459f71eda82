package cli

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/archive"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/memlog"
	"github.com/veratown-bot/veratown/internal/query/audit"
)

// sprungTrap has a member stay at a rule's location for an hour. The rule waits for another,
// through an edit and a crash, and teleports them.
func sprungTrap(t *testing.T) (*actortest.Town, archive.Log) {
	log := memlog.New()
	tn := actortest.New(t, actortest.Options{Log: log})
	tn.Obey(100 * time.Millisecond)
	tn.Join(1, 0, 0)
	tn.Join(2, 4, 5)
	tn.Expect(1, "location add pit xy:5,5", "Added")
	tn.Expect(1, "rule add trap on:\"leave pit\" do:\"say First.\"", "Added")
	_, err := tn.Actors().Do(t.Context(), actors.Request{
		By: "token:editor", Room: actortest.Room, Command: "world save", Wait: time.Minute,
		Args: map[string]any{"kind": "rule", "definition": json.RawMessage(`{"key": "trap", "on": "stay pit 1h", "do": [
			"wait 1h", {"each": "pit", "do": {"one_of": ["map teleport {member} to xy:20,20"]}}]}`)},
	})
	if err != nil {
		t.Fatal(err)
	}
	tn.Position(2, 5, 5)
	tn.Wait(30 * time.Minute)
	tn.Join(3, 9, 9)
	tn.Wait(time.Hour)
	tn.Expect(1, "rule edit trap do:\"say Third.\"")
	tn.Crash()
	tn.Start()
	tn.Wait(time.Hour)
	return tn, log
}

func firstOf(t *testing.T, all []events.Event, eventType string) events.Event {
	t.Helper()
	i := slices.IndexFunc(all, func(e events.Event) bool { return e.Type == eventType })
	if i < 0 {
		t.Fatalf("the log has no %s", eventType)
	}
	return all[i]
}

func wantParts(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in\n%s", part, text)
		}
	}
}

const trapStep = `began step do.2.1.1.1: "map teleport {member} to xy:20,20".`

func TestAuditsLeadFromATeleportToItsRule(t *testing.T) {
	tn, _ := sprungTrap(t)
	var file strings.Builder
	for _, e := range tn.Events() {
		if err := json.NewEncoder(&file).Encode(e); err != nil {
			t.Fatal(err)
		}
	}
	says := func(args ...string) string {
		out, _ := runAudit(t, 0, file.String(), append(args, "--from-file=-")...)
		return out
	}
	for _, from := range []string{"route.started", "rule.fired"} {
		story := says("explain", firstOf(t, tn.Events(), from).ID)
		wantParts(t, story, "#2 entered", "Rule trap, revision 2, fired on stay for #2.", `Its trigger is "stay pit 1h".`,
			"Revision 2 was saved by the API token editor", trapStep, "The rule trap gave !map teleport.", "Began to teleport #2")
	}
	wantParts(t, says("events", "--requester=rule:trap"), "route.started", "rule:trap")
	wantParts(t, says("journal", "--requester=Rule:trap"), "rule:trap", "observed")
	says("verify")
	tn.Expect(1, "audit @2", "rule trap ordered a teleport")
}

func TestExplainFindsARuleAsFarAsAPrunedLogAllows(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	catalog, err := events.NewCatalog(actors.EventTypes()...)
	must(err)
	tn, log := sprungTrap(t)
	all := tn.Events()
	teleport := firstOf(t, all, "route.started")
	for _, cut := range []struct {
		before events.Event
		want   []string
	}{
		{firstOf(t, all[firstOf(t, all, "rule.saved").Position:], "rule.saved"), []string{"saved by the API token editor", "UTC, at position", trapStep}},
		{firstOf(t, all, "rule.fired"), []string{"saved by the API token editor", "before the log was pruned", trapStep}},
		{firstOf(t, all[firstOf(t, all, "rule.stepped").Position:], "rule.stepped"), []string{"Revision 2 was saved by the API token editor", `"stay pit 1h"`, trapStep}},
		{teleport, []string{"on behalf of the rule trap"}},
	} {
		last := all[cut.before.Commit-2]
		old, err := archive.Through(t.Context(), log, last.Position)
		must(err)
		part, err := actors.Fold(t.Context(), old)
		must(err)
		must(log.Prune(t.Context(), events.Base{
			Head: events.Head{Position: last.Position, Hash: last.Hash}, Time: last.Time, Parts: map[string]json.RawMessage{actors.BasePart: part},
		}))
		x, err := audit.Explain(t.Context(), log, &audit.Timeline{Log: log}, catalog, audit.Ref{ID: teleport.ID})
		must(err)
		var story strings.Builder
		for _, line := range x.Lines() {
			fmt.Fprintln(&story, line.Text)
		}
		wantParts(t, story.String(), cut.want...)
	}
}

func TestHistoryNamesTheRuleThatWasSuspended(t *testing.T) {
	tn := actortest.New(t, actortest.Options{})
	tn.Join(1, 0, 0)
	tn.Expect(1, "var define n per:room")
	tn.Expect(1, `rule add loop on:"var n" again:queue do:"var add n 1"`, "Added")
	tn.Command(1, "var set n 1")
	tn.Wait(time.Minute)
	tn.Expect(1, "history rule loop", "changed by rule loop")
}
