package travel

import (
	"time"

	"github.com/veratown-bot/veratown/internal/typing"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/member"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/internal/command"
	"github.com/veratown-bot/veratown/internal/world/condition"
	"github.com/veratown-bot/veratown/internal/world/fare"
	"github.com/veratown-bot/veratown/internal/world/place"
)

// A view is the room as one member finds it at one moment. Its methods only read.
type view struct {
	condition.Subject
	state  *state
	places *place.Book
	now    time.Time

	terrain  grid.Terrain
	at       grid.Point
	placed   bool
	noTravel grid.Region
	avoid    grid.Region
}

// view hands then member n's view, with their credits, before anything else happens.
func (t *travel) view(ctx feature.Context, n bc.MemberNumber, then func(view)) {
	t.Subject(ctx, n, true, func(s condition.Subject) { then(t.viewOf(ctx, s)) })
}

func (t *travel) viewOf(ctx feature.Context, s condition.Subject) view {
	v := view{Subject: s, state: t.state, places: t.Places, now: ctx.Now(), noTravel: t.Places.Marked(place.NoTravel)}
	v.avoid = t.Places.Marked(place.Avoid)
	if s.Room.HasMap() {
		v.terrain = s.Room.Terrain(s.Member, t.Facts)
		v.at, v.placed = s.Room.Tile(s.Member)
	}
	return v
}

// landing returns the tiles of d on which the walker could stand, or why d is closed.
func landing(d fare.Destination, places *place.Book, terrain grid.Terrain) (tiles grid.Region, closed string) {
	var l place.Location
	if places != nil {
		l = places.Locations[d.Location]
	}
	switch {
	case d.Disabled:
		return tiles, "an admin has closed it"
	case l.Key == "" || l.Disabled:
		return tiles, "its location is missing or disabled"
	case !terrain.Map.Complete():
		return tiles, "I can't read the room's map"
	}
	for tile := range l.Region.All() {
		if terrain.Passable(tile) {
			tiles.Add(tile)
		}
	}
	if tiles.Len() == 0 {
		return tiles, "every landing tile is blocked"
	}
	return tiles, ""
}

// land returns the tiles of d, and the one that a teleport from a tile would take.
func (v view) land(d fare.Destination, from grid.Point) (grid.Region, grid.Point, error) {
	tiles, closed := landing(d, v.places, v.terrain)
	if closed != "" {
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

// admits returns why the member may not use d from anywhere, if that is so.
func (v view) admits(d fare.Destination) error {
	if d.If.Decide(v.Subject) != condition.Yes {
		return feature.Refuse("requirement", "Destination %s requires: %s.", d.Key, d.If)
	}
	if left := v.state.cooling(d, v.Member, v.now); left > 0 {
		return feature.Refuse("cooldown", "You can travel to %s again in %s.", d.Key, left)
	}
	if due := v.state.ticket(d, v.Member).due(); due > *v.Credits {
		return feature.Refuse(feature.Insufficient, "The fare to %s is %s, and you have %d.", d.Key, command.Credits(due), *v.Credits)
	}
	return nil
}

// unleashed returns a refusal if the member's client would undo any move.
func (v view) unleashed() error {
	if member.Leashed(v.Room.Member(v.Member)) {
		return feature.Refuse("leashed", "Your leash would pull you back. Ask again once you are let go.")
	}
	return nil
}

// mayTeleport returns why the member may not start a cast for d where they stand.
func (v view) mayTeleport(d fare.Destination) error {
	if _, _, err := v.land(d, v.at); err != nil {
		return err
	}
	if v.noTravel.Contains(v.at) {
		return feature.Refuse("no_travel", "Nobody may travel from where you stand. Walk out first, or ask for !travel to %s", d.Location)
	}
	return v.admits(d)
}

// line is d in the member's list.
func (v view) line(d fare.Destination) string {
	line := d.Key
	if l, err := v.places.ByKey(d.Location); err == nil && l.Name != d.Key {
		line += " " + typing.Quote(l.Name)
	}
	line += ": " + v.state.ticket(d, v.Member).price()
	if left := v.state.cooling(d, v.Member, v.now); left > 0 {
		line += ", again in " + left.String()
	} else if d.Cooldown > 0 {
		line += ", cooldown " + d.Cooldown.String()
	}
	if d.If.Decide(v.Subject) != condition.Yes {
		line += ", requires " + d.If.String()
	}
	if _, closed := landing(d, v.places, v.terrain); closed != "" {
		line += ", closed: " + closed
	}
	return line
}
