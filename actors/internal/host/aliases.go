package host

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/command"
)

const (
	maxAliases   = 50
	maxAliasLine = 120
	aliasPage    = 10
)

var validAlias = regexp.MustCompile(`^[\pL\pN][\pL\pN\pM_-]*$`)

// An Alias is a word that stands for Line, which begins with Command's name.
type Alias struct {
	Word, Line, Command string
}

func (a Alias) String() string { return "!" + a.Word + " = !" + a.Line }

// resolve matches line to a command, on or off. An alias is expanded once. A command
// with an alias's word came after it, and takes the line only if it is secret or
// urgent: no alias may receive a secret, or keep a member from halting the bot.
func (h *core) resolve(line string) (command.Match, bool) {
	word, rest := h.cutAlias(line)
	target, aliased := h.table.Aliases[word]
	if m, ok := h.registry.Match(line); !aliased || ok && (m.Secret || m.Urgent) {
		return m, ok
	}
	if m, ok := h.registry.Match(target + " " + rest); ok && !m.Secret {
		return m, true
	}
	return command.Match{}, false
}

// cutAlias is [command.Head], but spells the word as the table has it, which may
// not be its plain form.
func (h *core) cutAlias(line string) (word, rest string) {
	word, rest = command.Head(line)
	if _, exact := h.table.Aliases[word]; !exact {
		for _, stored := range slices.Sorted(maps.Keys(h.table.Aliases)) {
			if command.Alike(stored, word) {
				return stored, rest
			}
		}
	}
	return word, rest
}

// Aliases returns the aliases that a member can use now, in order.
func Aliases(ctx feature.Context, n bc.MemberNumber) []Alias { return instanceOf(ctx).host.aliases(n) }

func (h *core) aliases(n bc.MemberNumber) []Alias {
	var usable []Alias
	for _, word := range slices.Sorted(maps.Keys(h.table.Aliases)) {
		if m, ok := h.resolve(word); ok && m.Name != word && h.mayUse(n, m.Entry) {
			usable = append(usable, Alias{word, h.table.Aliases[word], m.Name})
		}
	}
	return usable
}

// addAlias repeats nothing of a target that it refuses: it may hold a secret.
func (h *core) addAlias(_ feature.Context, call feature.Call) error {
	word, rest := h.cutAlias(command.Bare(call.Text))
	line := command.Plain(command.Bare(strings.TrimLeft(rest, "=＝ \u3000")))
	m, known := h.registry.Match(line)
	_, taken := h.table.Aliases[word]
	switch {
	case line == "":
		return feature.Mistakef("Give a word, and the command that it stands for.")
	case utf8.RuneCountInString(word) > 20 || !validAlias.MatchString(word):
		return feature.Mistakef("An alias is one word of up to 20 letters, digits, dashes and underscores.")
	case len(h.registry.Under(word)) > 0:
		return feature.Refuse("alias_shadows", "!%s is a command, so it can't be an alias.", word)
	case taken:
		return feature.Refuse("alias_exists", "!%s is an alias already. Remove it first.", word)
	case !known:
		return feature.Refuse("unknown_command", "An alias must stand for a whole command, such as map walk, and not for another alias.")
	case m.Secret:
		return feature.Refuse("secret_command", "!%s carries secrets, so it can't have an alias.", m.Name)
	case utf8.RuneCountInString(line) > maxAliasLine:
		return feature.Refuse("too_long", "An alias can stand for at most %d characters.", maxAliasLine)
	case len(h.table.Aliases) >= maxAliases:
		return feature.Refuse("too_many", "A room can have %d aliases. Remove one first.", maxAliases)
	}
	// A mistyped secret command must not reach the log as a shorter one's arguments.
	if m.Text != "" && slices.ContainsFunc(h.registry.Under(m.Name), isSecret) {
		return feature.Refuse("secret_command", "Some !%s commands carry secrets, so its alias can't hold arguments.", m.Name)
	}
	line = strings.TrimSpace(m.Name + " " + m.Text)
	h.sh.Record(AliasAdded{word, line})
	call.Reply("!" + word + " now stands for !" + line + ".")
	return nil
}

func isSecret(e command.Entry) bool { return e.Secret }

func (h *core) removeAlias(_ feature.Context, call feature.Call) error {
	word, _ := h.cutAlias(command.Bare(call.Text))
	if word == "" {
		return feature.Mistakef("The alias is missing.")
	} else if err := command.NoMore(call.Args[1:]); err != nil {
		return err
	} else if _, ok := h.table.Aliases[word]; !ok {
		return feature.Refuse("unknown_alias", "There is no alias %s. !alias list shows them.", command.Quote(word))
	}
	h.sh.Record(AliasRemoved{word})
	call.Reply("Removed the alias !" + word + ".")
	return nil
}

// listAliases also shows admins those that don't work now, so they can remove them.
func (h *core) listAliases(_ feature.Context, call feature.Call) error {
	usable := h.aliases(call.From)
	var lines []string
	for _, word := range slices.Sorted(maps.Keys(h.table.Aliases)) {
		line := Alias{Word: word, Line: h.table.Aliases[word]}.String()
		if slices.ContainsFunc(usable, func(a Alias) bool { return a.Word == word }) {
			lines = append(lines, line)
		} else if h.room.IsAdmin(call.From) {
			lines = append(lines, line+" — not in use: its command is off, or a command has its name")
		}
	}
	if len(lines) == 0 {
		call.Reply("There are no aliases for you to use.")
		return nil
	}
	return command.ReplyPage(call, "Aliases", lines, aliasPage, call.Args)
}
