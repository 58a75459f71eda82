// Package moderation lets admins kick, ban and promote through the bot.
package moderation

import (
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/connection"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/actors/internal/roomedit"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/command"
)

// A measure is one thing that can be done to a member.
type measure struct {
	verb, order, summary string
	// state completes "The member is …" once it is done.
	state string
	// list is the one on which the member ends up listed, or not. A kick has none.
	list   func(*bc.Settings) *[]bc.MemberNumber
	listed bool
	expels bool
	// hostile measures are never taken against a configured admin.
	hostile bool
	// BC obeys some orders only for a member who is here, or away. For the
	// others, the list is changed by an update.
	here, away bool
}

func bans(s *bc.Settings) *[]bc.MemberNumber   { return &s.Ban }
func admins(s *bc.Settings) *[]bc.MemberNumber { return &s.Admin }

// New returns the feature.
func New(s *host.Services) feature.Feature {
	f := feature.Feature{Name: "moderation", Summary: "Kicks, bans and the admin list."}
	for _, m := range []measure{
		{verb: "kick", order: "Kick", summary: "Put a member out. They may return.", state: "out of the room", expels: true, hostile: true, here: true},
		{verb: "ban", order: "Ban", summary: "Put a member out, and keep them out.", state: "banned", list: bans, listed: true, expels: true, hostile: true, here: true, away: true},
		{verb: "unban", order: "Unban", summary: "Lift a ban.", state: "off the ban list", list: bans, away: true},
		{verb: "promote", order: "Promote", summary: "Make a member an admin.", state: "an admin", list: admins, listed: true, here: true},
		{verb: "demote", order: "Demote", summary: "Take an admin's rights away.", state: "off the admin list", list: admins, hostile: true, here: true},
	} {
		f.Commands = append(f.Commands, feature.Command{
			Name: "room " + m.verb, Usage: "@<member>", Summary: m.summary, Admin: true,
			Run: func(ctx feature.Context, call feature.Call) error { return m.run(ctx, call, s) },
		})
	}
	// The connection takes this command in a foreign room, which no feature sees.
	f.Commands = append(f.Commands, feature.Command{
		Name: connection.AdoptCommand, Summary: "Trust a room whose admins changed while I was away.", Admin: true,
		Run: func(_ feature.Context, call feature.Call) error {
			call.Reply("This is the town's room already.")
			return nil
		},
	})
	return f
}

func (m measure) run(ctx feature.Context, call feature.Call, s *host.Services) error {
	n, err := command.OnlyTarget(call.Args)
	if err != nil {
		return err
	}
	room := ctx.Room()
	if err := roomedit.Allowed(room); err != nil {
		return err
	} else if n == room.Self {
		return feature.Refuse("self", "%s is me, and I don't %s myself. Use the game's own menu if you mean it.", n, m.verb)
	} else if m.hostile && slices.Contains(s.Configured, n) {
		return feature.Refuse("configured_admin", "%s is an admin by my configuration, so I don't %s them.", n, m.verb)
	} else if m.list == nil && room.Member(n) == nil {
		return feature.Refuse(feature.TargetLeft, "%s is not in the room.", n)
	}
	ctx.Do(s.Edits.Action(m.edit(call.From, n)), func(o feature.Outcome) {
		if err := roomedit.Trouble(o); err != nil {
			call.Reply("!room " + m.verb + " " + n.String() + ": " + err.Error())
		} else if o.Sent {
			call.Reply(n.String() + " is now " + m.state + ".")
		} else {
			call.Reply(n.String() + " is " + m.state + " already.")
		}
	})
	return nil
}

func (m measure) edit(by, n bc.MemberNumber) roomedit.Edit {
	return roomedit.Edit{
		Kind: "room." + m.verb, Target: n, Summary: m.verb + " " + n.String(), By: by,
		Apply: func(_ *bc.Room, s *bc.Settings) error {
			if m.list == nil {
				return nil
			}
			if list := m.list(s); !m.listed {
				*list = slices.DeleteFunc(*list, func(other bc.MemberNumber) bool { return other == n })
			} else if !slices.Contains(*list, n) {
				*list = append(*list, n)
			}
			return nil
		},
		Shown: func(room *bc.Room) bool {
			return (!m.expels || room.Member(n) == nil) &&
				(m.list == nil || slices.Contains(*m.list(&room.Settings), n) == m.listed)
		},
		Order: func(room *bc.Room) string {
			if here := room.Member(n) != nil; here && m.here || !here && m.away {
				return m.order
			}
			return ""
		},
	}
}
