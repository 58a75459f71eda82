package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/custom"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/gamekit"
)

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
fill in the trace, and read it. The inputs are:
` + inputs.String(),
		Example: `  veratown game test dice
  veratown game test dice --rewrite    # accept the traces that it gives now`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, game := cmd.Context(), append(args, ".")[0]
			return gameReport(gamekit.Test(ctx, game, gamekit.TestOptions{Features: custom.Features(ctx), Rewrite: rewrite, Out: cmd.OutOrStdout()}))
		},
	}
	cmd.Flags().BoolVar(&rewrite, "rewrite", false, "replace the traces in the files by those that the game gives")
	return cmd
}
