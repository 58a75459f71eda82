package events

import "fmt"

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

// MovementQualified records one run of the movement checks. The newest run for
// a server decides whether members may be moved there.
type MovementQualified struct {
	Server string `json:"server"`
	Passed bool   `json:"passed"`
	// Proved is [ProvedClients] or [ProvedServer].
	Proved string  `json:"proved"`
	Checks []Check `json:"checks"`
}

// What a qualification proves.
const (
	ProvedClients = "server and clients"      // people's real clients were moved
	ProvedServer  = "server, not the clients" // scripted players were moved
)

// A Check is one result of a qualification.
type Check struct {
	Name   string `json:"name"`
	Passed bool   `json:"passed"`
	Detail string `json:"detail,omitempty"`
	// LatenciesMS are the times from a teleport's write to its report.
	LatenciesMS []int64 `json:"latencies_ms,omitempty"`
}

func (TownClaimed) EventType() string       { return "town.claimed" }
func (TownReleased) EventType() string      { return "town.released" }
func (MovementQualified) EventType() string { return "town.qualified" }

func (e TownClaimed) Describe() string  { return e.Owner + " claimed the town." }
func (e TownReleased) Describe() string { return e.Owner + " stopped in good order." }

func (e MovementQualified) Describe() string {
	if !e.Passed {
		return fmt.Sprintf("The movement checks failed on %s.", e.Server)
	}
	return fmt.Sprintf("The movement checks passed on %s; this proved the %s.", e.Server, e.Proved)
}
