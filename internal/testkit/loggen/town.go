package loggen

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/events"
)

// A town interleaves scenes on a clock of its own, and chains their events.
type town struct {
	crowd
	random *rand.Rand
	start  time.Time
	now    time.Duration
	agenda []turn // by time, and then in the order of planning
	// spare counts the events that no scene has yet claimed. A scene claims all of
	// its own when it begins, so the log has its exact length and nothing is open.
	spare int
	seq   uint64

	versions map[string]uint64 // nil in a rehearsal
	head     events.Head
	commit   []events.Event
}

type turn struct {
	at  time.Duration
	run func()
}

// A cause is what an event inherits. The zero cause begins a correlation.
type cause struct{ correlation, id, by string }

func newTown(o Options, start time.Time) *town {
	return &town{random: rand.New(rand.NewPCG(o.Seed, 0)), start: start, spare: o.Events, crowd: newCrowd()} //nolint:gosec // a seed must replay
}

// play runs the town to its end, unless turnOver returns false.
func (t *town) play(turnOver func() bool) bool {
	t.open()
	for len(t.agenda) > 0 {
		next := t.agenda[0]
		t.agenda, t.now = slices.Delete(t.agenda, 0, 1), next.at
		next.run()
		if !turnOver() {
			return false
		}
	}
	t.close()
	return true
}

// after plans a turn for some time from least to most milliseconds ahead.
func (t *town) after(least, most int, run func()) {
	at := t.now + time.Duration(least+t.random.IntN(most-least+1))*time.Millisecond
	i, _ := slices.BinarySearchFunc(t.agenda, at+1, func(u turn, at time.Duration) int { return cmp.Compare(u.at, at) })
	t.agenda = slices.Insert(t.agenda, i, turn{at, run})
}

// claim reports whether the log has room for n more events, and takes it if so.
func (t *town) claim(n int) bool {
	if n > t.spare {
		return false
	}
	t.spare -= n
	return true
}

// record adds an event, and returns the cause of whatever it leads to.
func (t *town) record(stream string, c cause, d events.Data) cause {
	random := t.random.Uint64()
	if t.versions == nil {
		return c
	}
	schema, data, err := events.Encode(d)
	if err != nil {
		panic(err) // the scenes use only types that encode
	}
	now := t.start.Add(t.now)
	id := events.NewID(now, random)
	t.versions[stream]++
	e := events.Event{
		Position: t.head.Position + 1, Commit: t.head.Position + 1 - uint64(len(t.commit)),
		Stream: stream, Version: t.versions[stream], Type: d.EventType(), Schema: schema, Time: now,
		ID: id, Correlation: cmp.Or(c.correlation, id), Causation: c.id, By: cmp.Or(c.by, events.BySystem), Data: data,
	}
	e.Hash = e.Sum(t.head.Hash)
	t.head, t.commit = events.Head{Position: e.Position, Hash: e.Hash}, append(t.commit, e)
	return cause{e.Correlation, e.ID, e.By}
}
