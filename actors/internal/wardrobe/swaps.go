package wardrobe

import (
	"encoding/json"
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/person"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/appearance"
	"github.com/veratown-bot/veratown/events"
)

// maxKeptSize bounds the copy of an item that a set replaces.
const maxKeptSize = 32 << 10

// asLeft reports whether item is what s left in its group.
func asLeft(s person.Swap, item bc.Item) bool { return s.Asset == item.Name && s.Look == look(item) }

// keep returns the events that keep what an item set's piece replaces.
func (f *fitting) keep(d draft) (notes []events.Data, err error) {
	if f.Set == "" {
		return nil, nil
	}
	f.shown = d.before
	p, was := f.People.Of(f.Member), d.before
	was.Group = f.piece.Group
	for i, old := range slices.Concat([]bc.Item{was}, d.removed[min(1, len(d.removed)):]) {
		var left bc.Item
		if i == 0 {
			left = d.after
		}
		s := person.Swap{Trace: person.Trace{Set: f.Set, Group: old.Group, Asset: left.Name, Look: look(left)}, Ours: ownsItem(p.Marks, old)}
		switch first, holds := swapOf(p.Swaps, f.Set, old.Group, old); {
		case holds && first.Trace == s.Trace:
			continue
		case holds: // the set is on already, in another revision
			s.Was, s.Ours = first.Was, first.Ours
		case old.Name != "":
			data := appearance.Restore(old).Item
			if len(data) > maxKeptSize {
				return nil, feature.Refuse("too_large", "What they wear there is too large for me to keep a copy of, so I left it alone.")
			}
			s.Was = new(f.ctx.Seal(data))
		}
		f.swaps, notes = append(f.swaps, s), append(notes, person.Swapped{Member: f.Member, Swap: s})
	}
	return notes, nil
}

// swapOf returns a set's newest swap in a group that left what is worn. If there is
// none, it returns the newest of all, and false.
func swapOf(swaps []person.Swap, set, group string, worn bc.Item) (newest person.Swap, holds bool) {
	for _, s := range swaps {
		if s.Set == set && s.Group == group && (!holds || asLeft(s, worn)) {
			newest, holds = s, asLeft(s, worn)
		}
	}
	return newest, holds
}

// settleSwaps makes the swaps fit the piece's fate. While that is in doubt, both the
// old swaps and the new ones stay.
func (f *fitting) settleSwaps(fate feature.Fate) {
	all := f.People.Of(f.Member).Swaps
	for _, s := range f.swaps {
		switch amended := fate == feature.Corrected && asLeft(s, wornBy(f.room(), f.Member, s.Group)); {
		case fate == feature.Fitted:
			f.forget(f.ctx, f.Member, func(old person.Swap) bool { return old.Trace != s.Trace && old.Set == s.Set && old.Group == s.Group })
		case fate != feature.Unconfirmed && !amended:
			f.forget(f.ctx, f.Member, func(old person.Swap) bool { return old.Trace == s.Trace })
		}
	}
	if !f.Undo || f.piece.Op != appearance.OpRemove || fate != feature.Fitted {
		return
	}
	// A release has emptied the group, and what a set replaced there can still be given back.
	for _, s := range all {
		if slices.ContainsFunc(f.written.removed, func(item bc.Item) bool { return item.Group == s.Group && asLeft(s, item) }) {
			emptied := s
			emptied.Asset, emptied.Look = "", look(bc.Item{})
			if s.Was != nil {
				f.People.Record(f.sh, person.Swapped{Member: f.Member, Swap: emptied}, nil)
			}
			f.forget(f.ctx, f.Member, func(old person.Swap) bool { return old.Trace == s.Trace })
		}
	}
}

// forget drops those of member n's swaps that match.
func (w *Wardrobe) forget(ctx feature.Context, n bc.MemberNumber, match func(person.Swap) bool) {
	for _, s := range w.People.Of(n).Swaps {
		if match(s) {
			w.People.Record(w.Scope(ctx), person.Unswapped{Member: n, Trace: s.Trace}, nil)
		}
	}
}

// TakeOff is [Wardrobe.Apply] for the pieces that take an item set off the job's member,
// and give back what it replaced. It ends the jobs that are still putting that set on.
func (w *Wardrobe) TakeOff(ctx feature.Context, job Job, set string, then func(feature.Fittings)) (cancel func(), err error) {
	n, swaps := job.Member, w.People.Of(job.Member).Swaps
	for _, s := range slices.Backward(swaps) {
		if s.Set == set && !slices.ContainsFunc(job.Pieces, func(p Piece) bool { return p.Group == s.Group }) {
			s, _ = swapOf(swaps, set, s.Group, wornBy(ctx.Room(), n, s.Group))
			job.Pieces = append(job.Pieces, reversal(ctx, s))
		}
	}
	cancel, err = w.Apply(ctx, job, func(pieces feature.Fittings) {
		for _, p := range pieces {
			// What a shower or a later set has taken off may come back, and is then still this set's.
			worn := wornBy(ctx.Room(), n, p.Group)
			away := w.borrowed(n, p.Group) || slices.ContainsFunc(swaps, func(s person.Swap) bool {
				return s.Set != set && s.Group == p.Group && asLeft(s, worn)
			})
			if p.Fate == feature.Fitted || !away && (p.Fate == feature.Already || p.Reason == feature.ChangedSince) {
				w.forget(ctx, n, func(s person.Swap) bool { return s.Set == set && s.Group == p.Group && slices.Contains(swaps, s) })
			}
		}
		if then != nil {
			then(pieces)
		}
	})
	for _, r := range w.dressing {
		if err == nil && r.Member == n && r.Set == set {
			r.cancelled.Store(true) // not cancel: r may belong to a feature that is gone
		}
	}
	return cancel, err
}

// reversal returns the piece that undoes s, unless its group has been changed since.
func reversal(ctx feature.Context, s person.Swap) Piece {
	p := Piece{Change: appearance.Change{Op: appearance.OpRemove, Group: s.Group, Asset: s.Asset}, theirs: !s.Ours, alone: true}
	var was bc.Item
	if s.Was != nil {
		data, err := ctx.Open(*s.Was)
		p.Change = appearance.Change{Op: appearance.OpRestore, Group: s.Group, Item: data, Replace: true}
		p.Unreadable = err != nil || json.Unmarshal(data, &was) != nil
	}
	p.Guard = func(worn bc.Item) error {
		switch {
		case sameItem(worn, was) && (was.Name == "" || !asLeft(s, worn)):
			return feature.ErrAlreadySatisfied
		case !asLeft(s, worn):
			return errChangedSince
		}
		return nil
	}
	return p
}
