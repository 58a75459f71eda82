package folds

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// A Definition is the event that last saved one of a room's locations or doors.
// Its shape is a feature's, so it is kept as it was written, for a catalog to decode.
type Definition struct {
	Type   string          `json:"type"`
	Schema int             `json:"schema"`
	Data   json.RawMessage `json:"data"`
}

// Decode returns the event's data in its current shape.
func (d Definition) Decode(catalog *events.Catalog) (events.Data, error) {
	return catalog.Decode(events.Event{Type: d.Type, Schema: d.Schema, Data: d.Data})
}

// Each of these types has, in every schema, the "key" of what it saves or removes.
var definitionTypes = map[string]bool{
	"location.saved": true, "location.removed": true, "door.saved": true, "door.removed": true,
}

// define folds in an event of one of definitionTypes.
func (m *Moment) define(e *events.Event) error {
	var named struct {
		Key string `json:"key"`
	}
	if err := json.Unmarshal(e.Data, &named); err != nil {
		return fmt.Errorf("event %d (%q): %w", e.Position, e.Type, err)
	}
	room := m.room(coreevent.StreamRoom(e.Stream))
	kind, verb, _ := strings.Cut(e.Type, ".")
	book := &room.Locations
	if kind == "door" {
		book = &room.Doors
	}
	switch {
	case verb == "removed":
		delete(*book, named.Key)
		if len(*book) == 0 {
			*book = nil // as it is after a snapshot
		}
	case *book == nil:
		*book = map[string]Definition{named.Key: {e.Type, e.Schema, e.Data}}
	default:
		(*book)[named.Key] = Definition{e.Type, e.Schema, e.Data}
	}
	return nil
}
