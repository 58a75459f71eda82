package actors

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// History answers the chat commands that show the past. It is called off the
// actors' goroutines, and nothing is ever decided from it. Each method returns
// at most limit results, oldest first, that are current as of the call.
//
// Package projections implements it, and it may gain methods.
type History interface {
	// Routes returns the route.started event of a member's last routes in a room,
	// each followed by its route.stopped if it has ended.
	Routes(ctx context.Context, room string, member bc.MemberNumber, limit int) ([]events.Event, error)
	// Credits returns the last wallet.moved events that have an entry for a member.
	Credits(ctx context.Context, member bc.MemberNumber, limit int) ([]events.Event, error)
}

// logTail is the History of a town that has no projections.
type logTail struct{ log events.Reader }

// tailEvents is how far back a logTail looks.
const tailEvents = 100_000

func (t logTail) Routes(ctx context.Context, room string, member bc.MemberNumber, limit int) ([]events.Event, error) {
	stream := coreevent.MemberStream(room, member)
	return t.last(ctx, limit, func(e events.Event) (begins, belongs bool) {
		ours := e.Stream == stream
		return ours && e.Type == events.RouteStarted{}.EventType(), ours && e.Type == events.RouteStopped{}.EventType()
	})
}

func (t logTail) Credits(ctx context.Context, member bc.MemberNumber, limit int) ([]events.Event, error) {
	return t.last(ctx, limit, func(e events.Event) (begins, belongs bool) {
		var moved events.CreditsMoved
		return e.Type == moved.EventType() && json.Unmarshal(e.Data, &moved) == nil &&
			slices.ContainsFunc(moved.Entries, func(entry events.Entry) bool { return entry.Member == member }), false
	})
}

// last returns the events of the last results, each being an event that begins
// one and those that belong to it.
func (t logTail) last(ctx context.Context, limit int, judge func(events.Event) (begins, belongs bool)) ([]events.Event, error) {
	head, err := t.log.Head(ctx)
	if err != nil {
		return nil, err
	}
	var results [][]events.Event
	for e, err := range t.log.Read(ctx, max(head.Position, tailEvents)-tailEvents+1) {
		if err != nil {
			return nil, err
		}
		if begins, belongs := judge(e); begins {
			results = append(results, []events.Event{e})
			results = results[max(0, len(results)-limit):]
		} else if n := len(results); belongs && n > 0 {
			results[n-1] = append(results[n-1], e)
		}
	}
	return slices.Concat(results...), nil
}
