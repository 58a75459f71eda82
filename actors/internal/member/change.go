package member

import (
	"fmt"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/directory"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
)

const (
	// watchTime is how long a member's client gets to object to a change. Another
	// job's change waits as long: it carries the whole outfit, and would undo an
	// objection that it crossed.
	watchTime = 2 * time.Second
	// pieceTime is the least time between two writes of one job. Most objections come
	// within it, so the next write does not carry what was objected to.
	pieceTime = 250 * time.Millisecond
	// turnTime bounds the wait for a change's action, whose asker may be gone. It
	// leaves room for one question to the server.
	turnTime = 40 * time.Second
	// maxChanges bounds the changes that wait for one member.
	maxChanges = 16
)

// A Change is one action on a member's outfit. A member's changes are made one
// at a time, and those of one job are watched together. Its Reply gets a [Changed].
type Change struct {
	Member bc.MemberNumber
	Group  string
	// Job is the same for all changes of one job.
	Job any
	// Helper, if set, writes the action in place of the room's bot.
	Helper *directory.Account
	// Turn gets a [runtime.Reply] once the earlier changes are over, so that the asker
	// can log what must precede this one. Answer it with the [feature.Action], or
	// with an error to give up.
	Turn runtime.Reply
	// Shows reports whether a character shows the change. It is called only once
	// the action has ended, and from any goroutine.
	Shows func(*bc.Character) bool
	// Next is answered when the job may send its next change: once this one is being
	// watched, or else after its Reply.
	Next  runtime.Reply
	Reply runtime.Reply
}

// A Recall ends a [Change] that is not yet written.
type Recall struct{ Change *Change }

func (m *Change) For() bc.MemberNumber { return m.Member }
func (m Recall) For() bc.MemberNumber  { return m.Change.Member }

// Changed is how a [Change] ended.
type Changed struct {
	feature.Outcome
	// Corrected is set if it was observed, and then taken back.
	Corrected bool
}

// OutfitCorrected records that an observed change was taken back at once.
type OutfitCorrected struct {
	Member bc.MemberNumber `json:"member"`
	Action string          `json:"action"`
	Group  string          `json:"group"`
}

func (OutfitCorrected) EventType() string { return "outfit.corrected" }

func (e OutfitCorrected) Describe() string {
	return fmt.Sprintf("The change to %s of %s was taken back.", e.Group, e.Member)
}
