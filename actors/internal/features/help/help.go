// Package help tells members what they may use.
package help

import (
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/command"
	"github.com/veratown-bot/veratown/actors/internal/host"
)

// New returns the feature.
func New(s *host.Services) feature.Feature {
	return feature.Feature{
		Name:    "help",
		Summary: "Help on commands.",
		Commands: []feature.Command{{
			Name: "help", Usage: "[<command>]", Summary: "List what you can use, or explain a command.",
			Run: func(_ feature.Context, call feature.Call) error {
				usable, scope := s.Usable(call.From), strings.TrimPrefix(strings.Join(call.Args, " "), "!")
				if scope == "" {
					call.Reply(overview(usable))
					return nil
				}
				if usable = usable.Under(scope); len(usable) == 0 {
					return feature.Refuse("unknown_scope", "You have no command called %s. Say !help for those that you have.", command.Quote(scope))
				}
				call.Reply(details(usable))
				return nil
			},
		}},
	}
}

// overview gives the names alone, a line for each first word.
func overview(commands command.Registry) string {
	var b strings.Builder
	b.WriteString("You can use:")
	last := ""
	for _, e := range commands {
		first, _, _ := strings.Cut(e.Name, " ")
		if first == last {
			b.WriteString(", ")
		} else {
			b.WriteString("\n")
		}
		b.WriteString("!" + e.Name)
		last = first
	}
	b.WriteString("\nSay !help map, for example, for details. Commands work in chat, in whispers, and unseen as /bot help.")
	return b.String()
}

func details(commands command.Registry) string {
	lines := make([]string, len(commands))
	for i, e := range commands {
		lines[i] = e.Synopsis() + " — " + e.Summary
	}
	return strings.Join(lines, "\n")
}
