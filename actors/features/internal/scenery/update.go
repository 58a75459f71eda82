package scenery

import (
	"cmp"
	"errors"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

// maxTries is how often an update is planned while admins' edits keep coming first.
const maxTries = 3

// writable returns a refusal unless the bot could change tiles now.
func writable(ctx feature.Context) error {
	if err := ctx.CanEdit(); err != nil {
		return err
	} else if !ctx.Room().Map.Complete() {
		return feature.Refuse("no_map", "This room has no complete map.")
	}
	return nil
}

func reason(err error) string {
	if r, ok := errors.AsType[*feature.Refusal](err); ok {
		return r.Reason
	}
	return ""
}

// put returns what makes r on one tile, unless someone changes that first.
func (r Repaint) put(at grid.Point) feature.Put {
	to := r.To.over(r.From).cell()
	return feature.Put{At: at, Floor: to.Tile, Object: to.Object, Over: r.From.cell()}
}

// A result is how one update of tiles has ended.
type result struct {
	failed map[grid.Point]error
	// doubt is set if the update may still be on its way. If not, altered says
	// whether someone else's change of a tile came first.
	doubt, altered bool
}

// send makes the puts in one update, and records the outcomes that are known.
func (t *tiles) send(ctx feature.Context, puts []feature.Put, pieces bool, then func(result)) {
	if puts == nil {
		then(result{})
		return
	}
	ctx.SetObjects(puts, func(outcomes []feature.Outcome) {
		e, r := Settled{Pieces: pieces}, result{failed: map[grid.Point]error{}}
		for i, o := range outcomes {
			r.failed[puts[i].At] = o.Err
			switch {
			case o.Err == nil:
				e.Done.Add(puts[i].At)
			case !o.Sent:
				e.Dropped.Add(puts[i].At)
				r.altered = r.altered || reason(o.Err) == "altered"
			case o.Status != events.Failed:
				r.doubt = true
			}
		}
		if e.Done.Len()+e.Dropped.Len() > 0 {
			ctx.Record(e)
		}
		r.altered = r.altered && !r.doubt
		then(r)
	})
}

// errorOf returns the error of the first of these tiles that has one.
func (r result) errorOf(tiles grid.Region) (err error) {
	for at := range tiles.All() {
		err = cmp.Or(err, r.failed[at])
	}
	return err
}

// whenSure calls then once the update has had all the effect that it ever will. If that is in
// doubt, it waits with an edit that sends nothing, whose turn comes only then.
func (r result) whenSure(ctx feature.Context, then func()) {
	if !r.doubt {
		then()
		return
	}
	ctx.EditRoom(feature.RoomEdit{
		Kind: "tile.check", Summary: "see whether some tiles have changed",
		Apply: func(*bc.Room, *bc.Settings) error { return feature.ErrAlreadySatisfied },
	}, func(feature.Outcome) { then() })
}
