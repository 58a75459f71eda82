// Package loggen makes valid logs of any length, for tests and benchmarks. A log
// is one run of a busy room, at about ten events a second: people come, go and
// walk about, admins move them, and credits change hands.
package loggen

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/events"
)

const (
	// Room is the key of the log's one room.
	Room = "plaza"
	// MinEvents is the length of the shortest log.
	MinEvents = 50

	largestCommit = 500
)

// Options describe a log. Equal options with an End give equal logs.
type Options struct {
	Seed uint64
	// Events is the log's exact length, or MinEvents if that is more.
	Events int
	// End is the time of the last event. The default is now.
	End time.Time
	// Commit is the least number of events in each commit but the last. The
	// default is a thousandth of the log, up to 500, since each append waits for
	// the disk. With 1, each commit is one actor's turn.
	Commit int
}

// Commits yields the log's commits in order. The log ends with an orderly stop.
func Commits(o Options) iter.Seq[[]events.Event] {
	o.Events = max(o.Events, MinEvents)
	o.Commit = cmp.Or(o.Commit, min(o.Events/1000+1, largestCommit))
	if o.End.IsZero() {
		o.End = time.Now()
	}
	return func(yield func([]events.Event) bool) {
		// A rehearsal, which encodes nothing, tells how long the run lasts.
		rehearsal := newTown(o, time.Time{})
		rehearsal.play(func() bool { return true })

		t := newTown(o, o.End.UTC().Truncate(time.Millisecond).Add(-rehearsal.now))
		t.versions = map[string]uint64{}
		finished := t.play(func() bool {
			commit := t.commit
			if len(commit) < o.Commit {
				return true
			}
			t.commit = nil
			return yield(commit)
		})
		if finished && len(t.commit) > 0 {
			yield(t.commit)
		}
	}
}

// Events returns the whole log.
func Events(o Options) []events.Event { return slices.Concat(slices.Collect(Commits(o))...) }

// Write appends the log to an empty one.
func Write(ctx context.Context, log events.Log, o Options) error {
	for commit := range Commits(o) {
		if err := log.Append(ctx, commit); err != nil {
			return fmt.Errorf("write a generated log: %w", err)
		}
	}
	return nil
}
