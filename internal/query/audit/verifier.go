// Package audit answers two questions about a town's log: whether it can be
// trusted ([Verify], [Verifier]), and why something happened ([Explain]). It
// only reads.
package audit

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// Part is the name of a [Verifier]'s state among the parts of an [events.Base].
const Part = "audit"

// partFormat numbers the shape of that state.
const partFormat = 1

// A Rule is a family of checks.
type Rule string

// The rules that a log can break.
const (
	Sequence   Rule = "sequence"   // gapless positions, commits and versions, in order of time until the clock is set back
	Chain      Rule = "chain"      // each hash covers its event and the hash before
	Shape      Rule = "shape"      // data decodes as its type
	Lifecycle  Rule = "lifecycle"  // actions and routes begin, go on and end in order
	Wallet     Rule = "wallet"     // credits are conserved, and nothing is paid twice
	Pruning    Rule = "pruning"    // the base is the one that the log vouches for
	KeptHead   Rule = "head"       // a hash that was kept elsewhere is in the chain
	Projection Rule = "projection" // what is stored equals a fresh fold
)

// A Fault is the first thing wrong with a log.
type Fault struct { //nolint:errname // it is a finding first, and an error second
	// Position is that of the event that is wrong or missing, or 0 if the fault
	// lies with no one event.
	Position uint64 `json:"position,omitempty"`
	Rule     Rule   `json:"rule"`
	// Problem may quote the log, and so hold any character.
	Problem string `json:"problem"`
}

func (f *Fault) Error() string {
	if f.Position == 0 {
		return f.Problem
	}
	return fmt.Sprintf("position %d: %s", f.Position, f.Problem)
}

// broken returns a fault whose position the caller has yet to fill in.
func broken(rule Rule, format string, args ...any) *Fault {
	return &Fault{Rule: rule, Problem: fmt.Sprintf(format, args...)}
}

// A Verifier checks a log, an event at a time. Its memory grows with the number
// of streams and the last 30 days' wallet operations, not with the log. It is
// not safe for concurrent use.
type Verifier struct {
	catalog *events.Catalog
	state   state
	head    events.Head
	time    time.Time
	commit  uint64 // 0 where a commit must begin
	unknown uint64
	err     error
}

// state is what a base must carry. Its JSON is a stored format.
type state struct {
	Format   int               `json:"format"`
	Versions map[string]uint64 `json:"versions"`
	// Started is the position at which the latest run began.
	Started uint64 `json:"started"`
	Work    work   `json:"work"`
	Books   books  `json:"wallet"`
}

// NewVerifier returns a verifier of the events that follow base, which is zero
// for a log that was never pruned. The catalog must have [coreevent.Types].
func NewVerifier(catalog *events.Catalog, base events.Base) (*Verifier, error) {
	v := &Verifier{catalog: catalog, head: base.Head, time: base.Time, state: state{Format: partFormat}}
	if base.Head.Position > 0 {
		v.state.Format = 0
		if err := json.Unmarshal(base.Parts[Part], &v.state); err != nil || v.state.Format < 1 {
			return nil, broken(Pruning, "the part %q of the pruned log's base is missing or damaged", Part)
		}
		if v.state.Format > partFormat {
			return nil, fmt.Errorf("the pruned log's base was %w", events.ErrNewerSchema)
		}
	}
	v.state.Versions = made(v.state.Versions)
	v.state.Work.index()
	v.state.Books.index()
	return v, nil
}

func made[K comparable, V any](m map[K]V) map[K]V {
	if m == nil {
		return map[K]V{}
	}
	return m
}

// State returns the value of [Part] for a base that ends at the last event that passed.
func (v *Verifier) State() (json.RawMessage, error) {
	if v.err != nil {
		return nil, v.err
	}
	return json.Marshal(&v.state)
}

// Apply checks the next event. The error is a [*Fault], or else wraps
// [events.ErrNewerSchema]; once there is one, every call returns it. An event of
// a type that the catalog lacks is checked only for its place in the chain.
func (v *Verifier) Apply(e events.Event) error {
	if v.err == nil {
		v.err = v.apply(&e)
	}
	return v.err
}

func (v *Verifier) apply(e *events.Event) error {
	f := v.place(e)
	if f == nil {
		d, err := v.catalog.Decode(*e)
		switch {
		case err == nil:
			f = v.state.evolve(e, d)
		case errors.Is(err, events.ErrNewerSchema):
			return err
		case errors.Is(err, events.ErrUnknownType) && json.Valid(e.Data):
			v.unknown++
		case errors.Is(err, events.ErrUnknownType):
			f = broken(Shape, "its data is not JSON")
		default:
			f = broken(Shape, "its data is not that of a %s: %v", e.Type, errors.Unwrap(err))
		}
	}
	if f != nil {
		f.Position = v.head.Position + 1
		return f
	}
	v.head, v.time, v.commit = events.Head{Position: e.Position, Hash: e.Hash}, e.Time, e.Commit
	v.state.Versions[e.Stream] = e.Version
	return nil
}

// place checks that e is the event that comes next.
func (v *Verifier) place(e *events.Event) *Fault {
	switch version := v.state.Versions[e.Stream] + 1; {
	case e.Position != v.head.Position+1:
		return broken(Sequence, "the event is missing: in its place is event %d", e.Position)
	case e.Hash != e.Sum(v.head.Hash):
		return broken(Chain, "the event does not match its hash: it was changed, or the one before it was replaced")
	case e.Commit != e.Position && (e.Commit != v.commit || v.commit == 0):
		return broken(Sequence, "it names commit %d, which it neither begins nor continues", e.Commit)
	case e.Version != version:
		return broken(Sequence, "it is version %d of %s, where %d is due", e.Version, e.Stream, version)
	case e.Time.Before(v.time) && e.Type != (coreevent.ClockSetBack{}).EventType():
		return broken(Sequence, "its time is %v before that of the event before it, and it is no clock.set_back", v.time.Sub(e.Time))
	case e.Time.Nanosecond()%int(time.Millisecond) != 0:
		return broken(Shape, "its time is finer than the millisecond that its hash covers")
	case e.Stream == "" || e.Type == "" || e.ID == "" || e.Correlation == "" || e.By == "":
		return broken(Shape, "it lacks a stream, type, ID, correlation or author")
	}
	return nil
}

func (s *state) evolve(e *events.Event, d events.Data) *Fault {
	switch d := d.(type) {
	case coreevent.TownClaimed:
		if d.Room == "" && d.Helper == "" { // the others precede a login, within a run
			s.Started, s.Work.swept, s.Books.swept = e.Position, false, false
		}
		return nil
	case coreevent.TownReleased:
		const when = "an orderly stop"
		if f := s.Work.noneBefore(e.Position, when); f != nil {
			return f
		}
		return s.Books.noneBefore(e.Position, when)
	case events.CreditsMoved:
		return s.Books.move(e, d, s.Started)
	case coreevent.CreditsRefused:
		return s.Books.once(e, d.Operation)
	}
	return s.Work.evolve(e, d, s.Started)
}
