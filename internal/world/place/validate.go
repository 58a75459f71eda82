package place

import (
	"unicode/utf8"

	"github.com/veratown-bot/veratown/internal/typing"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc/grid"
)

// MaxLocations is how many locations a room can have.
const MaxLocations = 500

// MaxOverlap is how many locations can share a tile. It keeps the crossings of a
// full room, as when the bot reconnects, within one commit.
const MaxOverlap = 32

const maxName = 60

// CheckKey returns a mistake unless key can name a location, or the like.
func CheckKey(key string) error {
	if !typing.IsKey(key) {
		return feature.Mistakef("%s is no key. A key is one word of up to 40 letters, digits, dots, dashes and underscores.", typing.Quote(key))
	}
	return nil
}

// Validate returns a mistake unless l can be saved.
func (l Location) Validate() error {
	if err := CheckKey(l.Key); err != nil {
		return err
	}
	switch n := utf8.RuneCountInString(l.Name); {
	case n == 0 || n > maxName:
		return feature.Mistakef("A name has 1 to %d characters.", maxName)
	case l.Name != typing.Plain(l.Name):
		return feature.Mistakef("A name is one line, with single spaces between its words.")
	case l.Region.Len() == 0:
		return feature.Mistakef("The tiles are missing.")
	}
	return nil
}

// Fits returns a refusal if, with l saved, one of its tiles would be in too many locations.
func (b *Book) Fits(l Location) error {
	if len(b.Locations) < MaxOverlap {
		return nil
	}
	others := make([]grid.Region, 0, len(b.Locations))
	for key, other := range b.Locations {
		if key != l.Key {
			others = append(others, other.Region)
		}
	}
	// A tile at a time, so that the work ends at the first that is too crowded.
	for at := range l.Region.All() {
		sharing := 1
		for i := range others {
			if others[i].Contains(at) {
				sharing++
			}
		}
		if sharing > MaxOverlap {
			return feature.Refuse("too_many", "A tile can be in %d locations, and %s would be in more.", MaxOverlap, at)
		}
	}
	return nil
}
