package doors

import (
	"fmt"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/internal/errand"
	"github.com/veratown-bot/veratown/internal/world/door"
)

func (d *doors) answer(ctx feature.Context, e feature.Errand) {
	switch body := e.Body.(type) {
	case errand.ListDoors:
		var all []errand.Door
		for _, one := range d.state.All() {
			all = append(all, one.Outline(d.Facts))
		}
		e.Answer(all, nil)
	case door.Pass:
		if err := d.pass(ctx, body, func(err error) { e.Answer(nil, err) }); err != nil {
			e.Answer(nil, err)
		}
		d.tend(ctx)
	default:
		e.Answer(nil, fmt.Errorf("feature doors takes no %T", e.Body))
	}
}

// pass queues p's request, under the rules of "!door open". Unless it returns an
// error, it calls then once.
func (d *doors) pass(ctx feature.Context, p door.Pass, then func(error)) error {
	def, err := d.state.ByKey(p.Door)
	if err != nil {
		return err
	}
	def, room := def.WithDefaults(), ctx.Room()
	if !reaches(room, p.Member, def) {
		return errNoKeypad
	}
	way := d.way(room, p.Member, def)
	if way == "" {
		return feature.Refuse("no_access", "%s may not open door %s.", p.Member, def.Key)
	}
	t := d.tile(def.At())
	t.waiting = append(t.waiting, request{
		Opened: Opened{def.Key, p.Member, way},
		reply:  func(string) {}, refuse: then, opened: func() { then(nil) }, cause: host.Shell(ctx).Cause(),
	})
	d.serve(ctx, t)
	return nil
}
