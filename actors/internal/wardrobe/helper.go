package wardrobe

import (
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/shell"
	"github.com/veratown-bot/veratown/bc"
)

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
	return detour{r.ctx, r.sh, shell.Path{Connection: r.Helper.Connection, Via: r.Room}}
}

// A detour is a context whose actions take another path.
type detour struct {
	feature.Context
	sh   *shell.Shell
	path shell.Path
}

func (d detour) Do(a feature.Action, then func(feature.Outcome)) (cancel func()) {
	t := d.sh.DoThrough(d.path, a, then)
	return func() { d.sh.Cancel(t) }
}
