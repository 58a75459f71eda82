package bcsim

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

const (
	reportDelay = 500 * time.Millisecond
	stepTime    = 200 * time.Millisecond
	leadLength  = 2
	// leashed is the effect of a leash that is held.
	leashed = "IsLeashed"
)

var errCannotWalk = errors.New("the player is immobile or not looking at the map")

// A View is what a player is looking at. Only in MapView does a move get reported.
type View int

// A player enters a room whose map is Always in MapView, and any other in CharacterView.
const (
	MapView       View = iota
	CharacterView      // the same as MapView where the map is Always
	OtherScreen        // a dialog or another screen, over the room
)

var keyFlags = map[grid.Keys]string{grid.Bronze: "HasKeyBronze", grid.Silver: "HasKeySilver", grid.Gold: "HasKeyGold"}

// Offsets, in the order of preference for stepping aside.
var (
	beside   = []grid.Point{{Y: -1}, {X: 1}, {Y: 1}, {X: -1}}
	diagonal = []grid.Point{{X: -1, Y: -1}, {X: 1, Y: -1}, {X: 1, Y: 1}, {X: -1, Y: 1}}
	twoAway  = []grid.Point{{Y: -2}, {X: 2}, {Y: 2}, {X: -2}}
	headings = []grid.Headings{grid.North, grid.East, grid.South, grid.West} // as in beside
)

func add(a, b grid.Point) grid.Point { return grid.Point{X: a.X + b.X, Y: a.Y + b.Y} }

// reach is the distance at which diagonals count as one.
func reach(a, b grid.Point) int { return max(a.X-b.X, b.X-a.X, a.Y-b.Y, b.Y-a.Y) }

// walkable returns m with plain floor and no object in place of unknown ids:
// the client walks over those, whereas package grid refuses to.
func walkable(m *grid.Map) *grid.Map {
	var floor uint16
	for kind := range grid.Builtin().Tiles() {
		if kind.Entry == grid.EntryAlways || kind.Entry == grid.EntryInherit {
			floor = kind.ID
			break
		}
	}
	base := m
	if !m.Complete() {
		base = grid.NewMap(grid.Always, grid.Cell{Tile: floor, Object: grid.NoObject})
	}
	return base.With(knownCells(m, func(uint16) uint16 { return floor })...)
}

// withoutUnknownObjects is what the map editor makes of m.
func withoutUnknownObjects(m *grid.Map) *grid.Map {
	return m.With(knownCells(m, func(id uint16) uint16 { return id })...)
}

func knownCells(m *grid.Map, unknownTile func(uint16) uint16) []grid.Change {
	facts := grid.Builtin()
	cells := make([]grid.Change, grid.Size*grid.Size)
	for i := range cells {
		at := grid.Point{X: i % grid.Size, Y: i / grid.Size}
		c := m.Cell(at)
		if _, ok := facts.Tile(c.Tile); !ok {
			c.Tile = unknownTile(c.Tile)
		}
		if _, ok := facts.Object(c.Object); !ok {
			c.Object = grid.NoObject
		}
		cells[i] = grid.Change{At: at, Tile: c.Tile, Object: c.Object}
	}
	return cells
}

// where returns the tile at which the client draws another member.
func (sc *scene) where(other *peer) grid.Point { return choose(other.placed, other.at, sc.spawn) }

// onMap reports whether the map's rules apply, whatever screen covers it.
func (sc *scene) onMap() bool {
	mode := sc.grid.Mode()
	return mode == grid.Always || mode == grid.Hybrid && sc.view == MapView
}

func (sc *scene) watching() bool { return sc.onMap() && sc.view != OtherScreen }

func (p *Player) terrain() grid.Terrain {
	sc := p.scene
	t := grid.Terrain{Map: sc.ground, Walker: grid.Walker{Admin: sc.isAdmin(p.number), Keys: sc.keys}}
	for _, other := range sc.others {
		t.Occupied.Add(sc.where(other))
	}
	return t
}

