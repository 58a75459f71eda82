package cli

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/app"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/sqlitelog"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/query/folds"
	"github.com/veratown-bot/veratown/internal/testkit/logtest"
)

// pastTown returns a data directory in which event N came N-1 seconds after noon
// on 2026-01-01. If base is not 0, the log is pruned up to there.
func pastTown(t *testing.T, base uint64) string {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir := t.TempDir()
	log, err := sqlitelog.Open(t.Context(), dir)
	check(err)
	defer log.Close()
	var w logtest.Writer
	var m folds.Moment
	add := func(stream string, d events.Data) string {
		e := w.Append(t, log, logtest.Entry{Stream: stream, By: "member:1", Data: d})[0]
		check(m.Apply(e))
		if e.Position == base {
			part, _ := json.Marshal(m)
			check(log.Prune(t.Context(), events.Base{Head: m.Head, Time: m.Time, Parts: map[string]json.RawMessage{folds.MomentPart: part}}))
		}
		return e.ID
	}
	const room, member = "room/plaza", "member/plaza/2"
	start, goal := grid.Point{X: 3, Y: 3}, grid.Point{X: 4, Y: 3}
	add(room, coreevent.RoomEntered{Name: hostileText, Self: 9, Epoch: 1})
	add(room, coreevent.MapSet{Map: grid.NewMap(grid.Always, grid.Cell{Tile: 100, Object: grid.NoObject}).MapData()})
	add(room, coreevent.AdminsChanged{Admins: []bc.MemberNumber{9, 1}})
	add("wallet/2", events.CreditsMoved{Kind: events.Grant, Member: 2, Amount: 50, Entries: []events.Entry{{Member: 2, Amount: 50}, {Amount: -50}}})
	add(room, coreevent.MemberMoved{Member: 2, At: &start})
	route := add(member, events.RouteStarted{Member: 2, Requester: 1, Mode: events.Walk, From: start, Goal: goal})
	add(member, coreevent.RouteChanged{Route: route, Tiles: []grid.Point{goal}})
	add(room, coreevent.MemberMoved{Member: 2, At: &goal, Source: coreevent.SourceCommand})
	add(member, events.RouteStopped{Route: route, Member: 2, Reason: events.Completed})
	add("wallet/2", events.CreditsMoved{Kind: events.Reserve, Member: 2, Amount: 20, Entries: []events.Entry{{Member: 2, Amount: -20}, {Member: 2, Reserved: true, Amount: 20}}})
	return dir
}

func wantInOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%q is missing from its place in:\n%s", part, text)
		}
	}
}

func TestBalancesAtAnyMoment(t *testing.T) {
	dir := pastTown(t, 0)
	export, _ := runAudit(t, 0, "", "events", "--data", dir, "--json")
	const before, after = `{"member":2,"available":50,"reserved":0}`, `{"member":2,"available":30,"reserved":20}`
	for flag, want := range map[string]string{
		"--at=now": after, "--at=2026-01-01": after, "--at=2026-01-01 12:00:09": after, "--member=@2": after,
		"--at=9": before, "--at=2026-01-01 12:00:08": before, "--at=3": "", "--at=2025-12-31": "",
		"--member=7": `{"member":7,"available":0,"reserved":0}`,
	} {
		for _, from := range []string{"--data=" + dir, "--from-file=-"} {
			if got, _ := runAudit(t, 0, export, "balances", from, "--json", "--utc", flag); strings.TrimSpace(got) != want {
				t.Errorf("%s %s: got %q, want %q", from, flag, got, want)
			}
		}
	}
}

func TestReplayShowsAMoment(t *testing.T) {
	dir := pastTown(t, 0)
	out, _ := runAudit(t, 0, "", "replay", "--data", dir, "--utc", "--at", "2026-01-01 12:00:06", "--room", "Plaza")
	wantInOrder(t, out, "position 7, 2026-01-01 12:00:06.000 UTC", "@a", "Admins: #9, #1",
		"Route: #2, walk from 3,3 to 4,3, steps left: 1, ordered by member:1", "@a #2 at 3,3", "#2      50")
	if strings.ContainsAny(out, "\x1b\u009b\u202e\r") {
		t.Errorf("the room's name can steer a terminal: %q", out)
	}
	out, _ = runAudit(t, 0, "", "replay", "--data", dir, "--at", "9", "--json")
	wantInOrder(t, out, `{"position":9,`, `"members":[{"member":2,"at":[4,3]}],"routes":[]`, `"available":50`)
}

func TestReplayPlaysInTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, began := pastTown(t, 0), time.Now()
		out, _ := runAudit(t, 0, "", "replay", "--data", dir, "--from", "4", "--to", "9", "--speed", "4")
		wantInOrder(t, out, "position 4", "Began to walk #2", "#2 was moved to 4,3", "completed", "position 9", "@a #2 at 4,3")
		if took := time.Since(began); took != time.Second {
			t.Errorf("four seconds took %v at four times their speed", took)
		}
		out, _ = runAudit(t, 0, "", "replay", "--data", dir, "--from", "7", "--json")
		if got := auditRows(t, out); got != "7 8 9 10" {
			t.Errorf("got the moments %s", got)
		}
	})
}

func TestReplayRefusals(t *testing.T) {
	dir := pastTown(t, 5)
	for _, test := range []struct {
		status      int
		flags, want string
	}{
		{1, "--at=4", "pruned"},
		{1, "--at=2026-01-01T12:00:03Z", "earliest moment left is position 5"},
		{0, "--at=2026-01-01T12:00:04Z", ""},
		{1, "--at=11", "the log ends at 10"},
		{1, "--at=now --room=inn", "it has plaza"},
		{2, "--at=tuesdayish", "is not a time"},
		{2, "--at=6 --speed=2", "cannot be used"},
		{2, "--from=9 --to=6", "must not be after"},
		{2, "--from=6 --speed=0", "more than 0"},
		{2, "", "say which moment"},
	} {
		_, got := runAudit(t, test.status, "", append([]string{"replay", "--data", dir}, strings.Fields(test.flags)...)...)
		wantInOrder(t, got, test.want)
	}
}

func TestRebuildWithAndWithoutABot(t *testing.T) {
	dir := pastTown(t, 0)
	rebuild := func(args ...string) string {
		out, _ := runAudit(t, 0, "", append([]string{"rebuild", "--data", dir, "--json"}, args...)...)
		return out
	}
	wantInOrder(t, rebuild("--status"), `"journal","position":0,"lag":10`)
	wantInOrder(t, rebuild("Rooms"), `"rooms","position":10,"lag":0`)
	wantInOrder(t, rebuild("--status"), `"journal","position":0,"lag":10`, `"rooms","position":10,"lag":0`)
	runAudit(t, 2, "", "rebuild", "--data", dir, "ledger")
	runAudit(t, 1, "", "rebuild", "--data", t.TempDir())

	bot, err := app.Start(t.Context(), &config.Config{Data: dir}, app.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = bot.Stop() }()
	head, _ := bot.Log().Head(t.Context())
	done := fmt.Sprintf(`"position":%d,"lag":0}`, head.Position)
	wantInOrder(t, rebuild(), done, done, done)
	wantInOrder(t, rebuild("--status"), done, done, done)
}
