package cli

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/lmittmann/tint"
	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/app"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
)

func newRunCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Run a town's rooms",
		Long: `Run logs each room's account in, joins the room or creates it, and answers
commands until it is interrupted. It reconnects by itself, and exits with
status 1 only for what needs you, such as a wrong password or a ban.

On Ctrl-C or SIGTERM it stops every route, leaves the rooms and flushes the
log, within 5 seconds.`,
		Example: `  veratown run
  veratown run --config /etc/veratown.yaml --log-json
  VERATOWN_PASSWORD=… veratown run --server http://127.0.0.1:4288 --account TownBot --room "Town Square"`,
	}
	town, logging := config.AddFlags(cmd), addLogFlags(cmd, "info")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		logger, err := logging.logger(cmd.ErrOrStderr())
		if err != nil {
			return err
		}
		cfg, err := town.Load()
		if err != nil {
			return err
		}
		return runTown(cmd.Context(), cfg, logger)
	}
	return cmd
}

func runTown(ctx context.Context, cfg *config.Config, logger *slog.Logger) error {
	town, err := app.Start(ctx, cfg, app.Options{Logger: logger, Version: version()})
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		return nil
	} else if err != nil {
		return err
	}
	logger.Info("started", "version", version(), "server", cfg.Server, "rooms", len(cfg.Rooms), "data", cfg.Data)
	if url := town.URL(); url != "" {
		logger.Info("serving HTTP; for the console's link, run `veratown token link --data "+shellQuote(cfg.Data)+"`", "url", url)
	}
	if !town.Town().Qualified() {
		logger.Warn("movement is off until this server is qualified: stop the bot and run `veratown qualify --targets N,N` " +
			"with two players' member numbers, or `veratown qualify --scripted` for a server on this machine")
	}
	select {
	case <-ctx.Done():
		logger.Info("stopping")
	case <-town.Done():
	}
	if err := town.Stop(); err != nil {
		return err
	}
	logger.Info("stopped")
	return nil
}

// logFlags say what a command that runs a town writes to standard error.
type logFlags struct {
	level string
	json  bool
}

func addLogFlags(cmd *cobra.Command, level string) *logFlags {
	f := new(logFlags)
	cmd.Flags().StringVar(&f.level, "log-level", level, "the least `level` to log: debug, info, warn or error")
	cmd.Flags().BoolVar(&f.json, "log-json", false, "log one JSON object a line")
	return f
}

func (f *logFlags) logger(w io.Writer) (*slog.Logger, error) {
	level, ok := map[string]slog.Level{
		"debug": slog.LevelDebug, "info": slog.LevelInfo, "warn": slog.LevelWarn, "warning": slog.LevelWarn, "error": slog.LevelError,
	}[strings.ToLower(config.Unquote(f.level))]
	if !ok {
		return nil, usagef("--log-level: want debug, info, warn or error, not %.40q", f.level)
	}
	if f.json {
		return slog.New(slog.NewJSONHandler(w, &slog.HandlerOptions{Level: level, ReplaceAttr: durationAsText})), nil
	}
	plain := !writesToTerminal(w) || os.Getenv("NO_COLOR") != ""
	return slog.New(tint.NewHandler(w, &tint.Options{Level: level, TimeFormat: time.DateTime, NoColor: plain})), nil
}

// durationAsText keeps the unit, which the JSON handler would leave out.
func durationAsText(_ []string, a slog.Attr) slog.Attr {
	if a.Value.Kind() == slog.KindDuration {
		return slog.String(a.Key, a.Value.String())
	}
	return a
}
