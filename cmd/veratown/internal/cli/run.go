package cli

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/lmittmann/tint"
	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/app"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/custom"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/qualify"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/terminal"
	"github.com/veratown-bot/veratown/internal/footprint"
	"github.com/veratown-bot/veratown/internal/progress"
)

// runGCPercent spends a little processor time to save memory: most of a town's
// heap is its members' characters, which are cheap to mark.
const runGCPercent = 70

const manyTownsUsage = "configuration file, or a directory of them, at `path` (default ./" + config.DefaultFile + ", if there is one)"

func newRunCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Run a town's rooms",
		Long: `Run logs each room's account in, joins the room or creates it, and answers
commands until it is interrupted. It reconnects by itself, and exits with
status 1 only for what needs you, such as a wrong password or a ban.

On Ctrl-C or SIGTERM, or when its terminal closes, it stops every route, leaves
the rooms and flushes the log, within 5 seconds. Under nohup it outlives the
terminal.

If --config names a directory, each *.yaml or *.yml file in it is a town. By
default each has the data directory data/towns/NAME there, and a free port on
127.0.0.1. One town's failure does not stop the others.

With --cluster, nodes that have the same files share the towns, and take over
those of a node that dies. Each town needs a MongoDB or KurrentDB "log", and
the same key on every node, from VERATOWN_TOWN_KEY or "key_file". The password
of a user in the URL comes from VERATOWN_ETCD_PASSWORD, and etcds:// takes
?ca=FILE&cert=FILE&key=FILE.`,
		Example: `  veratown run
  veratown run --config /etc/veratown.yaml --log-json
  veratown run --config /etc/veratown/towns --cluster etcd://10.0.0.1:2379,10.0.0.2:2379,10.0.0.3:2379
  VERATOWN_PASSWORD=… veratown run --server http://127.0.0.1:4288 --account TownBot --room "Town Square"`,
	}
	town, sharing, logging := config.AddFlags(cmd), addClusterFlags(cmd), addLogFlags(cmd, "info")
	cmd.Flag("config").Usage = manyTownsUsage
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		defer catchBrokenPipe()()
		defer terminal.DisablePausing()()
		defer tuneGC()()
		logger, err := logging.logger(cmd.ErrOrStderr())
		if err != nil {
			return err
		}
		progress.LogTo(cmd.Context(), logger, logging.json)
		node, err := sharing.parse()
		if err != nil {
			return err
		}
		towns, err := loadTowns(town)
		switch {
		case err != nil:
			return err
		case node != nil:
			return runNode(cmd.Context(), *node, towns, logger)
		case town.Dir() != "":
			return runTowns(cmd.Context(), towns, nil, logger)
		}
		return runTown(cmd.Context(), towns[0].Config, app.Options{Logger: logger, Features: custom.Features(cmd.Context())})
	}
	return cmd
}

func tuneGC() (restore func()) {
	if os.Getenv("GOGC") != "" {
		return func() {}
	}
	before := debug.SetGCPercent(runGCPercent)
	return func() { debug.SetGCPercent(before) }
}

func loadTowns(flags config.Flags) ([]config.Town, error) {
	if flags.Dir() != "" {
		return flags.LoadDir()
	}
	cfg, err := flags.Load()
	if err != nil {
		return nil, err
	}
	return []config.Town{{Name: cfg.Town, Config: cfg}}, nil
}

func runTown(ctx context.Context, cfg *config.Config, opts app.Options) error {
	return runTownAnd(ctx, cfg, opts, func(context.Context, *app.App) {})
}

// runTownAnd also calls beside once the town has started. Its context ends when the town is to stop.
func runTownAnd(ctx context.Context, cfg *config.Config, opts app.Options, beside func(context.Context, *app.App)) error {
	logger := opts.Logger
	opts.Version, opts.Qualifier = version(), qualify.Beside
	footprint.UnmapProgram() // or the start's peak would add to what initialising has touched
	town, err := app.Start(ctx, cfg, opts)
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
		logger.Warn("movement is off until this server is qualified: open the console's Movement page, or see `veratown qualify --help`")
	}
	running, cancel := context.WithCancel(ctx)
	var besides sync.WaitGroup
	besides.Go(func() { beside(running, town) })
	select {
	case <-ctx.Done():
		logger.Info("stopping")
	case <-town.Done():
	}
	cancel()
	besides.Wait()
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
