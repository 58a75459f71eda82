package demo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// A route is what the log says of one route.
type route struct {
	correlation string
	planned     int          // steps in all
	ahead       []grid.Point // those not yet confirmed
	observed    int          // step actions that ended observed, with evidence
	end         *events.RouteStopped
}

// confirmed returns an error unless r completed with every step observed.
func (r route) confirmed() error {
	switch {
	case r.end == nil:
		return errors.New("the walk has not ended")
	case r.end.Reason != events.Completed:
		return fmt.Errorf("the walk was not confirmed: it ended %s at %s", r.end.Reason, r.end.At)
	case r.planned == 0 || r.observed != r.planned || r.end.Steps != r.planned:
		return fmt.Errorf("the walk was not confirmed: %d of %d steps were observed", r.observed, r.planned)
	}
	return nil
}

// A ledger folds the log into each member's newest route. It is safe for
// concurrent use.
type ledger struct {
	log events.Reader
	// watch, if set, is shown each event.
	watch func(events.Event) error

	mu     sync.Mutex
	next   uint64
	routes map[string]route // by stream
	// crossings counts the changes of room that patrols have made.
	crossings int
}

// newLedger starts at the end of log: earlier runs prove nothing about this one.
func newLedger(ctx context.Context, log events.Reader) (*ledger, error) {
	head, err := log.Head(ctx)
	return &ledger{log: log, next: head.Position + 1, routes: map[string]route{}}, err
}

func (l *ledger) catchUp(ctx context.Context) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	for e, err := range l.log.Read(ctx, l.next) {
		if err != nil {
			return err
		}
		if err = l.apply(e); err == nil && l.watch != nil {
			err = l.watch(e)
		}
		if err != nil {
			return fmt.Errorf("event %d: %w", e.Position, err)
		}
		l.next = e.Position + 1
	}
	return nil
}

func (l *ledger) apply(e events.Event) error {
	if e.Type == "patrol.room_changed" {
		l.crossings++
	}
	r, known := l.routes[e.Stream]
	if e.Type == (events.RouteStarted{}).EventType() {
		r = route{correlation: e.Correlation}
	} else if !known {
		return nil
	}
	err := errors.Join(
		on(e, func(d coreevent.RouteChanged) { r.planned, r.ahead = r.observed+len(d.Tiles), d.Tiles }),
		on(e, func(coreevent.RouteStepped) { r.ahead = r.ahead[min(1, len(r.ahead)):] }),
		on(e, func(d events.RouteStopped) { r.end, r.ahead = &d, nil }),
		on(e, func(d coreevent.ActionFinished) {
			if e.Correlation == r.correlation && d.Status == events.Observed && d.Evidence != nil {
				r.observed++
			}
		}),
	)
	l.routes[e.Stream] = r
	return err
}

// on calls f with e's data, if that is a T.
func on[T events.Data](e events.Event, f func(T)) error {
	var data T
	if e.Type != data.EventType() {
		return nil
	}
	if err := json.Unmarshal(e.Data, &data); err != nil {
		return err
	}
	f(data)
	return nil
}

// routeOf returns member n's newest route in a room, or the zero route.
func (l *ledger) routeOf(room string, n bc.MemberNumber) route {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.routes[coreevent.MemberStream(room, n)]
}

// progress returns the position of the next event, and whether a route is under way.
func (l *ledger) progress() (next uint64, moving bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, r := range l.routes {
		moving = moving || r.end == nil
	}
	return l.next, moving
}

func (l *ledger) crossed() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.crossings
}

// until waits for member n to have a route in the square of which cond holds.
func (l *ledger) until(ctx context.Context, n bc.MemberNumber, cond func(route) bool) error {
	return poll(ctx, func() (bool, error) {
		err := l.catchUp(ctx)
		r := l.routeOf(roomKey, n)
		return r.correlation != "" && cond(r), err
	})
}

// tick is how often the demo looks for changes.
const tick = 50 * time.Millisecond

// poll calls done at every tick until it reports true or fails, or ctx ends.
func poll(ctx context.Context, done func() (bool, error)) error {
	for {
		ok, err := done()
		if ctx.Err() != nil {
			return context.Cause(ctx)
		} else if ok || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
		case <-time.After(tick):
		}
	}
}
