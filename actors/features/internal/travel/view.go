package travel

import (
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/moves"
)

// A view is the room as one member finds it at one moment. Its methods change nothing but
// the member's luck.
type view struct {
	world.Subject
	state *state
	luck  *world.Luck

	terrain  grid.Terrain
	at       grid.Point
	placed   bool
	noTravel grid.Region
	avoid    grid.Region
}

// view hands then member n's view, with their credits, before anything else happens.
func (t *travel) view(ctx feature.Context, n bc.MemberNumber, then func(view)) {
	ctx.Balance(n, func(b events.Balance) {
		v := t.viewOf(ctx, n)
		v.Credits = &b.Available
		then(v)
	})
}

func (t *travel) viewOf(ctx feature.Context, n bc.MemberNumber) view {
	in, room := ctx.Definitions(), ctx.Room()
	v := view{
		Subject: world.SubjectOf(ctx, n), state: t.state, luck: &t.luckOf(ctx, n).Luck,
		noTravel: world.Marked(in, world.NoTravel), avoid: world.Marked(in, world.Avoid),
	}
	if room.HasMap() {
		v.terrain = room.Terrain(n, in.Facts())
		v.at, v.placed = room.Tile(n)
	}
	return v
}

// landing returns the tiles of d on which the walker could stand, or why d is closed.
func landing(d Destination, in feature.Definitions, terrain grid.Terrain) (tiles grid.Region, closed feature.Text) {
	l := d.place(in)
	switch {
	case d.Disabled:
		return tiles, feature.Textf("an admin has closed it")
	case l.Key == "" || l.Disabled:
		return tiles, feature.Textf("its location is missing or disabled")
	case !terrain.Map.Complete():
		return tiles, feature.Textf("I can't read the room's map")
	}
	for tile := range l.Region.All() {
		if terrain.Passable(tile) {
			tiles.Add(tile)
		}
	}
	if tiles.Len() == 0 {
		return tiles, feature.Textf("every landing tile is blocked")
	}
	return tiles, closed
}

// land returns the tiles of d, and the one that a teleport from a tile would take.
func (v view) land(d Destination, from grid.Point) (grid.Region, grid.Point, error) {
	tiles, closed := landing(d, v.Definitions, v.terrain)
	if !closed.IsZero() {
		return tiles, from, feature.Refuse("closed", "Destination %s is closed: %s.", d.Key, closed)
	}
	if tiles.Contains(from) {
		return tiles, from, feature.Refuse("already_there", "You are at %s already.", d.Key)
	}
	tile, free := v.terrain.Nearest(from, tiles)
	if !free {
		return tiles, from, feature.Refuse("occupied", "Someone stands on every landing tile of %s.", d.Key)
	}
	return tiles, tile, nil
}

// meets reports whether the conditions of d hold for the member.
func (v view) meets(d Destination) bool {
	return d.If.Decide(v.luck.Keep(d.Key, v.Subject)) == world.Yes
}

// admits returns why the member may not use d from anywhere, if that is so.
func (v view) admits(d Destination) error {
	if !v.meets(d) {
		return feature.Refuse("requirement", "Destination %s requires: %s.", d.Key, d.If)
	}
	if left := v.state.cooling(d, v.Member, v.Now); left > 0 {
		return feature.Refuse("cooldown", "You can travel to %s again in %s.", d.Key, left)
	}
	if due := v.state.ticket(d, v.Member).due(); due > *v.Credits {
		return feature.Refuse(feature.Insufficient, "The fare to %s is %s, and you have %d.", d.Key, feature.Credits(due), *v.Credits)
	}
	return nil
}

// unleashed returns a refusal if the member's client would undo any move.
func (v view) unleashed() error {
	if moves.Leashed(v.Room.Member(v.Member)) {
		return feature.Refuse("leashed", "Your leash would pull you back. Ask again once you are let go.")
	}
	return nil
}

// mayTeleport returns why the member may not start a cast for d where they stand.
func (v view) mayTeleport(d Destination) error {
	if _, _, err := v.land(d, v.at); err != nil {
		return err
	}
	if v.noTravel.Contains(v.at) {
		return feature.Refuse("no_travel", "Nobody may travel from where you stand. Walk out first, or ask for !travel to %s", d.Location)
	}
	return v.admits(d)
}

// line is d in the member's list.
func (v view) line(d Destination) feature.Text {
	line := feature.Textf("%s", d.Key)
	if l := d.place(v.Definitions); l.Key != "" && l.Name != d.Key {
		line = line.Add(" %s", feature.Quote(l.Name))
	}
	line = line.Add(": %s", v.state.ticket(d, v.Member).price())
	if left := v.state.cooling(d, v.Member, v.Now); left > 0 {
		line = line.Add(", again in %s", left)
	} else if d.Cooldown > 0 {
		line = line.Add(", cooldown %s", d.Cooldown)
	}
	if !v.meets(d) {
		line = line.Add(", requires %s", d.If)
	}
	if _, closed := landing(d, v.Definitions, v.terrain); !closed.IsZero() {
		line = line.Add(", closed: %s", closed)
	}
	return line
}
