package member

import (
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

// A plan is an order, worked out on one room value.
type plan struct {
	from, goal grid.Point
	// tiles is empty if the member is at the goal already.
	tiles []grid.Point
	// hazard says why a real client would not stay on a teleport's goal.
	hazard string
}

func refuse(reason events.StopReason, format string, args ...any) error {
	return feature.Refuse(string(reason), format, args...)
}

// mayMove checks what an order needs at its start, and again at every step. If
// the member is ours, they move themselves.
func mayMove(room *bc.Room, requester, member bc.MemberNumber, ours bool) error {
	switch {
	case room == nil:
		return refuse(events.Disconnected, "I am not in the room.")
	case requester != 0 && !room.IsAdmin(requester):
		return refuse(events.Unauthorized, "Only a room admin can move members.")
	case !ours && !room.IsAdmin(room.Self):
		return refuse(events.Unauthorized, "I am not a room admin, so clients ignore my teleports. Promote me, %s, first.", room.Self)
	case room.Member(member) == nil:
		return refuse(events.TargetLeft, "%s is not in this room.", member)
	}
	return nil
}

// A planner works one order out, on one room value.
type planner struct {
	Order
	room    *bc.Room
	facts   *grid.Facts
	traffic Traffic
	ours    bool
	// open is the step that has yet to resolve, and written whether it was sent.
	open    *step
	written bool
	// waited is the step for which the order had to wait.
	waited *step
}

func (m *core) planner(o Order) *planner {
	p := &planner{Order: o, room: m.room, facts: m.Facts, traffic: m.traffic, ours: m.ours(), written: m.inFlight()}
	if m.open != nil {
		p.open = &m.last
	}
	return p
}

// make returns the plan, or the refusal that says why there is none. A teleport
// into a region avoids the reserved tiles.
func (p *planner) make(reserved grid.Region) (plan, error) {
	if err := mayMove(p.room, p.Requester, p.Member, p.ours); err != nil {
		return plan{}, err
	}
	from, placed := p.room.Tile(p.Member)
	switch {
	case !p.room.HasMap():
		return plan{}, feature.Refuse("no_map", "This room has no map. Turn it on in the room's settings.")
	case !placed:
		return plan{}, unplaced(p.Member)
	case p.Goal.Contains(from) && len(p.Via) == 0:
		return plan{from: from, goal: from}, nil
	case p.Mode == events.Teleport:
		jump, err := planTeleport(p.room.Terrain(p.Member, p.facts), from, p.Order, reserved)
		if p.ours && jump.hazard != "" { // no client would step aside for it
			return plan{}, reject(details{"tile": jump.goal, "actual_position": from}, jump.hazard,
				"Refused [%s]: %s can't stand on %s. Nothing was sent.", jump.hazard, p.Member, jump.goal)
		}
		return jump, err
	case !p.room.Map.Complete():
		return plan{}, feature.Refuse("no_map", "I can't read this room's tiles, so I can't plan a walk. Edit the map once, or teleport.")
	}
	way := p.walk
	switch {
	case len(p.Tiles) > 0:
		way = p.exact
	case p.Heading != 0:
		way = p.oneStep
	case p.Leader != 0:
		way = p.chase
	}
	tiles, err := way(from)
	if len(tiles) == 0 {
		return plan{from: from, goal: from}, err
	}
	return plan{from: from, goal: tiles[len(tiles)-1], tiles: tiles}, err
}

func unplaced(n bc.MemberNumber) error {
	return feature.Refuse("position_unknown", "I don't know where %s is on the map. Their client reports once they are in map view.", n)
}

// terrain returns the map with the members whom the order can't count on moving.
func (p *planner) terrain() grid.Terrain {
	t := p.room.Terrain(p.Member, p.facts)
	if !p.Replan {
		return t
	}
	t.Occupied = grid.Region{}
	for _, m := range p.room.Members {
		if _, walking := p.traffic[m.Number]; m.Placed && !walking && m.Number != p.Member {
			t.Occupied.Add(m.Tile)
		}
	}
	return t
}

// walk plans the way to the goal. If the order replans and members stand in the
// only way, it hopes that they move: their own orders may be a moment behind.
func (p *planner) walk(from grid.Point) ([]grid.Point, error) {
	t := p.terrain()
	tiles, err := p.legs(t, from, 0)
	if err != nil && p.Replan {
		t.Occupied = grid.Region{}
		if bot, placed := p.room.Tile(p.room.Self); placed && p.Member != p.room.Self {
			t.Occupied.Add(bot)
		}
		return p.legs(t, from, 0)
	}
	return tiles, err
}

// legs plans through each waypoint to the goal. The first leg also has to hold
// the moves that are spent on getting to from.
func (p *planner) legs(t grid.Terrain, from grid.Point, spent int) ([]grid.Point, error) {
	var all []grid.Point
	for i := range len(p.Via) + 1 {
		goal, name := p.Goal, p.destination
		if i < len(p.Via) {
			goal, name = p.Via[i], Order{Order: feature.Order{Goal: p.Via[i]}}.destination
		}
		tiles, err := t.PlanAround(from, goal, p.Avoid, MaxMoves-spent)
		if err != nil {
			return nil, p.noWay(t, from, goal, name())
		}
		if all, spent = append(all, tiles...), 0; len(all) > 0 {
			from = all[len(all)-1]
		}
	}
	return all, nil
}

func (p *planner) noWay(t grid.Terrain, from grid.Point, goal grid.Region, name string) error {
	r := details{"actual_position": from}
	if at, placed := p.room.Tile(p.Member); placed {
		r["actual_position"] = at
	}
	if tile, single := onlyTile(goal); single {
		r["tile"] = tile
	}
	if tiles, err := t.Plan(from, goal); err == nil {
		return reject(r, "too_long", "Refused: the way to %s takes %d moves, and the limit is %d. Nothing was sent.", name, len(tiles), MaxMoves)
	}
	return reject(r, "no_route", "Refused [no_route]: there is no way for %s from %s to %s. Nothing was sent.", p.Member, from, name)
}

func planTeleport(terrain grid.Terrain, from grid.Point, o Order, reserved grid.Region) (plan, error) {
	p := plan{from: from}
	if tile, single := onlyTile(o.Goal); single {
		p.goal, p.hazard = tile, hazardAt(terrain, tile)
	} else {
		free := o.Goal
		for tile := range reserved.All() {
			free.Remove(tile)
		}
		var found bool
		if p.goal, found = terrain.Nearest(from, free); !found {
			return plan{}, feature.Refuse("no_route", "Refused [no_route]: %s has no free tile for %s. Nothing was sent.",
				o.destination(), o.Member)
		}
	}
	p.tiles = []grid.Point{p.goal}
	return p, nil
}

// hazardAt says why a client would not stay on tile, or returns "".
func hazardAt(terrain grid.Terrain, tile grid.Point) string {
	switch {
	case terrain.Taken(tile):
		return "occupied"
	case terrain.Map.Complete() && !terrain.Passable(tile):
		return "blocked"
	}
	return ""
}

func onlyTile(r grid.Region) (grid.Point, bool) {
	for tile := range r.All() {
		return tile, r.Len() == 1
	}
	return grid.Point{}, false
}
