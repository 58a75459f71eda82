package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"runtime/debug"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/custom"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/query/audit"
	"github.com/veratown-bot/veratown/internal/query/folds"
)

func newVerifyCommand() *cobra.Command {
	var from sourceFlags
	var head string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Check that a town's log is whole, and that all that is stored agrees with it",
		Long: `Verify reads a town's log and archives, whether or not the bot runs. It checks the
hash chain, that no position or version is missing, that each action and route
begins and ends as it must, that credits are conserved, and that the stored
journal, rooms and balances equal a fresh fold. It names the first bad position,
and exits 1 if anything is wrong or could not be checked.

Whoever can write the log can also cut it short, or rewrite it and its hashes.
Keep the head hash somewhere else, and give it to --head later: that proves that
nothing up to it has changed.`,
		Example: `  veratown verify
  veratown verify --data ./data --head "$(cat last-head.txt)"
  veratown verify --from-file town.jsonl.gz --json`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			kept := keptHash.FindStringSubmatch(strings.ToLower(head))
			if kept == nil && cmd.Flag("head").Changed {
				return usagef("--head: %.80q is not a hash; give all 64 digits that verify printed", head)
			} else if kept != nil {
				head = kept[1]
			}
			return runVerify(cmd, from, head, asJSON)
		},
	}
	cmd.Flags().SortFlags = false
	from.register(cmd)
	cmd.Flags().StringVar(&head, "head", "", "also check that `HASH`, printed by an earlier run, is in the chain")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the result as one JSON object")
	return cmd
}

// keptHash matches a hash, also in quotes or in the line that verify printed.
var keptHash = regexp.MustCompile(`^\W*(?:head\W+)?([0-9a-f]{64})\W*(?:at position.*\s*)?$`)

// A verification is the result of the command.
type verification struct {
	OK bool `json:"ok"`
	audit.Report
	// Missing says why the events up to Pruned were not read.
	Missing string `json:"missing,omitempty"`
	// Fault is the log's or, if that is sound, the first of the projections'.
	Fault       *audit.Fault       `json:"fault,omitempty"`
	Projections []projectionResult `json:"projections,omitempty"`
}

type projectionResult struct {
	Name       string       `json:"name"`
	Checkpoint uint64       `json:"checkpoint"`
	Fault      *audit.Fault `json:"fault,omitempty"`
	Unchecked  string       `json:"unchecked,omitempty"`
}

func runVerify(cmd *cobra.Command, from sourceFlags, head string, asJSON bool) error {
	src, err := from.open(cmd)
	if err != nil {
		return err
	}
	defer src.close()
	// Little is live and much is garbage, so collecting less often is cheap, and
	// leaves the second core to the check.
	defer debug.SetGCPercent(debug.SetGCPercent(300))
	v, err := verifySource(cmd.Context(), src, head)
	if err != nil {
		return err
	}
	if from.file != "" && v.OK && v.Head.Position == 0 {
		return errors.New("the file holds no events; the export that wrote it may have failed")
	}
	if asJSON {
		err = printInertJSON(cmd.OutOrStdout(), v)
	} else {
		err = v.print(cmd.OutOrStdout())
	}
	if err == nil && !v.OK {
		return errSilent
	}
	return err
}

func verifySource(ctx context.Context, src *source, head string) (v verification, err error) {
	catalog, err := events.NewCatalog(actors.EventTypes(custom.Features(ctx)...)...)
	if err != nil {
		return v, err
	}
	gap, err := src.gap(ctx)
	if err != nil {
		return v, err
	} else if gap.Damaged {
		return v, inertError{errors.New(gap.Why)}
	}
	v.Missing = gap.Why
	options := audit.Options{Head: head, Excerpt: src.sequential}
	var checker *folds.Checker
	var unfoldable error // the log's own check says more of a damaged base
	if src.store != nil {
		base, err := events.BaseOf(ctx, src.log)
		if err != nil {
			return v, err
		}
		now, err := latestTime(ctx, src.log)
		if err != nil {
			return v, err
		}
		checker, unfoldable = folds.NewChecker(ctx, src.log, src.store, base, now)
	}
	if checker != nil {
		options.Fold = func(_ context.Context, batch []events.Event) error {
			for _, e := range batch {
				checker.Apply(e)
			}
			return nil
		}
	}

	v.Report, err = audit.Verify(ctx, src.log, catalog, options)
	switch {
	case errors.As(err, &v.Fault):
		return v, nil
	case err != nil && v.Head.Position > 0 && ctx.Err() == nil:
		return v, fmt.Errorf("the log is sound up to position %d, but then: %w", v.Head.Position, err)
	case err != nil || unfoldable != nil:
		return v, errors.Join(err, unfoldable)
	}
	v.OK = true
	if checker != nil {
		for _, verdict := range checker.Finish() {
			v.add(verdict)
		}
	}
	return v, ctx.Err()
}

