package games

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

// A Subject says which call of which game an event is about.
type Subject struct {
	Game    string `json:"game"`
	Version string `json:"version"`
	// Revision is that of the game's definition.
	Revision int `json:"revision"`
	// Call names the handler, such as "on.enter", "commands.draw" or "timers.deadline".
	Call string `json:"call"`
	// Member is the one whom it was about. It is absent for a private command, and for what a game with one sets off.
	Member bc.MemberNumber `json:"member,omitempty"`
	// Done is the command whose result an "on.done" was given.
	Done int `json:"done,omitempty"`
}

func (s Subject) String() string { return fmt.Sprintf("%s of game %s %s", s.Call, s.Game, s.Version) }

// A Change is what a call has changed in the game's data, sealed.
type Change struct {
	Patch events.Sealed `json:"patch,omitzero"`
	// Parts counts the game.staged events that hold the start of a large patch.
	Parts int `json:"parts,omitempty"`
}

// Loaded records that a revision of a game's script could be read, and what it offers.
type Loaded struct {
	Game     string  `json:"game"`
	Version  string  `json:"version"`
	Revision int     `json:"revision"`
	Outline  Outline `json:"outline"`
	Change
}

// Called records all that one call of a script did. A call that did nothing leaves no event.
type Called struct {
	Subject
	Change
	// Timers holds when each timer that it has set is due, by the timer's name.
	Timers map[string]time.Time `json:"timers,omitempty"`
	Orders []Order              `json:"orders,omitempty"`
	// Caller holds, sealed, the member who gave a private command.
	Caller events.Sealed `json:"caller,omitzero"`
}

// An Order is a command that a call has asked for.
type Order struct {
	ID      int    `json:"id"`
	Command string `json:"command"`
	// Waits is set until it is given, if it has to wait for its member's earlier ones.
	Waits bool `json:"waits,omitempty"`
	// Repeatable is set if it is given again after a crash, and Watched if the script gets its result.
	Repeatable bool `json:"repeatable,omitempty"`
	Watched    bool `json:"watched,omitempty"`
	// Args are sealed. They are absent if no restart can need them.
	Args events.Sealed `json:"args,omitzero"`
}

// Paying records that a call asks for credits to move. If they do, its game.called is committed with them.
type Paying struct{ Subject }

// Failed records a call that changed nothing, except that its timer has gone off.
type Failed struct {
	Subject
	Change
	Reason string    `json:"reason"`
	At     time.Time `json:"at"`
	File   string    `json:"file,omitempty"`
	Line   int       `json:"line,omitempty"`
	// Message is sealed, since it may quote a player.
	Message events.Sealed `json:"message"`
	// Suspends is set if the game is disabled for it.
	Suspends bool `json:"suspends,omitempty"`
	// Private is set if a private command has led to the call.
	Private bool `json:"private,omitempty"`
}

// Gave records that a game's command has had its turn, or is given again after a restart.
type Gave struct {
	Game  string `json:"game"`
	Order int    `json:"order"`
}

// Finished records how a game's command has ended. It is kept if the command is watched or repeatable.
// It has no Reason if it worked.
type Finished struct {
	Game   string `json:"game"`
	Order  int    `json:"order"`
	Reason string `json:"reason,omitempty"`
}

// Staged holds a part of a change of state that is too large for one commit. It changes nothing.
type Staged struct {
	Game string `json:"game"`
	// Index counts from 0.
	Index int    `json:"index"`
	Part  []byte `json:"part"`
}

// Compacted replaces a game's changes of state with one that has the same result.
type Compacted struct {
	Game string `json:"game"`
	Change
}

// Cleared records that a game's data are gone, so that it starts afresh.
type Cleared struct {
	Game string `json:"game"`
}

func (Loaded) EventType() string    { return "game.loaded" }
func (Called) EventType() string    { return "game.called" }
func (Paying) EventType() string    { return "game.paying" }
func (Failed) EventType() string    { return "game.failed" }
func (Gave) EventType() string      { return "game.gave" }
func (Finished) EventType() string  { return "game.finished" }
func (Staged) EventType() string    { return "game.staged" }
func (Compacted) EventType() string { return "game.compacted" }
func (Cleared) EventType() string   { return "game.cleared" }

func (e Loaded) Describe() string {
	return fmt.Sprintf("Loaded game %s %s, at revision %d.", e.Game, e.Version, e.Revision)
}

func (e Called) Describe() string {
	var effects []string
	if e.Patch.Box != nil {
		effects = append(effects, "changed its data")
	}
	for i, o := range e.Orders {
		if i == 0 || o.Command != e.Orders[i-1].Command {
			effects = append(effects, o.Command)
		}
	}
	return fmt.Sprintf("Ran %s: %s.", e.Subject, cmp.Or(strings.Join(effects, ", "), "no effect"))
}

func (e Paying) Describe() string { return fmt.Sprintf("Asked for the payments of %s.", e.Subject) }

func (e Failed) Describe() string {
	place := ""
	if e.File != "" {
		place = fmt.Sprintf(" at %s:%d", e.File, e.Line)
	}
	return fmt.Sprintf("Dropped %s, which failed%s: %s.", e.Subject, place, e.Reason)
}

func (e Gave) Describe() string { return fmt.Sprintf("Gave command %d of game %s.", e.Order, e.Game) }

func (e Finished) Describe() string {
	return fmt.Sprintf("Command %d of game %s has ended: %s.", e.Order, e.Game, cmp.Or(e.Reason, "done"))
}

func (e Staged) Describe() string    { return "Staged a part of the data of game " + e.Game + "." }
func (e Compacted) Describe() string { return "Stored the data of game " + e.Game + " whole." }
func (e Cleared) Describe() string   { return "Cleared the data of game " + e.Game + "." }
