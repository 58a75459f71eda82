package wardrobe

import (
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/directory"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
)

// applyByAny applies job. If the member shuts its writer out, the refused pieces go
// to the next of others that is in the room, and the report has their last results.
func (w *Wardrobe) applyByAny(ctx feature.Context, job Job, others []*directory.Account, then func([]result)) {
	w.newRun(ctx, job, func(report []result) {
		shut := slices.IndexFunc(report, func(r result) bool { return r.shutOut })
		if shut < 0 || len(w.Directory.Helpers()) == 0 {
			then(report)
			return
		}
		next := slices.IndexFunc(others, func(a *directory.Account) bool { return ctx.Room().Member(a.Number()) != nil })
		if next < 0 {
			report[shut].Why = report[shut].Why.Add(" No helper in this room may change your items either. Allow it in your item permissions, and ask again.")
			then(report)
			return
		}
		var again []int
		job.Helper, job.Pieces = others[next], nil
		for i, r := range report {
			if r.Fate == feature.Unsent {
				again, job.Pieces = append(again, i), append(job.Pieces, r.piece)
			}
		}
		w.applyByAny(ctx, job, others[next+1:], func(retried []result) {
			for i, r := range retried {
				report[again[i]] = r
			}
			then(report)
		})
	}).start()
}

// room returns the newest room, with the account that writes the job as its Self.
func (r *run) room() *bc.Room {
	room := r.ctx.Room()
	if room == nil || r.Helper == nil {
		return room
	}
	theirs := *room
	theirs.Self, theirs.Friends = r.Helper.Number(), nil
	if own := r.Helper.Room.Load(); own != nil {
		theirs.Friends = own.Friends
	}
	return &theirs
}

// asker returns the context whose questions the job's own account asks.
func (r *run) asker() feature.Context {
	if r.Helper == nil {
		return r.ctx
	}
	return detour{r.ctx, r.sh, runtime.Path{Connection: r.Helper.Connection, Via: r.Room}}
}

// A detour is a context whose actions take another path.
type detour struct {
	feature.Context
	sh   *runtime.Scope
	path runtime.Path
}

func (d detour) Do(a feature.Action, then func(feature.Outcome)) (cancel func()) {
	t := d.sh.DoThrough(d.path, a, then)
	return func() { d.sh.Cancel(t) }
}
