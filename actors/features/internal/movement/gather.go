package movement

import (
	"cmp"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/features/internal/gather"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/moves"
)

var errAway = feature.Refuse(string(events.Disconnected), "I am not in the room.")

// A gathering has the members' actors make the walks of a [gather.Crowd]. It
// holds a claim on each walker, so it hears of a halt or another order even
// while they wait for their turn.
type gathering struct {
	ctx feature.Context
	// requester is the admin who typed it, or 0.
	requester bc.MemberNumber
	to        world.Place
	replan    bool
	// walked gets the end of each walk, and done the gather's.
	walked func(events.RouteStopped)
	done   func(gathered)

	m     *movement
	cause feature.Cause
	epoch uint64
	crowd *gather.Crowd
	// enlisted are those who have had their notice.
	enlisted []bc.MemberNumber
	// notified are those who are told if the gather is cut short.
	notified []bc.MemberNumber
	claims   map[bc.MemberNumber]feature.Claim
	// cancelTick is set while a call of advance is due.
	cancelTick func()
	unwatch    func()
	over       bool
}

// gathered is how a gather has ended.
type gathered struct {
	gather.Outcome
	// text is empty for a member, who has been told.
	text feature.Text
}

func (g gathered) Text() feature.Text { return g.text }

func mayGather(ctx feature.Context, members []bc.MemberNumber) error {
	switch room := ctx.Room(); {
	case !ctx.Status().Qualified:
		return feature.Refuse("not_qualified", "%s", moves.NotQualified)
	case room == nil:
		return errAway
	case !room.IsAdmin(room.Self):
		return feature.Refuse(string(events.Unauthorized),
			"I am not a room admin, so clients ignore my teleports. Promote me, %s, first.", room.Self)
	case !room.HasMap():
		return feature.Refuse("no_map", "This room has no map. Turn it on in the room's settings.")
	case !room.Map.Complete():
		return feature.Refuse("no_map", "I can't read this room's tiles, so I can't plan a walk. Edit the map once, or teleport.")
	case slices.Contains(members, room.Self):
		return feature.Refuse("bot_target", "%s is me. Name only other members.", room.Self)
	}
	return nil
}

// gather begins g, which gives each of members, or everyone if that is nil, a tile in its
// place. After an error, nothing has changed.
func (m *movement) gather(g *gathering, members []bc.MemberNumber) error {
	ctx, room := g.ctx, g.ctx.Room()
	if err := mayGather(ctx, members); err != nil {
		return err
	}
	if members == nil {
		for _, present := range room.Members {
			if !ctx.Ours(present.Number) {
				members = append(members, present.Number)
			}
		}
	}
	g.m, g.cause, g.epoch, g.claims = m, ctx.Cause(), room.Epoch, map[bc.MemberNumber]feature.Claim{}
	g.crowd = gather.New(gather.Config{
		Region: g.to.Region, Avoid: world.Marked(ctx.Definitions(), world.Avoid), Facts: ctx.Definitions().Facts(), MaxMoves: moves.MaxSteps, Replan: g.replan,
	}, room, members, ctx.Now())
	walkers, outcome := g.crowd.Walkers(), g.crowd.Outcome(room)
	if len(walkers) == 0 && len(outcome.LeftOut) > 0 {
		reason := outcome.LeftOut[0].Cause
		return feature.Refuse(string(reason), "Refused [%s]: I can bring nobody into %s. Nothing was sent.%s", reason, g.where(), outcome.Excuses())
	}

	for _, earlier := range slices.Clone(m.gatherings) {
		for _, n := range members {
			earlier.drop(n, events.Replaced)
		}
	}
	m.gatherings = append(m.gatherings, g)
	m.gathers++
	if len(walkers) > 0 {
		var stay feature.Text
		if slices.Contains(walkers, g.requester) {
			stay = feature.Textf(" Type /bot stop to stay.")
		}
		g.say(feature.Textf("Gathering %s in %s, simulated with teleports.%s%s", headcount(len(walkers)), g.where(), stay, outcome.Excuses()))
		g.notify(append(slices.Clone(walkers), g.requester)...)
	}
	g.unwatch = ctx.Watch(func(o bc.Observation) {
		if o.Room != o.Before {
			g.advance()
		}
	})
	g.tick(0) // the command is running before it can finish
	return nil
}

// dismiss takes n out of any gather that has no claim on them, as they were
// halted or given another order. It reports whether there was one.
func (m *movement) dismiss(n bc.MemberNumber) (found bool) {
	for _, g := range m.gatherings {
		if g.crowd.Has(n) && g.claims[n] == nil {
			found = true
			g.drop(n, events.Cancelled)
		}
	}
	return found
}

func (g *gathering) where() string { return cmp.Or(g.to.Location, g.to.Region.String()) }

func headcount(n int) feature.Text { return feature.Count(n, "%d member", "%d members") }

// id returns the ID of the gather's command.
func (g *gathering) id() string { return g.cause.Causation }

// say tells the requester, if there is one.
func (g *gathering) say(text feature.Text) {
	if g.ctx.Room().Member(g.requester) != nil {
		g.ctx.Tell(g.requester, "%s", text)
	}
}

