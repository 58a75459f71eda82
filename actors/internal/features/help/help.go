// Package help tells members what they may use.
package help

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/command"
)

const (
	// pageBytes bounds one answer, to about one whisper.
	pageBytes = 1800
	// A member gets maxAsks answers in each window.
	maxAsks = 10
	window  = 20 * time.Second
)

type help struct {
	*host.Services
	askers map[bc.MemberNumber]asker
}

type asker struct {
	since time.Time
	asks  int
}

// New returns the feature.
func New(s *host.Services) feature.Feature {
	h := help{s, map[bc.MemberNumber]asker{}}
	return feature.Feature{
		Name: "help", Summary: "Help on commands.", AlwaysOn: true,
		Commands: []feature.Command{{
			Name: "help", Usage: "[<command> | <feature>] [<page>]", Summary: "List what you can use, or explain a command.", Run: h.run,
		}},
	}
}

func (h help) run(ctx feature.Context, call feature.Call) error {
	if asks := h.count(call.From, ctx.Now()); asks == maxAsks+1 {
		return feature.Refuse("rate_limited", "That is a lot of help at once. Ask again in %d seconds.", window/time.Second)
	} else if asks > maxAsks {
		return nil
	}
	words, page := call.Args, []string(nil)
	if last := len(words) - 1; last >= 0 && strings.Trim(words[last], "0123456789") == "" {
		words, page = words[:last], words[last:]
	}
	scope := strings.ToLower(command.Bare(strings.Join(words, " ")))
	usable, aliases := h.Usable(call.From), host.Aliases(ctx, call.From)
	// "!help code 1234" asks about a command, and its digits are no page.
	if m, ok := usable.Match(scope); ok && (m.Secret || len(usable.Under(scope)) == 0) {
		scope, page = m.Name, nil
	}
	lines := overview(usable, aliases)
	if scope != "" {
		lines = details(scope, usable, aliases, host.Features(ctx))
	}
	if len(lines) == 0 {
		first, _ := command.Head(scope)
		if len(usable.Under(first)) > 0 {
			return feature.Refuse("unknown_scope", "You have no such command. Say !help %s for those that you have.", first)
		}
		return feature.Refuse("unknown_scope", "You have no command called %s. Say !help for those that you have.", command.Quote(first))
	}
	text, err := leaf(lines, strings.TrimSpace("!help "+scope), page)
	if err == nil {
		call.Reply(text)
	}
	return err
}

func (h help) count(n bc.MemberNumber, now time.Time) int {
	maps.DeleteFunc(h.askers, func(_ bc.MemberNumber, a asker) bool { return now.Sub(a.since) >= window })
	a, ok := h.askers[n]
	if !ok {
		a.since = now
	}
	a.asks++
	h.askers[n] = a
	return a.asks
}

// overview gives the names alone, a line for each first word.
func overview(commands command.Registry, aliases []host.Alias) []string {
	lines, lineOf := []string{"You can use:"}, map[string]int{}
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
			words[i] = "!" + a.Word
		}
		lines = append(lines, "Aliases: "+strings.Join(words, ", "))
	}
	return append(lines, "Say !help and a command for details. Commands work in chat, in whispers, and unseen as /bot help, which the game never garbles.")
}

// details explains all that scope names: a command, a group, an alias or a feature.
func details(scope string, usable command.Registry, aliases []host.Alias, features []host.Listing) (lines []string) {
	group := usable.Under(scope)
	shown := usable.Filter(func(e command.Entry) bool {
		return e.Feature == scope ||
			slices.ContainsFunc(group, func(g command.Entry) bool { return g.Name == e.Name }) ||
			slices.ContainsFunc(aliases, func(a host.Alias) bool { return a.Word == scope && a.Command == e.Name })
	})
	for _, e := range shown {
		line := e.Synopsis() + " — " + e.Summary
		if e.Private {
			line += " By whisper or beep only."
		}
		lines = append(lines, line)
		for _, a := range aliases {
			if a.Command == e.Name {
				lines = append(lines, "Alias: "+a.String())
			}
		}
	}
	for _, f := range features {
		if f.Name == scope && f.On && f.Help != "" {
			lines = append(lines, strings.Split(f.Help, "\n")...)
		}
	}
	return lines
}
