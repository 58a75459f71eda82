// Package moderation lets admins kick, ban and promote through the bot.
package moderation

import (
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
)

// New returns the feature.
func New() feature.Feature {
	return feature.Feature{Name: "moderation", Summary: "Kicks, bans and the admin list.", Commands: []feature.Command{
		measure("kick", "Put a member out. They may return.", "out of the room"),
		measure("ban", "Put a member out, and keep them out.", "banned"),
		measure("unban", "Lift a ban.", "off the ban list"),
		measure("promote", "Make a member an admin.", "an admin"),
		measure("demote", "Take an admin's rights away.", "off the admin list"),
		feature.Define("room adopt", "Trust a room whose admins changed while I was away.", adopt, feature.Admin),
	}}
}

type target struct {
	Member bc.MemberNumber `arg:"member"`
}

type taken struct {
	Member bc.MemberNumber `json:"member"`
	// Changed is false if it was so already.
	Changed bool `json:"changed"`
	state   string
}

func (t taken) Text() feature.Text {
	if t.Changed {
		return feature.Textf("%s is now %s.", t.Member, t.state)
	}
	return feature.Textf("%s is %s already.", t.Member, t.state)
}

// measure returns the command for a verb. State completes "The member is …" once it is done.
func measure(verb, summary, state string) feature.Command {
	return feature.DefineLater("room "+verb, summary, func(ctx feature.Context, _ feature.Caller, args target, done func(taken, error)) error {
		return ctx.Moderate(verb, args.Member, func(o feature.Outcome) {
			if o.Err != nil {
				done(taken{}, feature.Refuse(o.Reason, "!room %s %s: %v", verb, args.Member, o.Err))
			} else {
				done(taken{args.Member, o.Sent, state}, nil)
			}
		})
	}, feature.Admin)
}

// adopt is reached only in the town's own room. In a foreign one, which no feature
// sees, the connection takes the command.
func adopt(ctx feature.Context, _ feature.Caller, _ struct{}) (feature.Text, error) {
	if ctx.Room() == nil {
		return feature.Text{}, feature.Refuse(feature.Disconnected, "I am not in the town's room. To adopt another, an admin says !room adopt there.")
	}
	return feature.Textf("This is the town's room already."), nil
}
