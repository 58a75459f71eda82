package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/app"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/control"
	"github.com/veratown-bot/veratown/events"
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

	var progress []projections.Progress
	began := time.Now()
	if f.status {
		progress, err = projectionStatus(ctx, cfg, log)
	} else {
		progress, err = rebuild(cmd, cfg, log, names)
	}
	if err != nil {
		return err
	}
	progress = only(names, progress)
	if !f.status && !f.json {
		_, err := fmt.Fprintf(cmd.OutOrStdout(), "Rebuilt %s up to position %d in %s.\n",
			strings.Join(names, ", "), progress[0].Position, time.Since(began).Round(time.Millisecond))
		return err
	}
	list := &listing[projections.Progress]{
		out:    bufio.NewWriter(cmd.OutOrStdout()),
		header: []string{"PROJECTION", "POSITION", "LAG", "TROUBLE"},
		cells: func(p projections.Progress) []string {
			return []string{p.Projection, strconv.FormatUint(p.Position, 10), strconv.FormatUint(p.Lag, 10), p.Trouble}
		},
	}
	return printRows(list, progress, f.json)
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

func only(names []string, progress []projections.Progress) []projections.Progress {
	return slices.DeleteFunc(progress, func(p projections.Progress) bool { return !slices.Contains(names, p.Projection) })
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
	progress, err := progressOfBot(ctx, cfg)
	if !errors.Is(err, errNoBot) {
		return progress, err
	}
	store, err := app.OpenStoreReader(cfg)
	if err != nil {
		return nil, err
	}
	defer store.Close()
	for _, name := range folds.Names() {
		p, err := projections.StoredProgress(ctx, log, store, name)
		if err != nil {
			return nil, err
		}
		progress = append(progress, p)
	}
	return progress, nil
}

func rebuild(cmd *cobra.Command, cfg *config.Config, log events.Reader, names []string) ([]projections.Progress, error) {
	ctx, target := cmd.Context(), app.ProjectionsTarget(cfg)
	if !writesToTerminal(cmd.ErrOrStderr()) {
		return control.Rebuild.Do(ctx, target, names)
	}
	base, err := events.BaseOf(ctx, log)
	if err != nil {
		return nil, err
	}
	var own atomic.Pointer[control.Services] // set if the work is done in this process
	start := target.Start
	target.Start = func(ctx context.Context) (control.Services, func() error, error) {
		s, stop, err := start(ctx)
		if err == nil {
			own.Store(&s)
		}
		return s, stop, err
	}
	defer showProgress(ctx, cmd.ErrOrStderr(), base.Head.Position, func(ctx context.Context) (progress []projections.Progress) {
		// A poll that fails only leaves the bar where it is.
		if s := own.Load(); s != nil {
			progress, _ = s.Projections.Progress(ctx)
		} else {
			progress, _ = progressOfBot(ctx, cfg)
		}
		return only(names, progress)
	})()
	return control.Rebuild.Do(ctx, target, names)
}

// showProgress draws a bar from the log's base to its head, until stop is called.
func showProgress(ctx context.Context, w io.Writer, base uint64, poll func(context.Context) []projections.Progress) (stop func()) {
	bar := progressbar.NewOptions64(1,
		progressbar.OptionSetWriter(w), progressbar.OptionSetDescription("Rebuilding"),
		progressbar.OptionSetWidth(24), progressbar.OptionShowCount())
	ctx, cancel := context.WithCancel(ctx)
	var polling sync.WaitGroup
	polling.Go(func() {
		_ = follow(ctx, func() error {
			// A bar that has once been full draws no more.
			if all := poll(ctx); len(all) > 0 && all[0].Lag > 0 && all[0].Position >= base {
				done := int64(all[0].Position - base)
				bar.ChangeMax64(done + int64(all[0].Lag))
				_ = bar.Set64(done)
			}
			return nil
		})
	})
	return func() {
		cancel()
		polling.Wait()
		_ = bar.Clear()
	}
}
