package unstable

import (
	"context"
	"encoding/json"
	"log/slog"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/backstage"
	"github.com/veratown-bot/veratown/actors/internal/builtin"
	"github.com/veratown-bot/veratown/actors/internal/scribe"
	"github.com/veratown-bot/veratown/events"
)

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

// RecordPruning records, on behalf of by, that a base may replace the start of
// the log, and returns once that is durable. The caller then prunes the log.
func RecordPruning(ctx context.Context, town *actors.Town, by string, pruned events.LogPruned) error {
	return backstage.Of(town).Record(ctx, by, pruned)
}
