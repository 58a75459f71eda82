package welcome

import (
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

// front moves the bot to the front of the room's order. A client sends /bot to each member in that
// order, and waits for over a second after 14 packets. Without a map the order is where members
// stand on the screen, so the bot leaves it alone.
type front struct {
	// settled is set once the bot has tried in this stay, or an admin has chosen an order.
	settled bool
}

func (f *front) observe(ctx feature.Context, o bc.Observation) {
	if _, reordered := o.Sync.(bc.ChatRoomSyncReorderPlayers); reordered {
		f.settled = true
	} else if o.Room == nil {
		f.settled = false
	}
	f.advance(ctx)
}

func (f *front) advance(ctx feature.Context) {
	if f.settled || !canAdvance(ctx.Room()) {
		return
	}
	f.settled = true
	ctx.Do(feature.Action{
		Kind: "room.swap", Summary: "move to the front of the room's order", Class: feature.Bulk,
		Prepare: func(room *bc.Room) (bc.Request, error) {
			if !canAdvance(room) {
				return nil, feature.ErrAlreadySatisfied
			}
			return bc.ChatRoomAdmin{Action: "Swap", TargetMemberNumber: room.Self, DestinationMemberNumber: room.Members[0].Number}, nil
		},
		Match: func(o bc.Observation) feature.Verdict {
			if _, reordered := o.Sync.(bc.ChatRoomSyncReorderPlayers); reordered && isFirst(o.Room) {
				return feature.Verdict{Status: events.Observed, Shows: "the bot first"}
			}
			return feature.Verdict{}
		},
	}, nil)
}

func canAdvance(room *bc.Room) bool {
	return room.HasMap() && room.IsAdmin(room.Self) && room.Member(room.Self) != nil && !isFirst(room)
}

func isFirst(room *bc.Room) bool {
	return room != nil && len(room.Members) > 0 && room.Members[0].Number == room.Self
}
