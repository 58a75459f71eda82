package world

import (
	"cmp"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc/grid"
)

const (
	minOpenTime, maxOpenTime = feature.Duration(time.Second), feature.Duration(time.Hour)
	maxAccess                = 20
)

// A Door is one tile whose object the bot swaps. Only Key and Tile are required:
// see [Door.WithDefaults]. Its codes are kept apart, so it holds no secret.
type Door struct {
	Key string `json:"key" arg:"key"`
	// Tile has exactly one tile.
	Tile   grid.Region `json:"tile" arg:"tile" usage:"xy:<x>,<y>" form:"tile" help:"Where the door is."`
	Keypad grid.Region `json:"keypad,omitzero" arg:"keypad,option" help:"Where members stand to use it. The default is the tiles around it."`
	// Locked and Open each name an object, by its id, its style or "Type/Style".
	Locked   string           `json:"locked,omitempty" arg:"locked,option" usage:"<style>" title:"Look when locked" form:"object:WallPath" default:"WoodLocked" help:"What the map shows while it is locked."`
	Open     string           `json:"open,omitempty" arg:"open,option" usage:"<style>" title:"Look when open" form:"object:WallPath" default:"WoodOpen" help:"What the map shows while it is open."`
	Time     feature.Duration `json:"time,omitempty" arg:"time,option" min:"1s" title:"Stays open for" default:"10s" help:"After this it locks again."`
	Inside   grid.Region      `json:"inside,omitzero" arg:"inside,option" help:"Whoever is here keeps an opened door open, and may open it."`
	AutoOpen grid.Region      `json:"auto_open,omitzero" arg:"auto,option" title:"Opens by itself from" help:"It opens for anyone who stays here for a second."`
	Access   []Access         `json:"access,omitzero" arg:"access,option,commas" usage:"<who>,…" title:"Who may open it" default:"[\"admin\",\"code\"]" help:"Admins, the room's whitelist, whoever has a code, or a group."`
	Disabled bool             `json:"disabled,omitempty"`
}

// At returns the door's tile.
func (d Door) At() grid.Point {
	for p := range d.Tile.All() {
		return p
	}
	return grid.Point{}
}

// WithDefaults fills in what d leaves out. The default keypad is the eight tiles
// around the door.
func (d Door) WithDefaults() Door {
	d.Locked, d.Open = cmp.Or(d.Locked, "WoodLocked"), cmp.Or(d.Open, "WoodOpen")
	d.Time = cmp.Or(d.Time, feature.Duration(10*time.Second))
	if len(d.Access) == 0 {
		d.Access = []Access{Admins, ByCode}
	}
	if d.Keypad == (grid.Region{}) {
		at := d.At()
		for i := range 9 {
			d.Keypad.Add(grid.Point{X: at.X - 1 + i%3, Y: at.Y - 1 + i/3})
		}
		d.Keypad.Remove(at)
	}
	return d
}

// Objects returns the ids of the door's two styles.
func (d Door) Objects(facts *grid.Facts) (locked, open uint16, err error) {
	d, facts = d.WithDefaults(), cmp.Or(facts, grid.Builtin())
	if locked, err = Object(facts, d.Locked); err != nil {
		return 0, 0, feature.At("locked", err)
	}
	open, err = Object(facts, d.Open)
	return locked, open, feature.At("open", err)
}

func (Door) Kind() string { return "door" }

// Tidy lists each kind of access once.
func (d Door) Tidy() feature.Definition {
	d.Locked, d.Open = feature.Plain(d.Locked), feature.Plain(d.Open)
	all := d.Access
	d.Access = all[:0:0]
	for _, a := range all {
		if !slices.Contains(d.Access, a) {
			d.Access = append(d.Access, a)
		}
	}
	return d
}

// Meaning fills in the defaults.
func (d Door) Meaning() feature.Definition { return d.WithDefaults() }

func (d Door) Validate() error {
	if d.Access != nil && len(d.Access) == 0 {
		return feature.At("access", feature.Mistakef(`"access" is empty; leave it out for admins and codes, or set "disabled: true".`))
	}
	d = d.WithDefaults()
	switch {
	case d.Tile.Len() != 1:
		return feature.At("tile", feature.Mistakef("A door needs exactly one tile, such as xy:10,10."))
	case d.Time < minOpenTime || d.Time > maxOpenTime:
		return feature.At("time", feature.Mistakef("The open time must be from %s to %s.", minOpenTime, maxOpenTime))
	case d.Keypad == d.Tile:
		return feature.At("keypad", feature.Mistakef("The keypad can't be the door's own tile: nobody stands there while it is locked."))
	case len(d.Access) > maxAccess:
		return feature.At("access", feature.Mistakef("A door can have %d kinds of access.", maxAccess))
	}
	return nil
}

// Check refuses styles that the game lacks, the tile of another enabled door, and one on a game's map.
func (d Door) Check(in feature.Definitions) error {
	locked, open, err := d.Objects(in.Facts())
	if err != nil {
		return err
	} else if locked == open {
		return feature.At("open", feature.Mistakef("The locked and the open style must differ."))
	}
	for other := range feature.All[Door](in) {
		if other.Key != d.Key && other.Tile == d.Tile && !other.Disabled {
			return feature.At("tile", feature.Refuse("tile_taken", "Door %s is at %s already.", other.Key, d.At()))
		}
	}
	return feature.At("tile", d.checkUncovered(in))
}

func (d Door) References() (all []feature.Reference) {
	for _, a := range d.Access {
		if key, ok := a.Group(); ok {
			all = append(all, feature.Reference{Kind: "group", Key: key, Need: feature.Held})
		}
	}
	return all
}

func (d Door) String() string { return d.Text().String() }

// Text describes it in one line.
func (d Door) Text() feature.Text {
	return withState(feature.Textf("%s at %s", d.Key, d.At()), d.Disabled)
}
