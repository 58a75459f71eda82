package feature

import (
	"iter"
	"strings"
)

const gameKind = "game"

// Within returns the definitions as the game with that key sees them: itself, its parts by their
// own keys, and what its inputs name. What it finds has the room's key. A game that is gone sees nothing.
func Within(in Definitions, game string) Definitions {
	found, _ := in.Find(gameKind, game)
	g, _ := found.(renamer)
	return within{in, game, g}
}

// SeenBy returns the key of the game that sees in, or "" if they are the whole room's.
func SeenBy(in Definitions) string {
	w, _ := in.(within)
	return w.key
}

// Scope returns the room's definitions as c sees them. For a game, and for a rule of one, that is [Within].
// The arguments of a [Scriptable] command are read so. One that takes a key as a plain string must look it up here.
func (c Caller) Scope(in Definitions) Definitions {
	if key := c.Game(); key != "" {
		return Within(in, key)
	}
	if key, _, dotted := strings.Cut(c.Rule(), "."); dotted && (exists(in, gameKind, key) || wentWith(in, c.Rule(), key)) {
		return Within(in, key)
	}
	return in
}

func exists(in Definitions, kind, key string) bool {
	found, _ := in.Find(kind, key)
	return found != nil
}

// wentWith reports whether both a rule and a game have been removed. The rule's last steps may still run.
func wentWith(in Definitions, rule, game string) bool {
	past, ok := in.(interface{ Had(kind, key string) bool })
	return ok && past.Had(gameKind, game) && !exists(in, "rule", rule)
}

// A renamer translates between a game's keys and the room's.
type renamer interface {
	RoomKey(kind, key string) (string, bool)
	OwnKey(kind, roomKey string) (string, bool)
}

type within struct {
	Definitions
	key string
	// game is nil if it is gone.
	game renamer
}

func (w within) Find(kind, key string) (Definition, int) {
	if w.game != nil {
		if roomKey, known := w.game.RoomKey(kind, key); known {
			return w.Definitions.Find(kind, roomKey)
		}
	}
	return nil, 0
}

func (w within) List(kind string) iter.Seq[Definition] {
	return func(yield func(Definition) bool) {
		if w.game == nil {
			return
		}
		for d := range w.Definitions.List(kind) {
			if _, known := w.game.OwnKey(kind, keyOf(d)); known && !yield(d) {
				return
			}
		}
	}
}

// scoped is a context whose definitions are those that a caller sees.
type scoped struct {
	Context
	in Definitions
}

func (s scoped) Definitions() Definitions { return s.in }
