package actors

import (
	"github.com/veratown-bot/veratown/actors/internal/directory"
	"github.com/veratown-bot/veratown/bc"
)

// A Link is how one account's connection is doing. Its counts run from the town's start.
type Link struct {
	// Connected is set while the server is on the line, in the room or not.
	Connected bool
	// Parked, if not nil, is why the room or helper is out of service until the next start.
	Parked error
	// Absence says why the account could not enter its room, and what to do. It is "" once it has.
	Absence string
	// Queued is how many actions wait to be written.
	Queued     int64
	Reconnects int64
	// Shed and Malformed count dropped input: chat in a flood, and bad packets.
	Shed, Malformed int64
}

// Link returns the gauges of the room with that key, all zero if the town does
// not run it. It never waits for an actor.
func (t *Town) Link(key string) Link {
	if r := t.directory.Room(key); r != nil {
		return linkOf(r.Bot)
	}
	return Link{}
}

func linkOf(a *directory.Account) Link {
	return Link{
		Connected: a.Connected.Load(), Parked: a.Parked(), Absence: a.Absence(), Queued: a.Queued.Load(),
		Reconnects: a.Reconnects.Load(), Shed: a.Shed.Load(), Malformed: a.Malformed.Load(),
	}
}

// A HelperLink is how one helper's connection is doing.
type HelperLink struct {
	Link
	Key string
	// Member is 0 until its first login.
	Member bc.MemberNumber
	// Home and Room are keys of rooms. Room is where it is now, or "" if in none.
	Home, Room string
}

// Helpers returns the gauges of each helper, in the configuration's order. It
// never waits for an actor.
func (t *Town) Helpers() []HelperLink {
	var all []HelperLink
	for _, a := range t.directory.Helpers() {
		room, _ := a.Where()
		all = append(all, HelperLink{Link: linkOf(a), Key: a.Key, Member: a.Number(), Home: a.Home, Room: room})
	}
	return all
}
