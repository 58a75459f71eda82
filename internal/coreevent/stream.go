package coreevent

import (
	"strconv"
	"strings"

	"github.com/veratown-bot/veratown/bc"
)

// TownStream holds what concerns the whole town: claims and qualifications.
const TownStream = "town"

// ConnectionStream holds the logins and joins of a room's account.
func ConnectionStream(room string) string { return "connection/" + room }

// HelperStream holds a helper's tasks, in whichever room it is.
func HelperStream(helper string) string { return "helper/" + helper }

// HelperConnectionStream holds the logins and the changes of room of a helper's account.
func HelperConnectionStream(helper string) string { return HelperStream(helper) + "/connection" }

// CommandStream holds the answers to commands that reached no feature.
func CommandStream(room string) string { return "command/" + room }

// MemberStream holds one member's routes in one room.
func MemberStream(room string, n bc.MemberNumber) string {
	return "member/" + room + "/" + strconv.Itoa(int(n))
}

// StreamRoom returns the key of the room that a stream belongs to, or "" if the
// stream is town-wide.
func StreamRoom(stream string) string {
	kind, rest, _ := strings.Cut(stream, "/")
	switch kind {
	case "room", "connection", "command", "member", "feature", "world":
		room, _, _ := strings.Cut(rest, "/")
		return room
	}
	return ""
}
