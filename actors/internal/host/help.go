package host

import (
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/command"
	"github.com/veratown-bot/veratown/internal/typing"
)

// A member gets maxAsks answers in each window.
const (
	maxAsks = 10
	window  = 20 * time.Second
)

// help holds how often each member has asked.
type help struct{ asks tally }

// Help returns the feature that tells members what they may use.
func Help() feature.Feature {
	c := feature.Define("help", "List what you can use, or explain a command.", help{tally{}}.run, feature.ReadOnly)
	return feature.Feature{Name: "help", Summary: "Help on commands.", AlwaysOn: true, Commands: []feature.Command{c}}
}

func (h help) run(ctx feature.Context, by feature.Caller, args struct {
	Topic []string `arg:"topic,optional" usage:"<command> | <feature>] [<page>" help:"A command or a feature, and a page."`
}) (feature.Text, error) {
	if asks := h.asks.count(by.Member, ctx.Now(), window); by.Member != 0 && asks == maxAsks+1 {
		return feature.Text{}, feature.Refuse("rate_limited", "That is a lot of help at once. Ask again in %d seconds.", window/time.Second)
	} else if by.Member != 0 && asks > maxAsks {
		return feature.Text{}, nil
	}
	words, page, room := args.Topic, []string(nil), instanceOf(ctx).host
	if last := len(words) - 1; last >= 0 && strings.Trim(words[last], "0123456789") == "" && !room.isRunning(strings.Join(words, " ")) {
		words, page = words[:last], words[last:]
	}
	scope := strings.ToLower(strings.TrimSpace(room.translate(typing.Bare(strings.Join(words, " ")), true)))
	// "!help code 1234" asks about a command, and its digits are no page.
	typable := room.typable(by.Admin)
	if m, ok := typable.Match(scope); ok && (m.Secret || len(typable.Under(scope)) == 0) {
		scope, page = m.Name, nil
	}
	var lines []feature.Text
	if scope == "" {
		lines = room.overview(by, ctx.Language(by.Member))
	} else {
		lines = room.details(scope, by)
	}
	if len(lines) == 0 {
		if name := room.offFeature(scope); name != "" && by.Admin {
			return feature.Text{}, feature.Refuse("feature_off", "The feature %s is off in this room. Say !feature enable %s to turn it on.", name, name)
		}
		first, _ := typing.Head(scope)
		if len(typable.Under(first)) > 0 {
			return feature.Text{}, feature.Refuse("unknown_scope", "You have no such command. Say !help %s for those that you have.", first)
		}
		return feature.Text{}, feature.Refuse("unknown_scope", "You have no command called %s. Say !help for those that you have.", typing.Quote(first))
	}
	if by.Member == 0 {
		return leaf(ctx.Render(feature.Lines(lines...)), scope, page)
	}
	return leaf(ctx.RenderFor(by.Member, feature.Lines(lines...)), scope, page)
}

// offFeature returns the name of a feature that is off, if scope names it or some of its commands.
func (h *core) offFeature(scope string) string {
	if u := h.unit(scope); u != nil && !u.on {
		return u.name
	}
	for _, e := range h.chat.Under(scope) {
		if !h.unit(e.Feature).on {
			return e.Feature
		}
	}
	return ""
}

// A usableAlias is an alias, and the command that it stands for.
type usableAlias struct {
	Alias
	command command.Entry
}

func (h *core) usableAliases(admin bool) (all []usableAlias) {
	for a := range feature.All[Alias](h.world.Definitions) {
		if e, ok := h.commandOf(a, admin); ok {
			all = append(all, usableAlias{a, e})
		}
	}
	return all
}

// details explains all that scope names: a game, a command, a group, an alias, a feature or a topic.
func (h *core) details(scope string, by feature.Caller) (lines []feature.Text) {
	admin := by.Admin
	offered, aliases := h.offered(admin), h.usableAliases(admin)
	usable := slices.Concat(h.usable(admin), offered)
	if g, _ := findGame(h.world.Definitions, scope); h.isRunning(scope) {
		lines = h.gameLines(g, offered.Filter(func(e command.Entry) bool { return h.isRelevant(e, by) }))
		usable = usable.Filter(func(e command.Entry) bool { return e.Game != g.Key })
	}
	group := usable.Under(scope)
	shown := usable.Filter(func(e command.Entry) bool {
		return e.Game == "" && e.Feature == scope || e.Game != "" && (e.Word() == scope || e.InFull().Name == scope) ||
			slices.ContainsFunc(group, func(g command.Entry) bool { return g.Name == e.Name }) ||
			slices.ContainsFunc(aliases, func(a usableAlias) bool { return a.Key == scope && a.command.Name == e.Name })
	})
	for _, e := range shown {
		line := h.helpLine(e)
		if e.Private {
			line = line.Add(" By whisper or beep only.")
		}
		lines = append(lines, line)
		for _, a := range aliases {
			if a.command.Name == e.Name {
				lines = append(lines, feature.Textf("Alias: %s", a.Alias))
			}
		}
	}
	if u := h.unit(scope); u != nil && u.on && u.help != "" {
		// A guest asks what it is, and an admin looks up its commands.
		at := 0
		if admin {
			at = len(lines)
		}
		lines = slices.Insert(lines, at, feature.Listed(u.help))
	}
	if admin {
		lines = append(lines, topicLines(h.Rules.Features, scope)...)
	}
	return lines
}

// helpLine returns a command's line in the help. One that a feature offers may have no summary.
func (h *core) helpLine(e command.Entry) feature.Text {
	line := h.synopsis(e)
	if e.Summary != "" || len(e.Summaries) > 0 {
		line = line.Add(" — %s", h.summary(e))
	} else if isAnonymous(e) {
		line = line.Add(" —")
	}
	if isAnonymous(e) {
		line = line.Add(" It is private: give it by whisper or beep. /bot is unseen, but not secret.")
	}
	return line
}

// summary returns a command's summary. That of an offered one is an owner's text, and so is shown as it is.
func (h *core) summary(e command.Entry) feature.Text {
	if len(e.Summaries) > 0 {
		return e.SummaryText()
	} else if e.Game != "" || !h.chat.Begins(strings.Fields(e.Name)[0]) {
		return feature.Textf("%s", typing.Plain(e.Summary))
	}
	return feature.Listed(e.Summary)
}
