package events

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"time"
)

// ErrPruned means that what was asked for lies before the log's base, or that
// pruning overtook a reader, which can't go on without a gap.
var ErrPruned = errors.New("that part of the log has been pruned")

// A Base stands for the events that were pruned from the start of a log. Unlike
// a snapshot it can't be made again, so its parts are a stored format.
type Base struct {
	// Head is the last event that was pruned, which ends a commit. The first one
	// kept chains to its hash.
	Head Head `json:"head"`
	// Time is that event's.
	Time time.Time `json:"time"`
	// Parts holds each fold's state as of Head, by the name of the fold.
	Parts map[string]json.RawMessage `json:"parts"`
}

// Bases is implemented by readers of a log that can be pruned. A Read from a
// pruned position begins at the first event kept, and the Head of a log that
// keeps none is that of its base.
type Bases interface {
	// Base returns the log's base, or the zero Base if nothing was pruned.
	Base(ctx context.Context) (Base, error)
}

// A Pruner is a log that can drop its oldest events.
type Pruner interface {
	Bases
	// Prune durably makes b the base, and only then drops the events up to its
	// Head. It is safe beside Append and Read, and can be repeated. The log must
	// hold that Head, or be empty, in which case it goes on from there.
	Prune(ctx context.Context, b Base) error
}

// BaseOf returns r's base, or the zero Base if it has none.
func BaseOf(ctx context.Context, r Reader) (Base, error) {
	if b, ok := r.(Bases); ok {
		return b.Base(ctx)
	}
	return Base{}, nil
}

// Digest returns the SHA-256, in lower-case hex, of b as package json writes it,
// with its time in UTC. It is "" if a part is not JSON.
func (b Base) Digest() string {
	b.Time = b.Time.UTC()
	data, err := json.Marshal(b)
	if err != nil {
		return ""
	}
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}
