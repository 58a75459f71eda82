package host

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/command"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/typing"
)

const (
	// pageBytes bounds one answer, to about one whisper.
	pageBytes = 1800
	// A member gets maxAsks answers in each window.
	maxAsks = 10
	window  = 20 * time.Second
)

// help holds how often each member has asked.
type help map[bc.MemberNumber]asker

type asker struct {
	since time.Time
	asks  int
}

// Help returns the feature that tells members what they may use.
func Help() feature.Feature {
	return feature.Feature{
		Name: "help", Summary: "Help on commands.", AlwaysOn: true,
		Commands: []feature.Command{feature.Define("help", "List what you can use, or explain a command.", help{}.run, feature.ReadOnly)},
	}
}

// A usableAlias is an alias, and the name of the command that it stands for.
type usableAlias struct {
	Alias
	command string
}

func (h help) run(ctx feature.Context, by feature.Caller, args struct {
	Topic []string `arg:"topic,optional" usage:"<command> | <feature>] [<page>" help:"A command or a feature, and a page."`
}) (feature.Text, error) {
	if asks := h.count(by.Member, ctx.Now()); by.Member != 0 && asks == maxAsks+1 {
		return feature.Text{}, feature.Refuse("rate_limited", "That is a lot of help at once. Ask again in %d seconds.", window/time.Second)
	} else if by.Member != 0 && asks > maxAsks {
		return feature.Text{}, nil
	}
	words, page, room := args.Topic, []string(nil), instanceOf(ctx).host
	if last := len(words) - 1; last >= 0 && strings.Trim(words[last], "0123456789") == "" && !room.isRunning(strings.Join(words, " ")) {
		words, page = words[:last], words[last:]
	}
	scope := strings.ToLower(typing.Bare(strings.Join(words, " ")))
	builtIn, offered := room.usable(by.Admin), room.offered(by.Admin)
	usable := slices.Concat(builtIn, offered)
	var aliases []usableAlias
	for a := range feature.All[Alias](ctx.Definitions()) {
		if name, ok := room.commandOf(a, by.Admin); ok {
			aliases = append(aliases, usableAlias{a, name})
		}
	}
	// "!help code 1234" asks about a command, and its digits are no page.
	typable := room.typable(by.Admin)
	if m, ok := typable.Match(scope); ok && (m.Secret || len(typable.Under(scope)) == 0) {
		scope, page = m.Name, nil
	}
	var lines []string
	switch g, _ := findGame(ctx.Definitions(), scope); {
	case scope == "":
		lines = overview(offerLines(ctx.Definitions(), offered), builtIn, aliases)
	case room.isRunning(scope):
		others := usable.Filter(func(e command.Entry) bool { return e.Game != g.Key })
		lines = slices.Concat(gameLines(g, offered), details(scope, others, aliases, room.unit(scope)))
	default:
		lines = details(scope, usable, aliases, room.unit(scope))
	}
	if by.Admin {
		lines = append(lines, topicLines(ctx.Definitions().Features(), scope)...)
	}
	if len(lines) == 0 {
		first, _ := typing.Head(scope)
		if len(typable.Under(first)) > 0 {
			return feature.Text{}, feature.Refuse("unknown_scope", "You have no such command. Say !help %s for those that you have.", first)
		}
		return feature.Text{}, feature.Refuse("unknown_scope", "You have no command called %s. Say !help for those that you have.", typing.Quote(first))
	}
	text, err := leaf(lines, strings.TrimSpace("!help "+scope), page)
	return feature.Textf("%s", text), err
}

func (h help) count(n bc.MemberNumber, now time.Time) int {
	maps.DeleteFunc(h, func(_ bc.MemberNumber, a asker) bool { return now.Sub(a.since) >= window })
	a, ok := h[n]
	if !ok {
		a.since = now
	}
	a.asks++
	h[n] = a
	return a.asks
}

// overview has the lines on the offered commands, and then the others' names alone, a line for each first word.
func overview(offered []string, commands command.Registry, aliases []usableAlias) []string {
	lines, lineOf := append([]string{"You can use:"}, offered...), map[string]int{}
	for _, e := range commands {
		first, _, _ := strings.Cut(e.Name, " ")
		if i, ok := lineOf[first]; ok {
			lines[i] += ", !" + e.Name
		} else {
			lineOf[first], lines = len(lines), append(lines, "!"+e.Name)
		}
	}
	if len(aliases) > 0 {
		words := make([]string, len(aliases))
		for i, a := range aliases {
			words[i] = "!" + a.Key
		}
		lines = append(lines, "Aliases: "+strings.Join(words, ", "))
	}
	return append(lines, "Say !help and a command for details. Commands work in chat, in whispers, and unseen as /bot help, which the game never garbles.")
}

// details explains all that scope names: a command, a group, an alias or a feature.
func details(scope string, usable command.Registry, aliases []usableAlias, u *unit) (lines []string) {
	group := usable.Under(scope)
	shown := usable.Filter(func(e command.Entry) bool {
		return e.Game == "" && e.Feature == scope || e.Game != "" && (e.Word() == scope || e.InFull().Name == scope) ||
			slices.ContainsFunc(group, func(g command.Entry) bool { return g.Name == e.Name }) ||
			slices.ContainsFunc(aliases, func(a usableAlias) bool { return a.Key == scope && a.command == e.Name })
	})
	for _, e := range shown {
		line := helpLine(e)
		if e.Private {
			line += " By whisper or beep only."
		}
		lines = append(lines, line)
		for _, a := range aliases {
			if a.command == e.Name {
				lines = append(lines, "Alias: "+a.String())
			}
		}
	}
	if u != nil && u.on && u.help != "" {
		lines = append(lines, strings.Split(u.help, "\n")...)
	}
	return lines
}

// helpLine returns a command's line in the help. One that a feature offers may have no summary.
func helpLine(e command.Entry) string {
	summary := typing.Plain(e.Summary)
	if isAnonymous(e) {
		summary = strings.TrimSpace(summary + " It is private: give it by whisper or beep. /bot is unseen, but not secret.")
	}
	if summary == "" {
		return e.Synopsis()
	}
	return e.Synopsis() + " — " + summary
}
