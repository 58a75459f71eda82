package member

import (
	"cmp"
	"maps"
	"slices"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

// maxBays bounds the tiles that are tried for letting others pass.
const maxBays = 8

// giveWay breaks a ring of walkers who all wait for each other, by planning this member out of the
// way. It does so only if it is their turn and there is such a way. The turn goes to the highest
// member number that is not cornered. Those who are giving way already come last, so that whoever
// stands behind them backs out too.
func (m *core) giveWay(ring []bc.MemberNumber) bool {
	t := m.trip
	for _, n := range ring {
		w := m.traffic[n]
		theirs, ours := min(len(w.YieldsTo), 1), min(len(t.yieldsTo), 1)
		if !w.Cornered && cmp.Or(theirs-ours, cmp.Compare(m.Member, n)) < 0 {
			return false
		}
	}
	others := m.oncoming(ring)
	round := m.around(ring)
	aside, onward := m.bay(ring, others)
	switch tiles := slices.Concat(aside, onward); {
	case len(round) > 0 && (len(tiles) == 0 || len(round) <= len(tiles)+2) && m.reroute(round):
	case m.reroute(tiles):
		t.aside, t.yieldsTo = len(aside), others
	default:
		t.cornered = true
	}
	return !t.cornered
}

// oncoming returns those to let pass: the ring, those to whom it is giving way, and
// whoever else will come from the member's next tile onto their present one.
func (m *core) oncoming(ring []bc.MemberNumber) []bc.MemberNumber {
	r := m.state.Route
	var others []bc.MemberNumber
	for _, n := range slices.Sorted(maps.Keys(m.traffic)) {
		ahead := m.traffic[n].Ahead
		i := slices.Index(ahead, r.At)
		served := slices.ContainsFunc(ring, func(k bc.MemberNumber) bool { return slices.Contains(m.traffic[k].YieldsTo, n) })
		if n != m.Member && (slices.Contains(ring, n) || served || i > 0 && ahead[i-1] == r.Tiles[0]) {
			others = append(others, n)
		}
	}
	return others
}

// bay returns the way to a tile that others don't need, and the way on from there
// once they have arrived. Both are nil if there is no such tile.
func (m *core) bay(ring, others []bc.MemberNumber) (aside, onward []grid.Point) {
	p, at := m.planner(m.trip.order).aimed(), m.state.Route.At
	now, later := p.terrainWith(ring), p.terrain()
	bays := m.restingPlaces()
	bays.Remove(at)
	for _, n := range others {
		ahead := m.traffic[n].Ahead
		for _, tile := range ahead {
			bays.Remove(tile)
		}
		later.Occupied.Add(ahead[len(ahead)-1])
	}
	for range maxBays {
		aside, err := now.PlanAround(at, bays, p.Avoid, MaxMoves)
		if err != nil {
			break
		}
		bay := aside[len(aside)-1]
		if onward, err := p.legs(later, bay, len(aside)); err == nil {
			return aside, onward
		}
		bays.Remove(bay)
	}
	return nil, nil
}

// restingPlaces returns the tiles on which nobody stands, and that carry nobody off.
func (m *core) restingPlaces() grid.Region {
	var places grid.Region
	terrain := m.room.Terrain(m.Member, m.Facts)
	for i := range grid.Size * grid.Size {
		if at := (grid.Point{X: i % grid.Size, Y: i / grid.Size}); !terrain.Carries(at) {
			places.Add(at)
		}
	}
	for _, who := range m.room.Members {
		if who.Placed {
			places.Remove(who.Tile)
		}
	}
	return places
}

// passing returns a walker whom the member has made room for, and who has yet to
// cross the member's next tile, or 0. It forgets those who have gone by.
func (m *core) passing() bc.MemberNumber {
	t, r := m.trip, m.state.Route
	if t.aside > 0 || len(t.yieldsTo) == 0 {
		return 0
	}
	way := grid.RegionOf(r.Tiles...)
	t.yieldsTo = slices.DeleteFunc(slices.Clone(t.yieldsTo), func(n bc.MemberNumber) bool {
		return !slices.ContainsFunc(m.traffic[n].Ahead, way.Contains)
	})
	for _, n := range t.yieldsTo {
		// Nobody waits for one who waits aside too, or each would let the other go first.
		if w := m.traffic[n]; w.HoldsFor == 0 && slices.Contains(w.Ahead, r.Tiles[0]) && !slices.Contains(w.Ahead, r.At) {
			return n
		}
	}
	return 0
}
