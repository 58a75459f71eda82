package locations

import (
	"maps"
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/crew"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/world/place"
)

// state is the locations, and the entries that the log has no exit for yet. Those
// only keep entries and exits paired: where a member is comes from syncs alone.
type state struct {
	place.Book
	Inside map[bc.MemberNumber][]string `json:"inside,omitempty"`
}

func (s *state) Evolve(d events.Data) {
	switch d := d.(type) {
	case place.Entered:
		if s.Inside == nil {
			s.Inside = map[bc.MemberNumber][]string{}
		}
		s.Inside[d.Member] = append(s.Inside[d.Member], d.Location)
		slices.Sort(s.Inside[d.Member])
	case place.Left:
		s.Inside[d.Member] = slices.DeleteFunc(s.Inside[d.Member], func(key string) bool { return key == d.Location })
		if len(s.Inside[d.Member]) == 0 {
			delete(s.Inside, d.Member)
		}
	default:
		s.Book.Evolve(d)
	}
}

// presence records the difference between who the log has inside and who is. So
// a gap, after a crash or while the log was down, closes by itself.
type presence struct {
	crew *crew.Crew
	*state
	// room and drawn are the room and the locations that Inside agrees with,
	// provided that current is set.
	room    *bc.Room
	drawn   map[string]place.Location
	current bool
}

func (p *presence) observe(ctx feature.Context, o bc.Observation) {
	if logDown(ctx) {
		p.current = false
		return
	}
	if !p.current {
		p.sight(ctx, o.Before)
	}
	p.redraw(ctx)
	switch {
	case o.Room == o.Before:
	case o.Room == nil || o.Before == nil || o.Room.Epoch != o.Before.Epoch:
		p.sight(ctx, nil)
		p.sight(ctx, o.Room)
	default:
		p.room = o.Room
		p.follow(ctx, o.Before)
	}
}

func logDown(ctx feature.Context) bool { return host.Shell(ctx).Env.LogDown.Load() }

// sight takes room as it is, with no knowledge of how anyone got where they are.
func (p *presence) sight(ctx feature.Context, room *bc.Room) {
	p.room, p.current = room, true
	p.settleAll(ctx, place.FirstSighting, place.LostSight)
}

// redraw catches up with changes to the locations, whoever has made them.
func (p *presence) redraw(ctx feature.Context) {
	if p.current && !maps.Equal(p.drawn, p.Locations) {
		p.settleAll(ctx, place.Edit, place.Edit)
	}
}

// follow records what has changed since before, one sync ago.
func (p *presence) follow(ctx feature.Context, before *bc.Room) {
	for _, m := range before.Members {
		if p.room.Member(m.Number) == nil {
			p.settle(ctx, m.Number, "", place.LeftRoom)
		}
	}
	for _, m := range p.room.Members {
		from, was := p.tileOf(before, m.Number)
		to, is := p.tileOf(p.room, m.Number)
		switch {
		case was != is:
			p.settle(ctx, m.Number, place.FirstSighting, place.LostSight)
		case from == to:
		case host.Steered(ctx, m.Number, to):
			p.settle(ctx, m.Number, place.Route, place.Route)
		default:
			p.settle(ctx, m.Number, place.OwnMove, place.OwnMove)
		}
	}
}

// tileOf returns where n stands, if that counts. The town's own accounts are in no location.
func (p *presence) tileOf(room *bc.Room, n bc.MemberNumber) (grid.Point, bool) {
	if !room.HasMap() || p.crew.Ours(n) {
		return grid.Point{}, false
	}
	return room.Tile(n)
}

func (p *presence) settleAll(ctx feature.Context, entry, exit place.Cause) {
	p.drawn = maps.Clone(p.Locations)
	members := slices.Collect(maps.Keys(p.Inside))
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

// settle records the crossings that take n from the log's locations to the real ones.
func (p *presence) settle(ctx feature.Context, n bc.MemberNumber, entry, exit place.Cause) {
	var now []string
	if tile, placed := p.tileOf(p.room, n); placed {
		for key, l := range p.Locations {
			if !l.Disabled && l.Region.Contains(tile) {
				now = append(now, key)
			}
		}
		slices.Sort(now)
	}
	was := slices.Clone(p.Inside[n])
	for _, key := range was {
		if !slices.Contains(now, key) {
			host.Cross(ctx, place.Crossing{Passage: place.Passage{Member: n, Location: key, Cause: exit}})
		}
	}
	for _, key := range now {
		if !slices.Contains(was, key) {
			host.Cross(ctx, place.Crossing{Passage: place.Passage{Member: n, Location: key, Cause: entry}, Entered: true})
		}
	}
}
