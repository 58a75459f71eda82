package directory

import (
	"sync/atomic"

	"github.com/veratown-bot/veratown/bc"
)

// Gauges are what any goroutine may read about a connection.
type Gauges struct {
	// Room is the newest room value, and nil while the account is in no room.
	Room atomic.Pointer[bc.Room]
	// Connected is set from the server's first packet until the link ends.
	Connected atomic.Bool
	// Queued counts the actions that wait to be written.
	Queued atomic.Int64
	// Malformed and Shed count dropped packets: bad ones, and chat in a flood.
	Malformed, Shed atomic.Int64
	Reconnects      atomic.Int64
	// Outage is why the last link ended, until the next login. Refusal is why the account
	// could not enter its room, until it has.
	Outage, Refusal atomic.Pointer[Setback]
	// Lookout is how the account serves another as a witness.
	Lookout Lookout

	number  atomic.Int64
	key     atomic.Pointer[string]
	parked  atomic.Pointer[error]
	absence atomic.Pointer[string]
}

// Number returns the account's member number, which is 0 until its first login.
func (g *Gauges) Number() bc.MemberNumber { return bc.MemberNumber(g.number.Load()) }

// SetNumber is for the account's connection.
func (g *Gauges) SetNumber(n bc.MemberNumber) { g.number.Store(int64(n)) }

// Where returns the key and the newest value of the room that the account is in,
// or "" and nil.
func (g *Gauges) Where() (key string, room *bc.Room) {
	for {
		k := g.key.Load()
		if room = g.Room.Load(); room == nil || k == nil {
			return "", nil
		} else if g.key.Load() == k {
			return *k, room
		}
	}
}

// Entering is for the account's connection, which calls it while Room is nil.
func (g *Gauges) Entering(key string) { g.key.Store(&key) }

// Parked returns why the account has given up until the next start, or nil.
func (g *Gauges) Parked() error {
	if err := g.parked.Load(); err != nil {
		return *err
	}
	return nil
}

// Park notes why the account gives up, and reports whether it had not already.
func (g *Gauges) Park(why error) bool { return g.parked.CompareAndSwap(nil, &why) }

// Absence returns why the account could not enter its room, or "" once it has.
func (g *Gauges) Absence() string {
	if why := g.absence.Load(); why != nil {
		return *why
	}
	return ""
}

// SetAbsence is for the account's connection.
func (g *Gauges) SetAbsence(why string) { g.absence.Store(&why) }
