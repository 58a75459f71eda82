package roomedit

import (
	"reflect"
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

// A crossing is two updates that were built on the same settings, seen. BC took
// an admin's first, and then ours, which undid it.
type crossing struct {
	epoch              uint64
	seen, theirs, ours bc.Settings
}

// Repair returns the action that restores an admin's change, if the syncs have
// shown that [Queue.SetObject] overwrote one. Any other update restores it too.
func (q *Queue) Repair(room *bc.Room) (a feature.Action, needed bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	lost := q.lost
	if lost == nil || lost.epoch != room.Epoch {
		return a, false
	}
	return q.Action(Edit{
		Kind: "room.repair", Summary: "restore an admin's change that crossed an update", yields: true,
		Apply: func(*bc.Room, *bc.Settings) error { return nil },
		Shown: func(room *bc.Room) bool {
			_, changed := lost.restore(room)
			return !changed
		},
	}), true
}

// restore returns room's settings with the admin's change made again. Whatever
// has changed since our update stays. A nil crossing changes nothing.
func (c *crossing) restore(room *bc.Room) (s bc.Settings, changed bool) {
	if s = room.Settings; c == nil || c.epoch != room.Epoch {
		return s, false
	}
	seen, theirs := &c.seen, &c.theirs
	changed = slices.Contains([]bool{
		restoreValue(&s.Name, seen.Name, theirs.Name),
		restoreValue(&s.Description, seen.Description, theirs.Description),
		restoreValue(&s.Background, seen.Background, theirs.Background),
		restoreValue(&s.Language, seen.Language, theirs.Language),
		restoreValue(&s.Game, seen.Game, theirs.Game),
		restoreValue(&s.Limit, seen.Limit, theirs.Limit),
		restoreValue(&s.BlockCategory, seen.BlockCategory, theirs.BlockCategory),
		restoreValue(&s.Visibility, seen.Visibility, theirs.Visibility),
		restoreValue(&s.Access, seen.Access, theirs.Access),
		restoreList(&s.Admin, seen.Admin, theirs.Admin),
		restoreList(&s.Ban, seen.Ban, theirs.Ban),
		restoreList(&s.Whitelist, seen.Whitelist, theirs.Whitelist),
		c.restoreMap(&s, room.Map),
	}, true)
	if changed {
		s.Raw = theirs.Raw
	}
	return s, changed
}

func restoreValue[T any](now *T, seen, theirs T) bool {
	if reflect.DeepEqual(seen, theirs) || !reflect.DeepEqual(*now, seen) {
		return false
	}
	*now = theirs
	return true
}

func restoreList(now *[]bc.MemberNumber, seen, theirs []bc.MemberNumber) bool {
	before := len(*now)
	*now = slices.DeleteFunc(slices.Clone(*now), func(n bc.MemberNumber) bool {
		return slices.Contains(seen, n) && !slices.Contains(theirs, n)
	})
	removed := len(*now) != before
	return add(now, seen, theirs) || removed
}

func (c *crossing) restoreMap(s *bc.Settings, now *grid.Map) bool {
	seen, _ := grid.ParseMapData(c.seen.MapData) // nil stands for one that can't be read
	ours, _ := grid.ParseMapData(c.ours.MapData)
	theirs, _ := grid.ParseMapData(c.theirs.MapData)
	if theirs == nil || now == nil {
		return false
	}
	// Start from theirs, and carry over each cell that has changed without them.
	merged := theirs
	if _, other := grid.Diff(ours, now); other {
		merged = now
	}
	var cells []grid.Change
	for i := range grid.Size * grid.Size {
		p := grid.Point{X: i % grid.Size, Y: i / grid.Size}
		cell := now.Cell(p)
		if theirs.Cell(p) != seen.Cell(p) && cell == ours.Cell(p) {
			cell = theirs.Cell(p)
		}
		if cell != merged.Cell(p) {
			cells = append(cells, grid.Change{At: p, Tile: cell.Tile, Object: cell.Object})
		}
	}
	merged = merged.With(cells...)
	if cells, other := grid.Diff(now, merged); len(cells) == 0 && !other {
		return false
	}
	s.MapData = merged.MapData()
	return true
}
