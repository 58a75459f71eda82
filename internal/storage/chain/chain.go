// Package chain holds the rules that every backend shares.
package chain

import (
	"context"
	"errors"
	"fmt"

	"github.com/veratown-bot/veratown/events"
)

// Admit decides what a log that ends at head does with a commit: store it, or,
// if fresh is false and err is nil, nothing, because it holds the commit already.
// hashAt returns the hash stored at a position from 1 to head's, or "" if it
// was pruned: a writer that far behind is stale, whatever it repeats.
func Admit(head events.Head, commit []events.Event, hashAt func(uint64) (string, error)) (fresh bool, err error) {
	if err := checkShape(commit); err != nil {
		return false, err
	}
	first, last := commit[0], commit[len(commit)-1]
	if first.Position == head.Position+1 {
		if first.Hash != first.Sum(head.Hash) {
			return false, fmt.Errorf("event %d does not chain to the log's last hash: %w", first.Position, events.ErrConflict)
		}
		return true, nil
	}
	if last.Position <= head.Position {
		// The last hash covers all that comes before it.
		stored, err := hashAt(last.Position)
		if err != nil || stored == last.Hash {
			return false, err
		}
	}
	return false, fmt.Errorf("append at position %d, but the log ends at %d: %w", first.Position, head.Position, events.ErrConflict)
}

func checkShape(commit []events.Event) error {
	if len(commit) == 0 {
		return errors.New("malformed commit: no events")
	}
	start := commit[0].Position
	for i, e := range commit {
		switch {
		case e.Position == 0 || e.Position != start+uint64(i):
			return fmt.Errorf("malformed commit: event %d of %d has position %d", i+1, len(commit), e.Position)
		case e.Commit != start:
			return fmt.Errorf("malformed commit: event %d names commit %d, not %d", e.Position, e.Commit, start)
		case i > 0 && e.Hash != e.Sum(commit[i-1].Hash):
			return fmt.Errorf("malformed commit: event %d has the wrong hash", e.Position)
		}
	}
	return nil
}

// HashAt finds a hash for [Admit] by reading r, whose base is given.
func HashAt(ctx context.Context, r events.Reader, base events.Head, position uint64) (string, error) {
	if position == base.Position {
		return base.Hash, nil
	}
	for e, err := range r.Read(ctx, position) {
		if err != nil || e.Position == position {
			return e.Hash, err
		}
		if e.Position > position {
			break
		}
	}
	return "", nil
}
