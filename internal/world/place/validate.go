package place

import (
	"unicode/utf8"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/internal/command"
)

// MaxLocations is how many locations a room can have.
const MaxLocations = 500

const maxName = 60

// CheckKey returns a mistake unless key can name a location, or the like.
func CheckKey(key string) error {
	if !command.IsKey(key) {
		return feature.Mistakef("%s is no key. A key is one word of up to 40 letters, digits, dots, dashes and underscores.", command.Quote(key))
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
	case l.Name != command.Plain(l.Name):
		return feature.Mistakef("A name is one line, with single spaces between its words.")
	case l.Region.Len() == 0:
		return feature.Mistakef("The tiles are missing.")
	}
	return nil
}
