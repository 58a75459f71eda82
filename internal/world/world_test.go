package world_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/memlog"
	"github.com/veratown-bot/veratown/internal/operate"
	"github.com/veratown-bot/veratown/internal/testsize"
	"github.com/veratown-bot/veratown/internal/world"
	"github.com/veratown-bot/veratown/internal/world/place"
)

const (
	gate  = `"locations": [{"key": "gate", "region": "rect:5,5,6,6"}]`
	whole = `{` + gate + `, "rules": [{"key": "hi", "location": "gate", "whisper": "Welcome."}],
		"groups": [{"key": "staff", "members": [2]}], "doors": [{"key": "vault", "tile": "xy:10,10", "access": ["group:staff"]}]}`
)

type town struct {
	*actortest.Town
	t   *testing.T
	log events.Log
}

func newTown(t *testing.T, seed uint64) town {
	log := memlog.New()
	tn := town{actortest.New(t, actortest.Options{Log: log, Seed: seed}), t, log}
	tn.Join(1, 1, 1)
	return tn
}

func parse(text string) (w world.World) {
	if err := json.Unmarshal([]byte(text), &w); err != nil {
		panic(err)
	}
	return w
}

func (tn town) apply(text string) {
	tn.t.Helper()
	diff, err := operate.ApplyWorld(tn.t.Context(), tn.Actors(), events.ByCLI, actortest.Room, parse(text))
	if err != nil || diff.Problems != nil {
		tn.t.Fatal(diff, err)
	}
	tn.Wait(time.Second)
}

func (tn town) worlds() operate.Worlds {
	w, err := operate.ReadWorlds(tn.t.Context(), tn.log)
	if err != nil {
		tn.t.Fatal(err)
	}
	return w
}

func (tn town) hears(n bc.MemberNumber, want string) {
	tn.t.Helper()
	tn.Wait(3 * time.Second)
	if got := strings.Join(tn.Replies(n), "\n"); !strings.Contains(got, want) {
		tn.t.Errorf("%s heard %q, want %q", n, got, want)
	}
}

func (tn town) count(eventType string) (n int) {
	for _, e := range tn.Events() {
		if e.Type == eventType {
			n++
		}
	}
	return n
}

func (tn town) adopt(room string, p world.Peer) string {
	tn.t.Helper()
	report, err := operate.ImportPeer(tn.t.Context(), tn.Actors(), events.ByCLI, room, p)
	if err != nil {
		tn.t.Fatal(err)
	}
	tn.Wait(time.Second)
	return fmt.Sprint(report)
}

func peerTown() world.Peer {
	return world.Peer{
		Locations: []place.Location{{Key: "gate", Region: grid.RegionOf(grid.Point{X: 9, Y: 9})}, {Key: "yard", Region: grid.RegionOf(grid.Point{X: 3, Y: 3})}},
		Doors: []world.PeerDoor{{
			Key: "vault", Tile: grid.Point{X: 10, Y: 10}, Keypad: grid.Point{X: 10, Y: 11}, Locked: "woodlocked", Open: "woodopen",
			Whitelist: []bc.MemberNumber{3}, Codes: map[string]string{"guest": "1357", "whitelist": "2468", "admin": "two words"},
		}},
		Chips: map[bc.MemberNumber]int64{2: 35, 3: 7},
	}
}

func TestApplyTakesEffectAtOnce(t *testing.T) {
	tn := newTown(t, 0)
	tn.Join(2, 4, 5)
	tn.Join(3, 6, 6)
	tn.apply(whole)
	if tn.count("location.entered") != 1 {
		t.Error("the member who stood in the new location is not in it")
	}
	tn.Position(2, 5, 5)
	tn.hears(2, "Welcome.")
	if got := tn.Replies(3); len(got) > 0 {
		t.Errorf("an edit greeted someone: %q", got)
	}
}

func TestApplyToDisabledFeature(t *testing.T) {
	tn := newTown(t, 0)
	tn.Command(1, "!feature disable locations")
	tn.apply(`{` + gate + `}`)
	tn.Command(1, "!feature enable locations")
	tn.Command(1, "!location list")
	tn.hears(1, "rect:5,5,6,6")
}

func TestApplyWaitsForFeaturesThatLoad(t *testing.T) {
	for seed := range uint64(8) {
		tn := newTown(t, seed)
		tn.Crash()
		tn.Pause(true)
		tn.Start()
		tn.apply(whole)
		tn.Pause(false)
		if tn.count("door.saved") != 1 {
			t.Errorf("seed %d: the door was saved %d times", seed, tn.count("door.saved"))
		}
	}
}

func TestExportWithDanglingReferenceApplies(t *testing.T) {
	tn := newTown(t, 0)
	tn.apply(whole)
	tn.Command(1, "!location remove gate")
	w := tn.worlds()
	if diff := w.Plan(actortest.Room, w.Export(actortest.Room)); diff.Changes != nil || diff.Problems != nil {
		t.Error(diff)
	}
}

