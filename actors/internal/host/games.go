package host

import (
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/command"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/typing"
)

// playTime is how long a member counts as playing a game after their last command to it.
const playTime = 30 * time.Minute

// A play is the last command that a member has given to a game during their visit.
type play struct {
	member bc.MemberNumber
	game   string
	at     time.Time
}

func (h *core) notePlay(n bc.MemberNumber, game string) {
	h.plays = slices.DeleteFunc(h.plays, func(p play) bool { return p.member == n && p.game == game })
	h.plays = append(h.plays, play{n, game, h.sh.Now()})
}

// endPlays forgets those of the members who have left.
func (h *core) endPlays() {
	h.plays = slices.DeleteFunc(h.plays, func(p play) bool { return h.room.Member(p.member) == nil })
}

// choose returns the command that a member means, of several with one word: that of the game
// in which they stand, or else of the one that they have played last, or else the room's own.
func (h *core) choose(n bc.MemberNumber, rivals command.Registry) (command.Entry, bool) {
	if len(rivals) == 1 {
		return rivals[0], true
	}
	if here := rivals.Filter(func(e command.Entry) bool { return h.standsIn(n, e.Game) }); len(here) == 1 {
		return here[0], true
	}
	for _, p := range slices.Backward(h.plays) {
		if e, has := rivals.Of(p.game); has && p.member == n && h.sh.Now().Sub(p.at) < playTime {
			return e, true
		}
	}
	return rivals.Of("")
}

func (h *core) standsIn(n bc.MemberNumber, game string) bool {
	found, _ := h.world.Definitions.Find(world.Game{}.Kind(), game)
	g, exists := found.(world.Game)
	at, placed := h.room.Tile(n)
	return exists && placed && h.room.HasMap() && slices.ContainsFunc(g.Places(h.world.Definitions), func(l world.Location) bool {
		return !l.Disabled && l.Region.Contains(at)
	})
}

// findGame returns the game whose key word is, however it is spelled. It may be disabled.
func findGame(in feature.Definitions, word string) (world.Game, bool) {
	for g := range feature.All[world.Game](in) {
		if typing.Alike(g.Key, word) {
			return g, true
		}
	}
	return world.Game{}, false
}

// isRunning reports whether word is the key of a game that is enabled.
func (h *core) isRunning(word string) bool {
	g, exists := findGame(h.world.Definitions, word)
	return exists && !g.Disabled
}
