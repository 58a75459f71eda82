package actors

// A Link is how one room's connection is doing. Its counts run from the town's start.
type Link struct {
	// Connected is set while the server is on the line, in the room or not.
	Connected bool
	// Queued is how many actions wait to be written.
	Queued     int64
	Reconnects int64
	// Shed and Malformed count dropped input: chat in a flood, and bad packets.
	Shed, Malformed int64
}

// Link returns the gauges of the room with that key, all zero if the town does
// not run it. It never waits for an actor.
func (t *Town) Link(key string) Link {
	for _, a := range t.rooms {
		if g := a.gauges; a.key == key {
			return Link{
				Connected: g.Connected.Load(), Queued: g.Queued.Load(),
				Reconnects: g.Reconnects.Load(), Shed: g.Shed.Load(), Malformed: g.Malformed.Load(),
			}
		}
	}
	return Link{}
}
