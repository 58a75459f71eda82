package locations

import (
	"maps"
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
)

const onEnter, onLeave, onStay = "enter", "leave", "stay"

var triggers = []feature.Trigger{
	{Name: onEnter, Of: "location", Usage: "<location>", Summary: "walks or is moved into that location. To be first seen there, as on a spawn tile, is not enough."},
	{Name: onLeave, Of: "location", Usage: "<location>", Summary: "is no longer in that location, also by leaving the room."},
	{Name: onStay, Of: "location", Usage: "<location> <time>", Summary: "has been in that location that long, once a stay."},
}

// unseen says why an entry that is no arrival sets nothing off.
var unseen = map[world.Crossing]string{
	world.FirstSighting: feature.Textf("they were first seen there, as on a spawn tile, and did not walk in").String(),
	world.Edit:          feature.Textf("the location was changed around them, and they did not walk in").String(),
}

// enter records an entry, and fires its triggers. If the bot had only lost sight of the member, their stay goes on.
func (p *presence) enter(ctx feature.Context, way world.Passage) {
	_, goesOn := p.Visits[way.Member][way.Location]
	e := world.Entered{Passage: way, At: ctx.Now().UTC()}
	ctx.Under(ctx.Record(e), func() {
		if !goesOn {
			ctx.Fire(feature.Firing{Trigger: onEnter, Key: e.Location, Member: e.Member, Void: unseen[e.Cause]})
		}
		ctx.Fire(feature.Firing{Trigger: onStay, Key: e.Location, Member: e.Member, Since: p.Visits[e.Member][e.Location]})
	})
}

// leave records an exit. If nobody saw it, the member may still be there, and nothing fires yet.
func leave(ctx feature.Context, way world.Passage) {
	cause := ctx.Record(world.Left{Passage: way})
	if way.Cause != world.LostSight {
		fireExits(ctx, cause, way.Member, way.Location)
	}
}

// vacate ends the visits that n has been out of sight for, except those to the locations where they are now.
func (p *presence) vacate(ctx feature.Context, n bc.MemberNumber, now []string) {
	if keys := p.visitsBut(n, now); keys != nil {
		fireExits(ctx, ctx.Record(Vacated{Member: n, Locations: keys}), n, keys...)
	}
}

func fireExits(ctx feature.Context, cause feature.Cause, n bc.MemberNumber, keys ...string) {
	ctx.Under(cause, func() {
		for _, key := range keys {
			ctx.Fire(feature.Firing{Trigger: onStay, Key: key, Member: n})
			if !ctx.Ours(n) { // a helper is taken for a member until it has logged in
				ctx.Fire(feature.Firing{Trigger: onLeave, Key: key, Member: n})
			}
		}
	})
}

// repeatStays fires each visit again, with its first start, for listeners who may have lost track of it.
func (p *presence) repeatStays(ctx feature.Context) {
	if !p.current || p.room == nil {
		return
	}
	for _, n := range slices.Sorted(maps.Keys(p.Visits)) {
		for _, key := range p.visitsBut(n, nil) {
			ctx.Fire(feature.Firing{Trigger: onStay, Key: key, Member: n, Since: p.Visits[n][key]})
		}
	}
}

// interruptStays stops the clock for those who walk out while the log is down. Their exits wait for the log.
func (p *presence) interruptStays(ctx feature.Context, o bc.Observation) {
	if o.Room == nil || o.Room == o.Before {
		return
	}
	for _, n := range slices.Sorted(maps.Keys(p.Visits)) {
		for _, key := range p.visitsBut(n, p.locationsOf(ctx, o.Room, n)) {
			ctx.Fire(feature.Firing{Trigger: onStay, Key: key, Member: n})
		}
	}
}
