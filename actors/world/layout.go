package world

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/internal/phrase"
	"github.com/veratown-bot/veratown/internal/typing"
)

// An Offset shifts tiles to the east and the south, or back if it is negative. It is written "x,y".
type Offset grid.Point

// Shift returns p shifted, on the map or not.
func (o Offset) Shift(p grid.Point) grid.Point { return grid.Point{X: p.X + o.X, Y: p.Y + o.Y} }

func (o Offset) String() string { return grid.Point(o).String() }

// MarshalText returns the text form.
func (o Offset) MarshalText() ([]byte, error) { return []byte(o.String()), nil }

// UnmarshalText reads "3,4", "-3, 4" or "xy:3,4". On an error o is unchanged.
func (o *Offset) UnmarshalText(text []byte) error {
	plain := strings.ToLower(strings.TrimSpace(typing.Fold(string(text))))
	first, second, _ := strings.Cut(strings.TrimPrefix(plain, "xy:"), ",")
	x, errX := strconv.Atoi(strings.TrimSpace(first))
	y, errY := strconv.Atoi(strings.TrimSpace(second))
	if errX != nil || errY != nil || min(x, y) <= -grid.Size || max(x, y) >= grid.Size {
		return phrase.Errorf("a shift is two whole numbers from -%d to %[1]d, such as 3,4, not %s", grid.Size-1, typing.Quote(string(text)))
	}
	*o = Offset{x, y}
	return nil
}

// A Layout is a piece of map, drawn with a character for each tile. A space leaves a tile as it is.
type Layout struct {
	// Legend says what each character stands for, as "tile set" takes it: "floor:Tatami object:none".
	// It adds to the [standard] characters, and may give them another meaning.
	Legend map[string]string `json:"legend,omitempty" help:"What each character stands for, such as \"floor:Tatami\"."`
	Rows   []string          `json:"rows,omitempty" help:"The rows, from the top."`
}

// standard has the characters that need no legend. They mean what they do in [grid.ParseSketch].
// Its entry flag is not among them, since that would move where everyone arrives.
const standard = ".#:,~!*O+LBSGbsgUD<>^v"

// blank is what every tile of a new map holds.
var blank = grid.Cell{Tile: 100, Object: grid.NoObject}

func standardCells() map[rune]grid.Cell {
	m, _ := grid.ParseSketch(standard) // it knows them all
	cells := map[rune]grid.Cell{}
	for x, r := range standard {
		cells[r] = m.Cell(grid.Point{X: x})
	}
	return cells
}

// Cells returns what l puts on each tile, with its first character at 0,0.
// A floor or an object that is 0 stays as it is. Errors count rows and columns from 1.
func (l Layout) Cells(facts *grid.Facts) (map[grid.Point]grid.Cell, error) {
	meanings, err := l.meanings(cmp.Or(facts, grid.Builtin()))
	if err != nil {
		return nil, err
	}
	cells := map[grid.Point]grid.Cell{}
	for y, row := range l.Rows {
		row = strings.TrimRightFunc(strings.TrimPrefix(row, "\uFEFF"), unicode.IsSpace)
		path := "rows/" + strconv.Itoa(y)
		for x, r := range []rune(row) {
			at := grid.Point{X: x, Y: y}
			switch cell, known := meanings[r]; {
			case !at.InBounds():
				return nil, faultAt(path, feature.Mistakef("Row %d, column %d of the map is outside the %d by %d tiles of a room.", y+1, x+1, grid.Size, grid.Size))
			case known:
				cells[at] = cell
			case r == '\t':
				return nil, faultAt(path, feature.Mistakef("Row %d, column %d of the map is a tab. Use a space for each tile that stays as it is.", y+1, x+1))
			case !unicode.IsSpace(r):
				return nil, faultAt(path, feature.Mistakef("Row %d, column %d of the map is %s, which its legend lacks.", y+1, x+1, strconv.Quote(string(r))))
			}
		}
	}
	return cells, nil
}

func (l Layout) meanings(facts *grid.Facts) (map[rune]grid.Cell, error) {
	if len(l.Legend) > grid.Size*grid.Size {
		return nil, feature.Mistakef("The map's legend has %d characters, which is more than a map has tiles.", len(l.Legend))
	}
	all := standardCells()
	for _, key := range slices.Sorted(maps.Keys(l.Legend)) {
		r, _ := utf8.DecodeRuneInString(key)
		if utf8.RuneCountInString(key) != 1 || unicode.IsSpace(r) {
			return nil, faultAt("legend/"+key, feature.Mistakef("The map's legend has %s, but each of its keys is one character, and no space.", feature.Quote(key)))
		}
		cell, err := readCell(facts, l.Legend[key])
		if err != nil {
			return nil, faultAt("legend/"+key, feature.Mistakef("In the map's legend, for %s: %v", feature.Quote(key), err))
		}
		all[r] = cell
	}
	return all, nil
}

// readCell reads the options of "tile set".
func readCell(facts *grid.Facts, text string) (cell grid.Cell, err error) {
	for _, word := range typing.Split(text) {
		switch label, name := typing.Option(word.Text); {
		case (label == "floor" || label == "wall") && cell.Tile == 0:
			cell.Tile, err = Floor(facts, name)
		case label == "object" && cell.Object == 0:
			cell.Object, err = ObjectOrNone(facts, name)
		default:
			err = feature.Mistakef("%s has no place there. Write floor:<style>, object:<style> or both, once each.", feature.Quote(word.Text))
		}
		if err != nil {
			return grid.Cell{}, err
		}
	}
	if cell == (grid.Cell{}) {
		return cell, feature.Mistakef("Say what to put there, with floor: or object: or both.")
	}
	return cell, nil
}

// LayoutOf returns the smallest rectangle of m that holds all in which m differs from a new
// map, and where in m its first tile is. Teleporters' settings and lighting are left out.
func LayoutOf(m *grid.Map) (l Layout, corner Offset, _ error) {
	drawn, _ := grid.Diff(grid.NewMap(m.Mode(), blank), m)
	if !m.Complete() || drawn == nil {
		return l, corner, errors.New("nothing is drawn on the map")
	}
	left, right, top, bottom := grid.Size, 0, drawn[0].At.Y, drawn[len(drawn)-1].At.Y
	for _, c := range drawn {
		left, right = min(left, c.At.X), max(right, c.At.X)
	}
	characters := map[grid.Cell]rune{}
	for r, cell := range standardCells() {
		characters[cell] = r
	}
	l.Legend = map[string]string{}
	var last rune
	for y := top; y <= bottom; y++ {
		var row []rune
		for x := left; x <= right; x++ {
			cell := m.Cell(grid.Point{X: x, Y: y})
			if characters[cell] == 0 {
				last = letterAfter(last)
				characters[cell], l.Legend[string(last)] = last, fmt.Sprintf("floor:%d object:%d", cell.Tile, cell.Object)
			}
			row = append(row, characters[cell])
		}
		l.Rows = append(l.Rows, string(row))
	}
	return l, Offset{left, top}, nil
}

// letterAfter returns the next letter that has no standard meaning.
func letterAfter(r rune) rune {
	r++
	for !unicode.IsLetter(r) || strings.ContainsRune(standard, r) {
		r++
	}
	return r
}
