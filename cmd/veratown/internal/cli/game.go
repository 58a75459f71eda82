package cli

import "github.com/spf13/cobra"

func newGameCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "game",
		Short: "Install, write and share games",
		Example: `  veratown game add race
  veratown game list`,
		RunE: func(*cobra.Command, []string) error { return usagef("say add, list, remove, state, new, test or pack") },
	}
	cmd.AddCommand()
	return cmd
}
