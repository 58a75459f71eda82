package helper

import (
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

// Desk is the name of the feature through which a room and the helpers deal with
// each other. It has the room's definitions, which only its host may read.
const Desk = "helpers"

// Messages from the desk to a helper's actor. Each Reply may get a refusal.
type (
	// Give queues a task. Its Reply gets a [Receipt] once that is durable.
	Give struct {
		Work   Work
		Member bc.MemberNumber
		// From is the key of the room in which it was given. Here, if set, says why
		// it can't be done there, and Elsewhere why it can't in any other.
		From            string
		Here, Elsewhere error
		Reply           runtime.Reply
	}
	// A Receipt numbers a task, and says how many are ahead of it.
	Receipt struct {
		Task, Ahead int
		Offline     bool
	}

	// Withdraw cancels a task, or with 0 all that Member may cancel: their own, and
	// those meant for a room of which they are an admin. Its Reply gets their numbers.
	Withdraw struct {
		Task   int
		Member bc.MemberNumber
		Reply  runtime.Reply
	}

	// Inspect is answered with a [View].
	Inspect struct{ Reply runtime.Reply }
	// A View is a copy of what a helper's actor knows.
	View struct {
		Status
		Open, Ended []Task
		// Assigned describes the work under way, if that is no task.
		Assigned string
	}

	// RosterChanged says that a room's bot sees other members than before.
	RosterChanged struct{}
)

// Errands from a helper's actor to the desk.
type (
	// A Survey is answered with the next [Leg] to Goal, or to Location if there is no Goal.
	Survey struct {
		Helper   bc.MemberNumber
		Goal     grid.Region
		Location string
		// Opened is the key of a door that has just been opened for the helper.
		Opened string
	}

	// A Fitting applies an item set, and is answered with an [Outcome].
	Fitting struct {
		// Helper is the key of the one who writes the changes.
		Helper            string
		Set               string
		Target, Requester bc.MemberNumber
	}
	// StopFitting calls off that helper's Fitting.
	StopFitting struct{ Helper string }

	// A Report whispers Text, and is answered with whether it was sent.
	Report struct {
		To   bc.MemberNumber
		Text string
	}
)
