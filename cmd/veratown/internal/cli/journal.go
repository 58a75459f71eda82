package cli

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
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

The journal keeps 30 days. "veratown events" goes further back, and --from-file
lists every action in the file.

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

	if src.store != nil {
		asked, start := cmp.Or(q.Since, q.Until), projections.JournalStart(time.Now())
		if !asked.IsZero() && start.Sub(asked) > time.Hour { // "30d" has passed by now
			fmt.Fprintf(cmd.ErrOrStderr(), "The journal keeps 30 days, since %s. \"veratown events\" goes further back.\n", q.clock(start))
		}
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
	if err := list.printAll(view.All(ctx), q.last); err != nil {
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
