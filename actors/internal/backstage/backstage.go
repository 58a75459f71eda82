// Package backstage is how package unstable reaches into a running town, without
// the town exporting anything for it.
package backstage

import (
	"context"
	"sync"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/shell"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

// A Stage is the inside of one town.
type Stage struct {
	// Ask sends an actor a message, and waits for its answer.
	Ask func(ctx context.Context, to *shell.Ref, message func(shell.Reply) any) (any, error)
	// Host returns the host of a room's features, whether or not the town runs the room.
	Host func(room string) (*shell.Ref, error)
	// Record adds an event to the town's stream, and returns once that is durable.
	Record func(ctx context.Context, by string, d events.Data) error
	Wallet *shell.Ref

	Log      events.Log
	Key      *events.Key
	Facts    *grid.Facts
	Features []func() feature.Feature

	// Importing is held during an import from another bot.
	Importing sync.Mutex
}

// A Door leads to a Stage. It has no exported field or method, so a type that
// embeds it shows nothing more.
type Door struct{ stage *Stage }

// To returns the door to s.
func To(s *Stage) Door { return Door{s} }

func (d Door) open() *Stage { return d.stage }

// Of returns the stage of a town, which embeds a [Door].
func Of(town interface{ open() *Stage }) *Stage { return town.open() }
