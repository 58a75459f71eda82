package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/control"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/custom"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/gamefile"
)

type gameAddFlags struct {
	doFlags
	set []string
	at  string
	yes bool
}

func newGameAddCommand() *cobra.Command {
	var f gameAddFlags
	cmd := &cobra.Command{
		Use:   "add PATH|NAME",
		Short: "Install a game, or a new version of one",
		Long: `Add checks a whole game, shows what it adds and what it may do, and asks. It takes
a folder, a zip, or one of the games that ship: ` + strings.Join(gamefile.Shipped(), ", ") + `.

A new version keeps the game's state, its inputs and its place. Add works whether
or not the bot is running, and "veratown do undo" takes it back.`,
		Example: `  veratown game add race --at 2,20
  veratown game add levers-1.0.0.zip --set prize=25 --yes`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault),
		RunE:              func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0]) },
	}
	f.register(cmd, "change")
	cmd.Flags().StringArrayVar(&f.set, "set", nil, "give an input a value, as `KEY=VALUE`; repeat it for each")
	cmd.Flags().StringVar(&f.at, "at", "", "shift its places and its piece of map by `X,Y` (default: as its game.yaml says)")
	cmd.Flags().BoolVarP(&f.yes, "yes", "y", false, "install it without asking")
	return cmd
}

// arguments returns those of the command "game add" that the flags stand for.
func (f gameAddFlags) arguments(cmd *cobra.Command) (map[string]any, error) {
	set := map[string]string{}
	for _, pair := range f.set {
		key, value, paired := strings.Cut(config.Unquote(pair), "=")
		key = strings.TrimSpace(key)
		if !paired || key == "" {
			return nil, usagef("--set: want KEY=VALUE, such as prize=25, not %.60q", pair)
		}
		if _, repeated := set[key]; repeated {
			return nil, usagef("--set: %.60q is given twice", key)
		}
		set[key] = config.Unquote(value)
	}
	args := map[string]any{"set": set}
	if cmd.Flag("at").Changed {
		var at world.Offset
		if err := at.UnmarshalText([]byte(config.Unquote(f.at))); err != nil {
			return nil, usagef("--at: %w", err)
		}
		args["at"] = at
	}
	return args, nil
}

func (f gameAddFlags) run(cmd *cobra.Command, pathOrName string) error {
	ctx, out := cmd.Context(), cmd.OutOrStdout()
	args, err := f.arguments(cmd)
	if err != nil {
		return err
	}
	game, err := gamefile.Read(pathOrName, custom.Features(ctx)...)
	if err != nil {
		return gameReport(err)
	}
	cfg, room, err := f.locate(cmd)
	if err != nil {
		return err
	}

	var offer gameOffer
	args["game"], args["dry_run"] = game.Definition, true
	if err := control.Call(ctx, f.target(cfg), room, "game add", args, &offer); err != nil {
		return gameReport(game.Explain(err))
	}
	title := inertText(offer.Key + " " + offer.Version)
	if len(offer.Changes) == 0 {
		fmt.Fprintf(out, "Room %s has game %s already, just so. Nothing to change.\n", room, title)
		return nil
	}
	offer.print(out, room, game.Definition, cfg.Catalog.Map, custom.Features(ctx))
	if !f.yes {
		if err := confirm(cmd, "Install it?"); err != nil {
			return err
		}
	}

	args["dry_run"], args["revision"] = false, offer.Revision
	if err := control.Call(ctx, f.target(cfg), room, "game add", args, nil); err != nil {
		return gameReport(game.Explain(err))
	}
	fmt.Fprintf(out, "Installed game %s in room %s.\n", title, room)
	return nil
}
