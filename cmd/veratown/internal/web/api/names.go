package api

import (
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/search"
)

type name struct {
	Member bc.MemberNumber `json:"member"`
	Name   string          `json:"name"`
}

// listNames leaves out the members whose names the town does not know.
func (s *server) listNames(r *request) (any, error) {
	var members []bc.MemberNumber
	if err := params(r, "members", &members, parseMembers); err != nil {
		return nil, err
	} else if members == nil {
		return nil, badParameter("members", "it is missing.")
	}
	all := each(members, func(n bc.MemberNumber) name { return name{n, s.Town.Name(n)} })
	return page[name]{Items: slices.DeleteFunc(all, func(n name) bool { return n.Name == "" })}, nil
}

type visitor struct {
	name
	Room string      `json:"room,omitempty" help:"The key of the room that they are in, if the bot sees them in one."`
	Tile *grid.Point `json:"tile,omitempty"`
	Came time.Time   `json:"came" help:"The start of the day, in UTC, on which they last arrived."`
}

// listVisitors gives the best matches, and no further page.
func (s *server) listVisitors(r *request) (any, error) {
	var typed string
	if err := param(r, "search", &typed, parseSearch); err != nil {
		return nil, err
	}
	m, err := s.moment(r)
	if err != nil {
		return nil, err
	}
	return page[visitor]{Items: each(s.Town.Visitors(typed, r.limit), func(v actors.Visitor) visitor {
		out := visitor{name: name{v.Member, v.Name}, Came: v.Came}
		for _, room := range s.Rooms {
			if now := m.Rooms[room.Key]; now != nil && now.Epoch != 0 {
				if tile, here := now.Members[v.Member]; here {
					out.Room, out.Tile = room.Key, tile
				}
			}
		}
		return out
	})}, nil
}

func parseMembers(values []string) (members []bc.MemberNumber, err error) {
	members = make([]bc.MemberNumber, len(values))
	for i, value := range values {
		if members[i], err = search.ParseMember(value); err != nil {
			return nil, err
		}
	}
	return members, nil
}
