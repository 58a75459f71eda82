package actors

import (
	"context"
	"fmt"

	"github.com/veratown-bot/veratown/actors/internal/connection"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
)

// LendAccount logs a room's bot out, so that the movement checks can use its account. To the
// room it is a lost link, and the bot comes back when giveBack is called. Loans must not overlap.
func (t *Town) LendAccount(ctx context.Context, key string) (giveBack func(), err error) {
	r := t.directory.Room(key)
	if r == nil {
		return nil, fmt.Errorf("no bot runs room %s", key)
	}
	if why := r.Bot.Parked(); why != nil {
		return nil, fmt.Errorf("room %s is parked until the next start: %w", key, why)
	}
	giveBack = func() { r.Bot.Connection.Tell(connection.Reclaim{}) }
	if _, err := t.ask(ctx, r.Bot.Connection, func(reply runtime.Reply) any { return connection.Lend{Reply: reply} }); err != nil {
		giveBack() // the request may still be served
		return nil, err
	}
	return giveBack, nil
}
