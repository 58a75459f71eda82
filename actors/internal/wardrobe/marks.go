package wardrobe

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/person"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/appearance"
)

// look digests an item's colours and options, and whether it is crafted. It is
// the same for the long and the short form in which clients send an item, and
// takes in no text and no lock, which could be guessed from a digest.
func look(item bc.Item) string {
	var colors, options []string
	for _, c := range gjson.ParseBytes(item.Color).Array() {
		colors = append(colors, strings.ToLower(c.Str))
	}
	if len(slices.Compact(slices.Clone(colors))) == 1 {
		colors = colors[:1]
	}
	for len(colors) > 0 && colors[len(colors)-1] == "default" {
		colors = colors[:len(colors)-1]
	}
	for key, index := range gjson.GetBytes(item.Property, "TypeRecord").Map() {
		if index.Int() != 0 {
			options = append(options, fmt.Sprint(key, "=", index.Int()))
		}
	}
	slices.Sort(options)
	sum := sha256.Sum256(fmt.Append(nil, colors, options, gjson.ParseBytes(item.Craft).IsObject()))
	return fmt.Sprintf("%x", sum[:6])
}

func lockOf(item bc.Item) (name string, by bc.MemberNumber) {
	return gjson.GetBytes(item.Property, "LockedBy").Str, bc.MemberNumber(gjson.GetBytes(item.Property, "LockMemberNumber").Int())
}

// locked reports whether item has a lock.
func locked(item bc.Item) bool {
	lock, _ := lockOf(item)
	return lock != ""
}

// sameItem reports whether a and b are one item, in whichever form each was sent.
func sameItem(a, b bc.Item) bool {
	same := func(x, y []byte, paths ...string) bool {
		return !slices.ContainsFunc(paths, func(p string) bool { return gjson.GetBytes(x, p).String() != gjson.GetBytes(y, p).String() })
	}
	return a.Name == b.Name && look(a) == look(b) &&
		same(a.Craft, b.Craft, "Name", "Description") && same(a.Property, b.Property, "LockedBy", "Text", "Text2", "Text3")
}

// ownsItem reports whether item is as the bot put it on, whatever its lock.
func ownsItem(marks []person.Mark, item bc.Item) bool {
	return slices.ContainsFunc(marks, func(m person.Mark) bool { return m.Group == item.Group && m.Asset == item.Name && m.Look == look(item) })
}

// ownsLock reports whether item has a lock that the bot put on.
func ownsLock(marks []person.Mark, item bc.Item) bool {
	lock, by := lockOf(item)
	return lock != "" && slices.ContainsFunc(marks, func(m person.Mark) bool {
		return m.Group == item.Group && m.Asset == item.Name && m.Lock == lock && m.Locker == by
	})
}

// holds reports whether member n wears anything that m stands for.
func holds(m person.Mark, room *bc.Room, n bc.MemberNumber) bool {
	marks, item := []person.Mark{m}, wornBy(room, n, m.Group)
	return ownsItem(marks, item) || ownsLock(marks, item)
}

// markOf returns the mark for a change from one item to another, or false if
// neither the result nor its lock is the bot's. A member's own item stays theirs
// when the bot recolours it.
func markOf(before, after bc.Item, self bc.MemberNumber, marks []person.Mark) (person.Mark, bool) {
	m := person.Mark{Group: after.Group, Asset: after.Name}
	if before.Name != after.Name || ownsItem(marks, before) {
		m.Look = look(after)
	}
	if lock, by := lockOf(after); lock != "" && (by == self || ownsLock(marks, after)) {
		m.Lock, m.Locker = lock, by
	}
	return m, after.Name != "" && (m.Look != "" || m.Lock != "")
}

