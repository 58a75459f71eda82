package host

import (
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/command"
	"github.com/veratown-bot/veratown/internal/typing"
)

// offers are the commands that one version of the room's definitions gives a feature.
type offers struct {
	from     feature.Definitions
	commands []feature.Command
	byWord   map[string]feature.Command
}

// renewOffers asks the feature for its offers, unless the definitions are those that it was last
// asked about. That happens in its own turn, so a panic there is its alone.
func (in *instance) renewOffers() {
	now := in.Definitions()
	if in.Offers == nil || !in.running || in.unit.offers.from == now {
		return
	}
	o := offers{from: now, commands: in.Offers(now), byWord: map[string]feature.Command{}}
	for _, c := range o.commands {
		o.byWord[c.Name] = c
	}
	in.unit.offers = o
}

// offer returns the command that a feature offers under word, unless a command or an alias has that word.
func (h *core) offer(word string) (command.Entry, bool) {
	for _, u := range h.units {
		if c, offered := u.offers.byWord[word]; offered && u.on {
			a, aliased := h.alias(word)
			return command.Entry{Command: c, Feature: u.name}, (!aliased || a.Disabled) && !h.chat.Begins(word)
		}
	}
	return command.Entry{}, false
}

// matchOffer matches a line to an offered command.
func (h *core) matchOffer(line string) (command.Match, bool) {
	word, _ := typing.Head(line)
	if e, ok := h.offer(word); ok {
		return command.Registry{e}.Match(line)
	}
	return command.Match{}, false
}

// offered returns the offered commands that a member can use.
func (h *core) offered(admin bool) (all command.Registry) {
	for _, u := range h.units {
		for _, c := range u.offers.commands {
			if e, ok := h.offer(c.Name); ok && e.Feature == u.name && h.mayUse(admin, e) {
				all = append(all, e)
			}
		}
	}
	return all
}

func (in *instance) RenewOffers() {
	in.unit.offers.from = nil
	in.renewOffers()
}
