package control

import (
	"context"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/bc"
)

// A Condition is how a started town is doing.
type Condition struct {
	Server   string
	Problems []actors.Problem
	// SealedWith names the town keys that the log's secrets needed at the start.
	SealedWith []string
	// Rooms and Helpers hold each account by its key.
	Rooms, Helpers map[string]Presence
}

// A Presence is how one account is doing.
type Presence struct {
	Account   string
	Connected bool
	// Parked is why the account has given up, if it has.
	Parked string
	// Absence is why it could not enter its room, if it could not.
	Absence string
	// Room is the name of the room that it is in, if any. The rest holds only then.
	Room       string
	Member     bc.MemberNumber
	Admin, Map bool
	// Undressed is set if the account has no appearance at all.
	Undressed bool
}

// In returns p as it is in room, which may be nil.
func (p Presence) In(room *bc.Room, self bc.MemberNumber) Presence {
	if room != nil {
		p.Room, p.Member, p.Admin, p.Map = room.Settings.Name, self, room.IsAdmin(self), room.HasMap()
		m := room.Member(self)
		p.Undressed = m != nil && len(m.Character.Appearance) == 0
	}
	return p
}

// Checkup reports a town's condition, and changes nothing.
var Checkup = Op[struct{}, Condition]{
	name: "checkup",
	run:  func(_ context.Context, s Services, _ struct{}) (Condition, error) { return s.Condition(), nil },
}

// Condition returns how the town is doing. It never waits for an actor.
func (s Services) Condition() Condition {
	c := Condition{
		Server: s.Config.Server, Problems: s.Town.Problems(), SealedWith: s.Town.SealedWith(),
		Rooms: map[string]Presence{}, Helpers: map[string]Presence{},
	}
	for _, r := range s.Config.Rooms {
		p := presenceOf(r.Account, s.Town.Link(r.Key))
		if room := s.Town.Room(r.Key); room != nil {
			p = p.In(room, room.Self)
		}
		c.Rooms[r.Key] = p
	}
	for i, h := range s.Town.Helpers() {
		c.Helpers[h.Key] = presenceOf(s.Config.Helpers[i].Account, h.Link).In(s.Town.Room(h.Room), h.Member)
	}
	return c
}

func presenceOf(account string, l actors.Link) Presence {
	p := Presence{Account: account, Connected: l.Connected, Absence: l.Absence}
	if l.Parked != nil {
		p.Parked = l.Parked.Error()
	}
	return p
}
