package archive

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/custom"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/progress"
	"github.com/veratown-bot/veratown/internal/query/audit"
	"github.com/veratown-bot/veratown/internal/query/folds"
)

// Checked is a whole export that has passed every check.
type Checked struct {
	Span
	// Keys holds the IDs of the town keys that its sealed values name.
	Keys []string
}

// Check reads all of f, and holds it to the rules that "veratown verify" holds a
// log to. An error names the first bad line.
func Check(ctx context.Context, f *File) (Checked, error) {
	ctx, end := progress.Step(ctx, "Checking the file")
	defer end()
	catalog, err := events.NewCatalog(actors.EventTypes(custom.Features(ctx)...)...)
	if err != nil {
		return Checked{}, err
	}
	c := checker{catalog: catalog, keys: map[string]bool{}}
	var bad error
	err = f.scan(ctx, func(l line) bool {
		if bad = c.check(ctx, l); bad != nil {
			bad = fmt.Errorf("%s: line %d: %w", f.name, l.number, bad)
		}
		return bad == nil
	})
	switch {
	case err != nil || bad != nil:
		return Checked{}, errors.Join(err, bad)
	case c.verifier == nil:
		err = errors.New("it holds no events")
	case c.through == 0:
		err = errors.New(`it is a listing, which may leave events out, and not the work of "veratown export"; ` +
			`if you know that it is whole, "veratown export --from-file" makes an export of it`)
	case c.head.Position != c.through:
		err = fmt.Errorf("it ends with event %d, but was exported through %d", c.head.Position, c.through)
	case c.base.Head.Position > 0 && !c.vouched:
		err = fmt.Errorf("no log.pruned event in it vouches for its base: the base was changed, or this is "+
			"an archive, to be joined with those that hold the events up to %d", c.base.Head.Position)
	}
	if err != nil {
		return Checked{}, fmt.Errorf("%s: %w", f.name, err)
	}
	return Checked{Span{f, c.base, c.head}, slices.Sorted(maps.Keys(c.keys))}, nil
}

type checker struct {
	catalog  *events.Catalog
	verifier *audit.Verifier
	base     events.Base
	head     events.Head
	through  uint64
	vouched  bool
	keys     map[string]bool
}

func (c *checker) check(ctx context.Context, l line) (err error) {
	c.head, c.through = l.head(), max(c.through, l.Through)
	if c.verifier == nil {
		if l.Base != nil {
			c.base = *l.Base
		}
		if err := c.begin(ctx); err != nil {
			return err
		}
	}
	if l.Base != nil {
		return nil
	}
	c.noteKeys(l.Data)
	var pruned coreevent.LogPruned
	if l.Type == pruned.EventType() && json.Unmarshal(l.Data, &pruned) == nil && pruned.Through == c.base.Head.Position {
		c.vouched = c.vouched || pruned.Digest == c.base.Digest()
	}
	return c.verifier.Apply(l.Event)
}

// begin makes sure that every fold can go on from the base.
func (c *checker) begin(ctx context.Context) (err error) {
	for _, part := range c.base.Parts {
		c.noteKeys(part)
	}
	if _, err := actors.Fold(ctx, Span{base: c.base, head: c.base.Head}); err != nil {
		return err
	}
	if _, err := folds.MomentFrom(c.base); err != nil {
		return err
	}
	c.verifier, err = audit.NewVerifier(c.catalog, c.base)
	return err
}

func (c *checker) noteKeys(data []byte) {
	for _, id := range coreevent.SealedWith(data) {
		c.keys[id] = true
	}
}

// A Log is what every backend's writer is.
type Log interface {
	events.Log
	events.Snapshots
	events.Pruner
}

// A filler takes a whole import in one transaction.
type filler interface {
	Fill(context.Context, events.Base, iter.Seq2[[]events.Event, error]) error
}

// A batcher takes many commits in one request.
type batcher interface {
	AppendAll(context.Context, iter.Seq2[[]events.Event, error]) error
}

// A log that is no filler takes an import in parts. Meanwhile it has
// this in place of a snapshot's state, with the head that the import will reach.
const importing = "an import is under way"

