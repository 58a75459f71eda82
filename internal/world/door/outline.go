package door

import (
	"time"

	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/internal/errand"
)

var _ errand.DoorData = Saved{}

// Outline returns d, with its defaults, as it is shown outside the game.
func (d Door) Outline(facts *grid.Facts) errand.Door {
	d = d.WithDefaults()
	o := errand.Door{Key: d.Key, Tile: d.At(), Keypad: d.Keypad, Time: time.Duration(d.Time), Disabled: d.Disabled}
	o.Locked, o.Open, _ = d.Objects(facts) // a door whose style is unknown is still a door
	for _, a := range d.Access {
		o.Access = append(o.Access, string(a))
	}
	return o
}
