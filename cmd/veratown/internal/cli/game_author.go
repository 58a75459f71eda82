package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/script"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/custom"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/gamekit"
)

func newGameNewCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "new DIR",
		Short: "Begin a game of your own",
		Long: `New writes a small game that works, with its test and its typings for editors.
Its key comes from the folder's name. It replaces no file.`,
		Example: "  veratown game new dice",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 || config.Unquote(args[0]) == "" {
				return errors.New("name one folder, as in: veratown game new dice")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			engine, dir := script.NewChild(nil), config.Unquote(args[0])
			defer engine.Close()
			key, err := gamekit.Town{Engine: engine, Features: custom.Features(cmd.Context())}.New(cmd.Context(), dir)
			if err != nil {
				return gameReport(err)
			}
			fmt.Fprintf(cmd.OutOrStdout(), `Wrote the game %s. Its script is %s.

To play it as you edit:  veratown demo --game %[3]s
To test it:              veratown game test %[3]s
To install it:           veratown game add %[3]s
`, key, inertText(filepath.Join(dir, script.Main)), shellQuote(dir))
			return nil
		},
	}
}

func newGameTestCommand() *cobra.Command {
	var rewrite bool
	var inputs strings.Builder
	for _, in := range actortest.Inputs() {
		fmt.Fprintf(&inputs, "\n  %s\n      %s", in.Usage, in.Summary)
	}
	cmd := &cobra.Command{
		Use:   "test [DIR|ZIP|NAME]",
		Short: "Play a game's tests, on fake time",
		Long: `Test plays each of a game's tests/*.txt in a room of its own, with no account
and no network. Time is fake, and the game draws the same numbers each time.

A test is a series of blocks: some inputs, a line ----, the trace that they
should give, and a blank line. Write the inputs and the ----, have --rewrite
fill in the trace, and read it.

It also brings the game's veratown.d.ts up to date, if it has or names one.

The inputs are:
` + inputs.String(),
		Example: `  veratown game test dice
  veratown game test dice --rewrite    # accept the traces that it gives now`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			engine := script.NewChild(nil)
			defer engine.Close()
			return gameReport(gamekit.Test(cmd.Context(), append(args, ".")[0], gamekit.TestOptions{
				Town:    gamekit.Town{Engine: engine, Features: custom.Features(cmd.Context())},
				Typings: true, Rewrite: rewrite, Out: cmd.OutOrStdout(),
			}))
		},
	}
	cmd.Flags().BoolVar(&rewrite, "rewrite", false, "replace the traces in the files by those that the game gives")
	return cmd
}
