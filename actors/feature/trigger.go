package feature

import (
	"time"

	"github.com/veratown-bot/veratown/bc"
)

// A Trigger is a kind of thing that can set a rule off. The feature that notices it lists it
// among its Triggers, and help, the manual and the world file's schema show it from there.
type Trigger struct {
	// Name is its one word, such as "enter", and Usage shows what may follow.
	Name, Usage string
	// Summary completes "Fires when a member …".
	Summary string
	// Of, if set, is a kind of definition. One of its keys must follow the name, and the
	// trigger matches the firings with that Key.
	Of string
	// Parse, if set, reads the words that follow the name and any key. It returns which
	// firings they ask for, or a mistake. Without it, no words may follow.
	Parse func(in Definitions, words []string) (func(Firing) bool, error)
}

// A Firing is one occurrence of a [Trigger]. It is not logged. To hear of them, use [On].
type Firing struct {
	Trigger string
	// Key says which one, such as the location, or the name of an activity.
	Key string
	// Member is 0 if it is about the room.
	Member bc.MemberNumber
	// Text is what they said, if anything. Never record it, unless it is sealed.
	Text string
	// Since is when it began, for one that lasts. A firing without it then says that it has ended.
	Since time.Time
	// Void, if set, says why this one sets nothing off, although an admin might expect it to.
	// It is the English of a [Text] without arguments, by which its translation is found.
	Void string
}

func (Firing) EventType() string  { return "trigger" }
func (f Firing) Describe() string { return "Trigger " + f.Trigger + "." }

// Listening says that a feature has begun to listen to firings. It is not logged. A feature
// that hears it fires again whatever is still going on, with its first Since.
type Listening struct{}

func (Listening) EventType() string { return "trigger.listening" }
func (Listening) Describe() string  { return "A feature listens to triggers." }
