package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/custom"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/progress"
	"github.com/veratown-bot/veratown/internal/query/folds"
)

const (
	// frameTime is the shortest wait between two pictures, and longestPause the longest.
	frameTime    = 40 * time.Millisecond
	longestPause = 2 * time.Second
)

type replayFlags struct {
	source    sourceFlags
	room      string
	speed     float64
	json, utc bool
}

func newReplayCommand() *cobra.Command {
	var f replayFlags
	cmd := &cobra.Command{
		Use:   "replay (--at WHEN | --from WHEN [--to WHEN])",
		Short: "Show the rooms as they were at any moment, or play a stretch of time",
		Long: `Replay shows the town as its log saw it: each room's map, members, admins and
routes, and the balances. It sends nothing and writes nothing.

With --from it plays a stretch of time, with the events beside the map, and cuts
pauses to two seconds. Into a file or a pipe it prints the first moment, the
events and the last moment, and waits only if --speed is given. With --json it
prints a moment for each commit, with its events.

` + instantHelp + ` For --from,
a day stands for its start.`,
		Example: `  veratown replay --at "2026-12-22 18:30"
  veratown replay --at 812 --room plaza --json
  veratown replay --from 10m --to now --speed 8`,
		RunE: func(cmd *cobra.Command, _ []string) error { return runReplay(cmd, f) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	f.source.register(cmd)
	flags.String("at", "", "show the moment at `WHEN`")
	flags.String("from", "", "play from `WHEN`")
	flags.String("to", "", "play until `WHEN` (default: now)")
	flags.Float64Var(&f.speed, "speed", 1, "play `N` times as fast as it happened")
	flags.StringVar(&f.room, "room", "", "only the room with this `KEY`")
	flags.BoolVar(&f.json, "json", false, "print one JSON object for each moment")
	flags.BoolVar(&f.utc, "utc", false, "read and show times in UTC")
	return cmd
}

func (f replayFlags) parse(cmd *cobra.Command, now time.Time) (first, last instant, err error) {
	given := cmd.Flags().Changed
	switch {
	case given("at") && (given("from") || given("to") || given("speed")):
		err = usagef("--at shows one moment, and cannot be used with --from, --to or --speed")
	case !given("at") && !given("from"):
		err = usagef("say which moment to show, as in --at 2h or --at now, or where to play from, as in --from 10m")
	case !(f.speed > 0): // as NaN is not
		err = usagef("--speed must be more than 0")
	case given("room") && lowerTrim(f.room) == "":
		err = usagef("--room is empty")
	case given("at"):
		first, err = parseInstant(cmd, "at", now)
	default:
		if first, err = parseInstant(cmd, "from", now); err == nil {
			last, err = parseInstant(cmd, "to", now)
		}
		if err == nil && !last.before.IsZero() && last.before.Before(first.before) {
			err = errBackwards
		}
	}
	return first, last, err
}

var errBackwards = usagef("--from must not be after --to")

func runReplay(cmd *cobra.Command, f replayFlags) error {
	ctx, out := cmd.Context(), cmd.OutOrStdout()
	now, view := nowIn(f.utc)
	first, last, err := f.parse(cmd, now)
	if err == nil {
		err = parseFlag("room", f.room, &view.Room, parseRoomKey)
	}
	if err != nil {
		return err
	}
	catalog, err := events.NewCatalog(actors.EventTypes(custom.Features(cmd.Context())...)...)
	if err != nil {
		return err
	}
	ctx, found := progress.Step(ctx, "Searching the log")
	defer found()
	src, err := f.source.open(cmd)
	if err != nil {
		return err
	}
	defer src.close()
	m, err := src.momentAt(ctx, first, view)
	if err != nil {
		return err
	}
	view.names = f.source.roster(cmd)
	p := &projector{out: out, view: view, catalog: catalog, json: f.json, color: wantsColor(out)}
	if cmd.Flag("at").Changed {
		if err := checkRoom(m, view); err != nil {
			return err
		}
		return p.show(m)
	}

	end, err := src.momentAt(ctx, last, view)
	if err != nil {
		return err
	}
	if end.Head.Position < m.Head.Position {
		return errBackwards
	}
	if err := checkRoom(end, view); err != nil {
		return err
	}
	p.live = !f.json && writesToTerminal(out)
	if p.live || cmd.Flag("speed").Changed {
		p.speed = f.speed
		found() // a pause in the play is no wait
	}
	if err := p.play(ctx, src.log, m, end.Head.Position); err != nil && ctx.Err() == nil {
		return err
	}
	return nil // being interrupted is a normal way to stop
}

func checkRoom(m *folds.Moment, view filter) error {
	if view.Room == "" || m.Rooms[view.Room] != nil {
		return nil
	}
	known := cmp.Or(strings.Join(slices.Sorted(maps.Keys(m.Rooms)), ", "), "none")
	return inertError{fmt.Errorf("the log has no room %q %s; it has %s", view.Room, describeMoment(m, view), known)}
}

// play takes m on to a position, showing each commit in its time.
func (p *projector) play(ctx context.Context, log events.Reader, m *folds.Moment, end uint64) error {
	if err := p.show(m); err != nil || m.Head.Position == end {
		return err
	}
	var unshown []events.Event
	var last events.Event
	due := time.Now()
	for e, err := range log.Read(ctx, m.Head.Position+1) {
		if err != nil {
			return err
		}
		if last.Position != 0 && p.speed > 0 {
			due = due.Add(time.Duration(min(float64(max(e.Time.Sub(last.Time), 0))/p.speed, float64(longestPause))))
		}
		waits := time.Until(due) >= frameTime
		if waits || e.Commit != last.Commit {
			if err := p.step(m, unshown, waits); err != nil {
				return err
			}
			unshown = unshown[:0]
		}
		if waits {
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-time.After(time.Until(due)):
			}
		}
		if err := m.Apply(e); err != nil {
			return inertError{err}
		}
		if room := coreevent.StreamRoom(e.Stream); room == "" || p.view.Room == "" || room == p.view.Room {
			unshown = append(unshown, e)
		}
		last = e
		if e.Position == end {
			break
		}
	}
	if err := p.step(m, unshown, true); err != nil || p.live || p.json {
		return err
	}
	fmt.Fprintln(p.out)
	return p.show(m)
}
