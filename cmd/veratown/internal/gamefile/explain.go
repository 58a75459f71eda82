package gamefile

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
)

// Explain returns a town's refusal to add the game with the file and the line of each problem.
// It returns any other error as it is.
func (g *Game) Explain(err error) error {
	refusal, refused := errors.AsType[*feature.Refusal](err)
	if !refused {
		return err
	}
	// The details have other types once they have passed through the control socket.
	var details struct {
		Problems []world.Problem
		File     string
	}
	data, _ := json.Marshal(refusal.Details) // what is not JSON has no place to give
	if json.Unmarshal(data, &details) != nil {
		return err
	}
	if place, located := strings.CutPrefix(refusal.Text, details.File+":"); located && details.File != "" {
		return fmt.Errorf("%s:%s", g.pathOf(details.File), place)
	}
	if details.Problems == nil {
		return err
	}
	var elsewhere []error
	for _, p := range details.Problems {
		path := strings.TrimPrefix(strings.TrimPrefix(p.Path, "games/0"), "/")
		if where := g.outsideManifest(path); where != "" {
			elsewhere = append(elsewhere, fmt.Errorf("%s: %s", where, p.Text))
		} else {
			g.doc.Problemf(path, "%s", p.Text)
		}
	}
	return errors.Join(g.doc.Err(), errors.Join(elsewhere...))
}

// outsideManifest says where the part of the definition at path came from, unless that is game.yaml.
func (g *Game) outsideManifest(path string) string {
	_, drawn := g.files[mapFile]
	switch section, rest, _ := strings.Cut(path, "/"); {
	case section == "set":
		return "--set"
	case section == "files":
		return g.pathOf(rest)
	case drawn && strings.HasPrefix(path, "map/rows"):
		var row int
		_, _ = fmt.Sscanf(path, "map/rows/%d", &row) // without a number, it is the first
		return fmt.Sprintf("%s:%d", g.pathOf(mapFile), row+1)
	}
	return ""
}
