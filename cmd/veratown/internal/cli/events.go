package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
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
	q, err := f.parse(cmd, time.Now())
	if err != nil {
		return err
	}
	catalog, err := events.NewCatalog(actors.EventTypes()...)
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
	search := &eventSearch{filter: q, log: src.log, aimed: make(map[string]bool)}
	if search.next, err = src.seek(ctx, search.earliest()); err != nil {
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
			cells := []string{strconv.FormatUint(e.Position, 10), q.clock(e.Time), e.Stream, e.Type, e.By, describeEvent(catalog, e)}
			return widened(f.wide, cells, e.ID, e.Correlation)
		}
	}
	if err := list.printAll(search.more(ctx), q.last); err != nil {
		return err
	}
	if f.follow {
		return follow(ctx, func() error { return list.printAll(search.more(ctx), -1) })
	}
	if list.count == 0 && !f.json {
		fmt.Fprintln(cmd.ErrOrStderr(), q.nothingFound("events"))
		if !slices.ContainsFunc(catalog.Types(), func(d events.Data) bool { return q.types.match(d.EventType()) }) {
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

// describeEvent falls back on the data itself, so that an audit hides nothing
// that another version wrote.
func describeEvent(catalog *events.Catalog, e events.Event) string {
	data, err := catalog.Decode(e)
	if err != nil {
		return fmt.Sprintf("Not known to this version: %.200s", e.Data)
	}
	return data.Describe()
}

// An eventSearch reads on through a log for the events that pass a filter.
type eventSearch struct {
	filter
	log   events.Reader
	next  uint64
	aimed map[string]bool // the actions that target the filter's member, by ID
}

// earliest returns a time before which no event matters to the search.
func (s *eventSearch) earliest() time.Time {
	// The margin takes in the request of an action that ends inside the range,
	// and a clock that was set back between making an ID and storing it.
	const margin = time.Hour
	t := s.Since
	if made, ok := events.IDTime(s.Correlation); ok && made.After(t) {
		t = made
	}
	if t.IsZero() {
		return t
	}
	return t.Add(-margin)
}

// more yields the matches that earlier calls have not.
func (s *eventSearch) more(ctx context.Context) iter.Seq2[events.Event, error] {
	return func(yield func(events.Event, error) bool) {
		for e, err := range s.log.Read(ctx, s.next) {
			if err != nil {
				yield(e, err)
				return
			}
			if !s.Until.IsZero() && !e.Time.Before(s.Until) {
				return
			}
			s.next = e.Position + 1
			if s.matches(e) && !yield(e, nil) {
				return
			}
		}
	}
}

func (s *eventSearch) matches(e events.Event) bool {
	return (s.Member == 0 || s.concernsMember(e)) && // first, as it must see every event
		!e.Time.Before(s.Since) &&
		(s.Room == "" || events.StreamRoom(e.Stream) == s.Room) &&
		(s.By == "" || e.By == s.By) &&
		(s.Correlation == "" || e.Correlation == s.Correlation) &&
		s.streams.match(e.Stream) && s.types.match(e.Type) &&
		(len(s.Statuses) == 0 || slices.Contains(s.Statuses, statusGiven(e)))
}

// concernsMember goes by the names of fields, which every feature's events
// share, so that it also works for types that this version doesn't know.
func (s *eventSearch) concernsMember(e events.Event) bool {
	var about struct {
		Member, Target bc.MemberNumber
		Action         string
	}
	_ = json.Unmarshal(e.Data, &about) // a field of another type is not about a member
	if about.Target == s.Member {
		s.aimed[e.ID] = true
	}
	kind, _, _ := strings.Cut(e.Stream, "/")
	personal := kind == "member" || kind == "person" || kind == "wallet"
	return about.Member == s.Member || about.Target == s.Member || s.aimed[about.Action] ||
		e.By == events.ByMember(s.Member) ||
		personal && strings.HasSuffix(e.Stream, "/"+strconv.Itoa(int(s.Member)))
}

// statusGiven returns the status that e gives an action, if any.
func statusGiven(e events.Event) events.Status {
	var finished events.ActionFinished
	switch e.Type {
	case events.ActionRequested{}.EventType():
		return events.Requested
	case events.ActionDispatched{}.EventType():
		return events.Dispatched
	case finished.EventType():
		_ = json.Unmarshal(e.Data, &finished) // unreadable data has no status
	}
	return finished.Status
}
