package host

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/command"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/typing"
)

const (
	maxAliasLine = 120
	aliasPage    = 10
)

var validAlias = regexp.MustCompile(`^[\pL\pN][\pL\pN\pM_-]*$`)

// An Alias is a word that stands for the start of a command line.
type Alias struct {
	Key      string `json:"key" title:"Word" help:"What members type, without the !."`
	For      string `json:"for" title:"Stands for" help:"The start of a command, such as map walk."`
	Disabled bool   `json:"disabled,omitempty"`
}

func (Alias) Kind() string     { return "alias" }
func (a Alias) String() string { return "!" + a.Key + " = !" + a.For }

func (a Alias) Tidy() feature.Definition {
	a.For = typing.Plain(typing.Bare(a.For))
	return a
}

func (a Alias) Validate() error {
	switch {
	case a.For == "":
		return feature.At("for", feature.Mistakef("Give a word, and the command that it stands for."))
	case utf8.RuneCountInString(a.Key) > 20 || !validAlias.MatchString(a.Key):
		return feature.At("key", feature.Mistakef("An alias is one word of up to 20 letters, digits, dashes and underscores."))
	case slices.ContainsFunc(reserved, func(word string) bool { return typing.Alike(a.Key, word) }):
		return feature.At("key", errShadows(a.Key)) // any other command may be newer than a world file's alias
	case utf8.RuneCountInString(a.For) > maxAliasLine:
		return feature.At("for", feature.Refuse("too_long", "An alias can stand for at most %d characters.", maxAliasLine))
	}
	return nil
}

// Check repeats nothing of a line that it refuses: it may hold a secret.
func (a Alias) Check(in feature.Definitions) error {
	if _, exists := findGame(in, a.Key); exists {
		return feature.At("key", feature.Refuse("alias_shadows", "%s is the key of a game, so it can't be an alias.", a.Key))
	}
	var chat command.Registry
	for _, f := range in.Features() {
		_ = register(&chat, f) // the town's start has checked them
	}
	switch m, known := chat.Match(a.For); {
	case !known || m.Traits&feature.NoChat != 0:
		return feature.At("for", feature.Refuse("unknown_command", "An alias must stand for a whole command, such as map walk, and not for another alias."))
	case m.Secret:
		return feature.At("for", feature.Refuse("secret_command", "!%s carries secrets, so it can't have an alias.", m.Name))
	case m.Text != "" && slices.ContainsFunc(chat.Under(m.Name), isSecret):
		// A mistyped secret command must not reach the log as a shorter one's arguments.
		return feature.At("for", feature.Refuse("secret_command", "Some !%s commands carry secrets, so its alias can't hold arguments.", m.Name))
	}
	return nil
}

func isSecret(e command.Entry) bool { return e.Secret }

// AliasAdded records a word that stands for the start of a command line.
type AliasAdded struct {
	Alias    string `json:"alias"`
	For      string `json:"for"`
	Disabled bool   `json:"disabled,omitempty"`
}

// AliasRemoved records that an alias is gone.
type AliasRemoved struct {
	Alias string `json:"alias"`
}

func (AliasAdded) EventType() string      { return "alias.added" }
func (AliasRemoved) EventType() string    { return "alias.removed" }
func (e AliasAdded) Describe() string     { return "Made !" + e.Alias + " stand for !" + e.For + "." }
func (e AliasRemoved) Describe() string   { return "Removed the alias !" + e.Alias + "." }
func (e AliasAdded) Edit() feature.Edit   { return feature.Save(Alias{e.Alias, e.For, e.Disabled}) }
func (e AliasRemoved) Edit() feature.Edit { return feature.Remove(Alias{Key: e.Alias}) }

var aliasKind = feature.Kind{
	Of: Alias{}, Section: "aliases", Limit: 50,
	Title: "Aliases", About: "Short words that stand for longer commands.",
	Event: func(e feature.Edit) events.Data {
		if a, saved := e.Definition.(Alias); saved {
			return AliasAdded{a.Key, a.For, a.Disabled}
		}
		return AliasRemoved{e.Key}
	},
}

func (h *core) aliasCommands() []feature.Command {
	list := feature.Define("alias list", "List the aliases.", h.listAliases, feature.ReadOnly)
	list.Relevant = func(_ feature.Context, by feature.Caller) bool { return h.usableAliases(by.Admin) != nil }
	return slices.Concat([]feature.Command{
		feature.Define("alias add", "Make a word stand for a command.", h.saveAlias(false), feature.Admin),
		feature.Define("alias edit", "Make it stand for another.", h.saveAlias(true), feature.Admin),
		feature.Define("alias remove", "Remove an alias.", h.removeAlias, feature.Admin),
	}, aliasKind.Commands("enable", "disable", "show"), []feature.Command{list})
}

