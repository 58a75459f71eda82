package member

import (
	"slices"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

// An Intent tells the room how a member's walk stands. One with nothing Ahead
// says that they are not walking.
type Intent struct {
	Member bc.MemberNumber
	// Ahead are the tiles that are left. Nobody may change them.
	Ahead []grid.Point
	// Waiting asks for [Mail] whenever the traffic or the reservations change.
	Waiting bool
	// Stuck says that the wait is not for a crowd that moves.
	Stuck bool
	// HoldsFor is the walker whom they are letting pass, from a tile out of the way.
	HoldsFor bc.MemberNumber
	// YieldsTo are all those to whom they are giving way.
	YieldsTo []bc.MemberNumber
	// Cornered says that it is their turn to give way, and that they can't.
	Cornered bool
}

// Traffic holds the [Intent] of each member who walks. It is never changed once shared.
type Traffic map[bc.MemberNumber]Intent

// publish tells the room the member's intent, if that has changed. Since a wait
// that is repeated says nothing, waiters can't keep each other awake.
func (m *core) publish() {
	now, was := Intent{Member: m.Member}, m.told
	if t, r := m.trip, m.state.Route; t != nil && r.Mode == events.Walk && len(r.Tiles) > 0 {
		now = Intent{
			Member: m.Member, Ahead: r.Tiles, Waiting: t.waiting, Stuck: t.patience.Pending(),
			HoldsFor: t.holdsFor, YieldsTo: t.yieldsTo, Cornered: t.cornered,
		}
	}
	if now.Waiting != was.Waiting || now.Stuck != was.Stuck || now.HoldsFor != was.HoldsFor || now.Cornered != was.Cornered ||
		!slices.Equal(now.Ahead, was.Ahead) || !slices.Equal(now.YieldsTo, was.YieldsTo) {
		m.told = now
		m.sh.Send(m.Room, now)
	}
}

// A jam says what is at the head of a line of members who wait for each other.
type jam int

const (
	flowing  jam = iota // a walker who moves
	standing            // a member who is not walking, or a wall
	knotted             // a ring of others, who will sort it out
	circular            // this member: somebody has to give way
)

// line returns those whom the member waits for, from first on, and what holds them up.
func (m *core) line(first bc.MemberNumber) ([]bc.MemberNumber, jam) {
	var line []bc.MemberNumber
	for n := first; n != 0; {
		switch {
		case n == m.Member:
			return line, circular
		case slices.Contains(line, n):
			return line, knotted
		}
		line = append(line, n)
		w, walking := m.traffic[n]
		switch {
		case !walking:
			return line, standing
		case !w.Waiting:
			return line, flowing
		case w.HoldsFor != 0:
			n = w.HoldsFor
		default:
			// The room is newer than their intent, so it says who is in their way.
			if n = m.occupant(w.Ahead[0], n); n == 0 && !w.Stuck {
				return line, flowing
			}
		}
	}
	return line, standing
}

// occupant returns a member other than but who is on a tile, or 0.
func (m *core) occupant(tile grid.Point, but bc.MemberNumber) bc.MemberNumber {
	for _, who := range m.room.Members {
		if who.Placed && who.Tile == tile && who.Number != but {
			return who.Number
		}
	}
	return 0
}
