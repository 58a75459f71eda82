package actors

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/veratown-bot/veratown/actors/internal/connection"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// admins returns the room's configured admins, who are always trusted.
func (r Room) admins() []bc.MemberNumber { return slices.Concat(r.Settings.Admin, r.Upkeep.Admins) }

// Adopt takes the room that has the name of the town's room key for the town's, on
// behalf of by. It trusts admins, or if there are none those of the foreign room that
// the bot last found. Once that is durable, it returns those who were not trusted before.
func (t *Town) Adopt(ctx context.Context, by, key string, admins ...bc.MemberNumber) ([]bc.MemberNumber, error) {
	if t.env.LogDown.Load() {
		return nil, errors.New("the log can't be written just now, so nothing was adopted")
	}
	r := t.directory.Room(key)
	if r == nil {
		if len(admins) == 0 {
			return nil, fmt.Errorf("no bot runs room %s, so name the admins to trust, by their member numbers", key)
		}
		return admins, t.recordIn(ctx, by, events.RoomStream(key), coreevent.RoomAdopted{Admins: admins})
	}
	if why := r.Bot.Parked(); why != nil {
		return nil, fmt.Errorf("room %s is parked until the next start: %w", key, why)
	}
	answer, err := t.ask(ctx, r.Bot.Connection, func(reply runtime.Reply) any { return connection.Adopt{Admins: admins, By: by, Reply: reply} })
	trusted, _ := answer.([]bc.MemberNumber)
	return trusted, err
}
