package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/app"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/control"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/search"
)

func newForgetCommand() *cobra.Command {
	var f townFlags
	cmd := &cobra.Command{
		Use:   "forget MEMBER",
		Short: "Erase the name that the town keeps for a member",
		Long: `Forget erases a member's name and nickname, whether or not the bot is running.
Their number stays in the log, with what they did. The town learns the name
again if they come back.`,
		Example: "  veratown forget 1234",
		Args:    cobra.ExactArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return runForget(cmd, f, args[0]) },
	}
	f.register(cmd, "use")
	return cmd
}

func runForget(cmd *cobra.Command, f townFlags, member string) error {
	n, err := search.ParseMember(member)
	if err != nil {
		return usageError{err}
	}
	cfg, err := f.load(cmd)
	if err != nil {
		return err
	}
	// A mistyped directory must not pass for a town that never knew the name.
	log, err := app.OpenReader(cmd.Context(), cfg)
	if err != nil {
		return err
	}
	_ = log.Close()
	switch known, err := control.Forget.Do(cmd.Context(), app.Target(cfg), n); {
	case err != nil:
		return inertError{err}
	case known:
		fmt.Fprintf(cmd.OutOrStdout(), "Erased the name of %s.\n", n)
	default:
		fmt.Fprintf(cmd.OutOrStdout(), "The town has no name for %s.\n", n)
	}
	return nil
}
