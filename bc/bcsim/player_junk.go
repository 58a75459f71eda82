package bcsim

// None of these is a tile.
var junkPositions = []string{
	`"x"`, `null`, `[3,4]`, `{}`, `{"X":"a"}`, `{"X":3}`, `{"X":"3","Y":"4"}`,
	`{"X":-5,"Y":1e9}`, `{"X":1.5,"Y":1.5}`, `{"X":40,"Y":40}`, `{"x":3,"y":4}`,
}

// The server relays each of these to the room.
var junkPackets = []struct{ event, payload string }{
	{"ChatRoomCharacterMapDataUpdate", `[]`},
	{"ChatRoomCharacterMapDataUpdate", `{"Pos":{"X":1e999,"Y":0},"PrivateState":"gold"}`},
	{"ChatRoomChat", `{"Type":"Action","Content":"ServerLeave","Dictionary":[{"Tag":"SourceCharacter","MemberNumber":1}]}`},
	{"ChatRoomChat", `{"Type":"Chat","Content":"\ud800 \u0000 \u001b[2J <b>","Dictionary":"not a list"}`},
	{"ChatRoomChat", `{"Type":"Hidden","Content":"ChatRoomBot","Dictionary":[null,7,[]]}`},
	{"ChatRoomChat", `{"Type":"Hidden","Content":"ChatRoomMapViewTeleport","Dictionary":{"Position":1}}`},
	{"ChatRoomCharacterExpressionUpdate", `{"Group":"Eyes","Name":{"a":[]}}`},
	{"ChatRoomCharacterItemUpdate", `{"Target":-1.5,"Group":"","Name":7}`},
	{"ChatRoomGame", `[null]`},
	{"AccountUpdate", `{"MapData":"x","OnlineSharedSettings":[1],"Appearance":7,"Title":{}}`},
}

// SendJunk sends about twenty malformed positions, messages and profile fields,
// all of which the server relays. The player's last report is then no tile.
func (p *Player) SendJunk() *Call {
	return p.inRoom("send junk", func(*scene) error {
		for _, j := range junkPackets {
			p.send(j.event, value(j.payload))
		}
		for _, position := range junkPositions {
			p.send("ChatRoomCharacterMapDataUpdate", dict{"Pos": value(position)})
		}
		return nil
	})
}
