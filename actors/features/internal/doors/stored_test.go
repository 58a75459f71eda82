package doors_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/features/internal/doors"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/memlog"
)

// These tests open logs as the first release wrote them, when the doors' stream and state held the groups too.

const doorStream = "feature/plaza/doors"

var longAgo = time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)

func sealedSecret(t *testing.T) []byte {
	sealed, err := json.Marshal(actortest.Recorded[doors.CodeSet](newScene(t).Town)[0].Secret)
	if err != nil {
		t.Fatal(err)
	}
	return sealed
}

// reopen starts a town on log, in a room whose vault stands open, and checks that it has all that both tests store.
func reopen(t *testing.T, log events.Log) *scene {
	m := grid.NewMap(grid.Always, grid.Cell{Tile: 100, Object: grid.NoObject}).With(grid.Change{At: vault, Tile: 100, Object: open})
	s := &scene{t: t}
	s.Town = actortest.New(t, actortest.Options{Features: s.watcher(), Log: log, Map: m})
	s.Join(admin, 0, 0)
	s.Join(guest, 10, 11)
	s.Join(other, 9, 11)
	s.Wait(3 * time.Second)
	s.shows(locked)
	if found := actortest.Recorded[doors.FoundUnlocked](s.Town); len(found) != 0 {
		t.Errorf("the town did not know that it owed a lock: %v", found)
	}
	s.Expect(guest, "code "+secret, "is open for 1m30s")
	s.Expect(other, "door open", "is open")
	s.Expect(admin, "group remove staff", "door vault uses group staff")
	return s
}

const (
	oldVault   = `{"key":"vault","tile":"xy:10,10","time":"1m30s","access":["code","group:staff"]}`
	oldStaff   = `{"key":"staff","members":[7,3]}`
	oldOpening = `{"door":"vault","at":%s,"locked":4012,"open":4010}`
)

func opening(t *testing.T) string {
	at, err := json.Marshal(vault)
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprintf(oldOpening, at)
}

func TestAnOldLogOpensWhole(t *testing.T) {
	sealed, log, hash := sealedSecret(t), memlog.New(), ""
	for i, old := range [][2]string{
		{"group.saved", oldStaff},
		{"door.saved", oldVault},
		{"door.closed", opening(t)},
		{"door.code_set", fmt.Sprintf(`{"door":"vault","name":"guest","secret":%s}`, sealed)},
		{"door.saved", `{"key":"side","tile":"xy:20,20"}`},
		{"door.code_set", fmt.Sprintf(`{"door":"side","name":"guest","secret":%s}`, sealed)},
		{"door.removed", `{"key":"side"}`},
		{"door.opening", opening(t)},
	} {
		n := uint64(i + 1)
		id := events.NewID(longAgo, n)
		e := events.Event{
			Position: n, Commit: n, Stream: doorStream, Version: n, Type: old[0], Schema: 1,
			Time: longAgo, ID: id, Correlation: id, By: events.ByCLI, Data: json.RawMessage(old[1]),
		}
		e.Hash = e.Sum(hash)
		hash = e.Hash
		if err := log.Append(t.Context(), []events.Event{e}); err != nil {
			t.Fatal(err)
		}
	}
	s := reopen(t, log)
	s.Command(admin, "door add side xy:20,20")
	s.Expect(admin, "door show side", "Codes: none")
}

func TestAnOldBaseOpensWhole(t *testing.T) {
	head := events.Head{Position: 9, Hash: strings.Repeat("ab", 32)}
	state := fmt.Sprintf(`{"doors":{"vault":%s},"codes":{"vault":[{"name":"guest","secret":%s}]},"member_groups":{"groups":{"staff":%s}},"owed":[%s]}`,
		oldVault, sealedSecret(t), oldStaff, opening(t))
	part := fmt.Sprintf(`{"format":1,"book":{"Head":{"position":9,"hash":%q},"Streams":{%q:{"Version":9,"State":{"of":%s}}},"Actions":{}}}`,
		head.Hash, doorStream, state)
	log := memlog.New()
	if err := log.Prune(t.Context(), events.Base{Head: head, Time: longAgo, Parts: map[string]json.RawMessage{"streams": json.RawMessage(part)}}); err != nil {
		t.Fatal(err)
	}
	reopen(t, log)
}