// SetView changes what the player is looking at. Back on the map, the player
// steps aside if need be, and reports any move made meanwhile.
func (p *Player) SetView(v View) *Call {
	return p.inRoom("change view", func(sc *scene) error {
		sc.view = v
		p.catchUp()
		return nil
	})
}

// Place puts the player on a tile and reports it at once. No person can do
// that: it is for setting a scene.
func (p *Player) Place(at grid.Point) *Call {
	return p.inRoom("go to "+at.String(), func(sc *scene) error {
		sc.at = at
		sc.reporting.stop()
		p.report()
		return nil
	})
}

// Walk takes the player's own steps to a tile, 200 ms each, and ends there. Own
// steps pick up keys and set off conveyors and teleporter pads.
func (p *Player) Walk(to grid.Point) *Call {
	var next func(*scene) error
	next = func(sc *scene) error {
		if p.behaviour.Immobile || !sc.watching() {
			return errCannotWalk
		}
		route, err := p.terrain().Plan(sc.at, grid.RegionOf(to))
		if len(route) > 0 {
			p.arm(&sc.walking, stepTime, func() {
				if p.terrain().CanStep(sc.at, route[0]) {
					p.tread(route[0])
				}
				if err := next(sc); err != nil {
					p.finish(err)
				}
			})
		}
		return err
	}
	return p.do("walk to "+to.String(), step{
		start: p.needRoom(next),
		hear:  func(string, value) error { return choose(p.scene == nil, ErrNoRoom, nil) },
		until: func() bool { return p.scene != nil && p.scene.at == to },
		then: func(error) {
			if p.scene != nil {
				p.scene.walking.stop()
			}
		},
	})
}

// tread is one of the player's own steps.
func (p *Player) tread(to grid.Point) {
	sc := p.scene
	p.move(to)
	cell := sc.ground.Cell(to)
	tile, _ := grid.Builtin().Tile(cell.Tile)
	thing, _ := grid.Builtin().Object(cell.Object)
	sc.keys |= thing.Grants
	for i, h := range headings {
		if tile.Push|thing.Push == h {
			p.arm(&sc.carried, stepTime, func() {
				if next := add(to, beside[i]); p.terrain().CanStep(to, next) {
					p.tread(next)
				}
			})
		}
	}
	if thing.Teleporter {
		pad := sc.props["MapData"].object()["CellData"].object()[strconv.Itoa(to.Y*grid.Size+to.X)]
		if dest, ok := point(pad.object()["Destination"]); ok && dest.InBounds() {
			p.arm(&sc.carried, stepTime, func() { p.move(dest); p.settle() })
		}
	}
	p.settle()
}

func (p *Player) wander() {
	sc := p.scene
	sc.wandering.stop()
	if p.behaviour.Wander <= 0 {
		return
	}
	p.arm(&sc.wandering, p.behaviour.Wander, func() {
		t := p.terrain()
		to, ok := p.pick(beside, func(to grid.Point) bool { return t.CanStep(sc.at, to) })
		if ok && sc.watching() && !p.behaviour.Immobile {
			p.tread(to)
		}
		p.wander()
	})
}

// pick returns a random one of the allowed tiles at those offsets from the player.
func (p *Player) pick(offsets []grid.Point, allowed func(grid.Point) bool) (grid.Point, bool) {
	for _, i := range p.rand.Perm(len(offsets)) {
		if to := add(p.scene.at, offsets[i]); allowed(to) {
			return to, true
		}
	}
	return grid.Point{}, false
}

// teleport obeys an admin. One past the edge counts as a coordinate; anything
// else off the map means the spawn tile.
func (p *Player) teleport(position value) {
	if n := p.behaviour.LeaveAtTeleport; n > 0 && p.teleports-p.teleportsBefore == n {
		p.leave()
		return
	}
	to, ok := point(position)
	if !ok || min(to.X, to.Y) < 0 || max(to.X, to.Y) > grid.Size {
		to = p.scene.spawn
	}
	p.move(to)
	p.settle()
}

