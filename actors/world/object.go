package world

import (
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc/grid"
)

// Object returns the object that name stands for, in any case: an id, a style
// that only one object has, or "Type/Style". Its errors are fit for chat.
func Object(facts *grid.Facts, name string) (uint16, error) {
	name = strings.TrimSpace(name)
	objects := kindsNamed(facts.Objects(), name)
	if len(objects) == 1 {
		return objects[0].ID, nil
	}
	switch tiles := kindsNamed(facts.Tiles(), name); {
	case len(objects) > 1:
		return 0, feature.Refuse("ambiguous", "%s names several objects. Choose one: %s.", feature.Quote(name), choices(objects))
	case len(tiles) > 0:
		return 0, feature.Refuse("unknown_object", "%s names no object, only tiles: %s.", feature.Quote(name), choices(tiles))
	}
	return 0, feature.Refuse("unknown_object", "I know no object %s.", feature.Quote(name))
}

// ObjectOrNone is like [Object], and reads "none" as [grid.NoObject].
func ObjectOrNone(facts *grid.Facts, name string) (uint16, error) {
	if strings.EqualFold(name, "none") {
		return grid.NoObject, nil
	}
	return Object(facts, name)
}

// Floor is like [Object] for what a tile is made of: a floor, a wall or water.
func Floor(facts *grid.Facts, name string) (uint16, error) {
	name = strings.TrimSpace(name)
	tiles := kindsNamed(facts.Tiles(), name)
	if len(tiles) == 1 {
		return tiles[0].ID, nil
	}
	switch objects := kindsNamed(facts.Objects(), name); {
	case len(tiles) > 1:
		return 0, feature.Refuse("ambiguous", "%s names several floors or walls. Choose one: %s.", feature.Quote(name), choices(tiles))
	case len(objects) > 0:
		return 0, feature.Refuse("unknown_floor", "%s names no floor or wall, only objects: %s.", feature.Quote(name), choices(objects))
	}
	return 0, feature.Refuse("unknown_floor", "I know no floor or wall %s.", feature.Quote(name))
}

func kindsNamed(all iter.Seq[grid.Kind], name string) (found []grid.Kind) {
	id, err := strconv.Atoi(name)
	kind, style, _ := strings.Cut(name, "/")
	for k := range all {
		if err == nil && id == int(k.ID) ||
			k.Style != "" && (strings.EqualFold(name, k.Style) || strings.EqualFold(style, k.Style) && strings.EqualFold(kind, k.Type)) {
			found = append(found, k)
		}
	}
	return found
}

func choices(kinds []grid.Kind) string {
	var names []string
	for _, k := range kinds {
		names = append(names, fmt.Sprintf("%s/%s = %d", k.Type, k.Style, k.ID))
	}
	return strings.Join(names, ", ")
}
