package world

import (
	"reflect"
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc/grid"
)

// TilesOf returns where a definition is on the map, or nil if it is missing or is nowhere.
func TilesOf(in feature.Definitions, kind, key string) []grid.Point {
	d, _ := in.Find(kind, key)
	if placed, ok := d.(interface {
		OnMap(feature.Definitions) []grid.Point
	}); ok {
		return placed.OnMap(in)
	}
	if v := reflect.ValueOf(d); v.Kind() == reflect.Struct {
		for f, value := range v.Fields() {
			if !f.IsExported() {
				continue
			}
			switch place := value.Interface().(type) {
			case grid.Region:
				return slices.Collect(place.All())
			case grid.Point:
				return []grid.Point{place}
			}
		}
	}
	if user, ok := d.(interface{ References() []feature.Reference }); ok {
		for _, r := range user.References() {
			if r.Kind == (Location{}).Kind() {
				return TilesOf(in, r.Kind, r.Key)
			}
		}
	}
	return nil
}
