// Package members fires the triggers for what members do: they come and go, act, change
// their looks and roll dice. All but coming and going is their client's own claim.
package members

import (
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

const (
	onArrive     = "arrive"
	onDepart     = "depart"
	onActivity   = "activity"
	onItem       = "item"
	onPose       = "pose"
	onExpression = "expression"
	onDice       = "dice"
)

var triggers = []feature.Trigger{
	{Name: onArrive, Summary: "joins the room, once their client has loaded it."},
	{Name: onDepart, Summary: "leaves the room."},
	{Name: onActivity, Usage: "[<name>…]", Parse: parseActivities, Summary: "does or undergoes an activity, or one of these, such as Nod. Its name is {text}."},
	{Name: onItem, Usage: "[<group>[/<asset>]…]", Parse: parseItems, Summary: "has an item put on, changed or taken off, or one of these, such as Hat. The new one's name is {text}."},
	{Name: onPose, Usage: "[<pose>…]", Parse: parsePoses, Summary: "changes their pose, or takes one of these, such as Kneel. The new one is {text}."},
	{Name: onExpression, Usage: "[<group>[/<name>]…]", Parse: parseExpressions, Summary: "changes an expression, or shows one of these, such as Eyes/Closed. Its name is {text}."},
	{Name: onDice, Usage: "[<kind>] [<total>]", Parse: parseDice, Summary: "rolls dice or flips a coin, or just so, such as 2d6 7 or coin heads. The result is {text}."},
}

type members struct {
	state *state
	// current is set while the state agrees with the newest room.
	current bool
	// loading holds the joiners whose arrival waits for their client.
	loading map[bc.MemberNumber]joiner
	// dressed holds when the town last changed each member's looks.
	dressed map[bc.MemberNumber]time.Time
}

// New returns the feature.
func New() feature.Feature {
	m := &members{state: &state{}, loading: map[bc.MemberNumber]joiner{}, dressed: map[bc.MemberNumber]time.Time{}}
	return feature.Feature{
		Name: "members", Summary: "Notices what members do, for rules.", AlwaysOn: true,
		Triggers: triggers, Events: []events.Data{Came{}, Went{}}, State: m.state, Observe: m.observe,
	}
}

func (m *members) observe(ctx feature.Context, o bc.Observation) {
	m.followRoster(ctx, o)
	arrived := m.noticeLoad(ctx, o.Sync)
	switch s := o.Sync.(type) {
	case bc.ChatRoomMessage:
		if isGuest(ctx, o.Room, s.Sender) {
			noticeDeed(ctx, o.Room, s)
		}
	case bc.ChatRoomSyncItem:
		m.noticeLooks(ctx, o, s.Item.Target, s.Source)
	case bc.ChatRoomSyncPose:
		m.noticeLooks(ctx, o, s.MemberNumber, s.MemberNumber)
	case bc.ChatRoomSyncExpression:
		m.noticeLooks(ctx, o, s.MemberNumber, s.MemberNumber)
	case bc.ChatRoomSyncCharacter:
		m.noticeLooks(ctx, o, s.Character.MemberNumber, s.SourceMemberNumber)
	case bc.ChatRoomSyncSingle:
		if !arrived { // a client that has loaded says how the member looked all along
			m.noticeLooks(ctx, o, s.Character.MemberNumber, s.SourceMemberNumber)
		}
	}
}

// isGuest reports whether n is in the room, and is not of the town's own accounts.
func isGuest(ctx feature.Context, room *bc.Room, n bc.MemberNumber) bool {
	return room.Member(n) != nil && n != room.Self && !ctx.Ours(n)
}
