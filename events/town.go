package events

import "fmt"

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

func (MovementQualified) EventType() string { return "town.qualified" }

func (e MovementQualified) Describe() string {
	if !e.Passed {
		return fmt.Sprintf("The movement checks failed on %s.", e.Server)
	}
	return fmt.Sprintf("The movement checks passed on %s; this proved the %s.", e.Server, e.Proved)
}
