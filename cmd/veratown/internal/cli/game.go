package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/internal/typing"
)

func newGameCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "game",
		Short: "Install, write and share games",
		Example: `  veratown game add race
  veratown game list`,
		RunE: func(*cobra.Command, []string) error { return usagef("say add, list, remove, state, new, test or pack") },
	}
	cmd.AddCommand(
		newGameAddCommand(),
		newGameListCommand(),
		newGameRemoveCommand(),
		newGameStateCommand(),
		newGameNewCommand(),
		newGameTestCommand(),
		newGamePackCommand(),
	)
	return cmd
}

// games returns those that the room has.
func (r *storedRoom) games() (all []world.Game, err error) {
	sections, err := r.worlds.Export(r.key, "games")
	if err != nil {
		return nil, inertError{fmt.Errorf("%w; %w", err, cmp.Or(r.keyErr, errors.New("restore that key")))}
	}
	err = json.Unmarshal(sections["games"], &all)
	return all, err
}

// findGame returns the index of the game with a key, which may be typed in another case, or -1.
func findGame(all []world.Game, typed string) int {
	key := config.Unquote(typed)
	if i := slices.IndexFunc(all, func(g world.Game) bool { return g.Key == key }); i >= 0 {
		return i
	}
	return slices.IndexFunc(all, func(g world.Game) bool { return typing.Alike(g.Key, key) })
}

// confirm returns an error unless the answer to a question is yes. No answer is no.
func confirm(cmd *cobra.Command, text string) error {
	answer, err := newInterview(cmd, false).prompt(question{text: text + " [y/N]"})
	switch {
	case errors.Is(err, io.EOF):
		return errors.New("no answer came, so nothing was changed; --yes answers for you")
	case err != nil:
		return err
	case !typing.Alike(answer, "y") && !typing.Alike(answer, "yes"):
		return errors.New("nothing was changed")
	}
	return nil
}

// gameReport is [inertReport] for an error that may quote a stranger's game. It indents all
// lines but the first, so that none can pass for the program's own.
func gameReport(err error) error {
	if err == nil {
		return nil
	}
	return inertReport(errors.New(strings.ReplaceAll(err.Error(), "\n", "\n  ")))
}
