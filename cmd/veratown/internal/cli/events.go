package cli

import (
	"bufio"
	"context"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/custom"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/search"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/query/audit"
)

func newEventsCommand() *cobra.Command {
	var from sourceFlags
	var f filterFlags
	cmd := &cobra.Command{
		Use:   "events",
		Short: "List what a town's log holds",
		Long: `Events lists a town's log, oldest first, whether or not the bot is running.
Into a file or a pipe, --json gives each event exactly as it is stored. To learn
more of an event, give its POS to "veratown explain".

` + filterHelp,
		Example: `  veratown events --member 1234 --since 2h
  veratown events --data ./data --type route --last 20 --follow
  veratown events --json | gzip > town.jsonl.gz
  veratown events --from-file town.jsonl.gz --since 2026-12-22 --until 2026-12-22`,
		RunE: func(cmd *cobra.Command, _ []string) error { return runEvents(cmd, from, f) },
	}
	cmd.Flags().SortFlags = false
	from.register(cmd)
	f.register(cmd, "only this `TYPE` of event, such as route.stopped or route")
	return cmd
}

func runEvents(cmd *cobra.Command, from sourceFlags, f filterFlags) error {
	ctx := cmd.Context()
	q, err := f.parse(cmd, time.Now(), from.roster(cmd))
	if err != nil {
		return err
	}
	catalog, err := events.NewCatalog(actors.EventTypes(custom.Features(ctx)...)...)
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
	scan, err := newEventScan(ctx, src, q.Filter)
	if err != nil {
		return err
	}

	list := &listing[events.Event]{out: bufio.NewWriter(cmd.OutOrStdout())}
	switch {
	case f.json && writesToTerminal(cmd.OutOrStdout()):
		list.json = func(e events.Event) ([]byte, error) { line, err := e.MarshalJSON(); return inertJSON(line), err }
	case f.json:
		list.json = events.Event.MarshalJSON
	default:
		list.header = widened(f.wide, []string{"POS", "TIME", "STREAM", "TYPE", "BY", "WHAT"}, "ID", "CORRELATION")
		list.cells = func(e events.Event) []string {
			what := q.names.Expand(search.Describe(catalog, e))
			cells := []string{strconv.FormatUint(e.Position, 10), q.clock(e.Time), e.Stream, e.Type, q.names.requester(e.By), what}
			return widened(f.wide, cells, e.ID, e.Correlation)
		}
	}
	if err := list.printAll(scan.more(ctx), q.last); err != nil {
		return err
	}
	if f.follow {
		return follow(ctx, func() error { return list.printAll(scan.more(ctx), -1) })
	}
	if list.count == 0 && !f.json {
		fmt.Fprintln(cmd.ErrOrStderr(), q.nothingFound("events"))
		if !slices.ContainsFunc(catalog.Types(), func(d events.Data) bool { return q.Types.Match(d.EventType()) }) {
			fmt.Fprintln(cmd.ErrOrStderr(), "No type of event that this version knows matches --type. Check its spelling.")
		}
	}
	return nil
}

// widened puts the extra cells of a wide table before the last one.
func widened(wide bool, cells []string, extra ...string) []string {
	if !wide {
		return cells
	}
	return slices.Insert(cells, len(cells)-1, extra...)
}

// An eventScan reads on through a log for the events that pass a filter.
type eventScan struct {
	matcher *search.Matcher
	log     events.Reader
	spans   []audit.Span // the last one has all that is yet to be logged
	next    uint64
}

func newEventScan(ctx context.Context, src *source, f search.Filter) (*eventScan, error) {
	s := &eventScan{matcher: f.Matcher(), log: src.log, spans: []audit.Span{audit.Everything}}
	if src.sequential || !f.Timed() {
		return s, nil
	}
	head, err := src.log.Head(ctx)
	if err != nil {
		return nil, err
	}
	if !f.Since.IsZero() {
		f.Since = f.Since.Add(-time.Hour) // the matcher must see the request of an action that ends in the period
	}
	s.spans, err = f.Spans(ctx, src.timeline())
	s.spans = append(s.spans, audit.Span{First: head.Position + 1, Last: audit.Everything.Last})
	return s, err
}

// more yields the matches that earlier calls have not.
func (s *eventScan) more(ctx context.Context) iter.Seq2[events.Event, error] {
	return func(yield func(events.Event, error) bool) {
		for _, span := range s.spans {
			if s.next > span.Last {
				continue
			}
			for e, err := range s.log.Read(ctx, max(s.next, span.First)) {
				if err != nil {
					yield(e, err)
					return
				}
				s.next = e.Position + 1
				if s.matcher.Matches(e) && !yield(e, nil) {
					return
				}
				if s.next > span.Last {
					break
				}
			}
		}
	}
}
