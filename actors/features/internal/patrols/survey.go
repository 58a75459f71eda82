package patrols

import (
	"cmp"
	"errors"
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

// A spot is a tile of a room.
type spot struct {
	Room string
	Tile grid.Point
}

// A survey is the town as one helper's patrols find it.
type survey struct {
	ctx feature.Context
	// Home is the key of the patrols' own room.
	Home string
	// Sites holds the town's rooms by key. One whose patrols are off is out of sight, and has no exits.
	Sites map[string]feature.Site
	// Helper is 0 until it has logged in. Its rights are unknown till then, so every walk counts as possible.
	Helper bc.MemberNumber
}

func newSurvey(ctx feature.Context, helper bc.MemberNumber) survey {
	s := survey{ctx: ctx, Home: ctx.Status().Room, Sites: map[string]feature.Site{}, Helper: helper}
	for _, site := range ctx.Sites() {
		if !site.Enabled {
			site.Room = nil
		}
		s.Sites[site.Key] = site
	}
	return s
}

// terrain returns the map of a room that is in sight, as the helper finds it.
func (s survey) terrain(room string) grid.Terrain {
	return s.Sites[room].Room.Terrain(s.Helper, s.ctx.Definitions().Facts())
}

// errUnseen means that nothing is known against a patrol, but that one of its
// rooms is out of sight.
var errUnseen = errors.New("a room is out of sight")

func faultf(format string, args ...any) error {
	return feature.Refuse("invalid_patrol", format, args...)
}

// RoomOf returns the key of w's room.
func (s survey) RoomOf(w Waypoint) string { return cmp.Or(w.Room, s.Home) }

// Seen reports whether the room's bot is in it.
func (s survey) Seen(room string) bool { return s.Sites[room].Room != nil }

// Goal returns the tiles of w, which are none if its location is missing or disabled.
func (s survey) Goal(w Waypoint) grid.Region {
	if site, ok := s.Sites[s.RoomOf(w)]; ok && w.Location != "" {
		if l, err := feature.Get[world.Location](site.Definitions, w.Location); err == nil && !l.Disabled {
			return l.Region
		}
	}
	return w.Tile
}

// Check returns a refusal that says why p can't be walked, or [errUnseen]. If the
// helper is in one of p's rooms, at says where; otherwise it is nil.
func (s survey) Check(p Patrol, at *spot) error {
	rooms := p.Rooms(s.Home)
	for _, room := range rooms {
		if _, exists := s.Sites[room]; !exists {
			return faultf("This town has no room %s.", room)
		}
	}
	if err := s.checkJoins(p); err != nil {
		return err
	}
	if slices.ContainsFunc(rooms, func(room string) bool { return !s.Seen(room) }) {
		return errUnseen
	}
	for i, w := range p.Waypoints {
		if err := s.checkPlace(w); err != nil {
			return faultf("Waypoint %d, %s: %v", i+1, w.Place(), err)
		}
	}
	for _, leg := range p.legs() {
		if from, to := p.Waypoints[leg[0]], p.Waypoints[leg[1]]; !s.leads(from, to) {
			return faultf("There is no way for %s from waypoint %d, %s, to waypoint %d, %s.", p.Helper, leg[0]+1, from.Place(), leg[1]+1, to.Place())
		}
	}
	for _, in := range p.Interrupts {
		if err := s.checkPlace(in.Waypoint()); err != nil {
			return faultf("The interrupt at %s: %v", in.Waypoint().Place(), err)
		} else if !s.leads(p.Waypoints[0], in.Waypoint()) {
			return faultf("There is no way for %s to the interrupt at %s.", p.Helper, in.Waypoint().Place())
		}
	}
	if at != nil && !slices.ContainsFunc(p.Waypoints, func(w Waypoint) bool { _, ok := s.Way(*at, w, nil); return ok }) {
		return faultf("There is no way for %s from where it stands to waypoint 1, %s.", p.Helper, p.Waypoints[0].Place())
	}
	if s.Helper == 0 {
		return errUnseen
	}
	return nil
}

// legs returns the pairs of waypoints that follow each other. For a random patrol
// a ring does, as that leads from any to any.
func (p Patrol) legs() (pairs [][2]int) {
	n := len(p.Waypoints)
	for i := 1; i < n; i++ {
		pairs = append(pairs, [2]int{i - 1, i})
		if p.Repeat == BackAndForth {
			pairs = append(pairs, [2]int{i, i - 1})
		}
	}
	if n > 1 && (p.Order == Random || cmp.Or(p.Repeat, Loop) == Loop) {
		pairs = append(pairs, [2]int{n - 1, 0})
	}
	return pairs
}

// checkJoins wants an exit between each waypoint's room and the next one's. The way
// from home, and back to the first waypoint, may lead through other rooms.
func (s survey) checkJoins(p Patrol) error {
	for i := 1; i < len(p.Waypoints) && p.Order != Random; i++ {
		if a, b := s.RoomOf(p.Waypoints[i-1]), s.RoomOf(p.Waypoints[i]); a != b && !s.joined(a, b) {
			return s.notJoined(a, b)
		}
	}
	for _, room := range p.Rooms(s.Home) {
		if !s.Linked(room) {
			return s.notJoined(s.Home, room)
		}
	}
	return nil
}

func (s survey) notJoined(a, b string) error {
	from, to := a, b
	if s.hasExit(a, b) {
		from, to = b, a
	}
	return faultf("Rooms %s and %s are not joined: %s has no exit to %s. An admin of %[3]s adds one there, with !exit add.", a, b, from, to)
}

func (s survey) hasExit(from, to string) bool {
	return slices.ContainsFunc(s.allExits(from), func(e Exit) bool { return e.To == to })
}

func (s survey) joined(a, b string) bool { return s.hasExit(a, b) && s.hasExit(b, a) }

// Linked reports whether a chain of joined rooms leads from home to room.
func (s survey) Linked(room string) bool {
	found := []string{s.Home}
	for i := 0; i < len(found); i++ {
		for _, e := range s.exits(found[i]) {
			if !slices.Contains(found, e.To) {
				found = append(found, e.To)
			}
		}
	}
	return slices.Contains(found, room)
}

func (s survey) allExits(room string) []Exit {
	if !s.Sites[room].Enabled {
		return nil
	}
	return slices.Collect(feature.All[Exit](s.Sites[room].Definitions))
}

// exits returns those of a room that can be used.
func (s survey) exits(room string) []Exit {
	return slices.DeleteFunc(s.allExits(room), func(e Exit) bool { return !s.hasExit(e.To, room) })
}

func (s survey) checkPlace(w Waypoint) error {
	room := s.RoomOf(w)
	site := s.Sites[room]
	if err := naming(w.If, true).Check(site.Definitions); err != nil {
		return faultf("%v", err)
	}
	for _, r := range w.references() {
		if found, _ := site.Definitions.Find(r.Kind, r.Key); found == nil {
			return faultf("Not found: no %s has the key %s.", r.Kind, feature.Quote(r.Key))
		}
	}
	if s.Goal(w).Len() == 0 {
		return faultf("Location %s is disabled.", w.Location)
	}
	if !site.Room.HasMap() || !site.Room.Map.Complete() {
		return faultf("Room %s has no map that I can read.", room)
	} else if len(s.footing(w)) == 0 {
		return faultf("Nobody can stand there.")
	}
	return nil
}

// footing returns the tiles of w that the helper can stand on. A location may be
// cut by walls, so one tile of each part is enough.
func (s survey) footing(w Waypoint) (parts []spot) {
	const most = 8
	room := s.RoomOf(w)
	var tiles grid.Region
	for tile := range s.Goal(w).All() {
		at := spot{room, tile}
		touches := tiles.Contains(grid.Point{X: tile.X - 1, Y: tile.Y}) || tiles.Contains(grid.Point{X: tile.X, Y: tile.Y - 1})
		if !s.standable(at) {
			continue
		}
		tiles.Add(tile)
		if !touches && len(parts) < most {
			parts = append(parts, at)
		}
	}
	return parts
}

// standable leaves it to a walk to say whether a door admits the helper.
func (s survey) standable(at spot) bool {
	site := s.Sites[at.Room]
	anyone := grid.Walker{Admin: true, Keys: grid.Bronze | grid.Silver | grid.Gold}
	return grid.Terrain{Map: site.Room.Map, Facts: site.Definitions.Facts(), Walker: anyone}.Passable(at.Tile)
}

func (s survey) leads(from, to Waypoint) bool {
	return slices.ContainsFunc(s.footing(from), func(at spot) bool { _, ok := s.Way(at, to, nil); return ok })
}

// Way returns the fewest exits that lead the helper to w, or false if none do. It
// enters no room that shut, which may be nil, reports. In a room that is out of
// sight, every walk counts as possible.
func (s survey) Way(from spot, w Waypoint, shut func(room string) bool) ([]Exit, bool) {
	type stop struct {
		spot
		exits []Exit
	}
	reaches := func(at spot, goal grid.Region) bool {
		return !s.Seen(at.Room) || s.Helper == 0 || s.ctx.Reaches(s.Sites[at.Room], s.Helper, at.Tile, goal)
	}
	stops := []stop{{spot: from}}
	for i := 0; i < len(stops); i++ {
		at := stops[i]
		if at.Room == s.RoomOf(w) && reaches(at.spot, s.Goal(w)) {
			return at.exits, true
		}
		for _, e := range s.exits(at.Room) {
			entry := spot{e.To, e.EntryTile()}
			if slices.ContainsFunc(stops, func(o stop) bool { return o.spot == entry }) || shut != nil && shut(e.To) {
				continue
			}
			if (!s.Seen(e.To) || s.standable(entry)) && reaches(at.spot, e.Tile) {
				stops = append(stops, stop{entry, append(slices.Clip(at.exits), e)})
			}
		}
	}
	return nil, false
}
