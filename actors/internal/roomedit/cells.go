package roomedit

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

// remembered is how many writes of cells [Queue.Own] knows.
const remembered = 256

// A cellWrite is the changes that were sent while the observed map was on.
type cellWrite struct {
	on      *grid.Map
	changes []grid.Change
}

func (q *Queue) check(p feature.Put, room *bc.Room, m *grid.Map) error {
	if !p.At.InBounds() {
		return feature.Refuse("off_map", "%s is not on the map.", p.At)
	} else if p.Over != (grid.Cell{}) && p.Over != m.Cell(p.At) {
		return feature.Refuse("altered", "Someone else has just changed %s.", p.At)
	} else if p.Check == nil {
		return nil
	}
	return p.Check(m.Cell(p.At).Object, q.Occupied(room, p.At))
}

// SetObject returns the action that puts an object on one tile.
func (q *Queue) SetObject(at grid.Point, object uint16) feature.Action {
	a, _ := q.SetObjects(feature.Put{At: at, Object: object})
	return a
}

// SetObjects returns the action that makes the puts in a single update.
// Once it has ended, outcomeOf turns its outcome into that of puts[i].
func (q *Queue) SetObjects(puts ...feature.Put) (a feature.Action, outcomeOf func(i int, o feature.Outcome) feature.Outcome) {
	summary := fmt.Sprintf("put objects on %d tiles", len(puts))
	floors := slices.ContainsFunc(puts, func(p feature.Put) bool { return p.Floor != 0 })
	if floors {
		summary = fmt.Sprintf("change %d of the map's tiles", len(puts))
	} else if len(puts) == 1 {
		summary = fmt.Sprintf("put object %d on %s", puts[0].Object, puts[0].At)
	}
	var written cellWrite
	skipped := make([]error, len(puts))
	a = q.Action(Edit{cells: &written, RoomEdit: feature.RoomEdit{
		Kind: "map.set_object", Summary: summary,
		Apply: func(room *bc.Room, s *bc.Settings) error {
			m, err := grid.ParseMapData(s.MapData)
			if err != nil || !m.Complete() {
				return feature.Refuse(NoMap, "This room has no complete map.")
			}
			written = cellWrite{on: room.Map}
			for i, p := range puts {
				if skipped[i] = q.check(p, room, m); skipped[i] == nil {
					written.changes = append(written.changes, grid.Change{At: p.At, Tile: cmp.Or(p.Floor, m.Cell(p.At).Tile), Object: p.Object})
				}
			}
			if len(written.changes) == 0 {
				return cmp.Or(cmp.Or(skipped...), feature.ErrAlreadySatisfied)
			}
			s.MapData = m.With(written.changes...).MapData()
			return nil
		},
		Shown: func(room *bc.Room) bool {
			return !slices.ContainsFunc(written.changes, func(c grid.Change) bool {
				found := room.Map.Cell(c.At)
				return found.Object != c.Object || floors && found.Tile != c.Tile
			})
		},
	}})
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
	return a, func(i int, o feature.Outcome) feature.Outcome {
		if skipped[i] != nil {
			return feature.Outcome{Status: events.Failed, Err: skipped[i]}
		}
		return o
	}
}

// touches reports whether w, which may be nil, changes a tile.
func (w *cellWrite) touches(at grid.Point) bool {
	return w != nil && slices.ContainsFunc(w.changes, func(c grid.Change) bool { return c.At == at })
}

// Own returns the cells that o changed, if the map changed by [Queue.SetObjects] alone.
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
		return !slices.ContainsFunc(q.cells[first:], func(w cellWrite) bool { return slices.Contains(w.changes, c) })
	}) {
		return nil, false
	}
	return cells, true
}
