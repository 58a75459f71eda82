package events

import (
	"encoding/json"
	"fmt"
)

const timeLayout = "2006-01-02T15:04:05.000Z"

// MarshalJSON returns e as one line of an export, without the newline: Time
// always has three decimals, and Data is copied byte for byte.
//
// Package json rewrites what a marshaler returns. That leaves Data made by
// [Encode] as it is; to keep any other Data exact, call this method directly.
func (e Event) MarshalJSON() ([]byte, error) {
	if !json.Valid(e.Data) {
		return nil, fmt.Errorf("event %d: its data is not JSON", e.Position)
	}
	b, err := json.Marshal(struct {
		Position    uint64 `json:"position"`
		Commit      uint64 `json:"commit"`
		Stream      string `json:"stream"`
		Version     uint64 `json:"version"`
		Type        string `json:"type"`
		Schema      int    `json:"schema"`
		Time        string `json:"time"`
		ID          string `json:"id"`
		Correlation string `json:"correlation"`
		Causation   string `json:"causation,omitempty"`
		By          string `json:"by"`
	}{
		e.Position, e.Commit, e.Stream, e.Version, e.Type, e.Schema,
		e.Time.UTC().Format(timeLayout), e.ID, e.Correlation, e.Causation, e.By,
	})
	if err != nil {
		return nil, err
	}
	hash, err := json.Marshal(e.Hash)
	if err != nil {
		return nil, err
	}
	b = append(b[:len(b)-1], `,"data":`...)
	b = append(b, e.Data...)
	b = append(b, `,"hash":`...)
	b = append(b, hash...)
	return append(b, '}'), nil
}