// alias returns the alias that word is, however it is spelled.
func (h *core) alias(word string) (Alias, bool) {
	if a, _ := h.world.Definitions.Find(Alias{}.Kind(), word); a != nil {
		return a.(Alias), true
	}
	for a := range feature.All[Alias](h.world.Definitions) {
		if typing.Alike(a.Key, word) {
			return a, true
		}
	}
	return Alias{Key: word}, false
}

// resolve finds the command that a line means, even if its feature is off. from is 0 if the caller
// is not a member. An alias is expanded once. If a command that was added later has the same word
// as an alias, the command wins only if it is secret or urgent: no alias may receive a secret, or
// keep a member from halting the bot. A command that a feature offers comes last, unless its
// game's key is before it.
// A game's key alone asks for its help.
func (h *core) resolve(among command.Registry, from bc.MemberNumber, line string) (command.Match, bool) {
	word, rest := typing.Head(line)
	a, aliased := h.alias(word)
	aliased = aliased && !a.Disabled
	if m, ok := among.Match(line); ok && (!aliased || m.Secret || m.Urgent) {
		return m, true
	}
	if m, ok := h.matchInGame(line); ok {
		return m, true
	}
	switch next, _ := typing.Head(rest); {
	case aliased:
		if m, ok := among.Match(a.For + " " + rest); ok && !m.Secret {
			return m, true
		}
	case h.isRunning(word) && (next == "help" || next == "" && h.offersOf(word) == nil):
		return among.Match("help " + word)
	default:
		return h.matchOffer(from, line)
	}
	return command.Match{}, false
}

// commandOf returns the command that an alias stands for, if a member can use it now.
func (h *core) commandOf(a Alias, admin bool) (e command.Entry, usable bool) {
	m, ok := h.resolve(h.chat, 0, a.Key)
	return m.Entry, ok && !a.Disabled && m.Name != a.Key && h.mayUse(admin, m.Entry)
}

type aliasLine struct {
	Word    string `arg:"word" help:"What members type, without the !."`
	Command string `arg:"command,rest" usage:"<command> [<arguments>]" help:"What it stands for."`
}

func (h *core) saveAlias(exists bool) func(feature.Context, feature.Caller, aliasLine) (feature.Text, error) {
	return func(ctx feature.Context, _ feature.Caller, args aliasLine) (feature.Text, error) {
		word, _ := typing.Head(typing.Bare(args.Word))
		a, taken := h.alias(word)
		offers := h.offersOf(word)
		switch {
		case exists && !taken:
			return feature.Text{}, errNoAlias(word)
		case offers != nil && (!taken || a.Disabled), !exists && (h.chat.Begins(word) || h.vocabulary().lines[word] == "stop"):
			return feature.Text{}, errShadows(word)
		case !exists && taken:
			return feature.Text{}, feature.Refuse("alias_exists", "!%s is an alias already. !alias edit changes it.", word)
		}
		a.For, a.Disabled = typing.Plain(typing.Bare(strings.TrimLeft(args.Command, "=＝ \u3000"))), false
		if m, known := h.chat.Match(a.For); known {
			a.For = strings.TrimSpace(m.Name + " " + m.Text)
		}
		_, err := ctx.Change(feature.Save(a))
		return feature.Textf("!%s now stands for !%s.", a.Key, a.For), err
	}
}

func errShadows(word string) error {
	return feature.Refuse("alias_shadows", "!%s is a command, so it can't be an alias.", word)
}

func errNoAlias(word string) error {
	return feature.Refuse("unknown_alias", "There is no alias %s. !alias list shows them.", feature.Quote(word))
}

func (h *core) removeAlias(ctx feature.Context, _ feature.Caller, args struct {
	Word string `arg:"word" help:"What members type, without the !."`
}) (feature.Text, error) {
	word, _ := typing.Head(typing.Bare(args.Word))
	a, exists := h.alias(word)
	if !exists {
		return feature.Text{}, errNoAlias(word)
	}
	_, err := ctx.Change(feature.Remove(a))
	return feature.Textf("Removed the alias !%s.", a.Key), err
}

// listAliases also shows admins those that don't work now, so they can remove them.
func (h *core) listAliases(_ feature.Context, by feature.Caller, page feature.Page) (feature.Text, error) {
	var lines []feature.Text
	for a := range feature.All[Alias](h.world.Definitions) {
		if _, usable := h.commandOf(a, by.Admin); usable {
			lines = append(lines, feature.Textf("%s", a))
		} else if by.Admin {
			lines = append(lines, feature.Textf("%s — not in use: it is disabled, its command is off, or a command has its name", a))
		}
	}
	return page.Of(feature.Textf("Aliases"), lines, aliasPage, feature.Textf("There are no aliases for you to use."))
}
