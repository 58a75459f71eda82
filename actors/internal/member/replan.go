package member

import (
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

const (
	// MaxReplans bounds how often one route is planned again. Waiting in a line
	// that moves uses none up.
	MaxReplans = 20
	// patienceTime is how long a route waits for a way that shows no sign of opening.
	patienceTime = 3 * time.Second
	// queueTime is how long it waits for one step, however busy the others are.
	queueTime = 2 * time.Minute
	// pauseTime lets a write to the next tile come back as a sync.
	pauseTime = 250 * time.Millisecond
)

// steering is the part of a trip that replans.
type steering struct {
	replans int
	// waiting is set while there is neither a step nor a reservation under way.
	// Any mail may then be the news that lets the route go on.
	waiting                bool
	patience, queue, pause runtime.Timer
	// noted is the tile last logged as blocked, until the next step.
	noted *grid.Point

	// aside counts the steps that are left to a tile out of the way of yieldsTo.
	aside    int
	yieldsTo []bc.MemberNumber
	holdsFor bc.MemberNumber
	cornered bool
}

// reached notes that the member is on a tile of the route.
func (t *trip) reached(at grid.Point) {
	t.aside, t.noted = max(t.aside-1, 0), nil
	for len(t.order.Via) > 0 && t.order.Via[0].Contains(at) {
		t.order.Via = t.order.Via[1:]
	}
}

// mayReplan reports whether the route's tiles are ours to change once more.
func (t *trip) mayReplan() bool {
	return len(t.order.Tiles) == 0 && t.order.Heading == 0 && t.replans < MaxReplans
}

// wake has a waiting route look again.
func (m *core) wake() {
	if m.trip == nil || !m.trip.waiting {
		return
	}
	resume, r := m.sh.Cause(), m.state.Route
	if at, placed := m.room.Tile(m.Member); !placed || at != r.At {
		m.stop(events.PositionCorrected, r.Cause, false)
	} else {
		m.advance()
	}
	m.sh.SetCause(resume)
}

// retry reports whether the route outlives a step that was refused at the write.
func (m *core) retry(s step) bool {
	t := m.trip
	if s.planned.Map != m.room.Map || !m.room.Terrain(m.Member, m.Facts).CanStep(s.from, s.to) {
		return true // the room shows why, so steering will not try the same again
	}
	if t.replans++; t.replans > MaxReplans {
		return false
	}
	t.pause.Set(m.sh, pauseTime, func() {
		if m.trip == t {
			m.advance()
		}
	})
	return true
}

// steer reports whether the route's next tile is free, having planned again if
// need be. Otherwise the route waits, with a timer that will end it.
func (m *core) steer() bool {
	t, r := m.trip, m.state.Route
	t.waiting, t.holdsFor, t.cornered = false, 0, false
	if r.Leader != 0 && !m.keepUp() {
		return false
	}
	if !m.adapt() {
		m.stall(events.MapChanged)
		return false
	}
	next, terrain := r.Tiles[0], m.room.Terrain(m.Member, m.Facts)
	if t.holdsFor = m.passing(); t.holdsFor == 0 && terrain.CanStep(r.At, next) {
		if m.held.Contains(next) {
			m.queueUp()
			return false
		}
		t.patience.Stop()
		return true
	}
	first := t.holdsFor
	if first == 0 && terrain.Taken(next) {
		first = m.occupant(next, m.Member)
	}
	switch line, jam := m.line(first); {
	case jam == flowing:
		m.queueUp()
		return false
	case jam == circular && t.holdsFor != 0: // they need the very tile on which we wait
		t.yieldsTo = slices.DeleteFunc(slices.Clone(t.yieldsTo), func(n bc.MemberNumber) bool { return n == first })
		return m.steer()
	case jam == circular && m.giveWay(line), jam == standing && t.holdsFor == 0 && m.reroute(m.around(line)):
		return m.steer() // each time with one plan fewer to spend
	}
	m.stall(events.Obstructed)
	return false
}

// adapt brings the route onto the newest map, and reports whether it could.
func (m *core) adapt() bool {
	t, r := m.trip, m.state.Route
	if !m.room.HasMap() {
		return false
	}
	if was, now := t.planned.Map, m.room.Map; !now.SameWays(was) {
		cells, _ := grid.Diff(was, now)
		if slices.ContainsFunc(cells, func(c grid.Change) bool { return slices.Contains(r.Tiles, c.At) }) {
			if !t.mayReplan() {
				return false
			}
			tiles, _ := m.planner(t.order).aimed().walk(r.At)
			if len(tiles) == 0 {
				return false
			}
			if !slices.Equal(tiles, r.Tiles) {
				t.replans++
				m.setTiles(tiles)
			}
		}
	}
	t.planned = m.room
	return true
}

// terrainWith returns p's terrain, with some walkers as walls too.
func (p *planner) terrainWith(walls []bc.MemberNumber) grid.Terrain {
	t := p.terrain()
	for _, n := range walls {
		if at, placed := p.room.Tile(n); placed {
			t.Occupied.Add(at)
		}
	}
	return t
}

// around returns a way to the goal that needs none of walls to move, or nil.
func (m *core) around(walls []bc.MemberNumber) []grid.Point {
	p := m.planner(m.trip.order).aimed()
	tiles, _ := p.legs(p.terrainWith(walls), m.state.Route.At, 0)
	return tiles
}

// reroute leaves a blocked way for tiles, if they are another and a plan is left.
func (m *core) reroute(tiles []grid.Point) bool {
	if len(tiles) == 0 || slices.Equal(tiles, m.state.Route.Tiles) || !m.trip.mayReplan() {
		return false
	}
	m.noteBlock()
	m.trip.replans++
	m.setTiles(tiles)
	return true
}

// noteBlock logs that the next tile can't be entered, once however long that lasts.
func (m *core) noteBlock() {
	if t, r := m.trip, m.state.Route; len(r.Tiles) > 0 && (t.noted == nil || *t.noted != r.Tiles[0]) {
		t.noted = new(r.Tiles[0])
		m.obstructed(m.step(r.Tiles[0]))
	}
}

// queueUp waits behind others who are getting on.
func (m *core) queueUp() {
	t := m.trip
	t.waiting = true
	t.patience.Stop()
	if !t.queue.Pending() {
		t.queue.Set(m.sh, queueTime, func() { m.giveUp(events.Obstructed) })
	}
}

// stall waits briefly, and then ends the route for reason.
func (m *core) stall(reason events.StopReason) {
	t := m.trip
	t.waiting = true
	if !t.patience.Pending() {
		t.patience.Set(m.sh, patienceTime, func() { m.giveUp(reason) })
	}
}

func (m *core) giveUp(reason events.StopReason) {
	if reason == events.Obstructed {
		m.noteBlock()
	}
	m.stop(reason, m.state.Route.Cause, false)
	m.retire()
}