// settleMarks makes the marks of the piece's group fit its fate. While that is
// in doubt, both the old mark and the intended one stay.
func (f *fitting) settleMarks(fate feature.Fate) {
	room, marks := f.room(), f.People.Of(f.Member).Marks
	var keep person.Mark
	if room != nil && (fate == feature.Fitted || fate == feature.Corrected) {
		after := f.written.after
		if fate == feature.Corrected { // a client may keep the item, and amend only its timer
			after = wornBy(room, f.Member, f.piece.Group)
		}
		if m, ours := markOf(f.written.before, after, room.Self, marks); ours && !f.piece.theirs && after.Name == f.written.after.Name {
			keep = m
			f.People.Record(f.sh, person.Marked{Member: f.Member, Mark: m}, nil)
		}
	}
	for _, m := range marks {
		replaced := fate == feature.Fitted && room != nil && m.Group == f.piece.Group
		void := f.intended != nil && m == *f.intended && fate != feature.Unconfirmed && fate != feature.Fitted
		if m != keep && (replaced || void) {
			f.People.Record(f.sh, person.Unmarked{Member: f.Member, Mark: m}, nil)
		}
	}
}

// Observe is to be shown every sync, by the host. It follows the server's
// clock, by which timer locks run, and gives up what others have changed.
func (w *Wardrobe) Observe(ctx feature.Context, o bc.Observation) {
	var n, source bc.MemberNumber
	switch s := o.Sync.(type) {
	case bc.ServerInfo:
		if s.Time > 0 {
			w.ahead = time.UnixMilli(s.Time).Sub(ctx.Now())
		}
	case bc.ChatRoomSyncSingle:
		n, source = s.Character.MemberNumber, s.SourceMemberNumber
	case bc.ChatRoomSyncItem:
		n, source = s.Item.Target, s.Source
	}
	if o.Room.Member(n) == nil || source == o.Room.Self || w.Directory.Ours(source) {
		return
	}
	for _, m := range w.People.Of(n).Marks {
		if holds(m, o.Before, n) && !holds(m, o.Room, n) {
			w.People.Record(w.Scope(ctx), person.Unmarked{Member: n, Mark: m}, nil)
		}
	}
}

// Release takes off member n what the bot put on, the newest first, and ends the
// jobs that would put on more. It needs no consent. An item that has been changed
// since, or that has another's lock, is refused as changed_since. Where the member's
// permissions shut the room's bot out, the helpers in the room try in its place.
func (w *Wardrobe) Release(ctx feature.Context, n bc.MemberNumber, then func(feature.Fittings)) {
	for _, r := range w.dressing {
		if r.Member == n {
			r.cancelled.Store(true) // not cancel: r may belong to a feature that is gone
		}
	}
	marks := w.People.Of(n).Marks
	var unlocks, removals []Piece
	add := func(to *[]Piece, op appearance.Op, m person.Mark, ours func(bc.Item) bool) {
		if slices.ContainsFunc(*to, func(p Piece) bool { return p.Group == m.Group && p.Asset == m.Asset }) {
			return
		}
		*to = append(*to, Piece{Change: appearance.Change{Op: op, Group: m.Group, Asset: m.Asset}, Guard: func(worn bc.Item) error {
			if worn.Name == "" || op == opUnlock && !locked(worn) {
				return feature.ErrAlreadySatisfied
			} else if !ours(worn) {
				return errChangedSince
			}
			return nil
		}})
	}
	for _, m := range slices.Backward(marks) {
		if m.Lock != "" {
			add(&unlocks, opUnlock, m, func(worn bc.Item) bool { return ownsLock(marks, worn) })
		}
		if m.Look != "" {
			add(&removals, appearance.OpRemove, m, func(worn bc.Item) bool {
				return ownsItem(marks, worn) && (!locked(worn) || ownsLock(marks, worn))
			})
		}
	}
	job := Job{Member: n, Pieces: append(unlocks, removals...), For: "release", Undo: true}
	w.applyByAny(ctx, job, w.Directory.Helpers(), func(report []result) {
		// After a piece in doubt, or one that never had its turn, the room may not be the truth.
		if room := ctx.Room(); room.Member(n) != nil && !slices.ContainsFunc(report, result.endsJob) {
			for _, m := range marks {
				if !holds(m, room, n) && !w.borrowed(n, m.Group) {
					w.People.Record(w.Scope(ctx), person.Unmarked{Member: n, Mark: m}, nil)
				}
			}
		}
		tell(then, report)
	})
}
