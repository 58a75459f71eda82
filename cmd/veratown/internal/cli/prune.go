package cli

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/app"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/archive"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/control"
	"github.com/veratown-bot/veratown/internal/diskspace"
)

type pruneFlags struct {
	town            townFlags
	before, archive string
	utc, json       bool
}

func newPruneCommand() *cobra.Command {
	var f pruneFlags
	cmd := &cobra.Command{
		Use:   "prune --before TIME",
		Short: "Move old events from the log to an archive file",
		Long: `Prune writes the events before TIME to an archive file and then drops them from
the log, whether or not the bot is running. The town's state, its balances and
"veratown verify" are unaffected. The audit commands read the town's archives by
themselves, and one that is elsewhere with --from-file.

A prune that was cut off loses nothing, and can be repeated. It also works on a
full disk, if --archive names a file on another.

TIME is a span back from now (90d), a date (its start), or a timestamp. The
bot prunes daily by the setting "retention", which is 30d for a SQLite log.`,
		Example: `  veratown prune --before 90d
  veratown prune --before 2026-01-01 --archive 2025.jsonl.gz`,
		RunE: func(cmd *cobra.Command, _ []string) error { return runPrune(cmd, f) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.before, "before", "", "prune the events before `TIME`")
	flags.StringVar(&f.archive, "archive", "", "write them to `FILE` (default: a new one in the town's archive directory)")
	f.town.register(cmd, "prune")
	flags.BoolVar(&f.utc, "utc", false, "read TIME in UTC, not in this machine's zone")
	flags.BoolVar(&f.json, "json", false, "print the result as JSON")
	return cmd
}

func (f pruneFlags) cut(cmd *cobra.Command, now time.Time) (cut archive.Cut, err error) {
	if f.before == "" {
		return cut, usagef("say what to prune, as in --before 90d")
	}
	if f.utc {
		now = now.UTC()
	}
	when, err := parsePeriod(f.before, now)
	if err != nil {
		return cut, usagef("--before: %w", err)
	}
	if cut.Before = when.start; cut.Before.After(now) {
		return cut, usagef("--before: %s is in the future; to prune everything, write now", cut.Before.Format(time.DateTime))
	}
	if cmd.Flags().Changed("archive") {
		if f.archive == "" || f.archive == "-" {
			return cut, usagef("--archive needs the name of a file")
		}
		cut.Archive, err = filepath.Abs(f.archive) // a running bot has a directory of its own
	}
	return cut, err
}

func runPrune(cmd *cobra.Command, f pruneFlags) error {
	cut, err := f.cut(cmd, time.Now())
	if err != nil {
		return err
	}
	cfg, err := f.town.load(cmd)
	if err != nil {
		return err
	}
	// Pruning writes before it frees, and the disk may be full.
	if diskspace.Release(cfg.Data) {
		defer func() { _ = diskspace.Reserve(cfg.Data) }() // the bot tries again
	}
	// A mistyped directory must not become a new town.
	log, err := app.OpenReader(cmd.Context(), cfg)
	if err != nil {
		return err
	}
	_ = log.Close()
	pruned, err := control.Prune.Do(cmd.Context(), app.Target(cfg), cut)
	switch out, before := cmd.OutOrStdout(), cut.Before.Format("2006-01-02 15:04:05 MST"); {
	case err != nil:
		return inertError{err}
	case f.json:
		return json.NewEncoder(out).Encode(pruned)
	case pruned.Archive == "":
		fmt.Fprintf(out, "Nothing to prune: the log has no events from before %s.\n", before)
	default:
		fmt.Fprintf(out, "Pruned %s from before %s.\nArchive: %s\n", pruned.Summary, before, pruned.Archive)
	}
	return nil
}
