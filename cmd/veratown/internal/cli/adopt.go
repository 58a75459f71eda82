package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/app"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/control"
)

func newRoomCommand() *cobra.Command {
	var f roomFlags
	adopt := &cobra.Command{
		Use:   "adopt [MEMBER...]",
		Short: "Trust a room whose admins changed while the bot was away",
		Long: `Anyone can create a room of the town's name while it is free, so the bot runs
nothing in a room with an admin whom it did not see promoted. If that room is
yours, adopt it: its admins get an admin's rights with the bot, and its bans,
settings and map become the town's.

Name the new admins by their member numbers, as the bot's output does. With
none, it adopts the room that the running bot last found.`,
		Example: "  veratown room adopt 5678",
		RunE:    f.runAdopt,
	}
	adopt.Args = cobra.ArbitraryArgs
	f.register(adopt, "change")
	cmd := &cobra.Command{
		Use:     "room",
		Short:   "Adopt a room as the town's",
		Example: adopt.Example,
		RunE:    func(*cobra.Command, []string) error { return usagef("say adopt") },
	}
	cmd.AddCommand(adopt)
	return cmd
}

func (f *roomFlags) runAdopt(cmd *cobra.Command, args []string) error {
	var in control.Adoption
	for word := range strings.FieldsSeq(strings.ReplaceAll(strings.Join(args, " "), ",", " ")) {
		n, err := config.ParseMember(word)
		if err != nil {
			return usageError{err}
		}
		in.Admins = append(in.Admins, n)
	}
	r, err := f.openRoom(cmd, false)
	if err != nil {
		return err
	}
	r.close()
	in.Room = r.key
	trusted, err := control.Adopt.Do(cmd.Context(), app.Target(r.cfg), in)
	switch {
	case err != nil:
		return inertError{err}
	case len(trusted) == 0:
		fmt.Fprintf(cmd.OutOrStdout(), "Nobody new is trusted. A room with only trusted admins is the town's room %s, as it stands.\n", r.key)
	default:
		fmt.Fprintf(cmd.OutOrStdout(), "Now trusted as admins of room %s: %s.\n", r.key, strings.Trim(fmt.Sprint(trusted), "[]"))
	}
	return nil
}
