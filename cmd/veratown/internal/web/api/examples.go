package api

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc/appearance"
	"github.com/veratown-bot/veratown/bc/grid"
)

// examplesOf returns what a form may suggest for a value of that x-type.
func (s *server) examplesOf(xType string) (all []any) {
	facts := cmp.Or(s.Facts, grid.Builtin())
	switch name, detail, _ := strings.Cut(xType, ":"); name {
	case "access":
		all = []any{world.Admins, world.Whitelist, world.ByCode}
	case "floor":
		all = stylesOf(facts.Tiles(), detail)
	case "object":
		all = stylesOf(facts.Objects(), detail)
	case "condition":
		for _, form := range world.ConditionForms() {
			all = append(all, form.Usage[:strings.IndexAny(form.Usage+" ", ", ")])
		}
	case "slot":
		for _, group := range appearance.Builtin().Groups() {
			all = append(all, group.Name)
		}
	case "feature":
		for _, f := range s.features {
			if !f.AlwaysOn {
				all = append(all, f.Name)
			}
		}
	case "room":
		for _, room := range s.Rooms {
			all = append(all, room.Key)
		}
	case "helper":
		if s.Town == nil { // the OpenAPI document can be made without one
			return nil
		}
		for _, helper := range s.Town.Helpers() {
			all = append(all, helper.Key)
		}
	}
	return all
}

// stylesOf names the kinds of one type, or else all. A style that several types have is named with its type.
func stylesOf(kinds iter.Seq[grid.Kind], ofType string) (names []any) {
	count := map[string]int{}
	for k := range kinds {
		count[k.Style]++
	}
	for k := range kinds {
		name := k.Style
		if count[name] > 1 {
			name = k.Type + "/" + name
		}
		if k.Style != "" && (ofType == "" || k.Type == ofType) && !slices.Contains(names, any(name)) {
			names = append(names, name)
		}
	}
	return names
}
