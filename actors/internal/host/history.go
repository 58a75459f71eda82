package host

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/secretstake"
)

const (
	lookupTime = 5 * time.Second
	// maxLookups bounds one feature's queries under way.
	maxLookups = 20
)

// History is the town's read-only view of its past; see the exported one in package actors.
type History interface {
	Routes(ctx context.Context, room string, member bc.MemberNumber, limit int) ([]events.Event, error)
	Credits(ctx context.Context, member bc.MemberNumber, limit int) ([]events.Event, error)
}

// History runs its query off the actor.
func (in *instance) History(q feature.Query, then func([]events.Event, error)) {
	if in.lookups >= maxLookups {
		then(nil, feature.Refuse("busy", "Too many are asking about the past just now. Try again in a moment."))
		return
	}
	in.lookups++
	history, room := in.host.History, in.host.Key
	in.sh.Go(lookupTime, func(ctx context.Context) any {
		found, err := query(ctx, history, room, q)
		if err != nil {
			return err
		}
		return found
	}, func(result any) {
		in.lookups--
		if found, ok := result.([]events.Event); ok {
			then(found, nil)
			return
		}
		in.Logger().Warn("a query of the past failed", "error", result)
		then(nil, feature.Refuse("history_unavailable", "I can't read the history just now. Try again later."))
	})
}

func query(ctx context.Context, history History, room string, q feature.Query) ([]events.Event, error) {
	if q.Routes {
		return history.Routes(ctx, room, q.Member, q.Limit)
	}
	// It looks back until the list is full, since a short one would show that something was left out.
	for limit := q.Limit; ; limit *= 4 {
		found, err := history.Credits(ctx, q.Member, limit)
		if err != nil || q.Own {
			return found, err
		}
		all := len(found) < limit
		found = slices.DeleteFunc(found, func(e events.Event) bool {
			var moved events.CreditsMoved
			return json.Unmarshal(e.Data, &moved) == nil && secretstake.Is(moved)
		})
		if all || len(found) >= q.Limit {
			return found[max(0, len(found)-q.Limit):], nil
		}
	}
}
