package events

import (
	"strconv"

	"github.com/veratown-bot/veratown/bc"
)

// Who an event is by, besides members and tokens.
const (
	BySystem = "system"
	ByCLI    = "cli"
	// BySealed stands for a member who has given a private command.
	BySealed = "sealed"
)

// ByMember returns the By of an event that member n caused.
func ByMember(n bc.MemberNumber) string { return "member:" + strconv.Itoa(int(n)) }

// RoomStream holds a room's roster, settings, map and positions. A room goes by
// its key from the configuration, which has no slash.
func RoomStream(room string) string { return "room/" + room }

// FeatureStream holds one feature's commands and events in one room.
func FeatureStream(room, feature string) string { return "feature/" + room + "/" + feature }
