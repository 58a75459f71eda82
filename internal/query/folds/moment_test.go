package folds_test

import (
	"context"
	"encoding/json"
	"errors"
	"iter"
	"testing"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/query/folds"
	"github.com/veratown-bot/veratown/internal/testkit/logtest"
)

// A tailOf is a log that can't be read before a position.
type tailOf struct {
	events.Reader
	start uint64
}

func (l tailOf) Read(ctx context.Context, from uint64) iter.Seq2[events.Event, error] {
	if from < l.start {
		return func(yield func(events.Event, error) bool) { yield(events.Event{}, errors.New("read too far back")) }
	}
	return l.Reader.Read(ctx, from)
}

// Pruned logs hold this text, so it must never stop being read.
const storedMoment = `{"head":{"position":8,"hash":"h"},"time":"2026-01-01T12:00:00Z","rooms":{"plaza":{"epoch":1,"name":"Plaza","self":9,` +
	`"admins":[9,1],"members":{"2":[1,0]},"routes":[{"id":"r","by":"member:1","member":2,"requester":1,"mode":"walk","from":[0,0],"goal":[2,0],` +
	`"generation":1,"tiles":[[2,0]]}]}},"ledger":{"house":-5,"members":{"2":{"available":5,"reserved":0}}}}`

func TestMomentIsAStoredFormat(t *testing.T) {
	room, member := events.RoomStream("plaza"), coreevent.MemberStream("plaza", 2)
	first, goal := grid.Point{X: 1}, grid.Point{X: 2}
	var w logtest.Writer
	commit := w.Commit(t,
		logtest.Entry{Stream: room, Data: coreevent.RoomEntered{Name: "Plaza", Self: 9, Epoch: 1}},
		logtest.Entry{Stream: room, Data: coreevent.AdminsChanged{Admins: []bc.MemberNumber{9, 1}}},
		logtest.Entry{Stream: member, By: "member:1", Data: events.RouteStarted{Member: 2, Requester: 1, Mode: events.Walk, Goal: goal}},
		logtest.Entry{Stream: member, Data: coreevent.RouteChanged{Route: "r", Generation: 1, Tiles: []grid.Point{first, goal}}},
		logtest.Entry{Stream: member, Data: coreevent.RouteStepped{Route: "r", At: first}},
		logtest.Entry{Stream: room, Data: coreevent.MemberMoved{Member: 2, At: &first}},
		logtest.Entry{Data: events.CreditsMoved{Entries: []events.Entry{{Member: 2, Amount: 5}, {Amount: -5}}}},
		logtest.Entry{Data: coreevent.TownReleased{}},
	)
	commit[2].ID, commit[7].Hash = "r", "h"
	var m folds.Moment
	for _, e := range commit {
		must(t, m.Apply(e))
	}
	if got, _ := json.Marshal(m); string(got) != storedMoment {
		t.Errorf("got  %s\nwant %s", got, storedMoment)
	}
	if m.Apply(commit[6]) == nil {
		t.Error("an event was applied twice")
	}

	base := events.Base{Head: m.Head, Parts: map[string]json.RawMessage{folds.MomentPart: []byte(storedMoment)}}
	again, err := folds.MomentFrom(base)
	must(t, err)
	must(t, again.Apply(w.Commit(t, logtest.Entry{Stream: member, Data: events.RouteStopped{Route: "r"}})[0]))
	if routes := again.Rooms["plaza"].Routes; len(routes) != 0 || again.Ledger.Members[2].Available != 5 {
		t.Errorf("went on to %+v with routes %+v", again, routes)
	}
	if _, err := folds.MomentFrom(events.Base{Head: m.Head}); err == nil {
		t.Error("a base without a moment was taken")
	}
}
