package actortest

import (
	"encoding/json"
	"iter"
	"slices"
	"strconv"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

// character returns member n as they arrive. In a game's test they have a name of their own, and a face.
func (s *stage) character(n bc.MemberNumber) object {
	c := object{"MemberNumber": n, "ID": socketPrefix + strconv.Itoa(int(n)), "Name": "Member"}
	if s.tn.game != nil && n != Bot {
		face := []object{{"Group": "Eyes", "Name": "Eyes1"}, {"Group": "Mouth", "Name": "Regular"}, {"Group": "Emoticon", "Name": "Emoticon"}}
		c["Name"], c["Appearance"] = "Player"+strconv.Itoa(int(n)), face
	}
	if name := s.names[n]; name != "" {
		c["Name"] = name
	}
	return c
}

// socketPrefix begins the ID of each character.
const socketPrefix = "socket"

// outfit returns what member n wears.
func (s *stage) outfit(n bc.MemberNumber) []object {
	worn, _ := s.member(n)["Appearance"].([]object)
	return slices.Clone(worn)
}

// tiles yields the members who have reported a tile, with that.
func (s *stage) tiles() iter.Seq2[bc.MemberNumber, grid.Point] {
	return func(yield func(bc.MemberNumber, grid.Point) bool) {
		for _, m := range s.members {
			if p, placed := m["MapData"].(placement); placed && !yield(m["MemberNumber"].(bc.MemberNumber), p.tile()) {
				return
			}
		}
	}
}

func (s *stage) grid() *grid.Map {
	data, _ := json.Marshal(s.settings["MapData"]) // it has been sent as JSON
	m, _ := grid.ParseMapData(data)                // one that can't be read is no map
	return m
}

// obey does what the server and the members' clients do with a packet, in a game's test.
func (s *stage) obey(p Sent) {
	switch {
	case p.changesKeys():
		if was, placed := s.member(p.Target())["MapData"].(placement); placed {
			for _, change := range p.get("Dictionary").Array() {
				was.PrivateState["HasKey"+capital(change.Get("Key").Str)] = change.Get("Bool").Bool()
			}
			s.report(p.Target(), was.tile())
		}
	case p.dresses() != 0:
		m := s.member(p.dresses())
		m["Appearance"], m["ActivePose"] = p.outfit(), p.get("ActivePose").Value()
		s.emit("ChatRoomSyncSingle", object{"SourceMemberNumber": Bot, "Character": m})
	case p.Event == "ChatRoomAdmin" && p.get("Action").Str == "Kick":
		n := bc.MemberNumber(p.get("MemberNumber").Int())
		s.remove(n)
		s.emit("ChatRoomSyncMemberLeave", object{"SourceMemberNumber": n})
	case p.Event == "ChatRoomCharacterMapDataUpdate":
		s.member(Bot)["MapData"] = placement{Pos: position{int(p.get("Pos.X").Int()), int(p.get("Pos.Y").Int())}, PrivateState: object{}}
	}
}
