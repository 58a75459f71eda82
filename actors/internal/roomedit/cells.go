package roomedit

import (
	"fmt"
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

// remembered is how many cell writes [Queue.Own] knows.
const remembered = 256

// A cellWrite is a change that was sent while the observed map was on.
type cellWrite struct {
	on *grid.Map
	grid.Change
}

// SetObject returns the action that puts an object on one tile.
func (q *Queue) SetObject(at grid.Point, object uint16) feature.Action {
	return q.SetObjectIf(at, object, func(*bc.Room, uint16) error { return nil })
}

// SetObjectIf is SetObject, unless check returns an error. That runs just before
// the write, on the connection's goroutine, and gets the object to be replaced.
func (q *Queue) SetObjectIf(at grid.Point, object uint16, check func(room *bc.Room, found uint16) error) feature.Action {
	var written cellWrite
	a := q.Action(Edit{
		Kind: "map.set_object", Summary: fmt.Sprintf("put object %d on %s", object, at), cell: &written.Change,
		Apply: func(room *bc.Room, s *bc.Settings) error {
			if !at.InBounds() {
				return feature.Refuse("off_map", "%s is not on the map.", at)
			}
			m, err := grid.ParseMapData(s.MapData)
			if err != nil || !m.Complete() {
				return feature.Refuse(NoMap, "This room has no complete map.")
			}
			if err := check(room, m.Cell(at).Object); err != nil {
				return err
			}
			written = cellWrite{room.Map, grid.Change{At: at, Tile: m.Cell(at).Tile, Object: object}}
			s.MapData = m.With(written.Change).MapData()
			return nil
		},
		Shown: func(room *bc.Room) bool { return room.Map.Cell(at).Object == object },
	})
	prepare := a.Prepare
	a.Prepare = func(room *bc.Room) (bc.Request, error) {
		request, err := prepare(room)
		if err == nil {
			q.mu.Lock()
			defer q.mu.Unlock()
			q.cells = append(q.cells[max(0, len(q.cells)+1-remembered):], written)
		}
		return request, err
	}
	return a
}

// Own returns the cells that o changed, if the map changed by [Queue.SetObject] alone.
func (q *Queue) Own(o bc.Observation) (cells []grid.Change, ours bool) {
	if o.Before == nil || o.Room == nil || o.Before.Map == o.Room.Map {
		return nil, false
	}
	return q.OwnSince(o.Before.Map, o.Room.Map)
}

// OwnSince is [Queue.Own] for two observed maps with any number of syncs between them.
func (q *Queue) OwnSince(before, now *grid.Map) (cells []grid.Change, ours bool) {
	cells, other := grid.Diff(before, now)
	if len(cells) == 0 || other && !before.With(cells...).SameWays(now) {
		return nil, false
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	first := slices.IndexFunc(q.cells, func(w cellWrite) bool { return w.on == before })
	if first < 0 || slices.ContainsFunc(cells, func(c grid.Change) bool {
		return !slices.ContainsFunc(q.cells[first:], func(w cellWrite) bool { return w.Change == c })
	}) {
		return nil, false
	}
	return cells, true
}
