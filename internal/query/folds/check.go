package folds

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/projections"
)

// checkWindow is how many positions' records a Checker holds at a time.
const checkWindow = 2000

// A Checker compares each stored projection with a fresh fold, up to the
// checkpoint that it had when the Checker was made. It takes one pass over the
// log, its memory does not grow with the log, and the bot may write meanwhile.
// It is not safe for concurrent use.
type Checker struct {
	ctx    context.Context // bounds the store's queries, from NewChecker to Finish
	store  projections.Store
	checks []*check
}

// A Verdict is what a [Checker] found of one projection.
type Verdict struct {
	Projection string
	// Checkpoint is the position up to which it was compared.
	Checkpoint uint64
	// Difference is the first, or nil if there is none.
	Difference *Difference
	// Skipped says why it could not be compared, such as a store that is down or
	// a rebuild that began meanwhile. Difference is then nil.
	Skipped error
}

// A Difference is where a store and the log disagree.
type Difference struct {
	Position uint64
	// What may quote the store, and so must be made safe for a terminal.
	What string
}

// A differenceError ends a comparison, as does an error of the store.
type differenceError struct{ Difference }

func (d *differenceError) Error() string {
	return fmt.Sprintf("at position %d, %s", d.Position, d.What)
}

func differs(position uint64, format string, args ...any) error {
	return &differenceError{Difference{position, fmt.Sprintf(format, args...)}}
}

type check struct {
	name       string
	checkpoint projections.Checkpoint
	comparer   comparer
	loaded     uint64 // the end of the comparer's window
	lacks      uint64 // the store need have no records up to here
	done       bool
	err        error
}

// A comparer checks one projection's records, a window of positions at a time.
type comparer interface {
	load(ctx context.Context, after, through uint64) error
	compare(ctx context.Context, e *events.Event) error
	// skip takes an event from before the store's records.
	skip(e *events.Event) error
	// finish is called after the checkpoint's event.
	finish() error
}

// NewChecker returns a Checker that expects the events after base. Make it before
// the read of the log begins, and before taking the head at which that will end.
// The journal is compared only inside its 30 days before now.
func NewChecker(ctx context.Context, log events.Reader, store projections.Store, base events.Base, now time.Time) (*Checker, error) {
	m, err := MomentFrom(base)
	if err != nil {
		return nil, err
	}
	c := &Checker{ctx: ctx, store: store}
	var down error // one wait is enough
	for _, name := range Names() {
		k := &check{name: name, loaded: base.Head.Position}
		if down == nil {
			k.checkpoint, down = store.Checkpoint(ctx, name)
		}
		lacks, err := lacksThrough(ctx, log, k.checkpoint)
		if err != nil {
			return nil, err
		}
		k.loaded = max(k.loaded, lacks)
		k.lacks = k.loaded
		switch name {
		case JournalName:
			k.comparer = newJournalComparer(store, k.lacks, k.checkpoint.Position, now)
		case RoomsName:
			k.comparer = &recordComparer{store: store, name: name, fold: foldRooms, state: m}
		case BalancesName:
			k.comparer = &recordComparer{store: store, name: name, fold: foldBalances, state: m}
		}
		// Nothing is ever read from a projection that the base has overtaken.
		k.err, k.done = down, down != nil || k.checkpoint.Position <= base.Head.Position
		c.checks = append(c.checks, k)
	}
	return c, nil
}

// Apply takes the log's next event.
func (c *Checker) Apply(e events.Event) {
	for _, k := range c.checks {
		if !k.done {
			k.err = k.apply(c.ctx, &e)
			k.done = k.err != nil || e.Position >= k.checkpoint.Position
		}
	}
}

func (k *check) apply(ctx context.Context, e *events.Event) error {
	if e.Position > k.loaded {
		k.loaded = min(e.Position-1+checkWindow, k.checkpoint.Position)
		if err := k.comparer.load(ctx, e.Position-1, k.loaded); errors.Is(err, projections.ErrDamaged) {
			return differs(e.Position, "or soon after, %v", err)
		} else if err != nil {
			return err
		}
	}
	var err error
	if e.Position <= k.lacks {
		err = k.comparer.skip(e)
	} else {
		err = k.comparer.compare(ctx, e)
	}
	if err != nil || e.Position < k.checkpoint.Position {
		return err
	}
	if e.Hash != k.checkpoint.Hash {
		return differs(e.Position, "the checkpoint is that of another log")
	}
	return k.comparer.finish()
}

// Finish returns a Verdict for each of [Names], once the log's last event has
// been applied.
func (c *Checker) Finish() []Verdict {
	var verdicts []Verdict
	for _, k := range c.checks {
		v := Verdict{Projection: k.name, Checkpoint: k.checkpoint.Position}
		if !k.done {
			k.err = differs(v.Checkpoint, "the checkpoint is past the end of the log")
		}
		if d, ok := errors.AsType[*differenceError](k.err); !ok {
			v.Skipped = k.err
		} else if err := intact(c.ctx, c.store, k.name, k.checkpoint); errors.Is(err, projections.ErrMoved) {
			v.Skipped = errors.New("it was rebuilt or trimmed during the check")
		} else {
			v.Difference = &d.Difference
		}
		verdicts = append(verdicts, v)
	}
	return verdicts
}

type recordComparer struct {
	store  projections.RecordStore
	name   string
	fold   recordFold
	state  *Moment
	stored []projections.Record // what is left of the window
	folded []projections.Record
}

func (c *recordComparer) load(ctx context.Context, after, through uint64) (err error) {
	c.stored, err = c.store.RecordsIn(ctx, c.name, after, through)
	return err
}

func (c *recordComparer) compare(_ context.Context, e *events.Event) (err error) {
	if c.folded, err = c.fold(c.folded[:0], c.state, e); err != nil {
		return err
	}
	for _, want := range c.folded {
		if len(c.stored) == 0 || c.stored[0].Position != e.Position || c.stored[0].Key != want.Key {
			return differs(e.Position, "the record %q is missing", want.Key)
		}
		if got := c.stored[0]; got != want {
			return differs(e.Position, "the record %q %s", want.Key, contrast(got.Value, want.Value))
		}
		c.stored = c.stored[1:]
	}
	if len(c.stored) > 0 && c.stored[0].Position <= e.Position {
		return differs(e.Position, "the log gives no record %q", c.stored[0].Key)
	}
	return nil
}

func (c *recordComparer) skip(e *events.Event) (err error) {
	c.folded, err = c.fold(c.folded[:0], c.state, e)
	return err
}

func (*recordComparer) finish() error { return nil }

// contrast quotes two texts from a little before the place where they part.
func contrast(got, want string) string {
	same := 0
	for same < min(len(got), len(want)) && got[same] == want[same] {
		same++
	}
	from := max(0, same-30)
	return fmt.Sprintf("has %.70s where the log gives %.70s", cmp.Or(got[from:], "nothing"), cmp.Or(want[from:], "nothing"))
}
