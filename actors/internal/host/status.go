package host

import (
	"context"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
)

// lagTime bounds the wait for the projections' lag.
const lagTime = time.Second

// maxProblems is how many "!status" spells out.
const maxProblems = 8

// status holds the admins who know that the bot is not one.
type status map[bc.MemberNumber]bool

// Status returns the feature that says how the bot is and who is here, and warns admins
// when the bot lacks its rights.
func Status() feature.Feature {
	s := status{}
	return feature.Feature{
		Name: "status", Summary: "How the bot is, and who is here.", AlwaysOn: true, Observe: s.watchRights,
		Commands: []feature.Command{
			feature.DefineLater("status", "Show how the bot is, and what is on.", showStatus, feature.ReadOnly),
			feature.Define("who", "List who is here, and where.", who, feature.ReadOnly),
		},
	}
}

func (s status) watchRights(ctx feature.Context, o bc.Observation) {
	room := o.Room
	if room == nil {
		return
	}
	if o.Before != nil && o.Before.Kept != nil && room.Kept == nil {
		reportChanges(ctx, o.Before.Kept, room)
	}
	if room.IsAdmin(room.Self) {
		clear(s)
		return
	}
	for _, m := range room.Members {
		if room.IsAdmin(m.Number) && !s[m.Number] {
			s[m.Number] = true
			ctx.Tell(m.Number, "I am not a room admin, so I can't move members or change the room. Promote me, %s, to mend that.", room.Self.String())
		}
	}
}

func showStatus(ctx feature.Context, by feature.Caller, _ struct{}, done func(feature.Text, error)) error {
	h, queued := instanceOf(ctx).host, ctx.Status().Queued
	reply := func(lag feature.Text) {
		text := h.report(ctx, queued, lag)
		if by.Admin {
			text = feature.Lines(text, h.problems())
		}
		done(text, nil)
	}
	if h.Lag == nil {
		reply(feature.Textf("none run"))
		return nil
	}
	measure := h.Lag
	Scope(ctx).Go(lagTime, func(ctx context.Context) any {
		lag, err := measure(ctx)
		if err != nil {
			return err
		}
		return lag
	}, func(result any) {
		if lag, ok := result.(uint64); ok {
			reply(feature.Textf("behind the log by %d", lag))
			return
		}
		ctx.Logger().Warn("the projections' lag is unknown", "error", result)
		reply(feature.Textf("lag unknown"))
	})
	return nil
}

func (h *core) report(ctx feature.Context, queued int64, lag feature.Text) feature.Text {
	rights, movement := feature.Textf("no"), feature.Textf("not qualified, so nobody can be moved")
	if room := ctx.Room(); room != nil && room.IsAdmin(room.Self) {
		rights = feature.Textf("yes")
	}
	if h.Qualified.Load() {
		movement = feature.Textf("qualified")
	}
	var on, off []string
	for _, f := range h.units {
		if f.on {
			on = append(on, f.name)
		} else {
			off = append(off, f.name)
		}
	}
	text := feature.Textf("Up for %s.\nRoom admin: %s.\nSend queue: %d waiting.\nProjections: %s.\nMovement: %s.\nFeatures on: %s.",
		span(ctx.Now().Sub(h.Started)), rights, queued, lag, movement, strings.Join(on, ", "))
	if len(off) > 0 {
		text = text.Add("\nFeatures off: %s.", strings.Join(off, ", "))
	}
	// The reasons name accounts, so they are for the operator alone.
	var parked []feature.Text
	for a := range h.Directory.Accounts {
		switch {
		case a.Parked() == nil:
		case a.Helper != nil:
			parked = append(parked, feature.Textf("helper %s", a.Key))
		default:
			parked = append(parked, feature.Textf("room %s", a.Key))
		}
	}
	if len(parked) > 0 {
		text = text.Add("\nParked: %s. The bot's operator can see why.", parked)
	}
	return text
}

// problems are for admins alone: they tell of other rooms, of rules, and of the machine.
func (h *core) problems() feature.Text {
	all := h.Health.Problems()
	if len(all) == 0 {
		return feature.Textf("Problems: none.")
	}
	text := feature.Textf("Problems:")
	for _, p := range all[:min(len(all), maxProblems)] {
		text = text.Add("\n- %s: %s Fix: %s", p.Subject, p.Detail, p.Fix)
	}
	if more := len(all) - maxProblems; more > 0 {
		text = text.Add("\nThe console's Health page has %d more.", more)
	}
	return text
}

// publishProblems tells the town's list what the feature has to report now.
func (in *instance) publishProblems() {
	if in.Problems == nil {
		return
	}
	var problems []feature.Problem
	if in.running {
		problems = in.Problems(in)
	}
	if room := in.host.Directory.Room(in.host.Key); room != nil {
		room.Problems.Set(in.Name, problems)
	}
}

func span(d time.Duration) feature.Text {
	const day = 24 * time.Hour
	switch {
	case d >= day:
		return feature.Textf("%d d %d h", d/day, d%day/time.Hour)
	case d >= time.Hour:
		return feature.Textf("%d h %d min", d/time.Hour, d%time.Hour/time.Minute)
	case d >= time.Minute:
		return feature.Textf("%d min", d/time.Minute)
	}
	return feature.Textf("%d s", d/time.Second)
}
