// Package errand holds the requests that reach a room's built-in features from
// outside the game, through [actors.Town.Ask], and their answers. Chat commands
// are parsed into the same values, so every way in does the same thing.
package errand

import (
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

// Movement names the feature that takes the requests in this file.
const Movement = "movement"

// MaxMoves is the longest way that is planned: a walk, a leg, or a plan to follow.
const MaxMoves = 80

// A Kind is a way to move members.
type Kind string

// The kinds of move.
const (
	Walk     Kind = "walk"     // Member, To, and any Via
	Teleport Kind = "teleport" // Member, To
	Step     Kind = "step"     // Member, Direction
	Exact    Kind = "route"    // Member, Tiles, MapGeneration
	Back     Kind = "back"     // Member
	Follow   Kind = "follow"   // Member, Leader, and any Limit
	Gather   Kind = "gather"   // To, and Members unless it is for all
)

// A Move says who is to go where. Places are written as in chat: "xy:5,5",
// "rect:1,1,5,5", "key:dock" or "name:The Dock".
type Move struct {
	Kind      Kind
	Member    bc.MemberNumber
	Members   []bc.MemberNumber
	Leader    bc.MemberNumber
	To        string
	Via       []string
	Direction string
	// Tiles begin with the tile on which the member stands, or is about to.
	Tiles         []grid.Point
	MapGeneration uint64
	Limit         time.Duration
	// Replan is nil for the room's default.
	Replan *bool
}

// Submit gives a move as a command. It is answered with a [Command] once that is
// accepted, rejected or queued, and durable. A move that is [Invalid] becomes no
// command: it is refused, and its key stays unused.
type Submit struct {
	Move
	// Key, if set, makes a repeat by the same asker return the first command.
	Key string
}

// A room remembers its latest MaxCommands commands, and every older one that has a
// key, for KeyLifetime. One that is not over is never forgotten. While the room
// holds MaxKeys keys, it refuses a new one.
const (
	MaxCommands = 4096
	MaxKeys     = 32768
	KeyLifetime = 24 * time.Hour
	MaxKeyBytes = 255
)

// Inspect is answered with a submitted [Command], even while the feature is off.
type Inspect struct{ ID string }

// Withdraw cancels a command that is still queued, and leaves any route alone.
// It is answered with the [Command].
type Withdraw struct{ ID string }

// Halt cancels a member's route. It is answered with whether there was one. It
// does not wait for the log, and so works while that is down.
type Halt struct{ Member bc.MemberNumber }

// Preview is answered with a [Plan]. Nothing is sent or logged.
type Preview struct{ Move }

// Survey is answered with a [Scene], even while the feature is off or the log is
// down. Nothing is sent or logged.
type Survey struct{}

// Resync makes a round trip to BC, and is then answered with a [Scene] that holds
// all that the server had sent before its answer. Routes go on. BC sends a whole
// room only to one who enters it, so nothing is fetched anew.
type Resync struct{}

// A State is how far a command has come.
type State string

// The states of a command. The last three are final.
const (
	Queued    State = "queued" // behind a step in flight
	Running   State = "running"
	Finished  State = "finished"
	Rejected  State = "rejected"
	Withdrawn State = "cancelled"
)

// A Command is a submitted move. Its ID is the correlation of all that it causes.
type Command struct {
	ID    string
	Kind  Kind
	By    string
	At    time.Time
	State State
	// Repeat is set in the answer to a [Submit] whose key was known.
	Repeat bool
	// Rejection says why it was rejected or cancelled.
	Rejection *Rejection
	// Endings holds the end of each member's latest route, if that has ended.
	Endings []events.RouteStopped
}

// A Rejection says why a request changed nothing. It is the error of any request
// that is refused. Each pointer is nil unless it bears on the reason.
type Rejection struct { //nolint:errname // it is also a field of a command, and stored
	// Reason is a short code, such as "no_route", "stale_map" or [NotFound].
	Reason string `json:"reason"`
	Detail string `json:"detail"`
	// Expected is what the request said, and Actual what the bot has seen.
	ExpectedMap      *uint64     `json:"expected_map,omitempty"`
	ActualMap        *uint64     `json:"actual_map,omitempty"`
	ExpectedPosition *grid.Point `json:"expected_position,omitempty"`
	ActualPosition   *grid.Point `json:"actual_position,omitempty"`
	// Tile is the first bad one, at Index in the request's tiles.
	Tile  *grid.Point `json:"tile,omitempty"`
	Index *int        `json:"index,omitempty"`
	// Pending is the exception: the request was taken, and waits for the log.
	Pending bool `json:"pending,omitempty"`
}

func (r *Rejection) Error() string { return r.Detail }

// Reasons that any request may be refused for.
const (
	Invalid   = "invalid"    // it is malformed
	NotFound  = "not_found"  // no such command or location
	NotQueued = "not_queued" // it is too late to withdraw
	KeyReused = "key_reused" // the key was given with another move

	TooManyKeys  = "too_many_keys" // the room holds [MaxKeys] keys
	Off          = "feature_off"   // the feature is disabled in this room
	LogDown      = "log_down"      // the log can't be written just now
	NotQualified = "not_qualified" // movement has not been checked on this server
)

// A Plan is the way that a move would take now.
type Plan struct {
	From grid.Point
	// Tiles are those after From.
	Tiles         []grid.Point
	Time          time.Duration
	MapGeneration uint64
}

// A Scene is a room as it is now.
type Scene struct {
	// Room is nil while the bot is not in it.
	Room *bc.Room
	// MapGeneration changes whenever a way over the map may have.
	MapGeneration uint64
	Routes        []Route
}

// A Route is one under way.
type Route struct {
	ID, Command, By string
	events.RouteStarted
	Generation uint64
	// At is the last confirmed tile, and Tiles are those that are left.
	At    grid.Point
	Tiles []grid.Point
	Steps int
	// InFlight is set while the step to the first of Tiles is sent and unconfirmed.
	InFlight bool
}
