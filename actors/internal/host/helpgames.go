package host

import (
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/command"
	"github.com/veratown-bot/veratown/actors/world"
)

// offerLines explains the room's own offered commands, and then each enabled game's under its name.
func offerLines(in feature.Definitions, offered command.Registry) []string {
	lines := linesOf(offered, "")
	own := len(lines)
	for g := range feature.All[world.Game](in) {
		if !g.Disabled {
			lines = append(lines, "Game "+g.Name+" — !help "+g.Key)
			lines = append(lines, linesOf(offered, g.Key)...)
		}
	}
	if len(lines) > own {
		lines = append(lines, "Other commands:")
	}
	return lines
}

// gameLines returns the help on one game.
func gameLines(g world.Game, offered command.Registry) []string {
	lines := []string{"Game " + g.Name}
	if g.Help != "" {
		lines = append(lines, g.Help)
	}
	return append(lines, linesOf(offered, g.Key)...)
}

// linesOf explains the commands of the game with that key, or with "" those of no game.
func linesOf(offered command.Registry, game string) (lines []string) {
	for _, e := range offered {
		if e.Game == game {
			lines = append(lines, helpLine(e))
		}
	}
	return lines
}
