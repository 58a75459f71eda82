package host

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/command"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/internal/typing"
)

// A vocabulary is the words for commands that one version of the room's definitions has.
type vocabulary struct {
	from feature.Definitions
	// lines has the command line that each word stands for.
	lines     map[string]string
	languages []world.Language
}

func (h *core) vocabulary() vocabulary {
	if now := feature.Definitions(h.world.Definitions); h.words.from != now {
		h.words = vocabulary{now, world.CommandWords(now), world.Languages(now)}
	}
	return h.words
}

// isOwn reports whether a command, an alias, a rule or a game has word.
func (h *core) isOwn(word string) bool {
	return h.isTaken(word) || h.offersOf(word) != nil || h.isRunning(word)
}

// translate returns line with a language's word replaced by the command that it stands for. The
// room's own words come first, except before a word for "stop".
//
// In a script without spaces, the arguments may follow the word at once. Where they are of that
// script too, the line may just be a sentence, so it must be marked as a command.
func (h *core) translate(line string, marked bool) string {
	word, rest := typing.Head(line)
	if h.chat.Begins(word) {
		return line
	}
	words := h.vocabulary().lines
	if words[word] != "stop" && h.isOwn(word) {
		return line
	} else if words[word] != "" {
		return words[word] + " " + rest
	}
	start := ""
	for w := range words {
		if last, _ := utf8.DecodeLastRuneInString(w); len(w) > len(start) && typing.IsUnspaced(last) && strings.HasPrefix(line, w) {
			start = w
		}
	}
	m, known := h.chat.Match(words[start])
	next, _ := utf8.DecodeRuneInString(line[len(start):])
	if spaced, offered := h.spaceOffer(line, marked); offered && !m.Urgent && strings.Index(spaced, " ") >= len(start) {
		return spaced
	}
	switch {
	case !known, m.Name != "stop" && h.isOwn(start):
		return line
	case m.Urgent && !m.Admin:
		return words[start] // whatever follows, they mean it
	case typing.IsUnspaced(next) && (!marked || m.Usage == ""):
		return line
	}
	return words[start] + " " + strings.TrimLeft(line[len(start):], ",，、:：")
}

// wordFor returns a command's name as each language has it.
func (h *core) wordFor(name string) feature.Variants {
	v, all := h.vocabulary(), feature.Variants{}
	for _, l := range v.languages {
		best := ""
		for word, line := range l.Commands {
			better := best == "" || len(word) < len(best) || len(word) == len(best) && word < best
			if line == name && better && v.lines[word] == line && (name == "stop" || !h.isOwn(word)) {
				best = word
			}
		}
		all[l.Key] = cmp.Or(best, name)
	}
	return all
}

// synopsis returns a command with its arguments, as its reader would type it.
func (h *core) synopsis(e command.Entry) feature.Text {
	if e.Usage == "" {
		return feature.Textf("!%s", h.wordFor(e.Name))
	}
	return feature.Textf("!%s %s", h.wordFor(e.Name), e.Usage)
}
