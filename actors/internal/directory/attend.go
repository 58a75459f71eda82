package directory

import (
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
)

// Attend tells a bot's connection to step beside a member, since on a map BC's
// client whispers only to a neighbour. Reply gets whether the bot stands there.
type Attend struct {
	Member bc.MemberNumber
	Reply  runtime.Reply
}

// Return sends the bot back to the tile that it left for an [Attend], unless it has
// been moved since.
type Return struct{}
