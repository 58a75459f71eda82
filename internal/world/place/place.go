// Package place is a room's locations: their events, their fold, and how a
// command names one. Every feature that deals in places shares it.
package place

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/internal/typing"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/command"
	"github.com/veratown-bot/veratown/internal/world/internal/keyed"
)

// A Location is a named part of a room's map.
type Location struct {
	Key      string      `json:"key"`
	Name     string      `json:"name"`
	Region   grid.Region `json:"region"`
	Marks    Marks       `json:"marks,omitempty"`
	Disabled bool        `json:"disabled,omitempty"`
}

// Saved records a location that is new or changed, whole.
type Saved struct{ Location }

// Removed records that a location is gone.
type Removed struct {
	Key string `json:"key"`
}

func (Saved) EventType() string   { return "location.saved" }
func (Removed) EventType() string { return "location.removed" }

func (e Saved) Describe() string   { return "Saved location " + e.Line() + "." }
func (e Removed) Describe() string { return "Removed location " + e.Key + "." }

// Line describes l in one line.
func (l Location) Line() string {
	line := fmt.Sprintf("%s %s at %s", l.Key, typing.Quote(l.Name), l.Region)
	if l.Marks != 0 {
		line += ", marked " + l.Marks.String()
	}
	if l.Disabled {
		line += ", disabled"
	}
	return line
}

// A Book is a room's locations. A nil Book has none.
type Book struct {
	Locations map[string]Location `json:"locations,omitempty"`
}

// Evolve implements [feature.State].
func (b *Book) Evolve(d events.Data) {
	switch d := d.(type) {
	case Saved:
		if b.Locations == nil {
			b.Locations = map[string]Location{}
		}
		b.Locations[d.Key] = d.Location
	case Removed:
		delete(b.Locations, d.Key)
	}
}

// All returns the locations, ordered by key.
func (b *Book) All() []Location { return keyed.Sorted(cmp.Or(b, &Book{}).Locations) }

// ByKey returns the location with exactly that key, enabled or not.
func (b *Book) ByKey(key string) (Location, error) {
	return keyed.Exact(cmp.Or(b, &Book{}).Locations, key, "unknown_location", "location")
}

// ByName returns the one location with that name, whatever its case, spacing and
// Unicode form. It never guesses between several.
func (b *Book) ByName(name string) (Location, error) {
	want := normal(name)
	found := slices.DeleteFunc(b.All(), func(l Location) bool { return normal(l.Name) != want })
	switch len(found) {
	case 0:
		return Location{}, feature.Refuse("unknown_location", "Not found: no location is named %s.", typing.Quote(name))
	case 1:
		return found[0], nil
	}
	keys := make([]string, len(found))
	for i, l := range found {
		keys[i] = "key:" + l.Key
	}
	return Location{}, feature.Refuse("ambiguous_location", "%d locations are named %s. Use one of %s.",
		len(found), typing.Quote(name), strings.Join(keys, ", "))
}

// Replies show round brackets as square ones, so a name copied from one matches too.
var lookalikes = strings.NewReplacer("’", "'", "‘", "'", "[", "(", "]", ")")

func normal(name string) string {
	folded := norm.NFKC.String(cases.Fold().String(norm.NFKC.String(name)))
	return typing.Plain(lookalikes.Replace(typing.Fold(folded)))
}

// Destination reads all of args as "key:K", "name:N", or what [Tiles] takes. For
// tiles, the result has no key. A disabled location is refused.
func (b *Book) Destination(args []string, room *bc.Room, asker bc.MemberNumber) (Location, error) {
	if len(args) == 0 {
		return Location{}, feature.Mistakef("The destination is missing.")
	}
	var l Location
	var err error
	kind, value := typing.Option(args[0])
	if value == "" && (kind == "key" || kind == "name") {
		return Location{}, feature.Mistakef("The %s is missing after %[1]s:", kind)
	}
	switch kind {
	case "key":
		l, err = b.ByKey(value)
	case "name":
		// Nothing can follow a name, so it needs no quotes.
		l, err = b.ByName(strings.Join(append([]string{value}, args[1:]...), " "))
		args = args[:1]
	case "xy", "rect", "rows", "here":
		l.Region, err = Tiles(args[0], room, asker)
	default:
		err = feature.Mistakef(`%s is no destination. Write xy:5,7 or key:dock or name:"Old Dock".`, typing.Quote(args[0]))
	}
	switch {
	case err != nil:
		return Location{}, err
	case l.Disabled:
		return Location{}, feature.Refuse("location_disabled", "Location %s is disabled. !location enable %[1]s turns it on.", l.Key)
	}
	return l, command.NoMore(args[1:])
}

// Tiles reads "xy:…", "rect:…", "rows:…", or "here" for the asker's tile.
func Tiles(arg string, room *bc.Room, asker bc.MemberNumber) (grid.Region, error) {
	if strings.EqualFold(arg, "here") {
		at, placed := room.Tile(asker)
		if !placed {
			return grid.Region{}, feature.Refuse("position_unknown", `I have not seen you on the map, so "here" is nowhere yet. Take a step in map view.`)
		}
		return grid.RegionOf(at), nil
	}
	region, err := grid.ParseRegion(arg)
	if err != nil {
		return grid.Region{}, feature.Mistakef("Bad tiles: %v.", err)
	}
	return region, nil
}
