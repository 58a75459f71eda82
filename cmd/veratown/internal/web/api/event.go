package api

import (
	"encoding/json"
	"fmt"

	"github.com/veratown-bot/veratown/events"
)

// EventJSON returns e as /events and /stream give it, on one line: as it is
// exported, with its description and its room.
func EventJSON(catalog *events.Catalog, e events.Event) (json.RawMessage, error) {
	exported, err := json.Marshal(e)
	if err != nil {
		return nil, err
	}
	text := fmt.Sprintf("Not known to this version: %.200s", e.Data)
	if data, err := catalog.Decode(e); err == nil {
		text = data.Describe()
	}
	added, err := json.Marshal(struct {
		Text string `json:"text"`
		Room string `json:"room,omitempty"`
	}{text, events.StreamRoom(e.Stream)})
	if err != nil {
		return nil, err
	}
	exported[len(exported)-1] = ','
	return append(exported, added[1:]...), nil
}
