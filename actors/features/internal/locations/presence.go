package locations

import (
	"maps"
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

// presence records the difference between who the log has inside and who is. So
// a gap, after a crash or while the log was down, closes by itself.
type presence struct {
	*state
	// room and drawn are the room and the locations that Inside agrees with,
	// provided that current is set.
	room    *bc.Room
	drawn   []world.Location
	current bool
	// drawnFrom are the definitions that drawn was last compared with.
	drawnFrom feature.Definitions
}

func (p *presence) observe(ctx feature.Context, o bc.Observation) {
	if ctx.Status().LogDown {
		p.current = false
		p.interruptStays(ctx, o)
		return
	}
	if !p.current {
		p.sight(ctx, o.Before)
		p.repeatStays(ctx)
	}
	p.redraw(ctx)
	switch {
	case o.Room == o.Before:
	case o.Room == nil || o.Before == nil || o.Room.Epoch != o.Before.Epoch:
		p.sight(ctx, nil)
		p.sight(ctx, o.Room)
	default:
		p.room = o.Room
		p.follow(ctx, o)
	}
}

// sight takes room as it is, with no knowledge of how anyone got where they are.
func (p *presence) sight(ctx feature.Context, room *bc.Room) {
	p.room, p.current = room, true
	p.settleAll(ctx, world.FirstSighting, world.LostSight)
}

// stop leaves the visits open if the town is stopping, for the next start to compare with the room.
func (p *presence) stop(ctx feature.Context) {
	p.sight(ctx, nil)
	if !ctx.Status().Stopping {
		for _, n := range slices.Sorted(maps.Keys(p.Visits)) {
			p.vacate(ctx, n, nil)
		}
	}
}

// redraw catches up with changes to the locations, whoever has made them.
func (p *presence) redraw(ctx feature.Context) {
	if !p.current || p.drawnFrom == ctx.Definitions() {
		return
	}
	p.drawnFrom = ctx.Definitions()
	if !slices.Equal(p.drawn, slices.Collect(feature.All[world.Location](p.drawnFrom))) {
		p.settleAll(ctx, world.Edit, world.Edit)
	}
}

// follow records what one sync has changed.
func (p *presence) follow(ctx feature.Context, o bc.Observation) {
	for _, m := range o.Gone() {
		p.settle(ctx, m.Number, "", world.LeftRoom)
	}
	affected := o.Changed()
	if o.Before.HasMap() != o.Room.HasMap() {
		affected = o.Room.Members
	}
	for _, m := range affected {
		from, was := tileOf(ctx, o.Before, m.Number)
		to, is := tileOf(ctx, p.room, m.Number)
		step, steered := ctx.Steered(m.Number, to)
		switch {
		case was != is:
			p.settle(ctx, m.Number, world.FirstSighting, world.LostSight)
		case from == to:
		case steered:
			ctx.Under(step, func() { p.settle(ctx, m.Number, world.Route, world.Route) })
		default:
			p.settle(ctx, m.Number, world.OwnMove, world.OwnMove)
		}
	}
}

// tileOf returns where n stands, if that counts. The town's own accounts are in no location.
func tileOf(ctx feature.Context, room *bc.Room, n bc.MemberNumber) (grid.Point, bool) {
	if !room.HasMap() || ctx.Ours(n) {
		return grid.Point{}, false
	}
	return room.Tile(n)
}

func (p *presence) settleAll(ctx feature.Context, entry, exit world.Crossing) {
	p.drawnFrom = ctx.Definitions()
	p.drawn = slices.Collect(feature.All[world.Location](p.drawnFrom))
	members := slices.AppendSeq(slices.Collect(maps.Keys(p.Inside)), maps.Keys(p.Visits))
	if p.room != nil {
		for _, m := range p.room.Members {
			members = append(members, m.Number)
		}
	}
	slices.Sort(members)
	for _, n := range slices.Compact(members) {
		p.settle(ctx, n, entry, exit)
	}
}

// locationsOf returns the keys of the locations in which room has n.
func (p *presence) locationsOf(ctx feature.Context, room *bc.Room, n bc.MemberNumber) (keys []string) {
	if tile, placed := tileOf(ctx, room, n); placed {
		for _, l := range p.drawn {
			if !l.Disabled && l.Region.Contains(tile) {
				keys = append(keys, l.Key)
			}
		}
	}
	return keys
}

// settle records the crossings that take n from the log's locations to the real ones.
func (p *presence) settle(ctx feature.Context, n bc.MemberNumber, entry, exit world.Crossing) {
	was, now := slices.Clone(p.Inside[n]), p.locationsOf(ctx, p.room, n)
	for _, key := range was {
		if !slices.Contains(now, key) {
			leave(ctx, world.Passage{Member: n, Location: key, Cause: exit})
		}
	}
	if p.room != nil {
		p.vacate(ctx, n, now)
	}
	for _, key := range now {
		if !slices.Contains(was, key) {
			p.enter(ctx, world.Passage{Member: n, Location: key, Cause: entry})
		}
	}
}