// move starts the report timer unless it is running, so that quick moves merge.
func (p *Player) move(to grid.Point) {
	sc := p.scene
	sc.at = to
	sc.carried.stop()
	if sc.reporting.running() {
		return
	}
	delay := choose(p.behaviour.ReportDelay > 0, p.behaviour.ReportDelay, reportDelay)
	if p.behaviour.Background {
		due := p.clock.Now().Add(delay)
		delay += due.Truncate(time.Second).Add(time.Second).Sub(due)
	}
	p.arm(&sc.reporting, delay, func() {
		sc.unsent = true
		p.catchUp()
	})
}

// settle does what the client does whenever it draws the map: it follows a
// leader, and gets off a tile where it may not stand. It reports whether it moved.
func (p *Player) settle() bool {
	sc := p.scene
	if !sc.watching() || p.behaviour.Background {
		return false
	}
	from := sc.at
	if leader := sc.others[p.behaviour.LedBy]; leader != nil {
		if l := sc.where(leader); reach(l, from) > leadLength {
			p.move(grid.Point{
				X: min(max(from.X, l.X-leadLength), l.X+leadLength),
				Y: min(max(from.Y, l.Y-leadLength), l.Y+leadLength),
			})
		}
	}
	t := p.terrain()
	free := func(at grid.Point) bool { return at.InBounds() && t.Passable(at) && !t.Taken(at) }
	if !p.behaviour.Immobile && !free(sc.at) {
		for _, offsets := range [][]grid.Point{beside, diagonal, twoAway} {
			if to, ok := p.pick(offsets, free); ok {
				p.move(to)
				break
			}
		}
	}
	return sc.at != from
}

// showLeash tells the room whether the player's leash is held, if it can show that.
func (p *Player) showLeash() {
	const group = "ItemNeckRestraints"
	leash := maps.Clone(p.outfit.worn.in(group))
	if leash["Name"].str() != "CollarLeash" {
		return
	}
	property := leash["Property"].object()
	effects := slices.DeleteFunc(property["Effect"].array(), func(effect value) bool { return effect.str() == leashed })
	if p.behaviour.LedBy != 0 {
		effects = append(effects, encode(leashed))
	}
	property["Effect"] = encode(effects)
	leash["Property"] = encode(property)
	p.outfit.worn = p.outfit.worn.with(group, leash)
	p.showOutfit()
}

// catchUp sends the report that is owed, if the player now can. Having to step
// aside is reported at once, unless a report is on its way already.
func (p *Player) catchUp() {
	sc := p.scene
	idle := !sc.reporting.running()
	if p.settle() && idle {
		sc.reporting.stop()
		sc.unsent = true
	}
	if sc.unsent && sc.watching() {
		p.report()
	}
}

// sight takes another member's report.
func (p *Player) sight(n bc.MemberNumber, mapData value) {
	sc := p.scene
	other := sc.others[n]
	if other == nil {
		return
	}
	other.at, other.placed = reportedTile(mapData)
	switch {
	case other.placed && other.at == sc.at:
		p.catchUp()
	case n == p.behaviour.LedBy:
		p.settle()
	}
}

// reportAfterSync reports in any view, and before stepping aside.
func (p *Player) reportAfterSync() {
	if p.scene.grid.Mode() != grid.Never {
		p.report()
		p.settle()
	}
}

func (p *Player) report() {
	sc := p.scene
	if sc.unsent = p.behaviour.Silent; sc.unsent {
		return
	}
	position := encode(dict{"X": sc.at.X, "Y": sc.at.Y})
	if p.behaviour.Junk {
		position = value(junkPositions[p.rand.IntN(len(junkPositions))])
	}
	state := dict{}
	for key, flag := range keyFlags {
		if sc.keys&key != 0 {
			state[flag] = true
		}
	}
	p.send("ChatRoomCharacterMapDataUpdate", dict{"Pos": position, "PrivateState": state})
}

// changeKeys obeys an admin. It causes no report.
func (p *Player) changeKeys(entries []value) {
	for _, entry := range entries {
		o := entry.object()
		for key := range keyFlags {
			if o["Tag"].str() == "MapViewChangeKey" && o["Key"].str() == key.String() {
				p.scene.keys = p.scene.keys&^key | choose(o["Bool"].truthy(), key, 0)
			}
		}
	}
}
