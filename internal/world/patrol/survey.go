package patrol

import (
	"cmp"
	"errors"
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/internal/world/condition"
	"github.com/veratown-bot/veratown/internal/world/door"
	"github.com/veratown-bot/veratown/internal/world/group"
	"github.com/veratown-bot/veratown/internal/world/place"
)

// A Site is what one room tells the town's patrols about itself. It never changes
// once it is made, so any goroutine may keep one.
type Site struct {
	// Room has the map and the rights. It is nil while the room's bot is not in it.
	Room   *bc.Room
	Facts  *grid.Facts
	Places place.Book
	Doors  door.Book
	Groups group.Book
	Exits  []Exit
	// Watched holds the locations of its patrols' interrupts, each with its room.
	Watched []Waypoint
}

// Knows returns a refusal if w names a location, a door or a group that s lacks.
func (s *Site) Knows(w Waypoint) (err error) {
	if w.Location != "" {
		_, err = s.Places.ByKey(w.Location)
	}
	for _, c := range w.If {
		var missing error
		switch c.kind {
		case "occupied":
			_, missing = s.Places.ByKey(c.key)
		case "open":
			_, missing = s.Doors.ByKey(c.key)
		}
		err = cmp.Or(err, missing)
	}
	return cmp.Or(err, s.KnowsGroups(w.If.OfMember()))
}

// KnowsGroups returns a refusal if all asks about a group that s lacks.
func (s *Site) KnowsGroups(all condition.All) (err error) {
	for _, key := range all.Groups() {
		_, missing := s.Groups.ByKey(key)
		err = cmp.Or(err, missing)
	}
	return err
}

// A Spot is a tile of a room.
type Spot struct {
	Room string
	Tile grid.Point
}

// A Survey is the town as one helper's patrols find it.
type Survey struct {
	Home string
	// Sites has an entry for each of the town's rooms, which is nil until that room has started.
	Sites map[string]*Site
	// Reaches reports whether the helper could walk to goal in a room with a map,
	// with no member in the way, and through the doors that it can have opened.
	Reaches func(from Spot, goal grid.Region) bool
}

// ErrUnseen means that nothing is known against a patrol, but that one of its
// rooms is out of sight.
var ErrUnseen = errors.New("a room is out of sight")

func faultf(format string, args ...any) error {
	return feature.Refuse("invalid_patrol", format, args...)
}

// RoomOf returns the key of w's room.
func (s Survey) RoomOf(w Waypoint) string { return cmp.Or(w.Room, s.Home) }

// Seen reports whether the room's bot is in it.
func (s Survey) Seen(room string) bool { return s.Sites[room] != nil && s.Sites[room].Room != nil }

// Goal returns the tiles of w, which are none if its location is missing or disabled.
func (s Survey) Goal(w Waypoint) grid.Region {
	if site := s.Sites[s.RoomOf(w)]; site != nil && w.Location != "" && !site.Places.Locations[w.Location].Disabled {
		return site.Places.Locations[w.Location].Region
	}
	return w.Tile
}

// Check returns a refusal that says why p can't be walked, or [ErrUnseen]. If the
// helper is in one of p's rooms, at says where; otherwise it is nil.
func (s Survey) Check(p Patrol, at *Spot) error {
	rooms := p.Rooms(s.Home)
	for _, room := range rooms {
		if _, exists := s.Sites[room]; !exists {
			return faultf("This town has no room %s.", room)
		}
	}
	if slices.ContainsFunc(rooms, func(room string) bool { return s.Sites[room] == nil }) {
		return ErrUnseen
	}
	if err := s.checkJoins(p); err != nil {
		return err
	}
	if slices.ContainsFunc(rooms, func(room string) bool { return !s.Seen(room) }) {
		return ErrUnseen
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
		if err := cmp.Or(s.checkPlace(in.Waypoint()), s.Sites[s.RoomOf(in.Waypoint())].KnowsGroups(in.If)); err != nil {
			return faultf("The interrupt at %s: %v", in.Waypoint().Place(), err)
		} else if !s.leads(p.Waypoints[0], in.Waypoint()) {
			return faultf("There is no way for %s to the interrupt at %s.", p.Helper, in.Waypoint().Place())
		}
	}
	if at != nil && !slices.ContainsFunc(p.Waypoints, func(w Waypoint) bool { _, ok := s.Way(*at, w, nil); return ok }) {
		return faultf("There is no way for %s from where it stands to waypoint 1, %s.", p.Helper, p.Waypoints[0].Place())
	}
	return nil
}