func (v *verification) add(verdict folds.Verdict) {
	p := projectionResult{Name: verdict.Projection, Checkpoint: verdict.Checkpoint}
	if d := verdict.Difference; d != nil {
		v.OK, p.Fault = false, &audit.Fault{Position: d.Position, Rule: audit.Projection, Problem: d.What}
		if v.Fault == nil || d.Position < v.Fault.Position {
			v.Fault = p.Fault
		}
	} else if verdict.Skipped != nil && !errors.Is(verdict.Skipped, fs.ErrNotExist) {
		v.OK, p.Unchecked = false, verdict.Skipped.Error()
	}
	v.Projections = append(v.Projections, p)
}

func (v verification) print(w io.Writer) error {
	out := bufio.NewWriter(w)
	row := func(name, format string, args ...any) {
		fmt.Fprintf(out, "%-9s %s\n", name, inertText(fmt.Sprintf(format, args...)))
	}
	logAtFault := v.Fault != nil && v.Fault.Rule != audit.Projection
	switch {
	case logAtFault:
		row("log", "%v", v.Fault)
	case v.Head.Position == v.Pruned:
		row("log", "no events")
	default:
		row("log", "events %d to %d are whole, chained and in order", v.Pruned+1, v.Head.Position)
		row("credits", "the members hold %d, just what the house has paid out", v.Credits)
	}
	if v.Unvouched && !logAtFault {
		row("pruned", "up to position %d; what stands in for that is not checked: join this file to the archives before it", v.Pruned)
	} else if v.Pruned > 0 && !logAtFault {
		row("pruned", "up to position %d, and the chain vouches for what stands in for that", v.Pruned)
	}
	if v.Missing != "" {
		row("missing", "%s", v.Missing)
	}
	if v.Open > 0 && !logAtFault {
		row("open", "actions, routes and reservations: %d; the bot is running, or its next start ends them", v.Open)
	}
	if v.Unknown > 0 {
		row("unknown", "events of types that this version lacks, checked only as links of the chain: %d", v.Unknown)
	}
	for _, p := range v.Projections {
		switch {
		case p.Fault != nil:
			row(p.Name, "%v", p.Fault)
		case p.Unchecked != "":
			row(p.Name, "not checked: %s", p.Unchecked)
		case p.Checkpoint <= v.Pruned:
			row(p.Name, "nothing is stored, so the log alone answers")
		default:
			row(p.Name, "equal to a fresh fold, up to position %d", p.Checkpoint)
		}
	}
	if v.Kept > 0 {
		row("kept", "the hash is that of position %d, so nothing up to there has changed", v.Kept)
	}
	if v.Head.Position > 0 {
		name := "head"
		if logAtFault && v.Fault.Rule != audit.KeptHead && v.Fault.Rule != audit.Pruning {
			name = "last good"
		}
		row(name, "%s at position %d", v.Head.Hash, v.Head.Position)
	}
	fmt.Fprintf(out, "\n%s\n", v.conclusion())
	return out.Flush()
}

func (v verification) conclusion() string {
	switch f := v.Fault; {
	case v.OK:
		return "OK."
	case f == nil:
		return "INCOMPLETE. The log is sound, but not all that is stored could be compared with it."
	case f.Rule == audit.Projection && f.Position > v.Head.Position:
		return fmt.Sprintf("FAILED at position %d. The projections have seen events that the log lacks: it was cut short, or restored from a backup.", v.Head.Position+1)
	case f.Rule == audit.Projection:
		return fmt.Sprintf(`FAILED at position %d. Either a projection was changed, or the log was rewritten. Check the log with --head; then "veratown rebuild" mends the projections.`, f.Position)
	case f.Position == 0:
		return "FAILED."
	default:
		return fmt.Sprintf("FAILED at position %d. Keep a copy of the log as it is, and compare it with a backup.", f.Position)
	}
}

// latestTime returns now, or the time of the log's last event if a clock that was
// ahead made that later. The journal has then expired by that clock.
func latestTime(ctx context.Context, log events.Reader) (time.Time, error) {
	head, err := log.Head(ctx)
	if err != nil {
		return time.Time{}, err
	}
	for e, err := range log.Read(ctx, head.Position) {
		if err == nil && e.Time.After(time.Now()) { // the check itself reports an event that can't be read
			return e.Time, nil
		}
	}
	return time.Now(), nil
}
