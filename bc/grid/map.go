package grid

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
)

// A Mode says when a room's members see its map.
type Mode string

// The modes, spelled as in the Type field of BC's MapData.
const (
	Always Mode = "Always"
	Hybrid Mode = "Hybrid" // each member switches between the map and the characters
	Never  Mode = "Never"
)

// NoObject is the object id of a cell with nothing on it.
const NoObject uint16 = 100

// A Cell is the pair of ids at one point. No tile or object has the id 0.
type Cell struct{ Tile, Object uint16 }

// A Change gives one cell both of its ids.
type Change struct {
	At     Point  `json:"at"`
	Tile   uint16 `json:"tile"`
	Object uint16 `json:"object"`
}

// A Map is a room's MapData. It is immutable.
type Map struct {
	mode           Mode
	tiles, objects layer
	rest           map[string]json.RawMessage // every other field, compacted
	pads           []pad                      // read from rest["CellData"], by Y then X
}

// A layer holds an id for each point's index. It keeps the length that BC sent,
// and is nil if BC sent none.
type layer []uint16

func (l layer) at(index int) uint16 {
	if index >= len(l) {
		return 0
	}
	return l[index]
}

func (l layer) set(index int, id uint16) {
	if index < len(l) {
		l[index] = id
	}
}

// sameShape reports whether l and o differ at most in the ids of cells.
func (l layer) sameShape(o layer) bool {
	n := min(len(l), area)
	return (l == nil) == (o == nil) && len(l) == len(o) && slices.Equal(l[n:], o[n:])
}

// NewMap returns a complete map with fill at every point.
func NewMap(mode Mode, fill Cell) *Map {
	return &Map{
		mode:    mode,
		tiles:   slices.Repeat(layer{fill.Tile}, area),
		objects: slices.Repeat(layer{fill.Object}, area),
	}
}

// Mode returns the map's mode. A room without a map, a nil m, has [Never].
func (m *Map) Mode() Mode {
	if m == nil {
		return Never
	}
	return m.mode
}

// Complete reports whether m has a tile and an object for every point.
// A nil m has not.
func (m *Map) Complete() bool { return m != nil && len(m.tiles) >= area && len(m.objects) >= area }

// Cell returns the ids at p. An id is 0 where m has none: off the map, past the
// end of an incomplete map, or if m is nil.
func (m *Map) Cell(p Point) Cell {
	if m == nil || !p.InBounds() {
		return Cell{}
	}
	return Cell{m.tiles.at(p.index()), m.objects.at(p.index())}
}

// Spawn returns where BC puts a member who has no position: on the first entry
// flag by Y then X, or else in the middle of the map.
func (m *Map) Spawn(f *Facts) Point {
	f = orBuiltin(f)
	var objects layer
	if m != nil {
		objects = m.objects[:min(len(m.objects), area)]
	}
	for i, id := range objects {
		if i > 0 && id == objects[i-1] { // most of a map is long runs
			continue
		}
		if k := f.objects.get(id); k != nil && k.Spawn {
			return pointAt(i)
		}
	}
	return Point{Size / 2, Size / 2}
}

// With returns a copy of m with the changes made, in order. It only replaces
// ids that m has, so it skips points off the map and never completes a map.
func (m *Map) With(changes ...Change) *Map {
	if m == nil {
		return nil
	}
	c := *m
	c.tiles, c.objects = slices.Clone(m.tiles), slices.Clone(m.objects)
	for _, change := range changes {
		if change.At.InBounds() {
			c.tiles.set(change.At.index(), change.Tile)
			c.objects.set(change.At.index(), change.Object)
		}
	}
	return &c
}

// SameWays reports whether m and o have the same mode, cells and teleporter
// settings, so that a route on one holds on the other. Lighting and fog do not
// count. A nil map is the same only as another nil map.
func (m *Map) SameWays(o *Map) bool {
	if m == nil || o == nil || m == o {
		return m == o
	}
	return m.mode == o.mode && slices.Equal(m.tiles, o.tiles) &&
		slices.Equal(m.objects, o.objects) && slices.Equal(m.pads, o.pads)
}

// Diff returns the cells of after that differ from before, by Y then X, and
// whether anything else differs. If nothing else does, before.With(cells...)
// equals after. Where just one map is nil, there are no cells and other is true.
func Diff(before, after *Map) (cells []Change, other bool) {
	if before == nil || after == nil || before == after {
		return nil, before != after
	}
	for i := range area {
		p := pointAt(i)
		if c := after.Cell(p); c != before.Cell(p) {
			cells = append(cells, Change{At: p, Tile: c.Tile, Object: c.Object})
		}
	}
	same := before.mode == after.mode && before.tiles.sameShape(after.tiles) &&
		before.objects.sameShape(after.objects) && maps.EqualFunc(before.rest, after.rest, sameJSON)
	return cells, !same
}

// sameJSON compares by value, since a trip through BC respells escapes and
// reorders keys.
func sameJSON(a, b json.RawMessage) bool {
	if bytes.Equal(a, b) {
		return true
	}
	var x, y any
	return json.Unmarshal(a, &x) == nil && json.Unmarshal(b, &y) == nil && reflect.DeepEqual(x, y)
}
