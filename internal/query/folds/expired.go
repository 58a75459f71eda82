package folds

import (
	"context"
	"iter"
	"time"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/projections"
)

// lateWindow is how long after its end an action may still be sighted, with a margin.
const lateWindow = 15 * time.Minute

// ActionsIn yields, in order, the matching actions that were requested at the positions
// from first to last. It folds them from the log, so it also finds those that the
// journal no longer keeps. It holds an action only until nothing more can become of it.
func ActionsIn(ctx context.Context, log events.Reader, q projections.JournalQuery, first, last uint64) iter.Seq2[projections.Action, error] {
	return func(yield func(projections.Action, error) bool) {
		held := make(actionSet)
		var order []string
		// release yields the oldest actions while they are done, and reports whether to go on.
		release := func(done func(projections.Action) bool) bool {
			for ; len(order) > 0 && done(held[order[0]]); order = order[1:] {
				a := held[order[0]]
				delete(held, a.ID)
				if q.Matches(a) && !yield(a, nil) {
					return false
				}
			}
			return true
		}
		for e, err := range log.Read(ctx, first) {
			var c change
			var concerns bool
			if err == nil {
				c, concerns, err = changeOf(&e)
			}
			if err != nil {
				yield(projections.Action{}, err)
				return
			}
			if _, opens := c.data.(coreevent.ActionRequested); opens && e.Position <= last {
				if a := evolve(projections.Action{}, c); q.MatchesRequest(a) {
					held[a.ID], order = a, append(order, a.ID)
				}
			} else if a, ok := held[c.action]; concerns && ok {
				held[c.action] = evolve(a, c)
			}
			more := release(func(a projections.Action) bool {
				return a.Finished.Position != 0 && (a.Status.Confirmed() || e.Time.Sub(a.Finished.Time).Abs() > lateWindow)
			})
			if !more || e.Position >= last && len(order) == 0 {
				return
			}
		}
		release(func(projections.Action) bool { return true })
	}
}
