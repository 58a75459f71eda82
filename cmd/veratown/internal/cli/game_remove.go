package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/control"
)

type gameRemoveFlags struct {
	doFlags
	yes bool
}

func newGameRemoveCommand() *cobra.Command {
	var f gameRemoveFlags
	cmd := &cobra.Command{
		Use:   "remove KEY",
		Short: "Take a game out of a room, with all that it added",
		Long: `Remove shows what goes with the game, and asks. It works whether or not the bot
is running, and "veratown do undo" brings the game back with its state.`,
		Example: "  veratown game remove race --yes",
		Args:    cobra.ExactArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0]) },
	}
	f.register(cmd, "change")
	cmd.Flags().BoolVarP(&f.yes, "yes", "y", false, "remove it without asking")
	return cmd
}

func (f gameRemoveFlags) run(cmd *cobra.Command, typed string) error {
	r, err := f.openRoom(cmd, true)
	if err != nil {
		return err
	}
	r.close()
	key, diff, err := r.planRemoval(typed)
	if err != nil {
		return gameReport(err)
	}
	out := cmd.OutOrStdout()
	printChanges(out, diff.Changes)
	printSection(out, "Warnings:", warningTexts(diff.Warnings))
	if !f.yes {
		if err := confirm(cmd, "Remove it?"); err != nil {
			return err
		}
	}
	if err := control.Call(cmd.Context(), f.target(r.cfg), r.key, "game remove", map[string]any{"key": key}, nil); err != nil {
		return gameReport(err)
	}
	fmt.Fprintf(out, "Removed game %s from room %s.\n", inertText(key), r.key)
	return nil
}

// planRemoval returns the key of a game, and what removing it would do to the room.
func (r *storedRoom) planRemoval(typed string) (key string, diff world.Diff, err error) {
	all, err := r.games()
	if err != nil {
		return "", diff, err
	}
	i := findGame(all, typed)
	if i < 0 {
		return "", diff, fmt.Errorf(`room %s has no game %.60q; "veratown game list" shows those that it has`, r.key, typed)
	}
	key = all[i].Key
	others, err := json.Marshal(slices.Delete(all, i, i+1))
	if err != nil {
		return "", diff, err
	}
	diff = r.worlds.Plan(r.key, world.File{"games": others}, false)
	for _, p := range diff.Problems {
		err = errors.Join(err, errors.New(p.Text))
	}
	return key, diff, err
}
