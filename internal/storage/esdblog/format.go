package esdblog

import (
	"encoding/json"
	"fmt"
	"time"
	"unicode/utf8"

	"github.com/EventStore/EventStore-Client-Go/v4/esdb"
	"github.com/google/uuid"

	"github.com/veratown-bot/veratown/events"
)

const (
	format = 1

	// maxAppendBytes is the server's default limit.
	maxAppendBytes = 1 << 20
	chunkBytes     = 512 << 10
)

// A stream's name is one of these prefixes and then the town. None is the start
// of another, so no two towns share a stream.
const (
	eventsPrefix = "veratown-"
	formatPrefix = "veratown.format-"
)

// A shelf is the two side streams that hold a large value: its chunks, and then
// a pointer to them, which replaces the value atomically.
type shelf struct{ pointers, chunks string }

func newShelf(kind, town string) shelf {
	return shelf{"veratown." + kind + "-" + town, "veratown." + kind + ".chunks-" + town}
}

type pointer struct {
	Head  events.Head `json:"head"`
	Sum   string      `json:"sum"`
	First uint64      `json:"first"` // the revision of the first chunk
	Count uint64      `json:"count"`
}

type formatMark struct {
	Format int `json:"format"`
}

// An envelope is a record's metadata. Its type and data are the event's own.
type envelope struct {
	Position    uint64    `json:"position"`
	Commit      uint64    `json:"commit"`
	Stream      string    `json:"stream"`
	Version     uint64    `json:"version"`
	Schema      int       `json:"schema"`
	Time        time.Time `json:"time"`
	ID          string    `json:"id"`
	Correlation string    `json:"correlation"`
	Causation   string    `json:"causation,omitempty"`
	By          string    `json:"by"`
	Hash        string    `json:"hash"`
}

// encode gives each record an ID that follows from its hash, so that the server
// knows a repeated append for what it is.
func encode(stream string, commit []events.Event) ([]esdb.EventData, error) {
	records := make([]esdb.EventData, len(commit))
	size := 0
	for i, e := range commit {
		for _, text := range []string{e.Stream, e.Type, e.ID, e.Correlation, e.Causation, e.By} {
			if !utf8.ValidString(text) {
				return nil, fmt.Errorf("event %d has text that is not UTF-8: %.40q", e.Position, text)
			}
		}
		metadata, err := json.Marshal(envelope{
			Position: e.Position, Commit: e.Commit, Stream: e.Stream, Version: e.Version, Schema: e.Schema,
			Time: time.UnixMilli(e.Time.UnixMilli()).UTC(),
			ID:   e.ID, Correlation: e.Correlation, Causation: e.Causation, By: e.By, Hash: e.Hash,
		})
		if err != nil {
			return nil, fmt.Errorf("event %d: %w", e.Position, err)
		}
		records[i] = esdb.EventData{
			EventID:   uuid.NewSHA1(uuid.Nil, []byte(stream+e.Hash)),
			EventType: e.Type, ContentType: esdb.ContentTypeJson, Data: e.Data, Metadata: metadata,
		}
		size += len(e.Data) + len(metadata) + 2*len(e.Type)
	}
	if size > maxAppendBytes {
		return nil, fmt.Errorf("the commit at position %d has %d bytes, over EventStoreDB's limit of 1 MiB for one append", commit[0].Position, size)
	}
	return records, nil
}

func decode(record *esdb.RecordedEvent) (events.Event, error) {
	var v envelope
	if err := json.Unmarshal(record.UserMetadata, &v); err != nil || v.Position <= record.EventNumber {
		return events.Event{}, fmt.Errorf("revision %d of stream %s is not an event of the log", record.EventNumber, record.StreamID)
	}
	return events.Event{
		Position: v.Position, Commit: v.Commit, Stream: v.Stream, Version: v.Version, Type: record.EventType, Schema: v.Schema,
		Time: v.Time.UTC(), ID: v.ID, Correlation: v.Correlation, Causation: v.Causation, By: v.By, Data: record.Data, Hash: v.Hash,
	}, nil
}
