package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/app"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/control"
)

const healthTime, problemsTime = 4 * time.Second, 800 * time.Millisecond

func newHealthCommand() *cobra.Command {
	var town townFlags
	cmd := &cobra.Command{
		Use:   "health",
		Short: "List the running bot's problems, and exit 0 if it is ready",
		Long: `Health lists the running bot's problems, each with its fix. Its exit status is
that of /readyz: 0 while the bot is in all its rooms and its log works, whatever
else is wrong. So it suits the health check of a container.`,
		Example: "  veratown health --data ./data",
		RunE:    func(cmd *cobra.Command, _ []string) error { return runHealth(cmd, town) },
	}
	cmd.Flags().StringVar(&town.data, "data", "", "ask the bot of the data directory `DIR`")
	cmd.Flags().StringVar(&town.config, "config", "", "ask the bot of the town that `FILE` configures (default: veratown.yaml)")
	return cmd
}

func runHealth(cmd *cobra.Command, town townFlags) error {
	cfg, err := town.load(cmd)
	if err != nil {
		return err
	}
	if err = askReady(cmd.Context(), app.URLOf(cfg)); err == nil {
		fmt.Fprintln(cmd.OutOrStdout(), "Ready.")
	}
	// The list is not for everyone who can reach /readyz, so it comes by the control socket.
	ctx, cancel := context.WithTimeout(cmd.Context(), problemsTime)
	defer cancel()
	condition, unheard := control.Checkup.Ask(ctx, cfg.Data, struct{}{})
	if unheard != nil && err == nil {
		fmt.Fprintln(cmd.ErrOrStderr(), "The bot's problems are unknown: nothing answers on its control socket.")
	}
	for _, p := range condition.Problems {
		fmt.Fprintf(cmd.OutOrStdout(), "%s: %s\n  Fix: %s\n", inertText(p.Subject), inertText(p.Detail), inertText(p.Fix))
	}
	return err
}

// askReady returns nil if the bot that serves HTTP at base is ready.
func askReady(ctx context.Context, base string) error {
	if base == "" {
		return errors.New(`no bot serves HTTP for this town: none is running, or "http" is off`)
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, base+"/readyz", nil)
	if err != nil {
		return err
	}
	client := http.Client{Timeout: healthTime, Transport: &http.Transport{DisableKeepAlives: true}} // no proxy
	resp, err := client.Do(req)
	if err != nil {
		return fmt.Errorf("the bot does not answer: %w", err)
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		var p struct{ Detail string }
		_ = json.NewDecoder(io.LimitReader(resp.Body, 4096)).Decode(&p) // the status will do
		return fmt.Errorf("not ready: %s", inertText(cmp.Or(p.Detail, resp.Status)))
	}
	return nil
}