// legs returns the pairs of waypoints that follow each other. For a random patrol
// a ring does, as that leads from any to any.
func (p Patrol) legs() (pairs [][2]int) {
	n := len(p.Waypoints)
	for i := 1; i < n; i++ {
		if pairs = append(pairs, [2]int{i - 1, i}); p.Repeat == BackAndForth {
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
func (s Survey) checkJoins(p Patrol) error {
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

func (s Survey) notJoined(a, b string) error {
	from, to := a, b
	if s.hasExit(a, b) {
		from, to = b, a
	}
	return faultf("Rooms %s and %s are not joined: %s has no exit to %s. An admin of %[3]s adds one there, with !exit add.", a, b, from, to)
}

func (s Survey) hasExit(from, to string) bool {
	return s.Sites[from] != nil && slices.ContainsFunc(s.Sites[from].Exits, func(e Exit) bool { return e.To == to })
}

func (s Survey) joined(a, b string) bool { return s.hasExit(a, b) && s.hasExit(b, a) }

// Linked reports whether a chain of joined rooms leads from home to room.
func (s Survey) Linked(room string) bool {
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

// exits returns those of a room that can be used.
func (s Survey) exits(room string) []Exit {
	if s.Sites[room] == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.Sites[room].Exits), func(e Exit) bool { return !s.hasExit(e.To, room) })
}

func (s Survey) checkPlace(w Waypoint) error {
	room := s.RoomOf(w)
	site := s.Sites[room]
	if err := site.Knows(w); err != nil {
		return err
	} else if site.Places.Locations[w.Location].Disabled {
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
func (s Survey) footing(w Waypoint) (parts []Spot) {
	const most = 8
	room := s.RoomOf(w)
	var tiles grid.Region
	for tile := range s.Goal(w).All() {
		spot := Spot{room, tile}
		touches := tiles.Contains(grid.Point{X: tile.X - 1, Y: tile.Y}) || tiles.Contains(grid.Point{X: tile.X, Y: tile.Y - 1})
		if !s.standable(spot) {
			continue
		}
		if tiles.Add(tile); !touches && len(parts) < most {
			parts = append(parts, spot)
		}
	}
	return parts
}

// standable leaves it to a walk to say whether a door admits the helper.
func (s Survey) standable(at Spot) bool {
	site := s.Sites[at.Room]
	anyone := grid.Walker{Admin: true, Keys: grid.Bronze | grid.Silver | grid.Gold}
	return grid.Terrain{Map: site.Room.Map, Facts: site.Facts, Walker: anyone}.Passable(at.Tile)
}

func (s Survey) leads(from, to Waypoint) bool {
	return slices.ContainsFunc(s.footing(from), func(at Spot) bool { _, ok := s.Way(at, to, nil); return ok })
}

// Way returns the fewest exits that lead the helper to w, or false if none do. It
// enters no room that shut, which may be nil, reports. In a room that is out of
// sight, every walk counts as possible.
func (s Survey) Way(from Spot, w Waypoint, shut func(room string) bool) ([]Exit, bool) {
	type stop struct {
		Spot
		exits []Exit
	}
	reaches := func(at Spot, goal grid.Region) bool { return !s.Seen(at.Room) || s.Reaches(at, goal) }
	stops := []stop{{Spot: from}}
	for i := 0; i < len(stops); i++ {
		at := stops[i]
		if at.Room == s.RoomOf(w) && reaches(at.Spot, s.Goal(w)) {
			return at.exits, true
		}
		for _, e := range s.exits(at.Room) {
			entry := Spot{e.To, e.EntryTile()}
			if slices.ContainsFunc(stops, func(o stop) bool { return o.Spot == entry }) || shut != nil && shut(e.To) {
				continue
			}
			if (!s.Seen(e.To) || s.standable(entry)) && reaches(at.Spot, e.Tile) {
				stops = append(stops, stop{entry, append(slices.Clip(at.exits), e)})
			}
		}
	}
	return nil, false
}