func (g *gathering) tick(d time.Duration) {
	g.cancelTick = g.ctx.After(d, func() {
		g.cancelTick = nil
		g.advance()
	})
}

func (g *gathering) advance() {
	if !g.over {
		g.ctx.Under(g.cause, g.step)
	}
}

func (g *gathering) step() {
	room := g.ctx.Room()
	if room == nil || room.Epoch != g.epoch {
		g.abandon()
		return
	}
	start, over := g.crowd.Advance(room, g.ctx.Now())
	if over {
		g.close()
		g.spare(g.notified...)
		outcome := g.crowd.Outcome(room)
		g.say(g.summary(outcome))
		g.finish(outcome, g.summary(outcome))
		return
	}
	for _, n := range g.crowd.Walkers() {
		g.enlist(n)
	}
	for _, w := range start {
		g.order(room, w)
	}
	if g.cancelTick == nil {
		g.tick(gather.Pause)
	}
}

func (g *gathering) summary(o gather.Outcome) feature.Text {
	switch in := len(o.Inside); {
	case len(o.LeftOut) > 0:
		return feature.Textf("Gathered %d of %s in %s.%s", in, headcount(in+len(o.LeftOut)), g.where(), o.Excuses())
	case len(g.enlisted) == 0:
		return feature.Textf("Done [already_satisfied]: nobody is outside %s. Nothing was sent.", g.where())
	default:
		return feature.Textf("Completed: gathered %s in %s.", headcount(in), g.where())
	}
}

func (g *gathering) finish(o gather.Outcome, text feature.Text) {
	if g.requester != 0 {
		text = feature.Text{}
	}
	g.done(gathered{o, text})
}

// abandon ends a gather whose link was lost, and says so once the bot is back.
func (g *gathering) abandon() {
	g.close()
	text := g.stopped(events.Disconnected, feature.Textf("I lost my connection to the room"))
	g.finish(g.crowd.Abandoned(), text)
	g.m.owe(g.ctx, text, g.notified)
	g.spare(g.notified...)
	g.m.courier.Deliver(g.ctx)
}

func (g *gathering) stopped(reason events.StopReason, why feature.Text) feature.Text {
	return feature.Textf("Stopped [%s]: %s while gathering in %s.", reason, why, g.where())
}

func (g *gathering) close() {
	g.over = true
	if g.cancelTick != nil {
		g.cancelTick()
	}
	g.unwatch()
	g.crowd.Close()
	for _, n := range g.enlisted {
		g.release(n)
	}
	g.m.gatherings = slices.DeleteFunc(g.m.gatherings, func(other *gathering) bool { return other == g })
}

func (g *gathering) drop(n bc.MemberNumber, why events.StopReason) {
	if n != g.requester && slices.Contains(g.notified, n) {
		g.spare(n)
	}
	g.crowd.Drop(n, gather.Cause(why))
	g.release(n)
}

// enlist claims n and tells them, once, before their first step.
func (g *gathering) enlist(n bc.MemberNumber) {
	if slices.Contains(g.enlisted, n) {
		return
	}
	g.enlisted = append(g.enlisted, n)
	g.notify(n)
	claim, text := g.claim(n), feature.Textf("I am moving you, with others, to %s.", g.where())
	if by := (feature.Caller{Member: g.requester, By: g.cause.By}); by.Member != 0 || by.Automated() {
		text = feature.Textf("%s is moving you, with others, to %s.", by, g.where())
	}
	if n != g.requester {
		claim.Announce(text.Add(" Type /bot stop to stay."))
	}
}

// claim returns the claim on n, and makes one if there is none. Someone who is
// being moved can't be claimed: they are halted, for the next try to succeed.
func (g *gathering) claim(n bc.MemberNumber) feature.Claim {
	claim := g.claims[n]
	if claim != nil {
		return claim
	}
	claim = g.ctx.Claim(n, func(err error) {
		if err != nil && g.claims[n] == claim {
			g.release(n)
			g.ctx.StopMove(n, 0, nil)
		}
	}, func(why events.StopReason) {
		g.drop(n, why)
		g.advance()
	})
	g.claims[n] = claim
	return claim
}

// release ends the claim on n, and with it their walk.
func (g *gathering) release(n bc.MemberNumber) {
	if claim := g.claims[n]; claim != nil {
		delete(g.claims, n)
		claim.Release()
	}
}

func (g *gathering) order(room *bc.Room, w gather.Walk) {
	n := w.Member
	g.ctx.Move(feature.Order{
		Member: n, Requester: g.requester, Location: g.to.Location, Claim: g.claim(n), Tiles: w.Tiles, MapGeneration: g.m.generation(room),
		// An exact route only waits, which is what a walker in a file should do.
		Replan: true,
		Quiet:  true, Hushed: true, Post: true,
	}, func(end events.RouteStopped, err error) {
		switch {
		case g.over:
		case err != nil:
			if rejectionOf(err).Reason == string(events.Unauthorized) {
				g.drop(n, events.Unauthorized)
			}
			g.crowd.Refused(n, g.ctx.Now())
		default:
			g.walked(end)
			g.crowd.Ended(end, g.ctx.Now())
			if !g.crowd.Has(n) {
				g.release(n)
			}
			g.advance()
		}
	})
}
