package writer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// A Schema says how a log folds.
type Schema struct {
	Catalog *events.Catalog
	// NewState returns a stream's empty state, or nil if it has none.
	NewState func(stream string) runtime.State
	// Shared lists the kinds of stream, such as "wallet", whose streams all fold
	// into one state. That is kept under the kind's name.
	Shared []string
	// Also, if set, returns another stream whose state folds an event too, or "".
	Also func(events.Event, events.Data) string
	// Upgrade, if set, converts the states of a base of format 1, by stream, to the present ones.
	Upgrade func(states map[string]json.RawMessage) error
}

// A Closer is a state that can be left open by a crash.
type Closer interface {
	// Unfinished calls finish with the final event of each thing that is still open, such as a route.
	// An empty stream stands for the state's own.
	Unfinished(finish func(stream string, cause runtime.Cause, d events.Data))
}

// A book is the state that the whole log adds up to: all that the town needs to go on from its
// last event.
type book struct {
	schema Schema

	Head    events.Head
	Time    time.Time
	Streams map[string]*stream
	Actions map[string]*openAction
}

type stream struct {
	Version uint64
	state   runtime.State
	// State is the JSON of a state that is not in memory: in a snapshot or a base,
	// while frozen, and for a stream that this build has no state for.
	State json.RawMessage `json:",omitempty"`
	// A stream from a snapshot stays frozen until it is needed, so that a start
	// costs no more in an old town. Open says whether it owes final events.
	frozen bool
	Open   bool `json:"-"`
	// Shape is that of a feature's state, in a snapshot.
	Shape string `json:"-"`
}

type openAction struct {
	Position   uint64
	Stream     string
	Cause      runtime.Cause
	Awaits     bool
	Dispatched bool
}

func newBook(schema Schema) *book {
	return &book{schema: schema, Streams: map[string]*stream{}, Actions: map[string]*openAction{}}
}

func (b *book) stream(name string) *stream {
	s, ok := b.Streams[name]
	if !ok {
		s = &stream{state: b.schema.NewState(name)}
		b.Streams[name] = s
	}
	if s.frozen {
		if err := s.thaw(b.schema, name); err != nil {
			panic(err) // restore has checked that the states are this build's
		}
	}
	return s
}

func (s *stream) thaw(schema Schema, name string) error {
	if s.frozen, s.state = false, schema.NewState(name); s.state == nil || s.State == nil {
		return nil
	}
	if err := json.Unmarshal(s.State, s.state); err != nil {
		return fmt.Errorf("state of %s: %w", name, err)
	}
	s.State = nil
	return nil
}

// open reports whether the stream owes final events.
func (s *stream) open() bool {
	open := s.frozen && s.Open
	if closer, ok := s.state.(Closer); ok {
		closer.Unfinished(func(string, runtime.Cause, events.Data) { open = true })
	}
	return open
}

// stamp makes e the next event, as part of the commit that begins at commit.
func (b *book) stamp(e *events.Event, commit uint64) {
	e.Position, e.Commit, e.Version = b.Head.Position+1, commit, b.stream(e.Stream).Version+1
	// Turns can arrive in another order than that in which they read the clock.
	if e.Time = e.Time.UTC().Truncate(time.Millisecond); e.Time.Before(b.Time) && e.Type != (coreevent.ClockSetBack{}).EventType() {
		e.Time = b.Time
	}
	e.Hash = e.Sum(b.Head.Hash)
}

// apply folds the next event. The head moves even if its data can't be folded.
func (b *book) apply(e events.Event) error {
	b.advance(e)
	return b.evolve(e)
}

// advance moves the head, and the version of e's stream, to e.
func (b *book) advance(e events.Event) {
	b.Head, b.Time, b.stream(e.Stream).Version = events.Head{Position: e.Position, Hash: e.Hash}, e.Time, e.Version
}

// evolve folds e into the states. It decodes the stored bytes, so that a live fold is exactly a replayed one.
func (b *book) evolve(e events.Event) (err error) {
	s := b.stream(e.Stream)
	defer func() {
		if failure := recover(); failure != nil {
			err = fmt.Errorf("event %d (%s) can't be folded: %v", e.Position, e.Type, failure)
		}
	}()
	d, err := b.schema.Catalog.Decode(e)
	if errors.Is(err, events.ErrUnknownType) {
		return nil
	} else if err != nil {
		return err
	}
	switch d := d.(type) {
	case coreevent.ActionRequested:
		b.Actions[e.ID] = &openAction{Position: e.Position, Stream: e.Stream, Cause: runtime.CausedBy(e), Awaits: d.Awaits}
	case coreevent.ActionDispatched:
		if a := b.Actions[d.Action]; a != nil {
			a.Dispatched = true
		}
	case coreevent.ActionFinished:
		delete(b.Actions, d.Action)
	case coreevent.ActionSightedLate:
	default:
		if kind, _, _ := strings.Cut(e.Stream, "/"); slices.Contains(b.schema.Shared, kind) {
			s = b.stream(kind)
		}
		if s.state != nil {
			s.state.Evolve(e, d)
		}
		if b.schema.Also == nil {
			break
		}
		if other := b.schema.Also(e, d); other != "" {
			b.stream(other).state.Evolve(e, d)
		}
	}
	return nil
}

// state returns a copy of a stream's state, or nil if it has none.
func (b *book) state(name string) (json.RawMessage, error) {
	s := b.Streams[name]
	if s == nil {
		return nil, nil
	} else if s.state == nil {
		return s.State, nil
	}
	data, err := json.Marshal(s.state)
	if err != nil {
		return nil, fmt.Errorf("state of %s: %w", name, err)
	}
	return data, nil
}

// unfinished returns the final events that a crash has left owing: those of
// the actions first, as a route ends after its last step.
func (b *book) unfinished(env *runtime.Env) []events.Event {
	var owed []events.Event
	for _, id := range slices.SortedFunc(maps.Keys(b.Actions), func(x, y string) int {
		return cmp.Compare(b.Actions[x].Position, b.Actions[y].Position)
	}) {
		a := b.Actions[id]
		end := coreevent.ActionFinished{Action: id, Status: events.DispatchUnrecorded, Reason: feature.Restarted}
		if a.Dispatched && a.Awaits {
			end.Status = events.TimedOutUnobserved
		} else if a.Dispatched {
			end.Status = events.DispatchedUnconfirmed
		}
		owed = append(owed, env.NewEvent(a.Stream, a.Cause, end))
	}
	for _, name := range slices.Sorted(maps.Keys(b.Streams)) {
		if !b.Streams[name].open() {
			continue
		}
		if closer, ok := b.stream(name).state.(Closer); ok {
			closer.Unfinished(func(stream string, cause runtime.Cause, d events.Data) {
				owed = append(owed, env.NewEvent(cmp.Or(stream, name), cause, d))
			})
		}
	}
	return owed
}
