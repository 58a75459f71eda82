package actortest

import (
	"errors"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

// Sync sends the bot any server event, well-formed or not, if it is in the room.
// The payload goes through package json.
func (tn *Town) Sync(event string, payload any) {
	tn.stage.emit(event, payload)
	tn.quiet()
}

// Enter brings member n into the room, with no position yet.
func (tn *Town) Enter(n bc.MemberNumber) {
	tn.stage.remove(n)
	tn.stage.members = append(tn.stage.members, tn.stage.character(n))
	tn.Sync("ChatRoomSyncMemberJoin", object{"SourceMemberNumber": n, "Character": tn.stage.member(n)})
}

// Join brings member n into the room, and has them report a tile.
func (tn *Town) Join(n bc.MemberNumber, x, y int) {
	tn.Enter(n)
	tn.Position(n, x, y)
}

// Leave takes member n out of the room.
func (tn *Town) Leave(n bc.MemberNumber) {
	tn.stage.remove(n)
	tn.Sync("ChatRoomSyncMemberLeave", object{"SourceMemberNumber": n})
}

// Position has member n report a tile.
func (tn *Town) Position(n bc.MemberNumber, x, y int) {
	tn.stage.report(n, grid.Point{X: x, Y: y})
	tn.quiet()
}

// Obey has members report each teleport after delay. With 0, as at first, they
// report only what the test has them report.
func (tn *Town) Obey(delay time.Duration) { tn.stage.obeys, tn.stage.delay = delay > 0, delay }

// Say has member n send a message of any type.
func (tn *Town) Say(from bc.MemberNumber, as bc.ChatType, content string) {
	tn.Sync("ChatRoomMessage", object{"Sender": from, "Type": as, "Content": content})
}

// Command has member n type "/bot line".
func (tn *Town) Command(from bc.MemberNumber, line string) {
	tn.Say(from, bc.Hidden, "ChatRoomBot  "+line)
}

// Set changes one of the room's settings, such as "Description".
func (tn *Town) Set(key string, value any) {
	tn.stage.settings[key] = value
	tn.Sync("ChatRoomSyncRoomProperties", tn.stage.settings)
}

// SetAdmins replaces the room's admins.
func (tn *Town) SetAdmins(admins ...bc.MemberNumber) {
	tn.Set("Admin", append([]bc.MemberNumber{}, admins...))
}

// SetMap replaces the room's map.
func (tn *Town) SetMap(m *grid.Map) { tn.Set("MapData", m.MapData()) }

// Drop breaks the bot's link. It dials again within a second.
func (tn *Town) Drop() {
	if l := tn.stage.link; l != nil {
		tn.stage.link = nil
		l.handler.Closed(errors.New("the test dropped the link"))
	}
	tn.quiet()
}
