package movement

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/features/internal/owed"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/moves"
)

// A room remembers its latest maxCommands commands, and every older one that has a
// key, for keyLifetime. One that is not over is never forgotten. While the room
// holds maxKeys keys, it refuses a new one.
const (
	maxCommands = 4096
	maxKeys     = 32768
	keyLifetime = 24 * time.Hour
	maxKeyBytes = 255
)

// A State is how far a submitted command has come.
type State string

// The last three states are final.
const (
	queued    State = "queued" // behind a step in flight
	running   State = "running"
	finished  State = "finished"
	rejected  State = "rejected"
	withdrawn State = "cancelled"
)

// A Rejection says why a command moved nobody. Each pointer is nil unless it bears on the reason.
type Rejection struct {
	// Reason is a short code, such as "no_route" or "stale_map".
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
}

func rejectionOf(err error) *Rejection {
	r := &Rejection{Reason: "failed", Detail: err.Error()}
	if refusal, ok := errors.AsType[*feature.Refusal](err); ok {
		data, _ := json.Marshal(refusal.Details) // they are numbers and tiles, under the keys above
		_ = json.Unmarshal(data, r)
		r.Reason = refusal.Reason
	}
	return r
}

// Submitted opens a move that came from outside the game.
type Submitted struct {
	// Command is the ID of its command.received.
	Command string `json:"command"`
	Kind    Kind   `json:"kind"`
	// Member is who is to move, unless it is a gather.
	Member bc.MemberNumber `json:"member,omitempty"`
	// Asker is who submitted it, such as "token:planner".
	Asker string    `json:"asker"`
	At    time.Time `json:"at"`
	// Key is a digest of the asker and the idempotency key, if there was one.
	Key string `json:"key,omitempty"`
	// Move is a digest of all that was asked for, if there was a key.
	Move string `json:"move,omitempty"`
}

// Progressed records a submitted move's new state.
type Progressed struct {
	Command string `json:"command"`
	// State is "running", "finished", "rejected" or "cancelled".
	State State `json:"state"`
	// Route is the one that has begun, for a running command that has only one.
	Route string `json:"route,omitempty"`
	// Rejection says why it was rejected or cancelled.
	Rejection *Rejection `json:"rejection,omitempty"`
}

// Ended records that one of a submitted move's routes has ended.
type Ended struct {
	Command string `json:"command"`
	// Ending repeats the route's route.stopped.
	Ending events.RouteStopped `json:"ending"`
}

func (Submitted) EventType() string  { return "move.submitted" }
func (Progressed) EventType() string { return "move.progressed" }
func (Ended) EventType() string      { return "move.ended" }

func (e Submitted) Describe() string {
	text := fmt.Sprintf("Took the %s order", e.Kind)
	if e.Member != 0 {
		text += " for " + e.Member.String()
	}
	if e.Key != "" {
		text += ", with an idempotency key"
	}
	return text + "."
}

func (e Progressed) Describe() string {
	if e.Rejection != nil {
		return fmt.Sprintf("The command is %s. %s", e.State, e.Rejection.Detail)
	}
	return fmt.Sprintf("The command is %s.", e.State)
}

func (e Ended) Describe() string {
	return fmt.Sprintf("Noted the command's result for %s: %s.", e.Ending.Member, e.Ending.Reason)
}

// A book is the feature's state.
type book struct {
	// Commands are the submitted ones, oldest first.
	Commands []*entry  `json:"commands,omitempty"`
	Notices  notices   `json:"notices,omitempty"`
	Owed     owed.Book `json:"owed,omitzero"`
}

// An entry is a submitted command. It counts as queued until its first progress.
type entry struct {
	Submitted
	State     State                 `json:"state"`
	Route     string                `json:"route,omitempty"`
	Rejection *Rejection            `json:"rejection,omitempty"`
	Endings   []events.RouteStopped `json:"endings,omitempty"`
}

func (e *entry) open() bool { return e.State == queued || e.State == running }

func (e *entry) expired(now time.Time) bool {
	return !e.open() && now.Sub(e.At) >= keyLifetime
}

// Evolve implements [feature.State].
func (b *book) Evolve(d events.Data) {
	switch d := d.(type) {
	case moves.NoticeKept:
		b.Notices.keep(d)
	case moves.NoticeClosed:
		b.Notices.close(d)
	case owed.Message, owed.Delivered:
		b.Owed.Evolve(d)
	case Submitted:
		b.makeRoom(d.At)
		b.Commands = append(b.Commands, &entry{Submitted: d, State: queued})
	case Progressed:
		if e := b.byID(d.Command); e != nil {
			e.State, e.Route, e.Rejection = d.State, cmp.Or(d.Route, e.Route), d.Rejection
		}
	case Ended:
		if e := b.byID(d.Command); e != nil {
			older := func(end events.RouteStopped) bool { return end.Member == d.Ending.Member }
			e.Endings = append(slices.DeleteFunc(e.Endings, older), d.Ending)
		}
	}
}

// makeRoom forgets the commands that have expired, and the one that a new command
// pushes out of the latest, unless that has a key or is open.
func (b *book) makeRoom(now time.Time) {
	// After the clock is set back, a key holds for its lifetime from now.
	for i := len(b.Commands) - 1; i >= 0 && b.Commands[i].At.After(now); i-- {
		b.Commands[i].At = now
	}
	if i := slices.IndexFunc(b.Commands, func(e *entry) bool { return !e.open() }); i >= 0 && b.Commands[i].expired(now) {
		b.Commands = slices.DeleteFunc(b.Commands, func(e *entry) bool { return e.expired(now) })
	}
	if i := len(b.Commands) - maxCommands; i >= 0 && b.Commands[i].Key == "" && !b.Commands[i].open() {
		b.Commands = slices.Delete(b.Commands, i, i+1)
	}
}

// byKey returns the command that holds key, or nil if the key is free to use. It
// refuses a new key if the book has no room for one.
func (b *book) byKey(key string, now time.Time) (*entry, error) {
	var oldest *entry
	held := 0
	for _, e := range b.Commands {
		if e.Key == "" || e.expired(now) {
			continue
		}
		if e.Key == key {
			return e, nil
		}
		oldest, held = cmp.Or(oldest, e), held+1
	}
	if held >= maxKeys {
		return nil, feature.Refuse("too_many_keys", "This room holds %d idempotency keys, which is its limit, so nothing was done. The oldest expires at %s.",
			maxKeys, oldest.At.Add(keyLifetime).Format(time.RFC3339))
	}
	return nil, nil
}

func (b *book) byID(id string) *entry {
	for _, e := range slices.Backward(b.Commands) {
		if e.Command == id {
			return e
		}
	}
	return nil
}

// digest returns 128 bits that stand for v.
func digest(v any) string {
	data, _ := json.Marshal(v) // it is given only text, numbers and tiles
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
}
