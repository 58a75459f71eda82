package scribe

import (
	"context"
	"encoding/json"
	"log/slog"

	"github.com/veratown-bot/veratown/events"
)

// States folds log as a start would, and returns the state of each wanted stream
// that has one. It writes nothing.
func States(ctx context.Context, log events.Reader, schema Schema, want func(stream string) bool) (map[string]json.RawMessage, error) {
	b, err := fold(ctx, log, schema, slog.New(slog.DiscardHandler))
	if err != nil {
		return nil, err
	}
	states := map[string]json.RawMessage{}
	for name := range b.Streams {
		if !want(name) {
			continue
		}
		if state, err := b.state(name); err != nil {
			return nil, err
		} else if state != nil {
			states[name] = state
		}
	}
	return states, nil
}
