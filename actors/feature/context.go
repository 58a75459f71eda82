package feature

import (
	"context"
	"encoding/json"
	"log/slog"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

// A Context is a feature's way to the town. It may be kept, but used only while
// the town is calling the feature.
//
// Only the town implements it, and it may gain methods. Test with package actortest.
type Context interface {
	Mover
	Dresser
	Builder
	Director

	Now() time.Time
	// Random returns a number in [0, n), from crypto/rand outside tests.
	Random(n int) int
	Logger() *slog.Logger
	// Room returns the newest room value, or nil while the bot is in no room.
	Room() *bc.Room
	// Status says how the town is.
	Status() Status
	// Enabled reports whether the feature of that name is on in this room.
	Enabled(name string) bool
	// Ours reports whether n is one of the town's own accounts.
	Ours(n bc.MemberNumber) bool
	// Named returns the members who go by name: those who are here or were seen in the last week,
	// or if there are none, those seen earlier.
	Named(name string) []bc.MemberNumber
	// Render returns text in English, with its members' names. Never record the result: names stay out of the log.
	Render(text Text) string
	// RenderFor is Render in member n's language, or for 0 in the room's, with the room's own wording.
	RenderFor(n bc.MemberNumber, text Text) string
	// Language returns that in which member n reads, such as "en" or "cn". For 0 it is the room's.
	Language(n bc.MemberNumber) string
	// SetLanguage records member n's choice for the whole town, and then calls then. With "" they read each room's.
	SetLanguage(n bc.MemberNumber, language string, then func())
	// GuestCommands returns what "!help" lists for a guest here and now, a command to a line.
	GuestCommands() Text

	// Definitions returns the room's newest.
	Definitions() Definitions
	// Change makes edits of the feature's own kinds, all or none, and calls its Changed
	// hook. The text warns of what a removal has left without something that it names.
	Change(edits ...Edit) (warnings Text, err error)

	// Record adds an event to the feature's stream, and evolves its State at once. It
	// returns the cause of whatever that event leads to, for [Context.Under].
	Record(events.Data) Cause
	// Cause returns why the town is calling the feature. The log names it for all that the
	// feature does, and it follows timers and continuations by itself.
	Cause() Cause
	// Under calls f with another cause.
	Under(cause Cause, f func())
	// Listen calls f with each later event of that type that a feature of this room records,
	// under that event's cause, until the feature stops. [On] is its typed form.
	Listen(eventType string, f func(events.Data))
	// Fire tells the room's features of an occurrence of one of this feature's triggers, under
	// the present cause, once the turn stands.
	Fire(Firing)
	// Variable returns the value of a variable of the room, or of member n. It reports false if
	// there is no such variable, or its value can't be known.
	Variable(key string, n bc.MemberNumber) (value string, ok bool)
	// History hands then some of a member's past, oldest first.
	History(query Query, then func([]events.Event, error))

	// Run gives a command, as an admin, and later hands then its result or its refusal. Without
	// args, command is a whole line. With them, it is a name, and they go through JSON.
	Run(command string, args map[string]any, then func(result json.RawMessage, err error))
	// Do starts an action, and later calls then, which may be nil, with its one
	// outcome. Cancelling before the write sends nothing; after it, the action
	// ends unobserved.
	Do(a Action, then func(Outcome)) (cancel func())
	// Whisper tells one member text, readable at any distance, in as many
	// messages as it takes. The text is not translated.
	Whisper(to bc.MemberNumber, text string)
	// Tell is Whisper for a text that is made as by [Textf], in that member's language.
	Tell(to bc.MemberNumber, format string, args ...any)
	// SetObject puts an object on one tile, in turn with the room's other edits,
	// and like Do calls then with the outcome. object is an id, a style that only
	// one object has, or "Type/Style"; any other is an error, and starts nothing.
	SetObject(at grid.Point, object string, then func(Outcome)) (cancel func(), err error)

	// After calls f once d has passed, unless the feature has stopped by then.
	After(d time.Duration, f func()) (cancel func())
	// Go runs work on another goroutine, and later calls then. Work may use what never changes,
	// such as a room value and definitions, and of ctx only Ours and Render. If it panics, so does
	// the feature. Its context is done after timeout, or when the feature has stopped.
	Go(timeout time.Duration, work func(context.Context), then func())
	// RenewOffers has the feature's Offers hook called again, for offers that depend on its State.
	RenewOffers()
	// SetAlarm has the feature's Alarm hook called once with name, at that time or at the first
	// start after it. An alarm is in the log, so it outlasts a crash. Setting a name again
	// replaces its alarm, and the zero time cancels it.
	SetAlarm(name string, at time.Time)
	// Watch calls f with every later observation, until the feature stops.
	// [Subscribe] is its typed form.
	Watch(f func(bc.Observation)) (cancel func())

	// Pay has the wallet carry out op, and hands then the result. Nothing else
	// reaches the feature in between. A reservation lasts only as long as the
	// instance that made it: after a stop, a panic or a crash it is refunded. An operation
	// on a reservation is tried again if the wallet panics, so that a decided result stands.
	Pay(op Operation, then func(Receipt))
	// Balance hands then a member's credits, in the same way, and Ledger everyone's.
	// A ledger is shared, as a room value is: read it from any goroutine, and never change it.
	Balance(member bc.MemberNumber, then func(events.Balance))
	Ledger(then func(events.Ledger))

	// Seal encrypts a secret with the town's key, so that an event may hold it.
	Seal(secret []byte) events.Sealed
	// Open decrypts one. It fails if the town's key is not the one that sealed it.
	Open(events.Sealed) ([]byte, error)
}

// A Cause says on whose behalf something is done. It is stamped on events.
type Cause struct {
	Correlation string `json:"correlation,omitempty"`
	Causation   string `json:"causation,omitempty"`
	By          string `json:"by,omitempty"`
	// Sealed keeps out of the log whom the bot tells anything under this cause, and how much.
	// A message for a member who has left is then sent all the same, and reaches nobody.
	Sealed bool `json:"sealed,omitempty"`
}

// A Status is how a town is.
type Status struct {
	// Room is the key of the feature's room.
	Room    string
	Started time.Time
	// Queued counts the actions that wait to be written in this room.
	Queued int64
	// Qualified is set if members may be moved on this server.
	Qualified bool
	// LogDown is set while the log can't be written.
	LogDown bool
	// Outages counts the outages of the log that have ended. Members' commands are refused during one.
	Outages int64
	// Stopping tells a feature's Stop that the town is stopping, and that it was not disabled.
	Stopping bool
}

// A Query asks for a member's past.
type Query struct {
	Member bc.MemberNumber
	// Routes asks for the start and the end of their last routes here. Without it, the
	// answer is the last moves of their credits, with those of secret stakes only if Own is set.
	Routes, Own bool
	Limit       int
}

// On calls f with each later event of type E: see [Context.Listen].
func On[E events.Data](ctx Context, f func(E)) {
	var zero E
	ctx.Listen(zero.EventType(), func(d events.Data) { f(d.(E)) })
}
