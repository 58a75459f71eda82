package cli

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/internal/phrase"
	"github.com/veratown-bot/veratown/internal/query/folds"
	"github.com/veratown-bot/veratown/projections"
)

func newJournalCommand() *cobra.Command {
	var from sourceFlags
	var f filterFlags
	cmd := &cobra.Command{
		Use:   "journal",
		Short: "List what the bot tried to do, and how each attempt ended",
		Long: `Journal lists a town's actions, oldest first, whether or not the bot is running.
An action is one attempt to change or ask something in the game, such as a step
of a walk. Its time is that of the request, and its status is the latest. With
--follow, an action is printed again whenever it has changed. To learn more of
one, give its POS to "veratown explain".

It lists the last 30 days, unless --since or --until names an earlier time.
With --from-file, it lists every action in the file.

` + filterHelp,
		Example: `  veratown journal --member 1234 --since yesterday
  veratown journal --data ./data --status failed,timed_out_unobserved --follow
  veratown journal --from-file town.jsonl.gz --type map.step --json`,
		RunE: func(cmd *cobra.Command, _ []string) error { return runJournal(cmd, from, f) },
	}
	cmd.Flags().SortFlags = false
	from.register(cmd)
	f.register(cmd, "only this `KIND` of action, such as map.step or map")
	return cmd
}

func runJournal(cmd *cobra.Command, from sourceFlags, f filterFlags) error {
	ctx := cmd.Context()
	q, err := f.parse(cmd, time.Now(), from.roster(cmd))
	if err != nil {
		return err
	}
	src, err := from.open(cmd)
	if err != nil {
		return err
	}
	defer src.close()
	if err := src.notePruned(cmd, q); err != nil {
		return err
	}

	list := &listing[projections.Action]{
		out:    bufio.NewWriter(cmd.OutOrStdout()),
		keep:   q.Keeps,
		header: widened(f.wide, []string{"POS", "TIME", "ROOM", "KIND", "BY", "STATUS", "TOOK", "WHAT"}, "ID", "CORRELATION"),
		cells: func(a projections.Action) []string {
			took := ""
			if a.Finished.Position != 0 {
				took = a.Finished.Time.Sub(a.Requested.Time).String()
			}
			cells := []string{
				strconv.FormatUint(a.Requested.Position, 10), q.clock(a.Requested.Time), a.Room, a.Kind,
				q.names.requester(a.By), string(a.Status), took, q.names.Expand(describeAction(a)),
			}
			return widened(f.wide, cells, a.ID, a.Correlation)
		},
	}
	if f.json {
		list.json = func(a projections.Action) ([]byte, error) { line, err := json.Marshal(a); return inertJSON(line), err }
	}
	view := folds.NewJournalView(src.log, src.store, q.JournalQuery)
	if err := list.printAll(src.actions(ctx, q, view), q.last); err != nil {
		return err
	}
	if f.follow {
		return follow(ctx, func() error { return list.printAll(view.Changed(ctx), -1) })
	}
	if list.count == 0 && !f.json {
		fmt.Fprintln(cmd.ErrOrStderr(), q.nothingFound("actions"))
	}
	return nil
}

// actions yields those of view, after any that q asks for from before the journal's 30 days.
func (s *source) actions(ctx context.Context, q filter, view *folds.JournalView) iter.Seq2[projections.Action, error] {
	old, asked := q.Filter, cmp.Or(q.Since, q.Until)
	if s.store == nil || asked.IsZero() || !asked.Before(view.Since()) {
		return view.All(ctx)
	}
	if old.Until.IsZero() || old.Until.After(view.Since()) {
		old.Until = view.Since()
	}
	return func(yield func(projections.Action, error) bool) {
		spans, err := old.Spans(ctx, s.timeline())
		if err != nil {
			yield(projections.Action{}, err)
			return
		}
		for _, span := range spans {
			for a, err := range folds.ActionsIn(ctx, s.log, old.JournalQuery, span.First, span.Last) {
				if !yield(a, err) || err != nil {
					return
				}
			}
		}
		view.All(ctx)(yield)
	}
}

func describeAction(a projections.Action) string {
	text := a.Summary
	if a.Reason != "" {
		text += " (" + phrase.Words(a.Reason) + ")"
	}
	if a.Evidence != nil && a.Evidence.Shows != "" {
		text += "; BC showed " + a.Evidence.Shows
	}
	if a.LateEvidence != nil {
		text += "; seen " + a.SightedLate.Time.Sub(a.Finished.Time).String() + " after the wait had ended"
	}
	return text
}
