// Package backstage is how package operate reaches into a running town, without
// the town exporting anything for it.
package backstage

import (
	"context"
	"sync"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

// A Stage is the inside of one town. Each function returns once its work is durable.
type Stage struct {
	// Rework records what decide returns in one commit, and returns its result. The
	// town need not run the room. Decide is given the states of the room's features,
	// and must change and keep none.
	Rework func(ctx context.Context, by, room string, decide func([]feature.State) Decision) (any, error)
	// Pay has the wallet carry out op, and commit its events to the stream owner.
	Pay func(ctx context.Context, by, owner string, op feature.Operation) (feature.Receipt, error)
	// Record adds an event to the town's stream.
	Record func(ctx context.Context, by string, d events.Data) error

	Log      events.Log
	Key      *events.Key
	Facts    *grid.Facts
	Features []func() feature.Feature
	// SealedWith holds the IDs of the town keys that the log's secrets needed at the start.
	SealedWith []string

	// Importing is held during an import from another bot.
	Importing sync.Mutex
}

// A Decision is what [Stage.Rework] records, and its result.
type Decision struct {
	// Events each go to the feature that has their type.
	Events []events.Data
	// Elsewhere holds, by stream, events of streams that no actor folds.
	Elsewhere map[string][]events.Data
	Result    any
}

// A Door leads to a Stage. It has no exported field or method, so a type that
// embeds it shows nothing more.
type Door struct{ stage *Stage }

// To returns the door to s.
func To(s *Stage) Door { return Door{s} }

func (d Door) open() *Stage { return d.stage }

// Of returns the stage of a town, which embeds a [Door].
func Of(town interface{ open() *Stage }) *Stage { return town.open() }
