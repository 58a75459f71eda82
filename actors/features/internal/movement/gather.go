package movement

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/gather"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/actors/internal/member"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/world/place"
)

// gatherings holds the gathers under way.
type gatherings []*gathering

// A gathering has the members' actors make the walks of a [gather.Crowd]. It
// holds a claim on each walker, so it hears of a halt or another order even
// while they wait for their turn.
type gathering struct {
	m     *movement
	job   *job
	sh    *runtime.Shell
	cause runtime.Cause
	epoch uint64
	to    place.Location
	crowd *gather.Crowd

	// enlisted are those who have had their notice.
	enlisted []bc.MemberNumber
	// notified are those who are told if the gather is cut short.
	notified []bc.MemberNumber
	claims   map[bc.MemberNumber]*member.Claim
	tick     runtime.Timer
	unwatch  func()
	over     bool
}

// gather gives each of members, or everyone if that is nil, a tile in to. An
// error rejects the command, and then nothing has changed.
func (m *movement) gather(j *job, members []bc.MemberNumber, to place.Location) error {
	room, sh := j.ctx.Room(), host.Shell(j.ctx)
	switch {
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
	if members == nil {
		for _, present := range room.Members {
			if !m.Directory.Ours(present.Number) {
				members = append(members, present.Number)
			}
		}
	}
	cfg := gather.Config{Region: to.Region, Avoid: j.avoid, Facts: m.Facts, MaxMoves: member.MaxMoves, Replan: j.replan}
	g := &gathering{
		m: m, job: j, sh: sh, cause: sh.Cause(), epoch: room.Epoch, to: to,
		crowd: gather.New(cfg, room, members, sh.Now()), claims: map[bc.MemberNumber]*member.Claim{},
	}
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
	if len(walkers) > 0 {
		text := fmt.Sprintf("Gathering %s in %s, simulated with teleports.", headcount(len(walkers)), g.where())
		if slices.Contains(walkers, j.requester) {
			text += " Type /bot stop to stay."
		}
		j.say(text + outcome.Excuses())
		g.notify(append(slices.Clone(walkers), j.requester)...)
	}
	g.unwatch = j.ctx.Watch(func(o bc.Observation) {
		if o.Room != o.Before {
			g.advance()
		}
	})
	g.tick.Set(sh, 0, g.advance) // the command is running before it can finish
	return nil
}

// dismiss takes n out of any gather that has no claim on them, as they were
// halted or given another order. It reports whether there was one.
func (m *movement) dismiss(_ feature.Context, n bc.MemberNumber) (found bool) {
	for _, g := range m.gatherings {
		if g.crowd.Has(n) && g.claims[n] == nil {
			found = true
			g.drop(n, events.Cancelled)
		}
	}
	return found
}

func (g *gathering) where() string { return cmp.Or(g.to.Key, g.to.Region.String()) }

func headcount(n int) string {
	if n == 1 {
		return "1 member"
	}
	return fmt.Sprintf("%d members", n)
}

func (g *gathering) advance() {
	if g.over {
		return
	}
	defer g.sh.SetCause(g.sh.Cause())
	g.sh.SetCause(g.cause)
	room := g.job.ctx.Room()
	if room == nil || room.Epoch != g.epoch {
		g.abandon()
		return
	}
	start, over := g.crowd.Advance(room, g.sh.Now())
	if over {
		g.close()
		g.crowd.Close()
		g.spare(g.notified...)
		g.job.say(g.summary(g.crowd.Outcome(room)))
		g.job.finish()
		return
	}
	for _, n := range g.crowd.Walkers() {
		g.enlist(n)
	}
	for _, w := range start {
		g.order(room, w)
	}
	if !g.tick.Pending() {
		g.tick.Set(g.sh, gather.Pause, g.advance)
	}
}

func (g *gathering) summary(o gather.Outcome) string {
	switch in := len(o.Inside); {
	case len(o.LeftOut) > 0:
		return fmt.Sprintf("Gathered %d of %s in %s.%s", in, headcount(in+len(o.LeftOut)), g.where(), o.Excuses())
	case len(g.enlisted) == 0:
		return fmt.Sprintf("Done [already_satisfied]: nobody is outside %s. Nothing was sent.", g.where())
	default:
		return fmt.Sprintf("Completed: gathered %s in %s.", headcount(in), g.where())
	}
}

// abandon ends a gather whose link was lost, and says so once the bot is back.
func (g *gathering) abandon() {
	g.close()
	g.job.finish()
	g.m.owe(g.job.ctx, g.stopped(events.Disconnected, "I lost my connection to the room"), g.notified)
	g.spare(g.notified...)
	g.m.courier.Deliver(g.job.ctx)
}

func (g *gathering) stopped(reason events.StopReason, why string) string {
	return fmt.Sprintf("Stopped [%s]: %s while gathering in %s.", reason, why, g.where())
}

func (g *gathering) close() {
	g.over = true
	g.tick.Stop()
	g.unwatch()
	for _, n := range g.enlisted {
		g.release(n)
	}
	g.m.gatherings = slices.DeleteFunc(g.m.gatherings, func(other *gathering) bool { return other == g })
}

func (g *gathering) drop(n bc.MemberNumber, why events.StopReason) {
	if n != g.job.requester && slices.Contains(g.notified, n) {
		g.spare(n)
	}
	g.crowd.Drop(n, gather.Cause(why))
	g.release(n)
}

// enlist claims n and tells them, once. The notice goes in the lane of their
// steps, so that it comes before the first.
func (g *gathering) enlist(n bc.MemberNumber) {
	if slices.Contains(g.enlisted, n) {
		return
	}
	g.enlisted = append(g.enlisted, n)
	g.notify(n)
	g.claim(n)
	if n == g.job.requester {
		return
	}
	who := "I am"
	if g.job.requester != 0 {
		who = g.job.requester.String() + " is"
	}
	for _, a := range runtime.Whispers(n, who+" moving you, with others, to "+g.where()+". Type /bot stop to stay.") {
		a.Class = feature.Step
		g.sh.DoIn(n, a, nil)
	}
}

// claim returns the claim on n, and makes one if there is none. Someone who is
// being moved can't be claimed: they are halted, for the next try to succeed.
func (g *gathering) claim(n bc.MemberNumber) *member.Claim {
	if c := g.claims[n]; c != nil {
		return c
	}
	c := &member.Claim{Member: n}
	g.claims[n] = c
	c.Lost = g.sh.Expect(0, func(answer any) {
		if why, lost := answer.(events.StopReason); lost {
			g.drop(n, why)
			g.advance()
		}
	})
	c.Reply = g.sh.Expect(answerTime, func(answer any) {
		if answer != true && g.claims[n] == c {
			g.release(n)
			g.sh.Send(g.m.Room, member.Halt{Member: n})
		}
	})
	g.sh.Send(g.m.Room, c)
	return c
}

// release ends the claim on n, and with it their walk.
func (g *gathering) release(n bc.MemberNumber) {
	if c := g.claims[n]; c != nil {
		delete(g.claims, n)
		g.sh.Send(g.m.Room, member.Unclaim{Claim: c})
		g.sh.Answer(c.Lost, nil) // or the shell would wait for it for ever
	}
}

func (g *gathering) order(room *bc.Room, w gather.Walk) {
	n := w.Member
	var check runtime.Timer
	ended := g.sh.Expect(0, func(answer any) {
		check.Stop()
		if end, ok := answer.(events.RouteStopped); ok && !g.over {
			g.job.ended(end)
			if g.crowd.Ended(end, g.sh.Now()); !g.crowd.Has(n) {
				g.release(n)
			}
			g.advance()
		}
	})
	// An actor that panics forgets whom to tell of its route's end, so it is asked.
	var watch func(route string)
	watch = func(route string) {
		check.Set(g.sh, gather.Patience, func() {
			g.sh.Send(g.m.Room, member.Query{Member: n, Reply: g.sh.Expect(answerTime, func(answer any) {
				switch p, _ := answer.(member.Progress); {
				case p.Route != nil && p.Route.ID() == route:
					watch(route)
				case p.Last != nil && p.Last.Route == route:
					g.sh.Answer(ended, *p.Last)
				default:
					g.sh.Answer(ended, events.RouteStopped{Route: route, Member: n, Reason: events.Restarted})
				}
			})})
		})
	}
	reply := g.sh.Expect(answerTime, func(answer any) {
		if route, began := answer.(string); began {
			watch(route)
			return
		}
		g.sh.Answer(ended, nil)
		err, _ := answer.(error)
		if refusal, ok := errors.AsType[*feature.Refusal](err); ok && refusal.Reason == string(events.Unauthorized) {
			g.drop(n, events.Unauthorized)
		}
		g.crowd.Refused(n, g.sh.Now())
	})
	g.sh.Send(g.m.Room, member.Order{
		Member: n, Requester: g.job.requester, Mode: events.Walk, Location: g.to.Key, Claim: g.claim(n),
		Exact: &member.Exact{Tiles: w.Tiles, MapGeneration: room.Map.Generation()},
		// An exact route only waits, which is what a walker in a file should do.
		Replan: true,
		Quiet:  true, Hushed: true, Post: true, Ended: ended, Reply: reply,
	})
}