func TestImportedCodesWorkAndOutliveAnApply(t *testing.T) {
	tn := newTown(t, 0)
	if got := tn.adopt(actortest.Room, peerTown()); !strings.Contains(got, "the admin code of door vault: A code has") {
		t.Error(got)
	}
	tn.apply(`{"doors": [{"key": "vault", "tile": "xy:10,10", "time": "5s"}]}`)
	if diff := tn.worlds().Plan(actortest.Room, parse(`{"groups": []}`)); !strings.Contains(fmt.Sprint(diff), "its code whitelist is for group") {
		t.Error(diff)
	}
	tn.Join(2, 10, 11)
	sent := func() (n int) {
		tn.Wait(3 * time.Second)
		for _, line := range tn.Trace() {
			n += strings.Count(line, "door.open")
		}
		return n
	}
	before := sent()
	if tn.Say(2, bc.Whisper, "!code 2468"); sent() != before {
		t.Error("the whitelist's code opened the door for a guest")
	}
	if tn.Say(2, bc.Whisper, "!code 1357"); sent() == before {
		t.Errorf("the guest's code did nothing:\n%s", strings.Join(tn.Trace(), "\n"))
	}
}

func TestImportKeepsTheOwnersChangesAndPaysOnce(t *testing.T) {
	tn := newTown(t, 0)
	tn.apply(`{` + gate + `}`)
	if got := tn.adopt(actortest.Room, peerTown()); !strings.Contains(got, "location gate: the room has one") {
		t.Error(got)
	}
	tn.Command(1, "!location remove yard")
	tn.Stop()
	tn.Wait(100 * 24 * time.Hour)
	tn.Start()
	tn.adopt(actortest.Room, peerTown())
	tn.adopt("annex", peerTown())
	w := tn.worlds()
	if got := fmt.Sprint(w.Export(actortest.Room).Locations, len(w.Export("annex").Locations)); got != "[{gate gate rect:5,5,6,6  false}] 2" {
		t.Error(got)
	}
	if ledger, err := tn.Actors().Ledger(t.Context()); err != nil || ledger.House != -42 {
		t.Error(ledger, err)
	}
}

func TestImportManyBalances(t *testing.T) {
	tn := newTown(t, 0)
	p := world.Peer{Chips: map[bc.MemberNumber]int64{500: events.MaxCredits}}
	for n := range bc.MemberNumber(450) {
		p.Chips[n+1] = 1
	}
	if got := tn.adopt(actortest.Room, p); !strings.Contains(got, "more credits than a town can hold") || tn.count("peer.chips_imported") != 450 {
		t.Errorf("%d members were paid", tn.count("peer.chips_imported"))
	}
}

func TestAFullWorldFitsOneCommitAndTooManyChangesAreRefused(t *testing.T) {
	if testsize.Pick(true, false) {
		t.Skip("`make test-full` runs this")
	}
	full := func(prefix string) string {
		list := func(n int, format string) string {
			items := make([]string, n)
			for i := range items {
				items[i] = strings.NewReplacer("KEY", fmt.Sprint(prefix, i), "TILE", fmt.Sprintf("xy:%d,%d", i%40, 10+i/40)).Replace(format)
			}
			return "[" + strings.Join(items, ",") + "]"
		}
		return `{"locations": ` + list(500, `{"key": "KEY", "region": "TILE"}`) +
			`, "groups": ` + list(200, `{"key": "KEY", "members": [2]}`) +
			`, "doors": ` + list(200, `{"key": "KEY", "tile": "TILE", "disabled": true}`) +
			`, "destinations": ` + list(100, `{"key": "KEY", "location": "KEY"}`) +
			`, "rules": ` + list(200, `{"key": "KEY", "location": "KEY", "whisper": "`+strings.Repeat("w", 400)+`"}`) + `}`
	}
	tn := newTown(t, 0)
	tn.apply(full("a"))
	_, err := operate.ApplyWorld(t.Context(), tn.Actors(), events.ByCLI, actortest.Room, parse(full("b")))
	if err == nil || !strings.Contains(err.Error(), "2400 changes") || tn.count("location.saved") != 500 {
		t.Errorf("%d locations were saved; error: %v", tn.count("location.saved"), err)
	}
}

func TestCrashLeavesAllOrNothing(t *testing.T) {
	// A town that has crashed never answers, so the test does not wait for that.
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for n := range 5 {
		tn := newTown(t, 0)
		tn.CrashAfter(n + 1)
		_, _ = operate.ApplyWorld(ctx, tn.Actors(), events.ByCLI, actortest.Room, parse(whole))
		if tn.Wait(time.Second); tn.Running() {
			tn.Crash()
		}
		tn.Start()
		w := tn.worlds().Export(actortest.Room)
		if got := len(w.Rules) + len(w.Doors) + len(w.Locations) + len(w.Groups); got != 4 && (got != 0 || n == 4) {
			t.Errorf("a crash after %d events left %v", n+1, w)
		}
	}
}
