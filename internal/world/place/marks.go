package place

import (
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/internal/typing"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc/grid"
)

// Marks is a set of things that hold for a location's tiles. Only its text form
// is stored: the names, with commas between them.
type Marks uint8

// The marks, in the order of markNames.
const (
	NoTravel Marks = 1 << iota // nobody may start a paid teleport here
	Avoid                      // planned walks go around it, unless they end there
)

var markNames = []string{"no-travel", "avoid"}

// String returns the text form.
func (m Marks) String() string {
	var names []string
	for i, name := range markNames {
		if m&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, ",")
}

// MarshalText returns the text form.
func (m Marks) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText reads the text form, in any case, and with or without dashes.
func (m *Marks) UnmarshalText(text []byte) error {
	bare := strings.NewReplacer("-", "", "_", "", " ", "").Replace
	var all Marks
	for word := range strings.SplitSeq(strings.ToLower(string(text)), ",") {
		if i := slices.IndexFunc(markNames, func(name string) bool { return bare(name) == bare(word) }); i >= 0 {
			all |= 1 << i
		} else if bare(word) != "" {
			return feature.Mistakef("%s is no mark. There are: %s.", typing.Quote(word), strings.Join(markNames, ", "))
		}
	}
	*m = all
	return nil
}

// Marked returns the tiles of the enabled locations that have mark.
func (b *Book) Marked(mark Marks) (tiles grid.Region) {
	for _, l := range b.All() {
		if !l.Disabled && l.Marks&mark != 0 {
			for tile := range l.Region.All() {
				tiles.Add(tile)
			}
		}
	}
	return tiles
}
