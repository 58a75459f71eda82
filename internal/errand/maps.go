package errand

import "github.com/veratown-bot/veratown/bc/grid"

// Maps names the feature that takes [ImportMap].
const Maps = "maps"

// ImportMap stores a map as a revision, and with Apply gives it to the room. It is
// answered with the revision's name.
type ImportMap struct {
	Name  string
	Map   *grid.Map
	Apply bool
}
