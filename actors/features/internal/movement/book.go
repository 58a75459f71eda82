package movement

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/features/internal/owed"
	"github.com/veratown-bot/veratown/actors/internal/member"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/errand"
)

// ReplanSet records a room's default for orders that say neither replan nor noreplan.
type ReplanSet struct {
	On bool `json:"on"`
}

// Submitted opens a command that came from outside the game.
type Submitted struct {
	// Command is the ID of its command.received.
	Command string      `json:"command"`
	Kind    errand.Kind `json:"kind"`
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

// Progressed records a submitted command's new state.
type Progressed struct {
	Command string `json:"command"`
	// State is "running", "finished", "rejected" or "cancelled".
	State errand.State `json:"state"`
	// Route is the one that has begun, for a running command that has only one.
	Route string `json:"route,omitempty"`
	// Rejection says why it was rejected or cancelled.
	Rejection *errand.Rejection `json:"rejection,omitempty"`
}

// Ended notes the end of one of a submitted command's routes.
type Ended struct {
	Command string `json:"command"`
	// Ending repeats the route's route.stopped.
	Ending events.RouteStopped `json:"ending"`
}

func (ReplanSet) EventType() string  { return "move.replan_set" }
func (Submitted) EventType() string  { return "move.submitted" }
func (Progressed) EventType() string { return "move.progressed" }
func (Ended) EventType() string      { return "move.ended" }

func (e ReplanSet) Describe() string { return "Turned replanning " + onOff(e.On) + " by default." }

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

func onOff(on bool) string {
	if on {
		return "on"
	}
	return "off"
}

// A book is the feature's state.
type book struct {
	Replan bool `json:"replan,omitempty"`
	// Commands are the submitted ones, oldest first.
	Commands []*entry  `json:"commands,omitempty"`
	Notices  notices   `json:"notices,omitempty"`
	Owed     owed.Book `json:"owed,omitzero"`
}

// An entry is a submitted command. It counts as queued until its first progress.
type entry struct {
	Submitted
	State     errand.State          `json:"state"`
	Route     string                `json:"route,omitempty"`
	Rejection *errand.Rejection     `json:"rejection,omitempty"`
	Endings   []events.RouteStopped `json:"endings,omitempty"`
}

func (e *entry) open() bool { return e.State == errand.Queued || e.State == errand.Running }

func (e *entry) expired(now time.Time) bool {
	return !e.open() && now.Sub(e.At) >= errand.KeyLifetime
}

// view returns a copy that another goroutine may keep.
func (e *entry) view() errand.Command {
	c := errand.Command{ID: e.Command, Kind: e.Kind, By: e.Asker, At: e.At, State: e.State, Endings: slices.Clone(e.Endings)}
	if e.Rejection != nil {
		c.Rejection = new(*e.Rejection)
	}
	return c
}

// Evolve implements [feature.State].
func (b *book) Evolve(d events.Data) {
	switch d := d.(type) {
	case ReplanSet:
		b.Replan = d.On
	case member.NoticeKept:
		b.Notices.keep(d)
	case member.NoticeClosed:
		b.Notices.close(d)
	case owed.Message, owed.Delivered:
		b.Owed.Evolve(d)
	case Submitted:
		b.makeRoom(d.At)
		b.Commands = append(b.Commands, &entry{Submitted: d, State: errand.Queued})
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
	if i := len(b.Commands) - errand.MaxCommands; i >= 0 && b.Commands[i].Key == "" && !b.Commands[i].open() {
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
	if held >= errand.MaxKeys {
		return nil, feature.Refuse(errand.TooManyKeys, "This room holds %d idempotency keys, which is its limit, so nothing was done. The oldest expires at %s.",
			errand.MaxKeys, oldest.At.Add(errand.KeyLifetime).Format(time.RFC3339))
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
