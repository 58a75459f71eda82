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

// mayMove checks what an order needs at its start, and again at every step.
func mayMove(room *bc.Room, requester, member bc.MemberNumber) error {
	switch {
	case room == nil:
		return refuse(events.Disconnected, "I am not in the room.")
	case requester != 0 && !room.IsAdmin(requester):
		return refuse(events.Unauthorized, "Only a room admin can move members.")
	case !room.IsAdmin(room.Self):
		return refuse(events.Unauthorized, "I am not a room admin, so clients ignore my teleports. Promote me, %s, first.", room.Self)
	case room.Member(member) == nil:
		return refuse(events.TargetLeft, "%s is not in this room.", member)
	}
	return nil
}

// makePlan works o out, or returns the [feature.Refusal] that says why it can't.
// A teleport into a region avoids the reserved tiles.
func makePlan(room *bc.Room, facts *grid.Facts, o Order, reserved grid.Region) (plan, error) {
	if err := mayMove(room, o.Requester, o.Member); err != nil {
		return plan{}, err
	}
	from, placed := room.Tile(o.Member)
	switch {
	case o.Member == room.Self:
		return plan{}, feature.Refuse("bot_target", "%s is me. Name another member.", o.Member)
	case !room.HasMap():
		return plan{}, feature.Refuse("no_map", "This room has no map. Turn it on in the room's settings.")
	case !placed:
		return plan{}, feature.Refuse("position_unknown",
			"I don't know where %s is on the map. Their client reports once they are in map view.", o.Member)
	case o.Goal.Contains(from):
		return plan{from: from, goal: from}, nil
	}
	terrain := room.Terrain(o.Member, facts)
	if o.Mode == events.Teleport {
		return planTeleport(terrain, from, o, reserved)
	}
	return planWalk(terrain, from, o)
}

func planWalk(terrain grid.Terrain, from grid.Point, o Order) (plan, error) {
	if !terrain.Map.Complete() {
		return plan{}, feature.Refuse("no_map", "I can't read this room's tiles, so I can't plan a walk. Edit the map once, or teleport.")
	}
	tiles, err := terrain.Plan(from, o.Goal)
	if err != nil {
		return plan{}, feature.Refuse("no_route", "Refused [no_route]: there is no way for %s from %s to %s. Nothing was sent.",
			o.Member, from, o.destination())
	}
	if len(tiles) > MaxMoves {
		return plan{}, feature.Refuse("too_long", "Refused: the way to %s takes %d moves, and the limit is %d. Nothing was sent.",
			o.destination(), len(tiles), MaxMoves)
	}
	return plan{from: from, goal: tiles[len(tiles)-1], tiles: tiles}, nil
}

func planTeleport(terrain grid.Terrain, from grid.Point, o Order, reserved grid.Region) (plan, error) {
	p := plan{from: from}
	if tile, single := onlyTile(o.Goal); single {
		p.goal = tile
		if terrain.Taken(tile) {
			p.hazard = "occupied"
		} else if terrain.Map.Complete() && !terrain.Passable(tile) {
			p.hazard = "blocked"
		}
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

func onlyTile(r grid.Region) (grid.Point, bool) {
	for tile := range r.All() {
		return tile, r.Len() == 1
	}
	return grid.Point{}, false
}
