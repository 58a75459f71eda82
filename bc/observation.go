package bc

import "slices"

// An Observation is one sync, or the end of a visit to a room, with the room
// before and after it.
type Observation struct {
	// Epoch numbers the connection, and Seq the packets read from it. Only an
	// observation that is later than a write in both can be evidence for it.
	Epoch, Seq uint64
	// Sync is nil if no sync changed the room: the link ended, or the bot changed
	// its own place, pose, expression or friends, which BC does not echo.
	Sync Sync
	// Before and Room are nil while the bot is in no room.
	Before, Room *Room
}

// Changed returns the members of Room who are new, or whom the sync has replaced.
func (o Observation) Changed() (changed []*Member) {
	before := o.Before.members()
	for i, m := range o.Room.members() {
		if i < len(before) && before[i] == m {
			continue // as most are, so a step costs no search
		}
		if !slices.Contains(before, m) {
			changed = append(changed, m)
		}
	}
	return changed
}

// Gone returns the members of Before who are not in Room.
func (o Observation) Gone() []*Member {
	replaced := Observation{Before: o.Room, Room: o.Before}.Changed()
	return slices.DeleteFunc(replaced, func(m *Member) bool { return o.Room.Member(m.Number) != nil })
}

func (r *Room) members() []*Member {
	if r == nil {
		return nil
	}
	return r.Members
}
