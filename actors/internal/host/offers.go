package host

import (
	"slices"
	"unicode/utf8"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/command"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/typing"
)

// offers are the commands that one version of the room's definitions gives a feature.
type offers struct {
	from     feature.Definitions
	commands command.Registry
	// byWord has several for a word if games share it.
	byWord map[string]command.Registry
	// anonymous is set if any has that trait.
	anonymous bool
}

// renewOffers asks the feature for its offers, unless the definitions are those that it was last
// asked about. That happens in its own turn, so a panic there is its alone.
func (in *instance) renewOffers() {
	now := in.Definitions()
	if in.Offers == nil || !in.running || in.unit.offers.from == now {
		return
	}
	o := offers{from: now, byWord: map[string]command.Registry{}}
	for _, c := range in.Offers(now) {
		c.Name, _ = typing.Head(c.Name) // as it will be read
		e := command.Entry{Command: c, Feature: in.Name}
		o.commands, o.byWord[c.Name] = append(o.commands, e), append(o.byWord[c.Name], e)
		o.anonymous = o.anonymous || isAnonymous(e)
	}
	in.unit.offers = o
}

func (in *instance) RenewOffers() {
	in.unit.offers.from = nil
	in.renewOffers()
}

// offersOf returns the commands that are offered under word: one at most of each game, and of the room.
func (h *core) offersOf(word string) (all command.Registry) {
	for _, u := range h.units {
		for _, e := range u.offers.byWord[word] {
			if _, seen := all.Of(e.Game); u.on && !seen {
				all = append(all, e)
			}
		}
	}
	return all
}

// spaceOffer returns line with a space after its offered word, if that is in a script without
// spaces and the arguments follow it at once. As in translate, more of that script may just be a sentence.
func (h *core) spaceOffer(line string, marked bool) (spaced string, found bool) {
	const longestWord = 40 * utf8.UTFMax
	var last rune
	for i, next := range line[:min(len(line), longestWord+utf8.UTFMax)] {
		if all := h.offersOf(line[:i]); typing.IsUnspaced(last) && all != nil && (!typing.IsUnspaced(next) || marked && all[0].Usage != "") {
			spaced, found = line[:i]+" "+line[i:], true
		}
		last = next
	}
	return spaced, found
}

// isTaken reports whether a command or an alias has word, and so comes before any offer.
func (h *core) isTaken(word string) bool {
	a, aliased := h.alias(word)
	return aliased && !a.Disabled || h.chat.Begins(word)
}

// rivals returns the offered commands that a member may mean by word alone.
func (h *core) rivals(word string, admin bool) command.Registry {
	all := h.offersOf(word)
	if len(all) == 0 || h.isTaken(word) {
		return nil
	}
	if usable := all.Filter(func(e command.Entry) bool { return h.mayUse(admin, e) }); len(usable) > 0 {
		return usable
	}
	return all[:1] // which will tell them that it is for admins
}

// matchOffer matches a line that begins with an offered word. It reports false if it can't
// tell which game the member means.
func (h *core) matchOffer(from bc.MemberNumber, line string) (command.Match, bool) {
	word, _ := typing.Head(line)
	e, chosen := h.choose(from, h.rivals(word, from == 0 || h.room.IsAdmin(from)))
	if !chosen {
		return command.Match{}, false
	}
	return command.Registry{e}.Match(line)
}

// matchInGame matches a line that begins with a game's key and one of its words.
func (h *core) matchInGame(line string) (command.Match, bool) {
	key, rest := typing.Head(line)
	word, _ := typing.Head(rest)
	for _, e := range h.offersOf(word) {
		if e.Game != "" && typing.Alike(e.Game, key) {
			m, ok := command.Registry{e}.Match(rest)
			m.Entry = e.InFull()
			return m, ok
		}
	}
	return command.Match{}, false
}

// offered returns the offered commands that a member can use. A game's has its key before
// it, unless its word alone is sure to reach it.
func (h *core) offered(admin bool) (all command.Registry) {
	for _, u := range h.units {
		for _, e := range u.offers.commands {
			first, _ := h.offersOf(e.Name).Of(e.Game)
			switch rivals := h.rivals(e.Name, admin); {
			case first.Feature != e.Feature || !h.mayUse(admin, e):
			case e.Game != "" && len(rivals) != 1:
				all = append(all, e.InFull())
			case rivals != nil:
				all = append(all, e)
			}
		}
	}
	return all
}

// askWhich returns the question for a member whose word several games have.
func askWhich(word string, rivals command.Registry) feature.Text {
	forms := feature.Textf("!%s", rivals[0].InFull().Name)
	for _, e := range rivals[1:] {
		forms = feature.Textf("%s or !%s", forms, e.InFull().Name)
	}
	return feature.Textf("More than one game has !%s, so I did nothing. Which do you mean: %s?", word, forms)
}

// hasAnonymous reports whether any command that is offered now has that trait.
func (h *core) hasAnonymous() bool {
	return slices.ContainsFunc(h.units, func(u *unit) bool { return u.on && u.offers.anonymous })
}
