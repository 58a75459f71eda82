package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/sqlitelog"
)

// A town's clock is right on 1 January, wrong by a year on the 3rd, and right again
// on the 5th and the 7th. On each of those days a member gives one command.
func TestAuditsAfterAWrongClock(t *testing.T) {
	for name, wrong := range map[string]time.Duration{"ahead": 365 * 24 * time.Hour, "behind": -365 * 24 * time.Hour} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { auditAfterWrongClock(t, wrong) })
		})
	}
}

func auditAfterWrongClock(t *testing.T, wrong time.Duration) {
	dir := t.TempDir()
	log, err := sqlitelog.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	tn := actortest.New(t, actortest.Options{Log: log})
	for day, jump := range []time.Duration{0, wrong, -wrong, 0} {
		tn.JumpClock(jump)
		if day > 0 {
			tn.Start()
		}
		tn.Join(2, 3, 5)
		tn.Command(2, "credits")
		tn.Stop()
		tn.Wait(48 * time.Hour)
	}
	var commands []events.Event
	for _, e := range tn.Events() {
		if e.Type == "command.received" {
			commands = append(commands, e)
		}
	}
	if err := log.Close(); err != nil || len(commands) != 4 {
		t.Fatalf("%d commands, and %v", len(commands), err)
	}
	time.Sleep(time.Until(tn.Now()))
	export := filepath.Join(t.TempDir(), "town.jsonl")
	runAudit(t, 0, "", "export", "--data", dir, export)
	runAudit(t, 0, "", "rebuild", "--data", dir)

	onDays := func(from string, want string, period ...string) {
		t.Helper()
		for _, listing := range [][]string{{"events", "--type=command.received"}, {"journal", "--type=reply"}} {
			out, _ := runAudit(t, 0, "", append(append(listing, from, "--json", "--utc", "--requester=2"), period...)...)
			var days strings.Builder
			for i, c := range commands {
				if strings.Contains(out, c.ID) {
					fmt.Fprint(&days, 1+2*i)
				}
			}
			if got := days.String(); got != want {
				t.Errorf("%s %s %s has the commands of days %q, want %q", listing[0], from, period, got, want)
			}
		}
	}
	for _, from := range []string{"--data=" + dir, "--from-file=" + export} {
		runAudit(t, 0, "", "verify", from)
		onDays(from, "157", "--since=2026-01-01", "--until=2026-01-08")
		onDays(from, "5", "--since=2026-01-02", "--until=2026-01-05")
		for i, c := range commands {
			if out, _ := runAudit(t, 0, "", "explain", from, c.ID); !strings.Contains(out, "whisper") {
				t.Errorf("explain %s of command %d:\n%s", from, i, out)
			}
			var moment struct{ Position uint64 }
			out, _ := runAudit(t, 0, "", "replay", from, "--json", "--at", c.Time.Add(time.Hour).Format(time.RFC3339))
			if err := json.Unmarshal([]byte(out), &moment); err != nil || moment.Position < c.Position || i < 3 && moment.Position >= commands[i+1].Position {
				t.Errorf("replay %s an hour after event %d is at %d (%v)", from, c.Position, moment.Position, err)
			}
		}
	}

	runAudit(t, 0, "", "prune", "--data", dir, "--utc", "--before", "2026-01-06")
	runAudit(t, 0, "", "verify", "--data", dir)
	onDays("--data="+dir, "157", "--since=2026-01-01", "--until=2026-01-08")
	if err := os.RemoveAll(filepath.Join(dir, "archive")); err != nil {
		t.Fatal(err)
	}
	onDays("--data="+dir, "7")
}
