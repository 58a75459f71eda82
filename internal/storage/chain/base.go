package chain

import (
	"bytes"
	"encoding/json"
	"fmt"
	"iter"

	"github.com/veratown-bot/veratown/events"
)

// AdmitBase decides what a log that has base and ends at head does with a new
// base at cut: store it, or, if fresh is false and err is nil, only finish
// dropping events. read yields the log's events from cut onwards.
func AdmitBase(base, head, cut events.Head, read iter.Seq2[events.Event, error]) (fresh bool, err error) {
	switch {
	case cut == base:
		return false, nil
	case cut.Position == 0 || cut.Hash == "":
		return false, fmt.Errorf("malformed base: position %d, hash %q", cut.Position, cut.Hash)
	case head.Position == 0:
		return true, nil
	case cut.Position < base.Position:
		return false, fmt.Errorf("the log is already pruned up to position %d", base.Position)
	}
	for e, err := range read {
		switch {
		case err != nil:
			return false, err
		case !fresh && (e.Position != cut.Position || e.Hash != cut.Hash):
			return false, errNotHeld(cut)
		case !fresh:
			fresh = true
		case e.Commit != e.Position:
			return false, fmt.Errorf("position %d does not end a commit", cut.Position)
		default:
			return true, nil
		}
	}
	if !fresh {
		return false, errNotHeld(cut)
	}
	return true, nil
}

func errNotHeld(cut events.Head) error {
	return fmt.Errorf("the log has no event with hash %s at position %d", cut.Hash, cut.Position)
}

// Unbroken passes on a read that is made of several queries, and ends it with
// [events.ErrPruned] if a prune has come between them. base returns the head of
// the log's base. A gap with any other cause is passed on, for an audit to find.
func Unbroken(read iter.Seq2[events.Event, error], base func() (events.Head, error)) iter.Seq2[events.Event, error] {
	return func(yield func(events.Event, error) bool) {
		var next uint64
		overtaken := func() bool {
			cut, err := base()
			if err == nil && cut.Position >= next {
				err = fmt.Errorf("at position %d: %w", next, events.ErrPruned)
			}
			if err != nil {
				yield(events.Event{}, err)
			}
			return err != nil
		}
		for e, err := range read {
			if err == nil && next != 0 && e.Position != next && overtaken() {
				return
			}
			if !yield(e, err) || err != nil {
				return
			}
			next = e.Position + 1
		}
		if next != 0 {
			overtaken()
		}
	}
}

// EncodeBase returns a base's stored form: its JSON, with the parts' text kept as it is.
func EncodeBase(b events.Base) ([]byte, error) {
	var text bytes.Buffer
	enc := json.NewEncoder(&text)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(b); err != nil {
		return nil, fmt.Errorf("malformed base: %w", err)
	}
	return text.Bytes(), nil
}

// DecodeBase reverses [EncodeBase]. No text is the zero Base.
func DecodeBase(text []byte) (b events.Base, err error) {
	if len(text) == 0 {
		return b, nil
	}
	if err := json.Unmarshal(text, &b); err != nil {
		return events.Base{}, fmt.Errorf("the log's base is damaged: %w", err)
	}
	return b, nil
}
