package mongolog

import (
	"time"

	"github.com/veratown-bot/veratown/events"
)

const (
	format = 1

	townsCollection   = "log_towns"
	commitsCollection = "log_commits"
	chunksCollection  = "log_chunks"

	// maxCommitBytes leaves room for an _id within MongoDB's 16 MiB.
	maxCommitBytes = 16<<20 - 1<<10
	chunkBytes     = 1 << 20
	// envelopeBytes is about what an event takes besides its data.
	envelopeBytes = 350
)

// A townDoc, whose _id is the town's name, marks that it has a log.
type townDoc struct {
	Format   int     `bson:"format"`
	Base     pointer `bson:"base"`
	Snapshot pointer `bson:"snapshot"`
}

// A pointer names a value's chunks. They are written first, so that to replace
// the pointer replaces the value atomically.
type pointer struct {
	Position int64  `bson:"position"`
	Hash     string `bson:"hash"`
	Sum      string `bson:"sum"`
}

func (p pointer) head() events.Head { return events.Head{Position: uint64(p.Position), Hash: p.Hash} }

// A commitDoc is unique on town and position, which decides between writers.
type commitDoc struct {
	Town     string     `bson:"town"`
	Position int64      `bson:"position"`
	Last     int64      `bson:"last"`
	Hash     string     `bson:"hash"` // of the last event
	Events   []eventDoc `bson:"events"`
}

type eventDoc struct {
	Stream      string    `bson:"stream"`
	Version     int64     `bson:"version"`
	Type        string    `bson:"type"`
	Schema      int       `bson:"schema"`
	Time        time.Time `bson:"time"`
	ID          string    `bson:"id"`
	Correlation string    `bson:"correlation"`
	Causation   string    `bson:"causation,omitempty"`
	By          string    `bson:"by"`
	Data        []byte    `bson:"data"` // binary, since the hash covers its exact bytes
	Hash        string    `bson:"hash"`
}

func newCommitDoc(town string, commit []events.Event) commitDoc {
	last := commit[len(commit)-1]
	doc := commitDoc{Town: town, Position: int64(last.Commit), Last: int64(last.Position), Hash: last.Hash}
	for _, e := range commit {
		doc.Events = append(doc.Events, eventDoc{
			Stream: e.Stream, Version: int64(e.Version), Type: e.Type, Schema: e.Schema, Time: e.Time,
			ID: e.ID, Correlation: e.Correlation, Causation: e.Causation, By: e.By, Data: e.Data, Hash: e.Hash,
		})
	}
	return doc
}

func (c commitDoc) event(i int) events.Event {
	e := c.Events[i]
	return events.Event{
		Position: uint64(c.Position) + uint64(i), Commit: uint64(c.Position),
		Stream: e.Stream, Version: uint64(e.Version), Type: e.Type, Schema: e.Schema, Time: e.Time.UTC(),
		ID: e.ID, Correlation: e.Correlation, Causation: e.Causation, By: e.By, Data: e.Data, Hash: e.Hash,
	}
}
