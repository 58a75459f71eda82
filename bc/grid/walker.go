package grid

import (
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/internal/phrase"
)

// A Walker is what the entry rules ask about the member who moves. It stands
// for someone unrestrained who is not using an admin's super powers.
type Walker struct {
	Admin bool // of the room; opens admin doors, but not key doors
	Keys  Keys
	Title string // BC's character title; "Dragon" may cross lava
}

// Keys is a set of door keys. Its text form is a list such as "bronze,gold".
type Keys uint8

// The keys that BC has.
const (
	Bronze Keys = 1 << iota
	Silver
	Gold
)

var keyNames = []string{"bronze", "silver", "gold"}

// String returns the text form, which is "" for no keys.
func (k Keys) String() string { return formatSet(k, keyNames) }

// MarshalText returns the text form.
func (k Keys) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText reads the text form in any case and order.
func (k *Keys) UnmarshalText(text []byte) error {
	return parseSet(k, string(text), "unknown key %s: choose from %s", keyNames)
}

// Headings is a set of directions of travel. Its text form is a list such as
// "north,west".
type Headings uint8

// The four directions. North is towards Y = 0.
const (
	North Headings = 1 << iota
	East
	South
	West
)

var headingNames = []string{"north", "east", "south", "west"}

// String returns the text form, which is "" for no headings.
func (h Headings) String() string { return formatSet(h, headingNames) }

// MarshalText returns the text form.
func (h Headings) MarshalText() ([]byte, error) { return []byte(h.String()), nil }

// UnmarshalText reads the text form in any case and order.
func (h *Headings) UnmarshalText(text []byte) error {
	return parseSet(h, string(text), "unknown heading %s: choose from %s", headingNames)
}

// formatSet lists the names of the bits in set; names[i] belongs to bit i.
func formatSet[S ~uint8](set S, names []string) string {
	var held []string
	for i, name := range names {
		if set&(1<<i) != 0 {
			held = append(held, name)
		}
	}
	return strings.Join(held, ",")
}

// parseSet undoes formatSet, and leaves dst alone on an error.
func parseSet[S ~uint8](dst *S, text, unknownFormat string, names []string) error {
	var set S
	for word := range strings.FieldsSeq(strings.ReplaceAll(text, ",", " ")) {
		i := slices.Index(names, strings.ToLower(word))
		if i < 0 {
			return phrase.Errorf(unknownFormat, quote(word), strings.Join(names, ", "))
		}
		set |= 1 << i
	}
	*dst = set
	return nil
}
