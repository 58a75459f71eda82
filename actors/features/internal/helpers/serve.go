package helpers

import (
	"fmt"
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/helper"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/actors/internal/wardrobe"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/internal/world/place"
)

// observe wakes the helpers when someone comes or goes: one of them, or an admin
// who is owed an outcome.
func (d *desk) observe(ctx feature.Context, o bc.Observation) {
	if o.Room == o.Before || len(d.Directory.Helpers()) == 0 {
		return
	}
	if o.Room != nil && o.Before != nil &&
		slices.EqualFunc(o.Room.Members, o.Before.Members, func(a, b *bc.Member) bool { return a.Number == b.Number }) {
		return
	}
	for _, a := range d.Directory.Helpers() {
		host.Shell(ctx).Send(a.Helper, helper.RosterChanged{})
	}
}

func (d *desk) serve(ctx feature.Context, e feature.Errand) {
	switch body := e.Body.(type) {
	case helper.Survey:
		e.Answer(d.survey(ctx.Room(), body))
	case helper.Fitting:
		d.fit(ctx, body, e.Answer)
	case helper.StopFitting:
		if cancel := d.fittings[body.Helper]; cancel != nil {
			cancel()
		}
		e.Answer(nil, nil)
	case helper.Report:
		parts := runtime.Whispers(body.To, body.Text)
		open, sent := len(parts), true
		for _, a := range parts {
			ctx.Do(a, func(o feature.Outcome) {
				if open, sent = open-1, sent && o.Sent; open == 0 {
					e.Answer(sent, nil)
				}
			})
		}
	default:
		e.Answer(nil, fmt.Errorf("feature %s takes no %T", helper.Desk, e.Body))
	}
}

func (d *desk) survey(room *bc.Room, s helper.Survey) (helper.Leg, error) {
	if room == nil {
		return helper.Leg{}, feature.Refuse(feature.Disconnected, "The room's bot is not in it.")
	}
	if s.Goal == (grid.Region{}) {
		l, err := d.Places.Destination([]string{"key:" + s.Location}, room, 0)
		if err != nil {
			return helper.Leg{}, err
		}
		s.Goal = l.Region
	}
	g := helper.Ground{Room: room, Member: s.Helper, Facts: d.Facts, Doors: d.Doors, Groups: d.Groups}
	return g.Leg(s.Goal, d.Places.Marked(place.Avoid), s.Opened)
}

func (d *desk) fit(ctx feature.Context, f helper.Fitting, answer func(any, error)) {
	set, err := d.ItemSets.ByKey(f.Set)
	if err != nil {
		answer(nil, err)
		return
	}
	a := d.Directory.Helper(f.Helper)
	job := wardrobe.SetJob(set, f.Target)
	job.Requester, job.Helper = f.Requester, a
	d.fittings[f.Helper] = d.Wardrobe.Apply(ctx, job, func(r wardrobe.Report) {
		if !d.Directory.Ours(f.Target) && slices.ContainsFunc(r, func(r wardrobe.Result) bool { return r.Fate == wardrobe.Changed }) {
			ctx.Whisper(f.Target, fmt.Sprintf("%s, a helper of mine, has changed your outfit. /bot outfit release takes off what it put on.", a.Number()))
		}
		answer(outcomeOf(r), nil)
	})
}

// outcomeOf counts a set as done only if every piece is.
func outcomeOf(report wardrobe.Report) helper.Outcome {
	o := helper.Outcome{Result: helper.Done, Detail: report.String()}
	if i := slices.IndexFunc(report, func(r wardrobe.Result) bool { return !r.Done() }); i >= 0 {
		o.Result, o.Reason = helper.Failed, report[i].Reason
	}
	return o
}
