package directory

import (
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
)

// Messages for a helper's actor. A Member of 0 stands for a caller from outside the game.
type (
	// Give queues a task. Its Reply gets a refusal, or the [feature.Task] once that is durable.
	Give struct {
		Work   feature.Work
		Member bc.MemberNumber
		// Rule or Game is the key of the one that gives it, if one does. Reply then gets the task once it has ended.
		Rule, Game string
		Reply      runtime.Reply
	}

	// Withdraw cancels a task, or with 0 all that Member may cancel: their own, and those
	// meant for a room of which they are an admin. Its Reply gets a refusal, or their numbers.
	Withdraw struct {
		Task   int
		Member bc.MemberNumber
		Reply  runtime.Reply
	}

	// Assign gives the helper work that is no task, in place of earlier work of that sort.
	// Its Reply gets exactly one [feature.Task], which has ended, after a panic too.
	Assign struct {
		Work feature.Work
		// Ref names it for a [CallOff].
		Ref   string
		Reply runtime.Reply
	}

	// CallOff ends the assigned work called Ref. A room change that has begun runs to its end.
	CallOff struct{ Ref string }

	// RosterChanged says that a room's bot sees other members than before.
	RosterChanged struct{}
)
