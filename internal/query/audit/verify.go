package audit

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// Options add to what [Verify] checks.
type Options struct {
	// Head is a hash, in lower-case hex, that an earlier check printed and that
	// was kept elsewhere. It must be in the chain.
	Head string
	// Excerpt allows the log to end before the event that vouches for its base, as
	// an archive may.
	Excerpt bool
	// Fold, if set, is given the events that have passed, in order and in whole
	// commits, on a goroutine of its own. It must not keep the slice. Its error
	// ends the check, unless the log itself is at fault further on.
	Fold func(ctx context.Context, batch []events.Event) error
}

// A Report says what [Verify] found sound.
type Report struct {
	// Pruned is the last position that the log no longer holds, if any.
	Pruned uint64 `json:"pruned,omitempty"`
	// Unvouched is set if an excerpt ends before the event that vouches for its base.
	Unvouched bool `json:"unvouched,omitempty"`
	// Head is the last event that passed, and Time is its time.
	Head events.Head `json:"head"`
	Time time.Time   `json:"time,omitzero"`
	// Kept is the position whose hash is that of [Options.Head].
	Kept uint64 `json:"kept_head_position,omitempty"`
	// Unknown counts the events of types that the catalog lacks.
	Unknown uint64 `json:"unknown,omitempty"`
	// Open counts the actions, routes and reservations that have yet to end.
	Open int `json:"open"`
	// Credits is what all the members hold, and the house has paid out.
	Credits int64 `json:"credits"`
}

var errPrunedMeanwhile = errors.New("the log was pruned while it was being checked; try again")

// Verify checks a whole log, which may be growing, and reads it only once. The
// error is a [*Fault] if the log is wrong. The report holds whatever came before.
func Verify(ctx context.Context, log events.Reader, catalog *events.Catalog, o Options) (Report, error) {
	base, err := events.BaseOf(ctx, log)
	if err != nil {
		return Report{}, err
	}
	v, err := NewVerifier(catalog, base)
	if err != nil {
		return Report{}, err
	}
	run := verification{Verifier: v, base: base, kept: o.Head, excerpt: o.Excerpt, vouched: base.Head.Position == 0}
	if o.Head != "" && o.Head == base.Head.Hash {
		run.keptAt = base.Head.Position
	}

	folded, err := pipeline(ctx, log, base.Head.Position+1, run.check, o.Fold)
	if err == nil {
		err = run.conclude()
	} else if now, baseErr := events.BaseOf(ctx, log); baseErr == nil && now.Head.Position > max(v.head.Position, base.Head.Position) {
		err = errPrunedMeanwhile
	}
	if err == nil {
		err = folded
	}
	s := &v.state
	return Report{
		Pruned: base.Head.Position, Unvouched: run.excerpt && !run.vouched,
		Head: v.head, Time: v.time, Kept: run.keptAt, Unknown: v.unknown,
		Open: len(s.Work.Actions) + len(s.Work.Routes) + len(s.Books.Reservations), Credits: -s.Books.Ledger.House,
	}, err
}

// A verification adds the checks that need the whole log.
type verification struct {
	*Verifier
	base    events.Base
	vouched bool
	excerpt bool // and no log.pruned so far speaks of the base
	kept    string
	keptAt  uint64
}

func (r *verification) check(batch []events.Event) error {
	for _, e := range batch {
		if err := r.Apply(e); err != nil {
			return err
		}
		if e.Hash == r.kept {
			r.keptAt = e.Position
		}
		// The base's event need not be the newest: a crash can leave a later one
		// whose events were never dropped.
		if !r.vouched && e.Type == (coreevent.LogPruned{}).EventType() {
			d, _ := r.catalog.Decode(e) // Apply has decoded it once
			p, _ := d.(coreevent.LogPruned)
			r.vouched = events.Head{Position: p.Through, Hash: p.Hash} == r.base.Head && p.Digest == r.base.Digest()
			r.excerpt = r.excerpt && p.Through != r.base.Head.Position
		}
	}
	return nil
}

func (r *verification) conclude() error {
	switch pruned := r.base.Head.Position; {
	case !r.vouched && !r.excerpt:
		f := broken(Pruning, "no log.pruned event vouches for the base that stands for the events up to here: it was changed, or that event is gone")
		f.Position = pruned
		return f
	case r.kept == "" || r.keptAt != 0:
		return nil
	case pruned > 0:
		return broken(KeptHead, "no event from %d to %d has the kept hash: if it is older, check it against the archive; if not, the log was cut short or rewritten", pruned, r.head.Position)
	}
	return broken(KeptHead, "none of the %d events has the kept hash: the log was cut short or rewritten, or is another town's", r.head.Position)
}

const (
	batchSize = 1000
	// batchesInUse lets each of the pipeline's three stages run a little ahead.
	batchesInUse = 6
)

// pipeline reads, checks and folds side by side. The error of a check comes
// before that of a later read. One of fold, which may be nil, stops only the folding.
func pipeline(ctx context.Context, log events.Reader, from uint64, check func([]events.Event) error, fold func(context.Context, []events.Event) error) (foldErr, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	spare := make(chan []events.Event, batchesInUse)
	read, checked := make(chan []events.Event, batchesInUse), make(chan []events.Event, batchesInUse)
	for range batchesInUse {
		spare <- nil
	}

	var stages sync.WaitGroup
	var readErr error
	stages.Go(func() {
		defer close(read)
		readErr = readBatches(ctx, log, from, spare, read)
	})
	stages.Go(func() {
		for batch := range checked {
			if fold != nil && foldErr == nil {
				foldErr = fold(ctx, batch)
			}
			spare <- batch[:0]
		}
	})
	for batch := range read {
		if err = check(batch); err != nil {
			cancel()
			break
		}
		checked <- batch
	}
	close(checked)
	stages.Wait()
	if err == nil {
		err = readErr
	}
	return foldErr, err
}

// readBatches fills spare batches with whole commits, and sends them to out,
// which has room for them all.
func readBatches(ctx context.Context, log events.Reader, from uint64, spare <-chan []events.Event, out chan<- []events.Event) error {
	batch := <-spare
	defer func() {
		if len(batch) > 0 {
			out <- batch
		}
	}()
	for e, err := range log.Read(ctx, from) {
		if err != nil {
			return err
		}
		if len(batch) >= batchSize && e.Commit != batch[len(batch)-1].Commit {
			out <- batch
			select {
			case batch = <-spare:
			case <-ctx.Done():
				batch = nil
				return ctx.Err()
			}
		}
		batch = append(batch, e)
	}
	return nil
}
