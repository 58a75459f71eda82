package api

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/gamefile"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/gameoffer"
)

// A gameCard is enough to choose a game by.
type gameCard struct {
	Key       string       `json:"key"`
	Name      string       `json:"name"`
	Version   string       `json:"version"`
	Help      string       `json:"help"`
	Footprint []grid.Point `json:"footprint" help:"The tiles of its map, its places and its doors, before they are shifted."`
	Piece     *roomMap     `json:"piece,omitempty" help:"Its piece of map, before it is shifted."`
}

// A gameReview is all that an owner can know of a game without running it.
type gameReview struct {
	gameCard
	Replaces string            `json:"replaces,omitempty" help:"The version that the room had."`
	Revision int               `json:"revision" help:"That version's revision, or 0."`
	At       grid.Point        `json:"at" help:"How far it is shifted."`
	Rights   []gameoffer.Right `json:"rights"`
	Inputs   []gameInput       `json:"inputs"`
	Commands []string          `json:"commands" help:"How members type each of its own."`
	Source   map[string]string `json:"source" help:"Its modules by file, and the rest of its definition as game.yaml."`
	Changes  []world.Change    `json:"changes" help:"What installing it does to the room."`
	Warnings []string          `json:"warnings"`
	Problems []gameProblem     `json:"problems,omitempty" help:"After a dry run: why it can't be installed so. Its rights and commands may then be incomplete."`
	Errors   []gameError       `json:"errors,omitempty" help:"An installed game's last failed calls, newest first, except those of private commands. The command \"game show\" has all, with their messages."`
}

type gameInput struct {
	world.Input
	Value string `json:"value"`
}

type gameError struct {
	At      time.Time `json:"at"`
	Call    string    `json:"call"`
	Version string    `json:"version"`
	Reason  string    `json:"reason"`
	File    string    `json:"file,omitempty"`
	Line    int       `json:"line,omitempty"`
}

func (s *server) listShipped(*request) (any, error) {
	var all page[gameCard]
	for _, name := range gamefile.Shipped() {
		g, err := gamefile.ReadShipped(name, s.Features...)
		if err != nil {
			return nil, err
		}
		all.Items = append(all.Items, s.cardOf(g.Definition))
	}
	return all, nil
}

func (s *server) installedGame(r *request, key string) (world.Game, error) {
	found, _ := s.Town.Definitions(r.room.Key).Find(world.Game{}.Kind(), key)
	g, exists := found.(world.Game)
	if !exists {
		return g, notFound("No game has the key %.60q.", key)
	}
	return g, nil
}

func (s *server) getReview(r *request) (any, error) {
	g, err := s.installedGame(r, r.PathValue("key"))
	if err != nil {
		return nil, err
	}
	about, err := call[struct {
		gameoffer.Offer
		Errors []gameError
	}](s, r, actors.Request{Command: "game about", Args: object{"key": g.Key}})
	if err != nil {
		return nil, err
	}
	review, err := s.reviewOf(g, about.Offer)
	review.Errors = about.Errors
	return review, err
}

func (s *server) reviewOf(g world.Game, o gameoffer.Offer) (review gameReview, err error) {
	review = gameReview{
		gameCard: s.cardOf(g), Replaces: o.Replaces, Revision: o.Revision, At: grid.Point(o.At),
		Rights: o.Rights(s.features), Commands: list(o.Commands), Changes: list(o.Changes),
		Inputs: each(g.Inputs, func(in world.Input) gameInput {
			in.Type = strings.ToLower(in.Type)
			return gameInput{in, o.Inputs[in.Key]}
		}),
		Warnings: each(o.Warnings, func(w string) string { return strings.TrimPrefix(w, "Warning: ") }),
	}
	review.Source, err = sourceOf(g)
	return review, err
}

func sourceOf(g world.Game) (map[string]string, error) {
	files := maps.Collect(maps.All(g.Files))
	g.Files, g.Set, g.Disabled = nil, nil, false
	manifest, err := config.FormatDocument(g)
	files["game.yaml"] = string(manifest)
	return files, err
}

func (s *server) cardOf(g world.Game) gameCard {
	cells, _ := g.Map.Cells(s.Facts) // the town says what is wrong with a piece
	var tiles grid.Region
	for p := range cells {
		tiles.Add(p)
	}
	for _, l := range g.Locations {
		for p := range l.Region.All() {
			tiles.Add(p)
		}
	}
	for _, d := range g.Doors {
		tiles.Add(d.At())
	}
	return gameCard{g.Key, cmp.Or(g.Name, g.Key), g.Version, g.Help, list(slices.Collect(tiles.All())), s.pieceOf(cells)}
}

func (s *server) pieceOf(cells map[grid.Point]grid.Cell) *roomMap {
	if len(cells) == 0 {
		return nil
	}
	return s.drawn(func(p grid.Point) grid.Cell { return cells[p] })
}
