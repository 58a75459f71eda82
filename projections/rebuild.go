package projections

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/logscan"
)

// Rebuild discards the runners' projections and folds them afresh, in one pass
// over their log, which they must share. The runners may be running: they wait,
// their Progress follows the rebuild, and they finish one that is cut short.
func Rebuild(ctx context.Context, runners ...*Runner) error {
	if len(runners) == 0 {
		return nil
	}
	// One order of locking, so that two rebuilds can't wait for each other.
	runners = slices.Compact(slices.SortedFunc(slices.Values(runners), func(a, b *Runner) int {
		return cmp.Compare(a.Name(), b.Name())
	}))
	for _, r := range runners {
		r.pass.Lock()
		defer r.Wake()
		defer r.pass.Unlock()
	}
	base, err := events.BaseOf(ctx, runners[0].log)
	if err != nil {
		return err
	}
	for _, r := range runners {
		if err := r.projection.Reset(ctx, base.Head); err != nil {
			return fmt.Errorf("discard the %s: %w", r.Name(), err)
		}
		r.reached(base.Head)
	}
	return foldFrom(ctx, base.Head, runners...)
}

// foldFrom takes runners, whose passes are held and whose checkpoints are all at
// the same event, to the end of their log. They apply one batch while the next
// is read.
func foldFrom(ctx context.Context, at events.Head, runners ...*Runner) error {
	var applying sync.WaitGroup
	errs := make([]error, len(runners))
	wait := func() error {
		applying.Wait()
		return cmp.Or(errs...)
	}
	err := logscan.InBatches(ctx, runners[0].log, at.Position+1, func(batch []events.Event) error {
		if err := wait(); err != nil {
			return err
		}
		from, to := at, logscan.HeadAt(batch[len(batch)-1])
		if to.Position-from.Position != uint64(len(batch)) {
			return fmt.Errorf("the log lacks some of events %d to %d", from.Position+1, to.Position)
		}
		for i, r := range runners {
			applying.Go(func() {
				if errs[i] = r.projection.Apply(ctx, from, batch); errs[i] == nil {
					r.reached(to)
				}
			})
		}
		at = to
		return nil
	})
	return cmp.Or(wait(), err)
}
