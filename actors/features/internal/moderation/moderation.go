// Package moderation lets admins kick, ban and promote through the bot.
package moderation

import (
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

// New returns the feature.
func New() feature.Feature {
	return feature.Feature{Name: "moderation", Summary: "Kicks, bans and the admin list.", Commands: []feature.Command{
		measure("kick", "Put a member out. They may return.", "%s is now out of the room.", "%s is out of the room already.", feature.Scriptable),
		measure("ban", "Put a member out, and keep them out.", "%s is now banned.", "%s is banned already."),
		measure("unban", "Lift a ban.", "%s is now off the ban list.", "%s is off the ban list already."),
		measure("promote", "Make a member an admin.", "%s is now an admin.", "%s is an admin already."),
		measure("demote", "Take an admin's rights away.", "%s is now off the admin list.", "%s is off the admin list already."),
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
	text    feature.Text
}

func (t taken) Text() feature.Text { return t.text }

// measure returns the command for a verb. Now and already are the formats of its result.
func measure(verb, summary, now, already string, traits ...feature.Trait) feature.Command {
	return feature.DefineLater("room "+verb, summary, func(ctx feature.Context, by feature.Caller, args target, done func(taken, error)) error {
		n, word := args.Member, feature.Textf(verb)
		if by.Automated() && ctx.Ours(n) {
			return feature.Refuse("protected", "%s is one of my own accounts, and a rule or a game can't %s those.", n, word)
		} else if by.Automated() && ctx.Room().IsAdmin(n) {
			return feature.Refuse("protected", "%s is a room admin, and a rule or a game can't %s an admin.", n, word)
		}
		return ctx.Moderate(verb, n, func(o feature.Outcome) {
			switch {
			case o.Err == nil && o.Sent:
				done(taken{n, true, feature.Textf(now, n)}, nil)
			case o.Err == nil:
				done(taken{n, false, feature.Textf(already, n)}, nil)
			case o.Sent && o.Status != events.Failed:
				done(taken{}, feature.Refuse(o.Reason, "I can't tell whether I managed to %s %s. %v", word, n, o.Err))
			default:
				done(taken{}, feature.Refuse(o.Reason, "I could not %s %s. %v", word, n, o.Err))
			}
		})
	}, append(traits, feature.Admin)...)
}

// adopt is reached only in the town's own room. In a foreign one, which no feature
// sees, the connection takes the command.
func adopt(ctx feature.Context, _ feature.Caller, _ struct{}) (feature.Text, error) {
	if ctx.Room() == nil {
		return feature.Text{}, feature.Refuse(feature.Disconnected, "I am not in the town's room. To adopt another, an admin says !room adopt there.")
	}
	return feature.Textf("This is the town's room already."), nil
}