// Into stores the export in an empty log. If that is cut off, the log is either
// still empty, or refused by [Complete] until the same export is imported again.
func (c Checked) Into(ctx context.Context, log Log) error {
	head, err := log.Head(ctx)
	if err != nil {
		return err
	}
	goal, err := unfinished(ctx, log)
	switch {
	case err != nil:
		return err
	case head.Position == 0 || goal == c.head:
	case goal.Position != 0:
		return fmt.Errorf("the log holds part of another import, whose head is %s; import that file again, or delete the log", goal.Hash)
	case head == c.head:
		return errors.New("the log already holds exactly these events")
	default:
		return fmt.Errorf("the log is not empty: it ends with event %d; import into a new data directory, or under a new \"town\"", head.Position)
	}
	if whole, ok := log.(filler); ok {
		return whole.Fill(ctx, c.base, c.commits(ctx, 1))
	}
	mark := events.Snapshot{Head: c.head, State: []byte(importing)}
	if err := retry(ctx, func() error { return log.SaveSnapshot(ctx, mark) }); err != nil {
		return err
	}
	if err := retry(ctx, func() error { return c.appendRest(ctx, log) }); err != nil {
		return fmt.Errorf("%w; the log can't be used until the same import is run again, and finishes", err)
	}
	return retry(ctx, func() error { return log.SaveSnapshot(ctx, events.Snapshot{}) })
}

// retry runs a step up to five times, so that one slow or lost answer from a server
// does not end an import.
func retry(ctx context.Context, step func() error) error {
	for try := 1; ; try++ {
		err := step()
		if err == nil || try == 5 || errors.Is(err, events.ErrConflict) {
			return err
		}
		select {
		case <-time.After(time.Second):
		case <-ctx.Done():
			return err
		}
	}
}

// appendRest stores what the log does not have yet.
func (c Checked) appendRest(ctx context.Context, log Log) error {
	head, err := log.Head(ctx)
	if err != nil {
		return err
	}
	if head.Position == 0 && c.base.Head.Position > 0 {
		if err := log.Prune(ctx, c.base); err != nil {
			return err
		}
	}
	if many, ok := log.(batcher); ok {
		return many.AppendAll(ctx, c.commits(ctx, head.Position+1))
	}
	for commit, err := range c.commits(ctx, head.Position+1) {
		if err == nil {
			err = log.Append(ctx, commit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// commits yields the last one only if it ends with the hash that was checked.
func (c Checked) commits(ctx context.Context, from uint64) iter.Seq2[[]events.Event, error] {
	return func(yield func([]events.Event, error) bool) {
		var commit []events.Event
		for e, err := range c.Read(ctx, from) {
			if err != nil {
				yield(nil, err)
				return
			}
			if commit != nil && e.Commit != commit[0].Commit {
				if !yield(commit, nil) {
					return
				}
				commit = nil
			}
			commit = append(commit, e)
		}
		if commit != nil && commit[len(commit)-1].Hash != c.head.Hash {
			yield(nil, errors.New("the file has changed since it was checked"))
		} else if commit != nil {
			yield(commit, nil)
		}
	}
}

// Complete returns an error if log holds only the start of an import.
func Complete(ctx context.Context, log events.Reader) error {
	goal, err := unfinished(ctx, log)
	if err != nil || goal.Position == 0 {
		return nil //nolint:nilerr // a snapshot that can't be read stops nothing
	}
	head, err := log.Head(ctx)
	if err == nil && head.Position < goal.Position {
		err = fmt.Errorf(`an import into this log has not finished (it has %d of %d events); if it was cut off, run the same "veratown import" again`,
			head.Position, goal.Position)
	}
	return err
}

// unfinished returns the head that an import into log has set out for, if one has.
func unfinished(ctx context.Context, log events.Reader) (events.Head, error) {
	store, ok := log.(interface {
		LoadSnapshot(context.Context) (events.Snapshot, error)
	})
	if !ok {
		return events.Head{}, nil
	}
	s, err := store.LoadSnapshot(ctx)
	if err != nil || string(s.State) != importing {
		return events.Head{}, err
	}
	return s.Head, nil
}
