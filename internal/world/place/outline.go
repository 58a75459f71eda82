package place

import (
	"strings"

	"github.com/veratown-bot/veratown/internal/errand"
)

var _ errand.LocationData = Saved{}

// Outline returns l as it is shown outside the game.
func (l Location) Outline() errand.Location {
	marks := strings.FieldsFunc(l.Marks.String(), func(r rune) bool { return r == ',' })
	return errand.Location{Key: l.Key, Name: l.Name, Region: l.Region, Marks: marks, Disabled: l.Disabled}
}
