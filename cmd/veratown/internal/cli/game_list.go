package cli

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/gamefile"
)

type gameRow struct {
	Key      string       `json:"key"`
	Name     string       `json:"name"`
	Version  string       `json:"version"`
	Disabled bool         `json:"disabled"`
	At       world.Offset `json:"at"`
	May      []string     `json:"may"`
}

func (r gameRow) cells() []string {
	state := "enabled"
	if r.Disabled {
		state = "disabled"
	}
	return []string{r.Key, r.Version, state, r.At.String(), r.Name}
}

func newGameListCommand() *cobra.Command {
	var f roomFlags
	cmd := &cobra.Command{Use: "list", Short: "List a room's games", Example: "  veratown game list --json", Args: noArgs}
	f.register(cmd, "read")
	asJSON := cmd.Flags().Bool("json", false, "print one JSON object a line")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		r, err := f.openRoom(cmd, true)
		if err != nil {
			return err
		}
		defer r.close()
		all, err := r.games()
		if err != nil {
			return err
		}
		if len(all) == 0 {
			fmt.Fprintf(cmd.ErrOrStderr(), "Room %s has no games. These ship, for \"veratown game add\": %s.\n", r.key, strings.Join(gamefile.Shipped(), ", "))
		}
		var rows []gameRow
		for _, g := range all {
			rows = append(rows, gameRow{g.Key, g.Name, g.Version, g.Disabled, g.At, append([]string{}, g.May...)})
		}
		return printRows(&listing[gameRow]{
			out: bufio.NewWriter(cmd.OutOrStdout()), header: []string{"KEY", "VERSION", "STATE", "AT", "NAME"}, cells: gameRow.cells,
		}, rows, *asJSON)
	}
	return cmd
}
