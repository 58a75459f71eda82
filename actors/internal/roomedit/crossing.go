package roomedit

import (
	"encoding/json"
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
// shown that an update of ours overwrote one. Any other update restores it too.
func (q *Queue) Repair(room *bc.Room) (a feature.Action, needed bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	lost := q.lost
	if lost == nil || room == nil || lost.epoch != room.Epoch {
		return a, false
	}
	return q.Action(Edit{RoomEdit: feature.RoomEdit{
		Kind: "room.repair", Summary: "restore an admin's change that crossed an update",
		Apply: func(*bc.Room, *bc.Settings) error { return nil },
		Shown: func(room *bc.Room) bool {
			_, changed := lost.restore(room)
			return !changed
		},
	}}), true
}

// restore returns room's settings with the admin's change made again. Whatever
// has changed since our update stays. A nil crossing changes nothing.
func (c *crossing) restore(room *bc.Room) (s bc.Settings, changed bool) {
	s = room.Settings
	if c == nil || c.epoch != room.Epoch {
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
		c.restoreOtherFields(&s),
	}, true)
	return s, changed
}

// restoreOtherFields restores what [bc.Settings] has no field for, such as the
// room's own image and music.
func (c *crossing) restoreOtherFields(s *bc.Settings) bool {
	seen := otherFields(c.seen)
	if reflect.DeepEqual(seen, otherFields(c.theirs)) || !reflect.DeepEqual(seen, otherFields(*s)) {
		return false
	}
	s.Raw = c.theirs.Raw
	return true
}

func otherFields(s bc.Settings) (fields any) {
	plain, _ := bc.Settings{Raw: s.Raw}.Plain() // Raw came from a sync, so it is JSON
	_ = json.Unmarshal(plain, &fields)
	return fields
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
	// Start from theirs, unless the map's other properties have changed without them.
	// Then carry over each cell that has.
	merged := theirs
	if _, other := grid.Diff(seen, now); other {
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
