package roomedit

import (
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
)

// A measure is one thing that can be done to a member.
type measure struct {
	// order is BC's name for it.
	order string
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

var measures = map[string]measure{
	"kick":    {order: "Kick", expels: true, hostile: true, here: true},
	"ban":     {order: "Ban", list: bans, listed: true, expels: true, hostile: true, here: true, away: true},
	"unban":   {order: "Unban", list: bans, away: true},
	"promote": {order: "Promote", list: admins, listed: true, here: true},
	"demote":  {order: "Demote", list: admins, hostile: true, here: true},
}

// Moderation returns the edit for [feature.Builder.Moderate], or a refusal.
func Moderation(room *bc.Room, configured []bc.MemberNumber, verb string, n bc.MemberNumber) (Edit, error) {
	if err := Allowed(room); err != nil {
		return Edit{}, err
	}
	switch m, known := measures[verb]; {
	case !known:
		return Edit{}, feature.Mistakef("%s is none of kick, ban, unban, promote and demote.", feature.Quote(verb))
	case n <= 0:
		return Edit{}, feature.Mistakef("%d is no member number.", n)
	case n == room.Self:
		return Edit{}, feature.Refuse("self", "%s is me, and I don't %s myself. Use the game's own menu if you mean it.", n, feature.Listed(verb))
	case m.hostile && slices.Contains(configured, n):
		return Edit{}, feature.Refuse("configured_admin", "%s is an admin by my configuration, so I don't %s them.", n, feature.Listed(verb))
	case m.list == nil && room.Member(n) == nil:
		return Edit{}, feature.Refuse(feature.TargetLeft, "%s is not in the room.", n)
	default:
		return m.edit(verb, n), nil
	}
}

func (m measure) edit(verb string, n bc.MemberNumber) Edit {
	e := Edit{Target: n, RoomEdit: feature.RoomEdit{Kind: "room." + verb, Summary: verb + " " + n.String()}}
	e.Apply = func(_ *bc.Room, s *bc.Settings) error {
		if m.list == nil {
			return nil
		}
		list := m.list(s)
		if !m.listed {
			*list = slices.DeleteFunc(*list, func(other bc.MemberNumber) bool { return other == n })
		} else if !slices.Contains(*list, n) {
			*list = append(*list, n)
		}
		return nil
	}
	e.Shown = func(room *bc.Room) bool {
		return (!m.expels || room.Member(n) == nil) &&
			(m.list == nil || slices.Contains(*m.list(&room.Settings), n) == m.listed)
	}
	e.Order = func(room *bc.Room) string {
		if here := room.Member(n) != nil; here && m.here || !here && m.away {
			return m.order
		}
		return ""
	}
	return e
}
