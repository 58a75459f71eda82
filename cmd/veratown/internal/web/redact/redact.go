// Package redact makes the log fit for a read-only token, whose holder need not be
// the operator: it leaves out all that could tell what players keep from each other.
package redact

import (
	"context"
	"encoding/json"
	"iter"
	"path"
	"strings"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/secretstake"
)

// Stream reports whether a stream is left out whole. These games keep secret who
// wrote, guessed or asked, which the commands and replies around an event tell too.
func Stream(name string) bool {
	game := path.Base(name)
	return strings.HasPrefix(name, "feature/") && (game == "whisperer" || game == "hotseat")
}

// Hides reports whether an event or an action is left out, for its stream or for who it is by.
// Even without a name, a private command can tell a player that its role is still in the game.
func Hides(stream, by string) bool { return Stream(stream) || by == events.BySealed }

// Event returns e as a read-only token gets it, if it does.
func Event(e events.Event) (_ events.Event, shown bool) {
	e.Hash = "" // or what is left out could be guessed until the hash fits
	switch e.Type {
	case coreevent.CreditsRefused{}.EventType():
		return e, false // it can show that a member had less than their open moves add up to
	case events.CreditsMoved{}.EventType():
		var moved events.CreditsMoved
		if json.Unmarshal(e.Data, &moved) != nil || secretstake.Is(moved) {
			return e, false
		}
		e.Version = 0 // a gap would show whose moves are left out
		// A round is settled as a consequence of its author's command, and a private command may have a price.
		if Hides(moved.Owner, e.By) {
			e.By, e.Correlation, e.Causation = events.BySystem, e.ID, ""
		}
	}
	return e, !Hides(e.Stream, e.By)
}

// A Log yields only what [Event] does, so its positions have gaps.
type Log struct{ events.Reader }

func (l Log) Read(ctx context.Context, from uint64) iter.Seq2[events.Event, error] {
	return func(yield func(events.Event, error) bool) {
		for e, err := range l.Reader.Read(ctx, from) {
			if e, shown := Event(e); (shown || err != nil) && !yield(e, err) {
				return
			}
		}
	}
}

// Base says where the log was pruned.
func (l Log) Base(ctx context.Context) (events.Base, error) { return events.BaseOf(ctx, l.Reader) }
