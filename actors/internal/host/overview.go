package host

import (
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/command"
	"github.com/veratown-bot/veratown/actors/world"
)

// overview returns the lines of a bare "!help", for one who reads that language.
func (h *core) overview(by feature.Caller, language string) []feature.Text {
	var others []feature.Text
	for _, l := range h.vocabulary().languages {
		if l.Key != language && by.Member != 0 {
			others = append(others, feature.Textf("%s: !%s %s", l.Name, "language", l.Key))
		}
	}
	lines := []feature.Text{world.VoiceOf(h.world.Definitions).Help.Text(), feature.Textf("You can use:")}
	if others != nil {
		lines[1] = feature.Textf("You can use [%s]:", others)
	}
	lines = append(lines, h.commandLines(by)...)
	if by.Admin {
		lines = append(lines, h.adminLines()...)
	}
	lines = append(lines, feature.Textf("Say !help and a command for details. A whisper needs no !, and /bot help is unseen and never garbled."))
	return slices.DeleteFunc(lines, feature.Text.IsZero)
}

func (in *instance) GuestCommands() feature.Text {
	return feature.Lines(in.host.commandLines(feature.Caller{})...)
}

// commandLines explains the room's own commands that a caller can use here, and then the guests' built-in ones.
func (h *core) commandLines(by feature.Caller) []feature.Text {
	relevant := func(e command.Entry) bool { return h.isRelevant(e, by) }
	offered := h.offered(by.Admin).Filter(relevant)
	lines := h.linesOf(offered, "")
	for _, a := range h.usableAliases(by.Admin) {
		if relevant(a.command) {
			lines = append(lines, feature.Textf("%s — %s", a.Alias, h.summary(a.command)))
		}
	}
	lines = append(lines, h.runningGames(offered)...)
	if lines != nil {
		lines = append(lines, feature.Textf("Other commands:"))
	}
	// What is about the bot itself comes last.
	var last []feature.Text
	for _, e := range h.usable(false).Filter(relevant) {
		if slices.Contains([]string{ownName, "help", "status", "languages"}, e.Feature) {
			last = append(last, h.helpLine(e))
		} else {
			lines = append(lines, h.helpLine(e))
		}
	}
	return append(lines, last...)
}

// isRelevant asks the feature's newest instance, since the registry's commands belong to another.
func (h *core) isRelevant(e command.Entry, by feature.Caller) bool {
	in := h.unit(e.Feature).instance
	if e.Relevant == nil || in == nil {
		return e.Relevant == nil
	}
	if i := slices.IndexFunc(in.Commands, func(c feature.Command) bool { return c.Name == e.Name }); i >= 0 && e.Game == "" {
		e.Command = in.Commands[i]
	}
	return e.Relevant(in, by)
}

// adminLines has a line for each feature with commands for admins, with the first words of those.
func (h *core) adminLines() []feature.Text {
	lines := []feature.Text{feature.Textf("For admins, by topic:")}
	for _, u := range slices.Concat(h.nested(), h.units[:1]) {
		var words []string
		for _, e := range h.chat {
			if first, _, _ := strings.Cut("!"+e.Name, " "); u.on && e.Admin && e.Feature == u.name && !slices.Contains(words, first) {
				words = append(words, first)
			}
		}
		if words != nil {
			lines = append(lines, feature.Textf("%s — %s", strings.Join(words, ", "), feature.Listed(u.summary)))
		}
	}
	return lines
}
