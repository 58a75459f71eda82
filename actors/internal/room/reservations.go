package room

import (
	"github.com/veratown-bot/veratown/actors/internal/member"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

// reservations holds the tile of each member's latest step. No two that are held
// name one tile, so no two routes step onto one.
type reservations map[bc.MemberNumber]reservation

type reservation struct {
	tile  grid.Point
	cause runtime.Cause
	// held is false once the step has ended unseen. It then keeps nobody out, and
	// only explains the move if it lands after all.
	held bool
}

// others returns the tiles that are held by anyone but n.
func (rs reservations) others(n bc.MemberNumber) (held grid.Region) {
	for other, r := range rs {
		if r.held && other != n {
			held.Add(r.tile)
		}
	}
	return held
}

func (rs reservations) reserve(n bc.MemberNumber, tile grid.Point, cause runtime.Cause) member.Grant {
	grant := member.Grant{Reserved: rs.others(n)}
	if grant.OK = !grant.Reserved.Contains(tile); grant.OK {
		rs[n] = reservation{tile: tile, cause: cause, held: true}
	}
	return grant
}

func (rs reservations) release(n bc.MemberNumber, mayStillLand bool) {
	if r, ok := rs[n]; ok && mayStillLand {
		r.held = false
		rs[n] = r
	} else {
		delete(rs, n)
	}
}

// moved notes that n is on a new tile, and returns the cause if a step of ours
// put them there.
func (rs reservations) moved(n bc.MemberNumber, to grid.Point) (runtime.Cause, bool) {
	r, ok := rs[n]
	if ok = ok && r.tile == to; ok || !r.held {
		delete(rs, n)
	}
	return r.cause, ok
}
