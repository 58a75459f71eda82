// Package grid models a room's map: its cells, who may enter them, regions,
// and shortest routes.
package grid

import "strconv"

// Size is the width and the height of every map.
const Size = 40

// A Point is a tile. X grows to the east and Y to the south.
type Point struct{ X, Y int }

// InBounds reports whether p lies on the map.
func (p Point) InBounds() bool { return p.X >= 0 && p.X < Size && p.Y >= 0 && p.Y < Size }

// String returns "x,y".
func (p Point) String() string { return strconv.Itoa(p.X) + "," + strconv.Itoa(p.Y) }
