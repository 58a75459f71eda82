package writer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"

	"github.com/veratown-bot/veratown/events"
)

// Part names the writer's part of an [events.Base].
const Part = "streams"

// baseFormat numbers the JSON of a book and of every state in it. Whoever changes
// one so that an old base would be misread raises this, and converts in [Schema.Upgrade].
const baseFormat = 2

// A part is the writer's share of a base.
type part struct {
	Format int             `json:"format"`
	Book   json.RawMessage `json:"book"`
	// Unfolded holds the events of types that the build which pruned did not know.
	// A build that knows them folds them when it reads the base.
	Unfolded []events.Event `json:"unfolded,omitempty"`
}

// Fold returns the writer's part of a base that ends where log does. If the part
// is to be stored, log must offer no snapshot: one keeps no unknown events.
func Fold(ctx context.Context, log events.Reader, schema Schema, logger *slog.Logger) (json.RawMessage, error) {
	p := part{Format: baseFormat}
	b, err := foldKeeping(ctx, log, schema, logger, func(e events.Event) { p.Unfolded = append(p.Unfolded, e) })
	if err != nil {
		return nil, err
	}
	if p.Book, err = b.encode(); err != nil {
		return nil, err
	}
	return json.Marshal(p)
}

// fold reads the newest snapshot, or else the base, and the events after it.
func fold(ctx context.Context, log events.Reader, schema Schema, logger *slog.Logger) (*book, error) {
	return foldKeeping(ctx, log, schema, logger, func(events.Event) {})
}

// foldKeeping is fold, and passes keep each event of an unknown type.
func foldKeeping(ctx context.Context, log events.Reader, schema Schema, logger *slog.Logger, keep func(events.Event)) (*book, error) {
	base, err := events.BaseOf(ctx, log)
	if err != nil {
		return nil, fmt.Errorf("read the log: %w", err)
	}
	known := map[string]bool{}
	for _, d := range schema.Catalog.Types() {
		known[d.EventType()] = true
	}
	apply := func(b *book, e events.Event) error {
		if !known[e.Type] {
			keep(e)
		}
		if err := b.apply(e); errors.Is(err, events.ErrNewerSchema) {
			return err
		} else if err != nil {
			logger.Error("skipping an event", "error", err)
		}
		return nil
	}

	b, err := newestSnapshot(ctx, log, schema, base.Head)
	if err != nil {
		logger.Warn("ignoring the snapshot and reading the whole log", "why", err)
	}
	if b == nil {
		if b, err = fromBase(schema, base, apply); err != nil {
			return nil, fmt.Errorf("the base that stands for the pruned events 1 to %d: %w", base.Head.Position, err)
		}
	}
	for e, err := range log.Read(ctx, b.Head.Position+1) {
		if err != nil {
			return nil, fmt.Errorf("read the log: %w", err)
		}
		if e.Position != b.Head.Position+1 {
			return nil, fmt.Errorf("the log has no event %d: restore it from a backup", b.Head.Position+1)
		}
		if e.Hash != e.Sum(b.Head.Hash) {
			logger.Warn("an event does not match its hash: the log was changed or damaged", "position", e.Position)
		}
		if err := apply(b, e); err != nil {
			return nil, err
		}
	}
	return b, nil
}

// fromBase returns the book that base holds, which is empty for the zero Base.
func fromBase(schema Schema, base events.Base, apply func(*book, events.Event) error) (*book, error) {
	if base.Head.Position == 0 {
		return newBook(schema), nil
	}
	var p part
	err := json.Unmarshal(base.Parts[Part], &p)
	if p.Format > baseFormat {
		return nil, fmt.Errorf("%w (format %d, not %d); upgrade to use it", events.ErrNewerSchema, p.Format, baseFormat)
	}
	if err == nil && p.Format < baseFormat && schema.Upgrade != nil {
		p.Book, err = upgrade(schema, p.Book)
	}
	var b *book
	if err == nil {
		b, err = decode(schema, p.Book)
	}
	if err == nil && b.Head != base.Head {
		err = errors.New("its state is of another position")
	}
	if err != nil {
		return nil, fmt.Errorf("it is damaged (%w): restore the log from a backup", err)
	}
	head, at := b.Head, b.Time
	for _, e := range p.Unfolded {
		e.Version = b.stream(e.Stream).Version // the book has counted it already
		if err := apply(b, e); err != nil {
			return nil, err
		}
	}
	b.Head, b.Time = head, at
	return b, nil
}

// upgrade returns the JSON of an older base's book, with the present states.
func upgrade(schema Schema, body []byte) ([]byte, error) {
	b := newBook(schema)
	if err := json.Unmarshal(body, b); err != nil {
		return nil, err
	}
	if b.Streams == nil {
		return nil, errors.New("its streams are missing")
	}
	states := map[string]json.RawMessage{}
	for name, s := range b.Streams {
		if s == nil {
			return nil, fmt.Errorf("stream %s is missing", name)
		}
		states[name] = s.State
	}
	if err := schema.Upgrade(states); err != nil {
		return nil, err
	}
	for name, state := range states {
		if b.Streams[name] == nil {
			b.Streams[name] = &stream{}
		}
		b.Streams[name].State = state
	}
	return json.Marshal(b)
}
