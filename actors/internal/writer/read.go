package writer

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"

	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/events"
)

// States folds log as a start would, and returns the state of each stream that
// has one in schema. It writes nothing.
func States(ctx context.Context, log events.Reader, schema Schema) (map[string]runtime.State, error) {
	b, err := fold(ctx, log, schema, slog.New(slog.DiscardHandler))
	if err != nil {
		return nil, err
	}
	states := map[string]runtime.State{}
	for name := range b.Streams {
		data, err := b.state(name)
		if err != nil {
			return nil, err
		}
		if state := schema.NewState(name); data != nil && state != nil {
			if err := json.Unmarshal(data, state); err != nil {
				return nil, fmt.Errorf("state of %s: %w", name, err)
			}
			states[name] = state
		}
	}
	return states, nil
}
