package host

import (
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/shell"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/internal/world/place"
)

// crossings is an instance's part in the news of who enters and leaves locations.
type crossings struct {
	listeners []func(place.Crossing)
	// steered is the step of ours, if any, that the current observation shows.
	steered place.Steered
	by      shell.Cause
}

// OnCrossing calls f with every later crossing, in order, until the instance
// ends. What f does is caused by the crossing's event, and a panic in it restarts
// its own feature alone. By then the room may be newer than the crossing.
func OnCrossing(ctx feature.Context, f func(place.Crossing)) {
	c := &instanceOf(ctx).crossings
	c.listeners = append(c.listeners, f)
}

// Cross records c and announces it. The news goes through the mailbox, so that
// nobody acts on a crossing whose turn is then undone.
func Cross(ctx feature.Context, c place.Crossing) {
	sh := Shell(ctx)
	defer sh.SetCause(sh.Cause())
	if c.Cause == place.Route {
		sh.SetCause(instanceOf(ctx).crossings.by)
	}
	if c.Entered {
		sh.Begin(place.Entered{Passage: c.Passage})
	} else {
		sh.Begin(place.Left{Passage: c.Passage})
	}
	sh.Send(sh.Self(), c)
}

// Steered reports whether the observation at hand shows a step of ours putting
// member n on tile.
func Steered(ctx feature.Context, n bc.MemberNumber, tile grid.Point) bool {
	return instanceOf(ctx).crossings.steered == place.Steered{Member: n, Tile: tile}
}

// receive follows the instance's own handling of msg.
func (c *crossings) receive(msg any, cause shell.Cause) {
	switch msg := msg.(type) {
	case place.Steered:
		c.steered, c.by = msg, cause
	case bc.Observation:
		c.steered = place.Steered{}
	case place.Crossing:
		for _, f := range c.listeners {
			f(msg)
		}
	}
}
