// Package feature defines what a feature can see of its town, and what it may do there.
//
// A feature is a value: its commands, its event types, and a few hooks. A town
// makes one instance for each room and calls it from one goroutine at a time,
// so it needs no locks. It must not block, and it gets time, randomness and
// every effect from its [Context].
//
// A parameter named then is a callback, which gets the result when it is ready. So "hands then the
// outcome" means that the outcome is passed to that function.
//
// Each call is a turn. All that a turn records is committed atomically, and no
// packet that it asks for leaves before that. If a turn panics, nothing of it
// happens: the instance is dropped with its timers and actions, and a new one
// starts from the log. Other features don't notice.
package feature

import (
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

// Prefix begins the name of every feature that is not built in, and of each of its
// event types. No built-in one has it, so no update of Veratown takes such a name.
const Prefix = "x-"

// A Feature is one instance of a unit of behaviour. Only Name is required.
type Feature struct {
	// Name is [Prefix] and one lower-case word. It names the feature's stream, so
	// it never changes.
	Name    string
	Summary string
	// Help is what "!help <name>" adds to the commands, such as a game's rules.
	Help string

	// OffByDefault leaves it off in a room until an admin says "!feature enable".
	OffByDefault bool
	// AlwaysOn is for what a room can't do without: no admin can disable it.
	AlwaysOn bool

	// Events holds a value of each type that the feature records.
	Events []events.Data
	// State is folded from those events before Start is called.
	State State

	Commands []Command
	// Kinds are the types of definition that it adds to the room.
	Kinds []Kind
	// Triggers are those that it fires: see [Context.Fire].
	Triggers []Trigger
	// Offers, if set, returns further commands that the room's definitions give it. Each is one
	// word, and gives way to every other command and alias, unless its Game's key comes before it.
	Offers func(Definitions) []Command
	// Variable, if set, answers [Context.Variable].
	Variable func(ctx Context, key string, n bc.MemberNumber) (value string, ok bool)
	// Problems, if set, returns what it has had to give up until an admin mends it. It is called
	// after every sync, event and change of the definitions, so it must be quick, and only read.
	Problems func(Context) []Problem

	// Start is called before any other hook. This is the place to close what the
	// last run left open. The bot may not be in its room yet.
	Start func(Context) error
	// Idle is called in place of Start, and of every other hook, if the feature
	// is off when the town starts. It too may close what the last run left open:
	// its actions and timers run, until the feature is enabled.
	Idle func(Context)
	// Observe is called for every sync, in order.
	Observe func(Context, bc.Observation)
	// Changed is called when the room's definitions have changed, of any kind.
	Changed func(Context)
	// Alarm is called with the name of an alarm that is due: see [Context.SetAlarm].
	Alarm func(ctx Context, name string)
	// Stop is called last, when the town stops or the feature is disabled. Actions
	// that it starts are still sent; its timers and older actions end. If it is
	// disabled and has an Idle hook, the timers that it sets from then on run, as Idle's do.
	Stop func(Context)
}

// A Problem is something that does not work, for the town's list of them. Don't use one for mere
// advice.
// Admins and read-only tokens read it, so it holds no secret.
type Problem struct {
	// Subject names what is at fault, such as "rule trap". Detail and Fix are sentences.
	Subject, Detail, Fix Text
}

// State is a feature's durable state: a pointer to a value that survives a round
// trip through JSON, and that nothing but Evolve changes.
type State interface {
	// Evolve applies one of the feature's events. It uses nothing else: no clock,
	// no room, no other variable.
	Evolve(events.Data)
}
