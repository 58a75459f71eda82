package scenery

import (
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/events"
)

const (
	// gatherTime lets commands that are given together share an update.
	gatherTime = 20 * time.Millisecond
	// restTime is the least between two updates, since members are shown every one.
	restTime = 500 * time.Millisecond
	// maxWaiting bounds the commands in a line.
	maxWaiting = 200
)

// A request is one command that waits for an update of the room.
type request[A any] struct {
	args  A
	by    feature.Caller
	cause feature.Cause
	// refuse ends the command.
	refuse func(error)
}

// A line has one update under way at a time, and all that comes meanwhile goes into the
// next. So however many commands wait, a door's update has at most one of a line's before it.
type line[A any] struct {
	// write makes one update for all these requests, and calls over when another may follow.
	write   func(ctx feature.Context, all []request[A], over func())
	waiting []request[A]
	// woken asks for a write even if no request waits.
	busy, woken bool
}

func (l *line[A]) add(ctx feature.Context, by feature.Caller, args A, refuse func(error)) error {
	if err := ctx.CanEdit(); err != nil {
		return err
	} else if len(l.waiting) >= maxWaiting {
		return feature.Refuse(feature.QueueFull, "%d changes of the room are waiting already.", maxWaiting)
	}
	l.waiting = append(l.waiting, request[A]{args, by, ctx.Cause(), refuse})
	l.wake(ctx)
	return nil
}

func (l *line[A]) wake(ctx feature.Context) {
	l.woken = true
	if !l.busy {
		l.busy = true
		ctx.After(gatherTime, func() { l.flush(ctx) })
	}
}

// putBack gives requests that a write has left their place at the head of the line.
func (l *line[A]) putBack(all []request[A]) { l.waiting = slices.Concat(all, l.waiting) }

func (l *line[A]) flush(ctx feature.Context) {
	var all []request[A]
	for _, r := range l.waiting {
		if err := mayEdit(ctx, r.by); err != nil {
			r.refuse(err)
		} else {
			all = append(all, r)
		}
	}
	l.waiting, l.busy, l.woken = nil, all != nil || l.woken, false
	cause := ctx.Cause()
	if all != nil {
		cause = all[0].cause
	}
	if l.busy {
		ctx.Under(cause, func() {
			l.write(ctx, all, func() { ctx.After(restTime, func() { l.flush(ctx) }) })
		})
	}
}

func mayEdit(ctx feature.Context, by feature.Caller) error {
	err := ctx.CanEdit()
	if err == nil && by.Member != 0 && !ctx.Room().IsAdmin(by.Member) {
		return feature.Refuse(string(events.Unauthorized), "%s is no longer a room admin.", by.Member)
	}
	return err
}
