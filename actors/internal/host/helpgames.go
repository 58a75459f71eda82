package host

import (
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/command"
	"github.com/veratown-bot/veratown/actors/world"
)

// runningGames explains each enabled game's commands, under its name.
func (h *core) runningGames(offered command.Registry) (lines []feature.Text) {
	for g := range feature.All[world.Game](h.world.Definitions) {
		if !g.Disabled {
			lines = append(lines, feature.Textf("Game %s — !help %s", g.Title(), g.Key))
			lines = append(lines, h.linesOf(offered, g.Key)...)
		}
	}
	return lines
}

// gameLines returns the help on one game.
func (h *core) gameLines(g world.Game, offered command.Registry) []feature.Text {
	lines := []feature.Text{feature.Textf("Game %s", g.Title())}
	if help := g.HelpText(); !help.IsZero() {
		lines = append(lines, help)
	}
	return append(lines, h.linesOf(offered, g.Key)...)
}

// linesOf explains the commands of the game with that key, or with "" those of no game.
func (h *core) linesOf(offered command.Registry, game string) (lines []feature.Text) {
	for _, e := range offered {
		if e.Game == game {
			lines = append(lines, h.helpLine(e))
		}
	}
	return lines
}
