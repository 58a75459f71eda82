package coreevent

// TownClaimed records that a process takes the town as its only writer. One is
// durable before every login, so that a process that has lost the town finds
// out before it evicts the owner from BC.
type TownClaimed struct {
	// Owner names the process, such as "host:pid".
	Owner string `json:"owner"`
	// Room is the room that it is about to log in for, if any.
	Room string `json:"room,omitempty"`
	// Helper is the helper that it is about to log in as, if any.
	Helper string `json:"helper,omitempty"`
}

// TownReleased records an orderly stop.
type TownReleased struct {
	Owner string `json:"owner"`
}

func (TownClaimed) EventType() string  { return "town.claimed" }
func (TownReleased) EventType() string { return "town.released" }

func (e TownClaimed) Describe() string  { return e.Owner + " claimed the town." }
func (e TownReleased) Describe() string { return e.Owner + " stopped in good order." }
