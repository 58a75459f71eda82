package roomedit

import (
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

// A step is a move that has been sent, and that its member has not yet reported.
type step struct {
	epoch    uint64
	from, to grid.Point
}

// Enter notes that member n is being sent to a tile, unless a write to that very
// tile is on its way. Steps and writes are built on one goroutine, so of two that
// meet on a tile, the later always knows of the earlier.
func (q *Queue) Enter(room *bc.Room, n bc.MemberNumber, to grid.Point) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if w := q.doubt; w != nil && w.epoch == room.Epoch && w.cells.touches(to) {
		return false
	}
	if q.steps == nil {
		q.steps = map[bc.MemberNumber]step{}
	}
	from, _ := room.Tile(n)
	q.steps[n] = step{room.Epoch, from, to}
	return true
}

// Landed ends what [Queue.Enter] began, wherever the member turned up.
func (q *Queue) Landed(n bc.MemberNumber, to grid.Point) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.steps[n].to == to {
		delete(q.steps, n)
	}
}

// Occupied reports whether a member other than the bot is on a tile, or has been
// sent there and may have arrived unseen.
func (q *Queue) Occupied(room *bc.Room, tile grid.Point) bool {
	if room == nil {
		return false
	}
	for _, m := range room.Members {
		if m.Number != room.Self && m.Placed && m.Tile == tile {
			return true
		}
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	for n, s := range q.steps {
		if at, placed := room.Tile(n); s.to == tile && s.epoch == room.Epoch && placed && at == s.from {
			return true
		}
	}
	return false
}
