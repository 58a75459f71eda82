package actortest

import (
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// locks follows an exception to rule 2: an update that locks a door may be written
// before its request is in the log, as long as it is logged afterwards.
type locks struct {
	// known holds the tile and the locked style of every door that the log has had.
	known []lock
	// read is the last packet with a map that each account has read.
	read map[bc.MemberNumber]bc.Packet
	// unlogged counts the locks of this process that the log has yet to show as sent.
	unlogged int
}

type lock struct {
	at     grid.Point
	object uint16
}

func (l *locks) received(reader bc.MemberNumber, p bc.Packet) {
	if (p.Event == "ChatRoomSync" || p.Event == "ChatRoomSyncRoomProperties") && gjson.GetBytes(p.Payload, "Name").Exists() {
		if l.read == nil {
			l.read = map[bc.MemberNumber]bc.Packet{}
		}
		l.read[reader] = p
	}
}

// written reports whether s locks a door.
func (l *locks) written(s Sent) bool {
	if s.Event != "ChatRoomAdmin" || len(l.known) == 0 {
		return false
	}
	// A map that can't be read is nil, and has no door.
	before, _ := grid.ParseMapData(json.RawMessage(gjson.GetBytes(l.read[s.From].Payload, "MapData").Raw))
	after, _ := grid.ParseMapData(json.RawMessage(s.get("Room.MapData").Raw))
	if !slices.ContainsFunc(l.known, func(k lock) bool {
		return before.Cell(k.at).Object != k.object && after.Cell(k.at).Object == k.object
	}) {
		return false
	}
	l.unlogged++
	return true
}

func (l *locks) logged(d events.Data) {
	switch d := d.(type) {
	case feature.Saved:
		door, isDoor := d.Definition.(world.Door)
		if locked, _, err := door.Objects(nil); isDoor && err == nil {
			l.known = append(l.known, lock{door.At(), locked})
		}
	case coreevent.ActionDispatched:
		if d.Packet == "ChatRoomAdmin" {
			l.unlogged = max(0, l.unlogged-1)
		}
	}
}
