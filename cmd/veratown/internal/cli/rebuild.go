package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/app"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/archive"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/control"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/progress"
	"github.com/veratown-bot/veratown/internal/query/folds"
	"github.com/veratown-bot/veratown/projections"
)

type rebuildFlags struct {
	town         townFlags
	status, json bool
}

func newRebuildCommand() *cobra.Command {
	var f rebuildFlags
	cmd := &cobra.Command{
		Use:   "rebuild [NAME...]",
		Short: "Make the projections again from the log, or show their lag",
		Long: `Rebuild discards the projections and folds them afresh from the log, whether or
not the bot is running. NAME is journal, rooms or balances; the default is all.
The log is never changed, and queries stay right meanwhile. A rebuild that is
cut short is finished by the bot.

With --status it changes nothing, and shows how many events each one is behind.`,
		Example: `  veratown rebuild
  veratown rebuild journal --data ./data
  veratown rebuild --status`,
		Args:      cobra.ArbitraryArgs,
		ValidArgs: folds.Names(),
		RunE:      func(cmd *cobra.Command, args []string) error { return runRebuild(cmd, f, args) },
	}
	cmd.Flags().SortFlags = false
	f.town.register(cmd, "fold")
	cmd.Flags().BoolVar(&f.status, "status", false, "only show how far each projection has come")
	cmd.Flags().BoolVar(&f.json, "json", false, "print one JSON object a line")
	return cmd
}

func runRebuild(cmd *cobra.Command, f rebuildFlags, args []string) error {
	ctx := cmd.Context()
	names, err := parseProjections(args)
	if err != nil {
		return err
	}
	cfg, err := f.town.load(cmd)
	if err != nil {
		return err
	}
	log, err := app.OpenReader(ctx, cfg) // so that a mistyped directory does not become a town
	if err != nil {
		return err
	}
	defer log.Close()

	var all []projections.Progress
	began := time.Now()
	if f.status {
		all, err = projectionStatus(ctx, cfg, log)
	} else {
		all, err = rebuild(ctx, cfg, log, names)
	}
	if err != nil {
		return err
	}
	all = only(names, all)
	if !f.status && !f.json {
		_, err := fmt.Fprintf(cmd.OutOrStdout(), "Rebuilt %s up to position %d in %s.\n",
			strings.Join(names, ", "), all[0].Position, time.Since(began).Round(time.Millisecond))
		return err
	}
	list := &listing[projections.Progress]{
		out:    bufio.NewWriter(cmd.OutOrStdout()),
		header: []string{"PROJECTION", "POSITION", "LAG", "TROUBLE"},
		cells: func(p projections.Progress) []string {
			return []string{p.Projection, strconv.FormatUint(p.Position, 10), strconv.FormatUint(p.Lag, 10), p.Trouble}
		},
	}
	return printRows(list, all, f.json)
}

func parseProjections(args []string) (names []string, err error) {
	for _, arg := range args {
		name := lowerTrim(arg)
		if !slices.Contains(folds.Names(), name) {
			return nil, usagef("there is no projection named %q; choose from %s", arg, strings.Join(folds.Names(), ", "))
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return folds.Names(), nil
	}
	return names, nil
}

func only(names []string, all []projections.Progress) []projections.Progress {
	return slices.DeleteFunc(all, func(p projections.Progress) bool { return !slices.Contains(names, p.Projection) })
}

var errNoBot = errors.New("no bot is running")

func progressOfBot(ctx context.Context, cfg *config.Config) ([]projections.Progress, error) {
	return control.Progress.Do(ctx, control.Target{
		Dir: cfg.Data,
		Start: func(context.Context) (control.Services, func() error, error) {
			return control.Services{}, nil, errNoBot
		},
	}, struct{}{})
}

// projectionStatus asks the bot, which knows why it is behind, or else the store.
func projectionStatus(ctx context.Context, cfg *config.Config, log events.Reader) ([]projections.Progress, error) {
	all, err := progressOfBot(ctx, cfg)
	if !errors.Is(err, errNoBot) {
		return all, err
	}
	store, err := app.OpenStoreReader(cfg)
	if err != nil {
		return nil, err
	}
	defer store.Close()
	history := archive.NewHistory(log, cfg.ArchiveDir())
	defer history.Close()
	for _, name := range folds.Names() {
		p, err := projections.StoredProgress(ctx, history, store, name)
		if err != nil {
			return nil, err
		}
		all = append(all, p)
	}
	return all, nil
}

func rebuild(ctx context.Context, cfg *config.Config, log events.Reader, names []string) ([]projections.Progress, error) {
	history := archive.NewHistory(log, cfg.ArchiveDir())
	defer history.Close()
	base, err := history.Base(ctx)
	if err != nil {
		return nil, err
	}
	// Without a bot the work is done here, and measures itself.
	if _, err := progressOfBot(ctx, cfg); err == nil {
		defer progress.Measure(ctx, func() (done, total uint64) {
			all, _ := progressOfBot(ctx, cfg) // without an answer, only the time is shown
			if all = only(names, all); len(all) == 0 {
				return 0, 0
			}
			done = max(all[0].Position, base.Head.Position) - base.Head.Position
			return done, done + all[0].Lag
		})()
	}
	return control.Rebuild.Do(ctx, app.ProjectionsTarget(cfg), names)
}
