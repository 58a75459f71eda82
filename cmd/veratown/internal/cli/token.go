package cli

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/app"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/token"
)

func newTokenCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "token",
		Short: "Manage the tokens of the HTTP API and the console",
		Long: `A town's first start makes two tokens: "admin", and the read-only "auditor".
The log records which token ordered what, so give each person and program one of
their own. A change takes effect at once, also while the bot runs.`,
		Example: `  veratown token link
  veratown token add planner
  veratown token revoke planner`,
		RunE: func(*cobra.Command, []string) error { return usagef("say list, add, revoke, show or link") },
	}
	cmd.AddCommand(newTokenListCommand(), newTokenAddCommand(), newTokenRevokeCommand(), newTokenShowCommand(), newTokenLinkCommand())
	return cmd
}

// A tokenCall is one run of a token command.
type tokenCall struct {
	*token.Store
	cfg  *config.Config
	name string // the argument, or else the admin token's
}

// withTokens gives cmd the flags that choose a town, and has it call run.
func withTokens(cmd *cobra.Command, run func(tokenCall) error) *cobra.Command {
	var town townFlags
	cmd.Flags().StringVar(&town.data, "data", "", "use the tokens in the data directory `DIR`")
	cmd.Flags().StringVar(&town.config, "config", "", "use the tokens of the town that `FILE` configures (default: veratown.yaml)")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		c := tokenCall{name: token.Admin}
		if len(args) > 0 {
			c.name = config.Unquote(args[0])
		}
		if c.cfg, err = town.load(cmd); err != nil {
			return err
		}
		if c.Store, err = token.Open(c.cfg.Data, os.Environ()); err != nil {
			return err
		}
		return run(c)
	}
	return cmd
}

type tokenRow struct {
	Name     string    `json:"name"`
	ReadOnly bool      `json:"read_only"`
	Created  time.Time `json:"created,omitzero"`
	Variable string    `json:"variable,omitempty"`
}

func (r tokenRow) cells() []string {
	role, from := "full", r.Variable
	if r.ReadOnly {
		role = "read-only"
	}
	if from == "" {
		from = "made " + r.Created.Local().Format(time.DateTime)
	}
	return []string{r.Name, role, from}
}

func newTokenListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the tokens, without their secrets", Example: "  veratown token list --json", Args: noArgs}
	asJSON := cmd.Flags().Bool("json", false, "print one JSON object a line")
	return withTokens(cmd, func(c tokenCall) error {
		all, err := c.List()
		if err != nil {
			return err
		} else if len(all) == 0 {
			fmt.Fprintf(cmd.ErrOrStderr(), "There are no tokens in %s.\n", inertText(c.cfg.Data))
			return nil
		}
		var rows []tokenRow
		for _, t := range all {
			rows = append(rows, tokenRow{t.Name, t.ReadOnly, t.Created, t.Variable})
		}
		return printRows(&listing[tokenRow]{
			out: bufio.NewWriter(cmd.OutOrStdout()), header: []string{"NAME", "ACCESS", "SOURCE"}, cells: tokenRow.cells,
		}, rows, *asJSON)
	})
}

func newTokenAddCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "add NAME", Short: "Make a token and print it", Example: "  veratown token add prometheus --read-only", Args: cobra.ExactArgs(1)}
	readOnly := cmd.Flags().Bool("read-only", false, "let it read and preview, but change nothing")
	return withTokens(cmd, func(c tokenCall) error {
		t, err := c.Add(c.name, *readOnly)
		if err == nil {
			_, err = fmt.Fprintln(cmd.OutOrStdout(), t.Secret)
		}
		return err
	})
}

func newTokenRevokeCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "revoke NAME", Short: "Delete a token, which also ends its streams", Example: "  veratown token revoke planner", Args: cobra.ExactArgs(1)}
	return withTokens(cmd, func(c tokenCall) error {
		err := c.Revoke(c.name)
		if err == nil {
			fmt.Fprintf(cmd.OutOrStdout(), "Revoked %s.\n", token.Normalize(c.name))
		}
		return err
	})
}

func newTokenShowCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "show [NAME]", Short: "Print a token (default: admin)", Example: "  TOKEN=$(veratown token show auditor)", Args: cobra.MaximumNArgs(1)}
	return withTokens(cmd, func(c tokenCall) error {
		t, err := c.Get(c.name)
		if err == nil {
			_, err = fmt.Fprintln(cmd.OutOrStdout(), t.Secret)
		}
		return err
	})
}

func newTokenLinkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "link [NAME]", Short: "Print a link that opens the console with a token (default: admin)",
		Example: "  veratown token link\n  veratown token link auditor --url https://town.example.org", Args: cobra.MaximumNArgs(1),
	}
	given := cmd.Flags().String("url", "", "the server's `URL`, if it is behind a proxy (default: where the bot listens)")
	return withTokens(cmd, func(c tokenCall) (err error) {
		base := app.URLOf(c.cfg)
		if cmd.Flags().Changed("url") {
			if base, err = config.ParseOrigin(config.Unquote(*given)); err != nil {
				return usagef("--url: want a scheme and a host, as in https://town.example.org")
			}
		}
		t, err := c.Get(c.name)
		if err != nil {
			return err
		} else if base == "" {
			return errors.New(`no bot serves HTTP for this town; start one with "http" not off, or give --url`)
		}
		_, err = fmt.Fprintln(cmd.OutOrStdout(), web.ConsoleLink(base, t.Secret))
		return err
	})
}
