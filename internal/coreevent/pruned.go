package coreevent

import (
	"fmt"
)

// LogPruned records that the events up to a position were archived. A [events.Base] may stand for
// them. It is durable before they are dropped, so the hash chain covers every base. A crash can leave
// one whose events are still there.
type LogPruned struct {
	// Through and Hash are the base's Head.
	Through uint64 `json:"through"`
	Hash    string `json:"hash"`
	// Digest is the base's: see [events.Base.Digest].
	Digest string `json:"digest"`
	// Archive is the name of the file, without its directory.
	Archive string `json:"archive"`
}

func (LogPruned) EventType() string { return "log.pruned" }

func (e LogPruned) Describe() string {
	return fmt.Sprintf("The events up to %d were archived in %s.", e.Through, e.Archive)
}
