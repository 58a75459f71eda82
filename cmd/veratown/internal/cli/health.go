package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/app"
)

const healthTime = 4 * time.Second

func newHealthCommand() *cobra.Command {
	var town townFlags
	cmd := &cobra.Command{
		Use:   "health",
		Short: "Exit 0 if the running bot is in all its rooms",
		Long: `Health asks the bot's /readyz. It is for health checks in a container that has
no HTTP client.`,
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
	base := app.URLOf(cfg)
	if base == "" {
		return errors.New(`no bot serves HTTP for this town: none is running, or "http" is off`)
	}
	req, err := http.NewRequestWithContext(cmd.Context(), http.MethodGet, base+"/readyz", nil)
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
	fmt.Fprintln(cmd.OutOrStdout(), "Ready.")
	return nil
}
