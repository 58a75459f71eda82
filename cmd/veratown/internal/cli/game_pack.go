package cli

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/app"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/custom"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/gamefile"
	"github.com/veratown-bot/veratown/internal/wholefile"
)

func newGamePackCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pack DIR",
		Short: "Check a game, and make it one file to hand to a friend",
		Long: `Pack checks a game as an empty room would, writes it to KEY-VERSION.zip, and prints
that path. The zip has game.yaml, map.txt, the modules, the tests, the typings,
a README and a LICENSE, and no other file. The same game gives the same bytes.`,
		Example:           "  veratown game pack levers\n  veratown game pack . -o ~/Desktop",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
	}
	output := cmd.Flags().StringP("output", "o", ".", "write the zip to this `FILE`, or into this folder")
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return runGamePack(cmd, args[0], *output) }
	return cmd
}

func runGamePack(cmd *cobra.Command, dir, path string) error {
	if path == "" {
		return usagef("--output is empty")
	}
	game, err := gamefile.Read(dir, custom.Features(cmd.Context())...)
	if err != nil {
		return gameReport(err)
	}
	if err := checkInEmptyRoom(cmd.Context(), game.Definition); err != nil {
		return gameReport(game.Explain(err))
	}
	name, data, err := game.Pack()
	if err != nil {
		return gameReport(err)
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, name)
	}
	if err := writeZip(path, data); err != nil {
		return err
	}
	fmt.Fprintln(cmd.OutOrStdout(), inertText(path))
	return nil
}

// writeZip replaces no file but a zip: a slip must not cost the game's own files.
func writeZip(path string, data []byte) error {
	if _, err := os.Stat(path); err == nil {
		old, err := zip.OpenReader(path)
		if err != nil {
			return fmt.Errorf("%s exists and is not a zip; give another name, or delete it", path)
		}
		_ = old.Close()
	}
	return wholefile.WriteShared(path, data)
}

// checkInEmptyRoom has a town that exists only in memory check a game and its script.
func checkInEmptyRoom(ctx context.Context, g world.Game) error {
	a, err := app.Start(ctx, &config.Config{}, app.Options{Scratch: true, Features: custom.Features(ctx)})
	if err != nil {
		return err
	}
	do := func(command string, args map[string]any) error {
		_, err := a.Town().Do(ctx, actors.Request{Room: "empty", Command: command, Args: args, Wait: time.Minute})
		return err
	}
	set, needed := standIns(g.Tidy().(world.Game))
	err = do("world apply", map[string]any{"world": needed})
	if err == nil {
		err = do("game add", map[string]any{"game": g, "set": set, "dry_run": true})
	}
	return errors.Join(err, a.Stop())
}

// standIns returns a value for each input that an owner would have to set, and the sections
// of a world file with the definitions that those name.
func standIns(g world.Game) (set map[string]string, needed map[string]any) {
	const key = "stand-in"
	set, needed = map[string]string{}, map[string]any{}
	for _, in := range g.Inputs {
		switch {
		case in.Default != "" && (!in.IsKey() || strings.HasPrefix(g.Value(in), g.Key+".")):
		case in.Type == "number":
			set[in.Key] = fmt.Sprint(*cmp.Or(in.Min, in.Max, new(int64(1))))
		case in.Type == "time", in.Type == "text":
			set[in.Key] = "1m"
		case in.Type == "location":
			set[in.Key], needed["locations"] = key, []world.Location{{Key: key, Region: freeTile(g)}}
		case in.Type == "door":
			set[in.Key], needed["doors"] = key, []world.Door{{Key: key, Tile: freeTile(g)}}
		case in.Type == "itemset":
			set[in.Key], needed["itemsets"] = key, []world.ItemSet{{Key: key, Pieces: []world.Piece{{Group: "Hat", Remove: true}}}}
		}
	}
	return set, needed
}

// freeTile returns one on which a game has neither its piece of map nor a door, if there is any.
func freeTile(g world.Game) grid.Region {
	free, _ := grid.ParseRegion("rect:0,0,39,39")
	cells, _ := g.Map.Cells(nil) // the town says what is wrong with them
	for p := range cells {
		free.Remove(g.At.Shift(p))
	}
	for _, d := range g.Doors {
		free.Remove(g.At.Shift(d.At()))
	}
	for p := range free.All() {
		return grid.RegionOf(p)
	}
	return grid.RegionOf(grid.Point{})
}
