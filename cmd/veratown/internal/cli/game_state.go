package cli

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/custom"
	"github.com/veratown-bot/veratown/events"
)

func newGameStateCommand() *cobra.Command {
	var f worldFlags
	cmd := &cobra.Command{
		Use:   "state KEY",
		Short: "Print what a game's script has stored, as JSON",
		Long: `State prints a game's own state, each member's, its timers, and the credits that it
has charged and not paid out. The log has these sealed, so it needs the town key.
It runs no script, and works whether or not the bot is running.

` + instantHelp,
		Example: "  veratown game state cards\n  veratown game state race --at \"2026-12-25 18:30\"",
		Args:    cobra.ExactArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return f.runGameState(cmd, args[0]) },
	}
	f.registerPast(cmd)
	return cmd
}

// sealedGames is the state of the feature "games".
type sealedGames interface {
	OpenGame(key *events.Key, game string) (json.RawMessage, error)
}

func (f worldFlags) runGameState(cmd *cobra.Command, typed string) error {
	ctx := cmd.Context()
	r, err := f.openPast(cmd)
	if err != nil {
		return err
	}
	defer r.close()
	townKey, err := r.cfg.Key()
	if err != nil {
		return fmt.Errorf("a game's state is sealed, and only the town key opens it; put back its file, or set %s: %w", config.KeyEnv, err)
	}
	// A game that has been removed may still have its state, under the key as it is typed.
	key := config.Unquote(typed)
	all, err := r.games()
	if err != nil {
		return err
	}
	if i := findGame(all, key); i >= 0 {
		key = all[i].Key
	}
	states, err := actors.States(ctx, r.log, custom.Features(ctx)...)
	if err != nil {
		return err
	}
	sealed, exists := states[events.FeatureStream(r.key, "games")].(sealedGames)
	if !exists {
		return fmt.Errorf("no game in room %s has stored anything", r.key)
	}
	data, err := sealed.OpenGame(townKey, key)
	if err != nil {
		return inertError{err}
	}
	var indented bytes.Buffer
	if err := json.Indent(&indented, data, "", "  "); err != nil {
		return err
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s\n", inertJSON(indented.Bytes()))
	return err
}
