package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/query/folds"
)

const instantHelp = `WHEN is a position in the log, as "veratown events" shows it, or a time: now, a
span before now (90s, 2h, 3d), a timestamp (2026-12-25 18:30), or a day (today,
yesterday, 2026-12-25), which stands for its end. Times are read and shown in
this computer's zone, unless they name an offset or --utc is given.`

// An instant is a place in a log: after the last event before a time, or else
// after the one at a position. The zero instant is the log's end.
type instant struct {
	before   time.Time
	position *uint64
}

// parseInstant reads a flag that holds a WHEN. For --from, a day stands for its start.
func parseInstant(cmd *cobra.Command, name string, now time.Time) (instant, error) {
	flag := cmd.Flag(name)
	text := config.Unquote(flag.Value.String())
	if !flag.Changed || strings.EqualFold(text, "now") {
		return instant{}, nil
	}
	if n, err := strconv.ParseUint(text, 10, 63); err == nil {
		return instant{position: &n}, nil
	}
	p, err := parsePeriod(text, now)
	switch {
	case err != nil:
		return instant{}, usagef("--%s: %w, or a position such as 812", name, err)
	case name == "from":
		return instant{before: p.start}, nil
	case p.start.Equal(p.end):
		return instant{before: p.end.Add(time.Nanosecond)}, nil
	}
	return instant{before: p.end}, nil
}

// positionOf returns the position of the last event up to an instant.
func (s *source) positionOf(ctx context.Context, at instant, view filter) (uint64, error) {
	if at.position != nil {
		return *at.position, nil
	}
	if at.before.IsZero() {
		head, err := s.log.Head(ctx)
		return head.Position, err
	}
	position, err := s.timeline().Before(ctx, at.before)
	if !errors.Is(err, events.ErrPruned) {
		return position, err
	}
	base, err := events.BaseOf(ctx, s.log)
	return 0, cmp.Or(err, fmt.Errorf("%w: the earliest moment left is position %d, at %s; --from-file reads an archive",
		events.ErrPruned, base.Head.Position, view.clock(base.Time)))
}

func (s *source) momentAt(ctx context.Context, at instant, view filter) (*folds.Moment, error) {
	position, err := s.positionOf(ctx, at, view)
	if err != nil {
		return nil, err
	}
	m, err := folds.MomentAt(ctx, s.log, s.store, position)
	if err != nil {
		return nil, inertError{err}
	}
	return m, nil
}

// nowIn returns the time in the zone in which a command reads and shows times.
func nowIn(utc bool) (time.Time, filter) {
	now := time.Now()
	if utc {
		now = now.UTC()
	}
	return now, filter{zone: now.Location()}
}

func describeMoment(m *folds.Moment, view filter) string {
	if m.Head.Position == 0 {
		return "before the log's first event"
	}
	return fmt.Sprintf("at position %d, %s", m.Head.Position, view.clock(m.Time))
}
