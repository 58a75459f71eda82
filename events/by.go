package events

import (
	"strconv"

	"github.com/veratown-bot/veratown/bc"
)

// Who an event is by, besides members and tokens.
const (
	BySystem = "system"
	ByCLI    = "cli"
)

// ByMember returns the By of an event that member n caused.
func ByMember(n bc.MemberNumber) string { return "member:" + strconv.Itoa(int(n)) }
