// Package events defines a town's log: the envelope around every event, the
// event types that features and programs see, and the interfaces that a storage
// backend implements.
package events

import (
	"encoding/json"
	"time"
)

// An Event is one fact in a town's log. Its JSON form is the export format.
type Event struct {
	// Position counts the town's events from 1, without gaps.
	Position uint64 `json:"position"`
	// Commit is the first position of the atomic append that held this event.
	Commit uint64 `json:"commit"`
	// Stream names the subject, such as "member/plaza/1234".
	Stream string `json:"stream"`
	// Version counts the stream's events from 1, without gaps.
	Version uint64 `json:"version"`
	// Type and Schema name the shape of Data.
	Type   string `json:"type"`
	Schema int    `json:"schema"`
	// Time is in UTC, in whole milliseconds, and runs backwards only at a "clock.set_back".
	Time time.Time `json:"time"`
	// ID is unique. A command, route or action goes by the ID of its first event.
	ID string `json:"id"`
	// Correlation ties together all that one command caused.
	Correlation string `json:"correlation"`
	// Causation is the ID of the event that led to this one, if any did.
	Causation string `json:"causation,omitempty"`
	// By is "member:N", "token:NAME", "rule:KEY", "game:KEY", "sealed", "cli" or "system".
	By string `json:"by"`
	// Data is compact JSON, which backends keep byte for byte.
	Data json.RawMessage `json:"data"`
	// Hash covers the previous event's hash, the fields above and Data.
	Hash string `json:"hash"`
}

// Data is the decoded body of an event. Implementations are structs, passed by
// value, that encode as JSON objects.
type Data interface {
	// EventType returns the name under which the event is stored, such as
	// "route.stopped". It never changes once released.
	EventType() string
	// Describe says what happened in one plain sentence, for audits.
	Describe() string
}
