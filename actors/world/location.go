package world

import (
	"cmp"
	"unicode/utf8"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc/grid"
)

const (
	// maxOverlap is how many locations can share a tile. It keeps the crossings of a
	// full room, as when the bot reconnects, within one commit.
	maxOverlap = 32
	maxName    = 60
)

// A Location is a named part of a room's map.
type Location struct {
	Key      string      `json:"key" arg:"key"`
	Name     string      `json:"name" arg:"name,option" usage:"\"<name>\"" help:"What members call it. The default is its key."`
	Region   grid.Region `json:"region" arg:"region" usage:"xy:<x>,<y> | rect:<x1>,<y1>,<x2>,<y2> | rows:<y>:<x1>-<x2>;… | here" title:"Tiles" help:"The tiles that it covers."`
	Marks    Marks       `json:"marks,omitempty" help:"With no-travel, nobody can start a paid trip here. With avoid, walks go around it."`
	Disabled bool        `json:"disabled,omitempty"`
}

func (Location) Kind() string { return "location" }

func (l Location) String() string { return l.Text().String() }

// Text describes it in one line.
func (l Location) Text() feature.Text {
	line := feature.Textf("%s %s at %s", l.Key, feature.Quote(l.Name), l.Region)
	if l.Marks != 0 {
		line = line.Add(", marked %s", l.Marks)
	}
	return withState(line, l.Disabled)
}

// Tidy names a location after its key, unless it has a name.
func (l Location) Tidy() feature.Definition {
	l.Name = cmp.Or(feature.Plain(l.Name), l.Key)
	return l
}

func (l Location) Validate() error {
	switch {
	case utf8.RuneCountInString(l.Name) > maxName:
		return feature.At("name", feature.Mistakef("A name has 1 to %d characters.", maxName))
	case l.Region.Len() == 0:
		return feature.At("region", feature.Mistakef("The tiles are missing."))
	}
	return nil
}

// Check refuses a location that would put one of its tiles in too many.
func (l Location) Check(in feature.Definitions) error {
	var others []grid.Region
	for other := range feature.All[Location](in) {
		if other.Key != l.Key && other.Region.Overlaps(l.Region) {
			others = append(others, other.Region)
		}
	}
	if len(others) < maxOverlap {
		return nil
	}
	// A tile at a time, so that the work ends at the first that is too crowded.
	for at := range l.Region.All() {
		sharing := 1
		for i := range others {
			if others[i].Contains(at) {
				sharing++
			}
		}
		if sharing > maxOverlap {
			return feature.At("region", feature.Refuse("too_many", "A tile can be in %d locations, and %s would be in more.", maxOverlap, at))
		}
	}
	return nil
}
