package movement

import (
	"encoding/json"
	"strconv"
	"testing"
	"time"
)

func TestFullBookForgetsTheOldestThatIsOver(t *testing.T) {
	var b book
	b.Evolve(Submitted{Command: "open"})
	for i := range maxCommands + 1 {
		b.Evolve(Submitted{Command: strconv.Itoa(i)})
		b.Evolve(Progressed{Command: strconv.Itoa(i), State: finished})
	}
	if len(b.Commands) != maxCommands+1 || b.byID("open") == nil || b.byID("0") != nil || b.byID("1") == nil {
		t.Errorf("it holds %d, beginning with %s and %s", len(b.Commands), b.Commands[0].Command, b.Commands[1].Command)
	}
}

func TestFullBookRefusesANewKeyAndForgetsNone(t *testing.T) {
	var b book
	now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	for i := range maxKeys {
		id := strconv.Itoa(i)
		b.Evolve(Submitted{Command: id, Key: id, At: now})
		b.Evolve(Progressed{Command: id, State: finished})
	}
	last := now.Add(keyLifetime - time.Second)
	if first, err := b.byKey("0", last); first == nil || err != nil {
		t.Errorf("the oldest key gives %v and %v", first, err)
	}
	if _, err := b.byKey("new", last); err == nil || rejectionOf(err).Reason != "too_many_keys" {
		t.Errorf("a new key gives %v", err)
	}
	if _, err := b.byKey("new", now.Add(keyLifetime)); err != nil {
		t.Errorf("once the others have expired, a new key gives %v", err)
	}
}

func TestKeysFollowAClockThatIsSetBack(t *testing.T) {
	var b book
	now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	b.Evolve(Submitted{Command: "early", Key: "k", At: now.AddDate(1, 0, 0)})
	b.Evolve(Progressed{Command: "early", State: finished})
	b.Evolve(Submitted{Command: "next", At: now})
	if first, _ := b.byKey("k", now.Add(time.Hour)); first == nil {
		t.Error("the key is forgotten")
	}
	b.Evolve(Submitted{Command: "last", At: now.Add(keyLifetime)})
	if b.byID("early") != nil {
		t.Error("the key is kept for a year")
	}
}

// The digest is of the JSON that the first release made of the same move.
func TestAMoveKeepsItsStoredDigest(t *testing.T) {
	const stored = `{"Kind":"walk","Member":2,"Members":null,"Leader":0,"To":"xy:5,5","Via":null,"Direction":"",` +
		`"Tiles":null,"MapGeneration":0,"Limit":0,"Replan":true}`
	r, err := readRequest([]byte(`{"kind":"walk","member":2,"to":"xy:5,5","via":[],"tiles":[],"replan":true}`))
	if err != nil || digest(r) != digest(json.RawMessage(stored)) {
		t.Errorf("got %+v and %v", r, err)
	}
}
