package api

import (
	"cmp"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

// A room is a live one or a past one. Only a past one has its Map.
type room struct {
	Key           string            `json:"key"`
	Name          string            `json:"name"`
	Live          bool              `json:"live"`
	Position      uint64            `json:"position" help:"Live: the position to stream from. Past: the last event included."`
	Time          time.Time         `json:"time,omitzero"`
	InRoom        bool              `json:"in_room" help:"While false, who is in the room is unknown."`
	Settings      *settings         `json:"settings,omitempty"`
	HasMap        bool              `json:"has_map"`
	MapGeneration uint64            `json:"map_generation" help:"It differs whenever a way over the map may. Compare it only for equality."`
	Members       []member          `json:"members"`
	Routes        []route           `json:"routes"`
	Gathering     []bc.MemberNumber `json:"gathering,omitempty" help:"Live only: those whom a gather has yet to bring in."`
	Doors         []door            `json:"doors"`
	Locations     []location        `json:"locations"`
	Map           *roomMap          `json:"map,omitempty" help:"Past only."`
}

type settings struct {
	Description string            `json:"description"`
	Background  string            `json:"background"`
	Language    string            `json:"language"`
	Space       string            `json:"space"`
	Limit       int               `json:"limit"`
	Admins      []bc.MemberNumber `json:"admins"`
	Whitelist   []bc.MemberNumber `json:"whitelist"`
	Banned      []bc.MemberNumber `json:"banned"`
	Visibility  []string          `json:"visibility"`
	Access      []string          `json:"access"`
}

func settingsOf(s bc.Settings) *settings {
	return &settings{
		Description: s.Description, Background: s.Background, Language: s.Language, Space: s.Space, Limit: s.Limit,
		Admins: list(s.Admin), Whitelist: list(s.Whitelist), Banned: list(s.Ban), Visibility: list(s.Visibility), Access: list(s.Access),
	}
}

type member struct {
	Number   bc.MemberNumber `json:"number"`
	Name     string          `json:"name,omitempty"`
	Nickname string          `json:"nickname,omitempty"`
	Tile     *grid.Point     `json:"tile" jsonschema:"nullable" help:"Null until they report one."`
	Admin    bool            `json:"admin"`
	Bot      bool            `json:"bot" help:"Whether this is the room's own account."`
	Keys     []string        `json:"keys,omitempty" help:"The door keys that they hold. Live only."`
}

func membersOf(live *bc.Room) []member {
	if live == nil {
		return []member{}
	}
	all := each(live.Members, func(m *bc.Member) member {
		out := member{
			Number: m.Number, Name: m.Character.Name, Nickname: m.Character.Nickname,
			Admin: live.IsAdmin(m.Number), Bot: m.Number == live.Self, Keys: words(m.Keys),
		}
		if m.Placed {
			out.Tile = new(m.Tile)
		}
		return out
	})
	slices.SortFunc(all, func(a, b member) int { return cmp.Compare(a.Number, b.Number) })
	return all
}

func (s *server) getRoom(r *request) (any, error) {
	// With the head read first, a stream from it may repeat a change but misses none.
	head, err := s.Log.Head(r.Context())
	if err != nil {
		return nil, err
	}
	scene, err := s.scene(r)
	if err != nil {
		return nil, err
	}
	live := s.Town.Room(r.room.Key)
	out := room{
		Key: r.room.Key, Name: r.room.Settings.Name, Live: true, Position: head.Position,
		HasMap: live.HasMap(), MapGeneration: scene.MapGeneration, Members: membersOf(live), Routes: scene.Routes, Gathering: scene.Gathering,
	}
	var m *grid.Map
	if live != nil {
		m = live.Map
		out.Name, out.InRoom, out.Settings = live.Settings.Name, true, settingsOf(live.Settings)
	}
	s.addPlaces(&out, m, s.places(r.room.Key))
	out.Time, err = s.timeAt(r.Context(), head.Position)
	return out, err
}

// places returns a room's locations and doors, but not those of a feature that is off.
func (s *server) places(room string) (all []feature.Definition) {
	in := s.Town.Definitions(room)
	for _, f := range s.features {
		for _, k := range f.Kinds {
			if _, place := forms[k.Section]; place && isOn(in, f) {
				all = slices.AppendSeq(all, in.List(k.Of.Kind()))
			}
		}
	}
	return all
}

func (s *server) resync(r *request) (any, error) {
	if _, err := call[scene](s, r, actors.Request{Command: "move resync"}); err != nil {
		return nil, err
	}
	return s.getRoom(r)
}

func (s *server) listMembers(r *request) (any, error) {
	return pageOf(r, membersOf(s.Town.Room(r.room.Key)), func(m member) string { return memberKey(m.Number) }), nil
}

func (s *server) getMember(r *request) (any, error) {
	for _, m := range membersOf(s.Town.Room(r.room.Key)) {
		if m.Number == r.member {
			return m, nil
		}
	}
	return nil, notFound("The bot does not see %s in this room.", r.member)
}
