// Package feature is what a feature sees and may do.
//
// A feature is a value: its commands, its event types, and a few hooks. A town
// makes one instance for each room and calls it from one goroutine at a time,
// so it needs no locks. It must not block, and it gets time, randomness and
// every effect from its [Context].
//
// Each call is a turn. All that a turn records is committed atomically, and no
// packet that it asks for leaves before that. If a turn panics, nothing of it
// happens: the instance is dropped with its timers and actions, and a new one
// starts from the log. Other features don't notice.
package feature

import (
	"log/slog"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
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

	// Start is called before any other hook. This is the place to close what the
	// last run left open. The bot may not be in its room yet.
	Start func(Context) error
	// Idle is called in place of Start, and of every other hook, if the feature
	// is off when the town starts. It too may close what the last run left open:
	// its actions and timers run, until the feature is enabled.
	Idle func(Context)
	// Observe is called for every sync, in order.
	Observe func(Context, bc.Observation)
	// Serve is called for each request from outside the room, and must answer it.
	Serve func(Context, Errand)
	// Stop is called last, when the town stops or the feature is disabled. Actions
	// that it starts are still sent; its timers and older actions end.
	Stop func(Context)
}

// State is a feature's durable state: a pointer to a value that survives a round
// trip through JSON, and that nothing but Evolve changes.
type State interface {
	// Evolve applies one of the feature's events. It uses nothing else: no clock,
	// no room, no other variable.
	Evolve(events.Data)
}

// A Context is a feature's way to the town. It may be kept, but used only while
// the town is calling the feature.
//
// Only the town implements it, and it may gain methods. Test with package actortest.
type Context interface {
	Now() time.Time
	// Random returns a number in [0, n), from crypto/rand outside tests.
	Random(n int) int
	Logger() *slog.Logger
	// Room returns the newest room value, or nil while the bot is in no room.
	Room() *bc.Room
	// Enabled reports whether the feature of that name is on in this room.
	Enabled(name string) bool

	// Record adds an event to the feature's stream, and evolves its State at once.
	Record(events.Data)
	// Do starts an action, and later calls then, which may be nil, with its one
	// outcome. Cancelling before the write sends nothing; after it, the action
	// ends unobserved.
	Do(a Action, then func(Outcome)) (cancel func())
	// Whisper tells one member text, readable at any distance, in as many
	// messages as it takes.
	Whisper(to bc.MemberNumber, text string)
	// SetObject puts an object on one tile, in turn with the room's other edits,
	// and like Do calls then with the outcome. object is an id, a style that only
	// one object has, or "Type/Style"; any other is an error, and starts nothing.
	SetObject(at grid.Point, object string, then func(Outcome)) (cancel func(), err error)
	// After calls f once d has passed, unless the feature has stopped by then.
	After(d time.Duration, f func()) (cancel func())
	// Watch calls f with every later observation, until the feature stops.
	// [Subscribe] is its typed form.
	Watch(f func(bc.Observation)) (cancel func())

	// Pay has the wallet carry out op, and hands then the result. Nothing else
	// reaches the feature in between. A reservation lasts only as long as the
	// instance that made it: after a stop, a panic or a crash it is refunded.
	Pay(op Operation, then func(Receipt))
	// Balance hands then a member's credits, in the same way.
	Balance(member bc.MemberNumber, then func(events.Balance))

	// Seal encrypts a secret with the town's key, so that an event may hold it.
	Seal(secret []byte) events.Sealed
	// Open decrypts one. It fails if the town's key is not the one that sealed it.
	Open(events.Sealed) ([]byte, error)
}
