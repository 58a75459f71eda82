package actortest

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/bc/socket"
)

type object = map[string]any

// A stage is the synthetic room. It lets the bot in, and echoes its updates of
// the room and its narration; every other sync is one that the test sends.
type stage struct {
	tn       *Town
	link     *link
	settings object
	members  []object
	names    map[bc.MemberNumber]string
	// obeys is set if members report each teleport, after delay.
	obeys bool
	delay time.Duration
}

type link struct {
	stage   *stage
	handler socket.Handler
	inRoom  bool
}

func newStage(tn *Town) *stage {
	s := &stage{tn: tn, names: map[bc.MemberNumber]string{}, settings: object{
		"Name": Room, "Description": "", "Background": "MainHall", "Language": "EN", "Space": "", "Game": "", "Limit": 20,
		"Admin": tn.opts.Admins, "Ban": []int{}, "Whitelist": []int{}, "BlockCategory": []string{},
		"Visibility": []string{"All"}, "Access": []string{"All"}, "Private": false, "Locked": false,
		"MapData": tn.opts.Map.MapData(),
	}}
	s.members = []object{s.character(Bot)}
	return s
}

// A placement is what a member reports of themselves on the map.
type placement struct {
	Pos          position
	PrivateState object
}

type position struct{ X, Y int }

func (p placement) tile() grid.Point { return grid.Point(p.Pos) }

func (s *stage) member(n bc.MemberNumber) object {
	if i := slices.IndexFunc(s.members, func(m object) bool { return m["MemberNumber"] == n }); i >= 0 {
		return s.members[i]
	}
	return object{}
}

func (s *stage) Dial(h socket.Handler) socket.Conn {
	l := &link{stage: s, handler: h}
	s.link = l
	l.later(func() { l.send("ServerInfo", object{"Time": s.tn.Now().UnixMilli(), "OnlinePlayers": 1}) })
	return l
}

func (l *link) later(f func()) {
	l.stage.tn.clock.AfterFunc(0, func() {
		if l.stage.link == l {
			f()
		}
	})
}

func (l *link) send(event string, payload any) {
	data, err := json.Marshal(payload)
	if err != nil {
		l.stage.tn.t.Fatalf("actortest: %s: %v", event, err)
	}
	l.handler.Receive(bc.Packet{Event: event, Payload: data})
}

func (l *link) Send(p bc.Packet) error {
	if l.stage.link != l {
		return socket.ErrOffline
	} else if len(p.Payload) > bc.MaxPacketBytes {
		return socket.ErrTooLarge
	}
	l.later(func() { l.answer(Sent{Packet: p}) })
	return nil
}

func (l *link) Close() {
	if l.stage.link == l {
		l.stage.link = nil
	}
}

func (l *link) answer(p Sent) {
	s := l.stage
	switch p.Event {
	case "AccountLogin":
		account := s.character(Bot)
		account["OnlineSharedSettings"] = object{"GameVersion": grid.Builtin().Release()}
		account["ItemPermission"], account["Appearance"] = 5, []object{{"Group": "Eyes", "Name": "Eyes1"}}
		l.send("LoginResponse", account)
	case "AccountQuery":
		l.send("AccountQueryResult", object{"Query": p.get("Query").Str, "Result": []int{}})
	case "ChatRoomJoin":
		l.inRoom = true
		room := maps.Clone(s.settings)
		room["Character"], room["SourceMemberNumber"] = s.members, Bot
		l.send("ChatRoomSearchResponse", "JoinedRoom")
		l.send("ChatRoomSync", room)
	case "ChatRoomAdmin":
		if p.get("Action").Str == "Update" {
			for key, value := range p.get("Room").ForEach {
				s.settings[key.Str] = json.RawMessage(value.Raw)
			}
			l.send("ChatRoomUpdateResponse", "Updated")
			l.send("ChatRoomSyncRoomProperties", s.settings)
		}
	}
	if _, ok := p.Narration(); ok && p.Target() == 0 {
		s.emit("ChatRoomMessage", object{"Sender": Bot, "Type": "Emote", "Content": p.get("Content").Str, "Dictionary": p.get("Dictionary").Value()})
	}
	if at, ok := p.Teleport(); ok && s.obeys {
		s.tn.clock.AfterFunc(s.delay, func() { s.report(p.Target(), at) })
	}
	if s.tn.game != nil {
		s.obey(p)
	}
}

func (s *stage) emit(event string, payload any) {
	if s.link != nil && s.link.inRoom {
		s.link.send(event, payload)
	}
}

func (s *stage) report(n bc.MemberNumber, at grid.Point) {
	now := placement{position(at), object{}}
	if was, placed := s.member(n)["MapData"].(placement); placed {
		now.PrivateState = was.PrivateState
	}
	s.member(n)["MapData"] = now
	s.emit("ChatRoomSyncMapData", object{"MemberNumber": n, "MapData": now})
}

func (s *stage) remove(n bc.MemberNumber) {
	s.members = slices.DeleteFunc(s.members, func(m object) bool { return m["MemberNumber"] == n })
}
