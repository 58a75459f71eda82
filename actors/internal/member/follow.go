package member

import (
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

// A pursuit is the part of a trip that follows a leader.
type pursuit struct {
	lead  grid.Point // the leader's tile when the way was planned
	limit runtime.Timer
}

// chase plans the way to a tile beside the leader.
func (p *planner) chase(from grid.Point) ([]grid.Point, error) {
	if p.room.Member(p.Leader) == nil {
		return nil, refuse(events.TargetLeft, "%s is not in this room.", p.Leader)
	}
	if _, placed := p.room.Tile(p.Leader); !placed {
		return nil, unplaced(p.Leader)
	}
	return p.aimed().walk(from)
}

// aimed returns p with the tiles at and beside its leader as the goal, if it has one.
func (p *planner) aimed() *planner {
	if at, placed := p.room.Tile(p.Leader); placed && p.Leader != 0 {
		p.Goal, p.Location = grid.Region{}, p.Leader.String()
		for _, offset := range offsets {
			p.Goal.Add(grid.Point{X: at.X + offset.X, Y: at.Y + offset.Y})
		}
		if own, _ := p.room.Tile(p.Member); own == at {
			p.Goal.Add(at) // as they may be at a teleporter
		}
	}
	return p
}

// pursue starts the clock of a route that follows.
func (m *core) pursue() {
	t := m.trip
	t.lead, _ = m.room.Tile(t.order.Leader)
	t.limit.Set(m.sh, t.order.Limit, func() { m.halt(events.Completed) })
}

// keepUp plans anew if the leader has moved, and reports whether there is a step
// to take. Such plans count against no bound but the time limit.
func (m *core) keepUp() bool {
	t, r := m.trip, m.state.Route
	lead, placed := m.room.Tile(r.Leader)
	if placed && lead == t.lead && len(r.Tiles) > 0 {
		return true
	}
	tiles, err := m.planner(t.order).chase(r.At)
	if len(tiles) > 0 || len(r.Tiles) > 0 {
		m.setTiles(tiles)
	}
	switch {
	case err != nil:
		m.stall(events.Obstructed)
	case len(tiles) == 0:
		t.waiting = true
		t.patience.Stop()
		t.queue.Stop()
	default:
		t.lead, t.replans, t.planned = lead, 0, m.room
	}
	return len(tiles) > 0
}
