package actors

import (
	"context"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

// History answers the chat commands that show the past. It is called off the
// actors' goroutines, and nothing is ever decided from it. Each method returns
// at most limit results, oldest first, that are current as of the call.
type History interface {
	// Routes returns the route.started event of a member's last routes in a room,
	// each followed by its route.stopped if it has ended.
	Routes(ctx context.Context, room string, member bc.MemberNumber, limit int) ([]events.Event, error)
	// Credits returns the last wallet.moved events that have an entry for a member.
	Credits(ctx context.Context, member bc.MemberNumber, limit int) ([]events.Event, error)
}
