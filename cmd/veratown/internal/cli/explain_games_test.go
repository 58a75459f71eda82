package cli

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/archive"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/memlog"
	"github.com/veratown-bot/veratown/internal/query/audit"
)

const ferryScript = `export default {
	commands: {
		ride: { run(g, { member }) {
			g.charge(member, 3);
			g.state.cargo = "x".repeat(500_000); // which is staged
			g.do` + "`map teleport ${member} to xy:20,20`" + `;
			g.after(3600, "back", member.number);
		} },
		tip: { private: true, run(g) { g.state.tipped = true; } },
	},
	timers: { back(g, n) {
		g.pay(n, 1);
		g.do` + "`map teleport ${n} to xy:21,21`; g.do`map teleport ${n} to xy:22,22`" + `;
	} },
};`

// ferried has a token install a game's second version, an admin switch it off and on, and member 2
// ride. An hour later a timer pays and moves them, and a crash comes before its last teleport.
func ferried(t *testing.T) (*actortest.Town, archive.Log) {
	log := memlog.New()
	tn := actortest.New(t, actortest.Options{Log: log})
	tn.Obey(100 * time.Millisecond)
	tn.Join(1, 0, 0)
	tn.Join(2, 4, 5)
	for _, install := range [][2]string{{"token:first", "1.0.0"}, {"token:second", "1.1.0"}} {
		g := world.Game{Key: "ferry", Name: "Ferry", Version: install[1], May: []string{"map teleport", "credits charge"}, Files: map[string]string{"game.js": ferryScript}}
		request := actors.Request{By: install[0], Room: actortest.Room, Command: "game add", Wait: time.Minute, Args: map[string]any{"game": g}}
		if _, err := tn.Actors().Do(t.Context(), request); err != nil {
			t.Fatal(err)
		}
	}
	for _, line := range []string{"game disable ferry", "game enable ferry", "credits grant @2 10"} {
		tn.Expect(1, line)
	}
	tn.Expect(2, "ride")
	tn.Expect(2, "tip")
	tn.Obey(0)
	tn.Wait(time.Hour)
	tn.Crash()
	tn.Obey(100 * time.Millisecond)
	tn.Start()
	tn.Wait(time.Minute)
	return tn, log
}

func lastOf(all []events.Event, eventType string) events.Event {
	for _, e := range slices.Backward(all) {
		if e.Type == eventType {
			return e
		}
	}
	return events.Event{}
}

func TestAuditsLeadFromATeleportOrAPaymentToItsGame(t *testing.T) {
	tn, _ := ferried(t)
	all := tn.Events()
	var file strings.Builder
	for _, e := range all {
		if err := json.NewEncoder(&file).Encode(e); err != nil {
			t.Fatal(err)
		}
	}
	says := func(args ...string) string {
		out, _ := runAudit(t, 0, file.String(), append(args, "--from-file=-")...)
		return out
	}
	origin := []string{"This version was installed by the API token second", "Revision 4 was saved by #1"}
	wantParts(t, says("explain", firstOf(t, all, "route.started").ID), append(origin,
		"#2, not a room admin, asked for !ferry ride", "commands.ride of game ferry 1.1.0", "The game ferry gave !map teleport.")...)
	wantParts(t, says("explain", lastOf(all, events.CreditsMoved{}.EventType()).ID), append(origin, "timers.back of game ferry 1.1.0", "on behalf of the game ferry")...)
	wantParts(t, says("explain", lastOf(all, "route.started").ID), append(origin, "Before a restart, timers.back of version 1.1.0 had asked for it")...)

	tip := all[slices.IndexFunc(all, func(e events.Event) bool { return e.By == events.BySealed })]
	if story := says("explain", tip.ID); strings.Contains(story, "#2") || !strings.Contains(story, "A member gave the private command !ferry tip.") {
		t.Errorf("a private command:\n%s", story)
	}
	wantParts(t, says("events", "--requester=sealed"), "Ran commands.tip of game ferry 1.1.0: changed its data.")
	wantParts(t, says("journal", "--requester=Game:ferry"), "game:ferry", "observed")
	wantParts(t, says("events", "--type=game.staged"), "Staged a part")
	says("verify")
	tn.Expect(1, "audit @2", "game ferry ordered a teleport")

	t.Setenv(config.KeyEnv, strings.Repeat("5eed", 16)) // actortest's
	wantParts(t, says("explain", tip.ID, "--unseal"), "The town key shows that #2 gave it.")
	t.Setenv(config.KeyEnv, strings.Repeat("0", 64))
	runAudit(t, 1, file.String(), "explain", tip.ID, "--unseal", "--from-file=-")
}

func TestExplainFindsAGamesInstallerInAPrunedLog(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	catalog, err := events.NewCatalog(actors.EventTypes()...)
	must(err)
	tn, log := ferried(t)
	all := tn.Events()
	tip := all[slices.IndexFunc(all, func(e events.Event) bool { return e.By == events.BySealed })]
	last := all[lastOf(all, "game.saved").Commit-2]
	old, err := archive.Through(t.Context(), log, last.Position)
	must(err)
	part, err := actors.Fold(t.Context(), old)
	must(err)
	must(log.Prune(t.Context(), events.Base{
		Head: events.Head{Position: last.Position, Hash: last.Hash}, Time: last.Time, Parts: map[string]json.RawMessage{actors.BasePart: part},
	}))
	x, err := audit.Explain(t.Context(), log, &audit.Timeline{Log: log}, catalog, audit.Ref{ID: tip.ID})
	must(err)
	wantParts(t, x.Nodes[len(x.Nodes)-1].Text, "installed by the API token second", "before the log was pruned. Revision 4 was saved by #1")
}
