package peer

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/memlog"
	"github.com/veratown-bot/veratown/internal/peerlog"
)

type town struct {
	*actortest.Town
	t   *testing.T
	log events.Log
}

func newTown(t *testing.T) town {
	log := memlog.New()
	tn := town{actortest.New(t, actortest.Options{Log: log}), t, log}
	tn.Join(1, 1, 1)
	return tn
}

// adopt imports data, and checks that a dry run foretold it.
func (tn town) adopt(room string, data Data) string {
	tn.t.Helper()
	plan := fmt.Sprint(must(Plan(context.Background(), tn.log, nil, room, data)))
	report := fmt.Sprint(must(Import(tn.t.Context(), tn.Actors(), tn.log, room, data)))
	if plan != report {
		tn.t.Errorf("planned %s\nand did %s", plan, report)
	}
	tn.Wait(time.Second)
	return report
}

func (tn town) section(room, name string) string {
	return string(must(must(actors.ReadWorlds(tn.t.Context(), tn.log, actors.Config{})).Export(room, name))[name])
}

func (tn town) opens(code string) bool {
	count := func() int {
		tn.Wait(15 * time.Second)
		return strings.Count(strings.Join(tn.Trace(), "\n"), "door.open")
	}
	count()
	tn.Say(2, bc.Whisper, "!code "+code)
	return count() > 0
}

func peerTown() Data {
	return Data{
		Locations: []world.Location{{Key: "gate", Region: grid.RegionOf(grid.Point{X: 9, Y: 9})}, {Key: "yard", Region: grid.RegionOf(grid.Point{X: 3, Y: 3})}},
		Doors: []Door{{
			Key: "vault", Tile: grid.Point{X: 10, Y: 10}, Keypad: grid.Point{X: 10, Y: 11}, Locked: "woodlocked", Open: "woodopen",
			Whitelist: []bc.MemberNumber{3}, Codes: map[string]string{"guest": "off", "whitelist": "2468", "admin": "two words"},
		}},
		Chips: map[bc.MemberNumber]int64{2: 35, 3: 7},
	}
}

func TestImportedCodesWorkAndOutliveAnApply(t *testing.T) {
	tn := newTown(t)
	tn.Expect(1, "!feature disable doors", "off")
	if got := tn.adopt(actortest.Room, peerTown()); !strings.Contains(got, "the admin code of door vault: A code has") {
		t.Error(got)
	}
	tn.Expect(1, "!feature enable doors", "on")
	must(tn.Actors().Do(t.Context(), actors.Request{
		Room: actortest.Room, Command: "world apply", Args: map[string]any{"world": world.File{"doors": []byte(`[{"key": "vault", "tile": "xy:10,10", "time": "5s"}]`)}},
	}))
	tn.Join(2, 10, 11)
	if tn.opens("2468") {
		t.Error("the whitelist's code opened the door for a guest")
	}
	if !tn.opens("off") {
		t.Error("the guest's code did nothing")
	}
}

func TestImportKeepsTheOwnersChangesAndPaysOnce(t *testing.T) {
	tn := newTown(t)
	tn.Expect(1, "!location add gate rect:5,5,6,6", "Added")
	if got := tn.adopt(actortest.Room, peerTown()); !strings.Contains(got, "location gate: the room has one") {
		t.Error(got)
	}
	tn.Expect(1, "!location remove yard", "Removed")
	tn.Stop()
	tn.Wait(100 * 24 * time.Hour)
	tn.Start()
	tn.adopt(actortest.Room, peerTown())
	tn.adopt("annex", peerTown())
	if got := tn.section(actortest.Room, "locations"); got != `[{"key":"gate","name":"gate","region":"rect:5,5,6,6"}]` {
		t.Error(got)
	}
	if got := tn.section("annex", "locations"); strings.Count(got, "region") != 2 {
		t.Error(got)
	}
	if ledger, err := tn.Actors().Ledger(t.Context()); err != nil || ledger.House != -42 {
		t.Error(ledger, err)
	}
}

func TestOnlyADoorThatAnImportBeganIsGivenCodes(t *testing.T) {
	for _, begun := range []bool{false, true} {
		tn := newTown(t)
		if begun {
			must(0, tn.Actors().Record(t.Context(), events.ByCLI, peerlog.Imported{Room: actortest.Room, What: "door vault", Begun: true}))
		}
		tn.Expect(1, "!door add vault xy:10,10 keypad:xy:10,11 locked:woodlocked open:woodopen", "Added")
		report := tn.adopt(actortest.Room, peerTown())
		tn.Join(2, 10, 11)
		if tn.opens("off") != begun || strings.Contains(report, "door vault: the room has one") == begun {
			t.Errorf("begun %t: %s", begun, report)
		}
	}
}

func TestImportKeepsTheRoomsGroup(t *testing.T) {
	tn := newTown(t)
	tn.Expect(1, "!group add vault-whitelist 7")
	if got := tn.adopt(actortest.Room, peerTown()); !strings.Contains(got, "door vault: its whitelist would replace the room's group vault-whitelist") {
		t.Error(got)
	}
}

func TestImportManyBalances(t *testing.T) {
	tn := newTown(t)
	data := Data{Chips: map[bc.MemberNumber]int64{500: events.MaxCredits}}
	for n := range bc.MemberNumber(450) {
		data.Chips[n+1] = 1
	}
	got := tn.adopt(actortest.Room, data)
	if paid := len(actortest.Recorded[peerlog.ChipsImported](tn.Town)); !strings.Contains(got, "more credits than a town can hold") || paid != 450 {
		t.Errorf("%d members were paid", paid)
	}
}
