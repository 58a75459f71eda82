package actors

import (
	"context"
	"encoding/json"
	"log/slog"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/builtin"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/actors/internal/room"
	"github.com/veratown-bot/veratown/actors/internal/scribe"
	"github.com/veratown-bot/veratown/events"
)

// EventTypes returns a value of each event type that a town with these extra
// features records, for [events.NewCatalog].
func EventTypes(extra ...func() feature.Feature) []events.Data { return builtin.EventTypes(extra...) }

// States reads log as a start with these extra features would, and returns each
// stream's state. It writes nothing, so a town may be running on the log.
//
// An [events.FeatureStream] has a value of the type of that feature's State, and an
// [events.RoomStream] an [*events.RoomState]. The other states are of internal types.
func States(ctx context.Context, log events.Reader, extra ...func() feature.Feature) (map[string]any, error) {
	schema, err := builtin.Schema(extra)
	if err != nil {
		return nil, err
	}
	folded, err := scribe.States(ctx, log, schema)
	if err != nil {
		return nil, err
	}
	states := make(map[string]any, len(folded))
	for stream, s := range folded {
		if r, ok := s.(*room.State); ok {
			states[stream] = &r.RoomState
		} else if own := host.FeatureState(s); own != nil {
			states[stream] = own
		} else {
			states[stream] = s
		}
	}
	return states, nil
}

// BasePart names the part of an [events.Base] from which a town starts.
const BasePart = scribe.Part

// Fold reads log as a start with these extra features would, and returns the
// [BasePart] of a base that ends where log does. It writes nothing.
//
// The part keeps all that features which are not among them have recorded, unless
// log is an [events.Snapshots]. To prune, pass a reader that is not.
func Fold(ctx context.Context, log events.Reader, extra ...func() feature.Feature) (json.RawMessage, error) {
	schema, err := builtin.Schema(extra)
	if err != nil {
		return nil, err
	}
	return scribe.Fold(ctx, log, schema, slog.New(slog.DiscardHandler))
}
