// Package friends returns friend requests, so that members can beep the bot.
package friends

import (
	"maps"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
)

const (
	// request is the hidden message that asks for a friendship, and also accepts one.
	request    = "ChatRoomFriendRequestAdd"
	maxFriends = 2000
	listFull   = "friend_list_full"
	// pause is the least time between two tries for one member.
	pause = time.Minute
)

type friends struct {
	tried map[bc.MemberNumber]time.Time
}

// New returns the feature.
func New() feature.Feature {
	f := &friends{tried: map[bc.MemberNumber]time.Time{}}
	return feature.Feature{
		Name:    "friends",
		Summary: "Accepts friend requests, so that members can send commands by beep.",
		Observe: f.observe,
	}
}

// observe returns a friend request. It ignores one from a member who is a friend
// already, because two bots would otherwise answer each other for ever.
func (f *friends) observe(ctx feature.Context, o bc.Observation) {
	m, ok := o.Sync.(bc.ChatRoomMessage)
	n := m.Sender
	if !ok || m.Type != bc.Hidden || m.Content != request || o.Room.Member(n) == nil || n == o.Room.Self || o.Room.IsFriend(n) {
		return
	}
	maps.DeleteFunc(f.tried, func(_ bc.MemberNumber, at time.Time) bool { return ctx.Now().Sub(at) >= pause })
	if _, recently := f.tried[n]; recently {
		return
	}
	f.tried[n] = ctx.Now()
	feature.Dispatch(ctx, add(n), func(o feature.Outcome) {
		switch {
		case o.Sent:
			_ = feature.Say(ctx, feature.Message{Type: bc.Hidden, To: n, Text: request}, nil) // it is well formed
		case o.Reason == listFull:
			ctx.Tell(n, "%v", o.Err)
		default:
			delete(f.tried, n)
		}
	})
}

// add puts n on the friend list. It builds the new list just before the write, so
// that no earlier addition is lost.
func add(n bc.MemberNumber) feature.Send {
	return feature.Send{
		Kind: "friend.add", Target: n, Summary: "add " + n.String() + " to the friend list", ReadBack: readBack(n),
		Prepare: func(room *bc.Room) (bc.Request, error) {
			if room.IsFriend(n) {
				return nil, feature.ErrAlreadySatisfied
			} else if len(room.Friends) >= maxFriends {
				return nil, feature.Refuse(listFull, "My friend list is full, so I can't add you. Commands still work as /bot help.")
			}
			return bc.AccountUpdate{FriendList: append(slices.Clone(room.Friends), n)}, nil
		},
	}
}

// readBack can show only a friend who is online and lists the bot too.
func readBack(n bc.MemberNumber) *feature.ReadBack {
	return feature.ReadBackBy(feature.Question[bc.AccountQueryResult]{
		Prepare: func(*bc.Room) (bc.Request, error) { return bc.AccountQuery{Query: bc.OnlineFriends}, nil },
		Match:   func(r bc.AccountQueryResult) bool { return r.Query == bc.OnlineFriends },
	}, func(r bc.AccountQueryResult) bool {
		return slices.ContainsFunc(r.Friends(), func(f bc.Friend) bool { return f.MemberNumber == n })
	})
}
