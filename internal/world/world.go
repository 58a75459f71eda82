// Package world compares a room's definitions with those that its owner wants,
// and returns the events that lead from the one to the other. It is pure.
package world

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/command"
	"github.com/veratown-bot/veratown/internal/world/door"
	"github.com/veratown-bot/veratown/internal/world/fare"
	"github.com/veratown-bot/veratown/internal/world/group"
	"github.com/veratown-bot/veratown/internal/world/itemset"
	"github.com/veratown-bot/veratown/internal/world/patrol"
	"github.com/veratown-bot/veratown/internal/world/place"
	"github.com/veratown-bot/veratown/internal/world/rule"
)

// A World is a room's definitions, and holds no code. A nil section says
// nothing; an empty one says that there are none.
type World struct {
	Locations    []place.Location   `json:"locations"`
	Groups       []group.Group      `json:"groups"`
	Doors        []door.Door        `json:"doors"`
	ItemSets     []itemset.Set      `json:"itemsets"`
	Rules        []rule.Rule        `json:"rules"`
	Destinations []fare.Destination `json:"destinations"`
	Exits        []patrol.Exit      `json:"exits"`
	Patrols      []patrol.Patrol    `json:"patrols"`
}

// sections has one entry for each field of [World].
var sections = []anySection{locations, groups, doors, itemSets, rules, destinations, exits, patrols}

// Books are the definitions that a room's features hold.
type Books struct {
	facts    *grid.Facts
	key      *events.Key
	places   *place.Book
	groups   *group.Book
	doors    *door.Book
	itemSets *itemset.Book
	rules    *rule.Book
	fares    *fare.Book
	patrols  *patrol.Book
}

// BooksOf finds the books in the states of a room's features. Nil facts are the built-in
// ones. The key opens and seals the details of item sets.
func BooksOf(states []feature.State, facts *grid.Facts, key *events.Key) Books {
	return Books{
		facts, key, find[place.Book](states), find[group.Book](states), find[door.Book](states),
		find[itemset.Book](states), find[rule.Book](states), find[fare.Book](states), find[patrol.Book](states),
	}
}

// find returns the B that is a feature's state or a field of it, or else an empty one.
func find[B any](states []feature.State) *B {
	for _, s := range states {
		if b, ok := any(s).(*B); ok {
			return b
		}
		state := reflect.Indirect(reflect.ValueOf(s))
		if state.Kind() != reflect.Struct {
			continue
		}
		for field, v := range state.Fields() {
			if v = reflect.Indirect(v); field.IsExported() && v.IsValid() && v.Type() == reflect.TypeFor[B]() {
				return v.Addr().Interface().(*B)
			}
		}
	}
	return new(B)
}

// with returns a copy of b that has taken the events.
func (b Books) with(list ...events.Data) Books {
	next := BooksOf(nil, b.facts, b.key)
	for _, s := range sections {
		next.evolve(s.rebuild(b)...)
	}
	next.doors.Codes = maps.Clone(b.doors.Codes)
	next.evolve(list...)
	return next
}

func (b Books) evolve(list ...events.Data) {
	for _, d := range list {
		for _, book := range []feature.State{b.places, b.groups, b.doors, b.itemSets, b.rules, b.fares, b.patrols} {
			book.Evolve(d)
		}
	}
}

var locations = section[place.Location]{
	name: "locations", noun: "location", limit: place.MaxLocations,
	field: func(w *World) *[]place.Location { return &w.Locations },
	all:   func(b Books) []place.Location { return b.places.All() },
	key:   func(l place.Location) string { return l.Key },
	tidy: func(l place.Location) place.Location {
		l.Name = cmp.Or(command.Plain(l.Name), l.Key)
		return l
	},
	check:   func(l place.Location, b Books) error { return cmp.Or(l.Validate(), b.places.Fits(l)) },
	saved:   func(l place.Location, _ Books) events.Data { return place.Saved{Location: l} },
	removed: func(key string) events.Data { return place.Removed{Key: key} },
}

var groups = section[group.Group]{
	name: "groups", noun: "group", limit: group.MaxGroups,
	field: func(w *World) *[]group.Group { return &w.Groups },
	all:   func(b Books) []group.Group { return b.groups.All() },
	key:   func(g group.Group) string { return g.Key },
	tidy: func(g group.Group) group.Group {
		g.Members = slices.Compact(slices.Sorted(slices.Values(g.Members)))
		return g
	},
	check:   func(g group.Group, _ Books) error { return g.Validate() },
	saved:   func(g group.Group, _ Books) events.Data { return group.Saved{Group: g} },
	removed: func(key string) events.Data { return group.Removed{Key: key} },
}

var doors = section[door.Door]{
	name: "doors", noun: "door", limit: door.MaxDoors, loss: "its codes go with it",
	field:   func(w *World) *[]door.Door { return &w.Doors },
	all:     func(b Books) []door.Door { return b.doors.All() },
	key:     func(d door.Door) string { return d.Key },
	tidy:    func(d door.Door) door.Door { return d },
	meaning: door.Door.WithDefaults,
	check: func(d door.Door, b Books) error {
		if d.Access != nil && len(d.Access) == 0 {
			return errors.New(`"access" is empty; leave it out for admins and codes, or set "disabled: true"`)
		}
		for _, c := range b.doors.Codes[d.Key] {
			if key, ok := c.For.Group(); ok && b.groups.Groups[key].Key == "" {
				return fmt.Errorf("its code %s is for group %s; keep that group, or remove the code first", c.Name, key)
			}
		}
		return cmp.Or(d.Validate(b.facts), d.Fits(b.doors, b.groups))
	},
	saved:   func(d door.Door, _ Books) events.Data { return door.Saved{Door: d} },
	removed: func(key string) events.Data { return door.Removed{Key: key} },
}

var rules = section[rule.Rule]{
	name: "rules", noun: "rule", limit: rule.MaxRules,
	field: func(w *World) *[]rule.Rule { return &w.Rules },
	all:   func(b Books) []rule.Rule { return b.rules.All() },
	key:   func(r rule.Rule) string { return r.Key },
	tidy:  func(r rule.Rule) rule.Rule { return r },
	check: func(r rule.Rule, b Books) error {
		_, err := b.places.ByKey(r.Location)
		if err = cmp.Or(r.Validate(), err); err == nil && r.ItemSet != "" {
			_, err = b.itemSets.ByKey(r.ItemSet)
		}
		for _, key := range r.If.Groups() {
			_, missing := b.groups.ByKey(key)
			err = cmp.Or(err, missing)
		}
		return err
	},
	saved:   func(r rule.Rule, _ Books) events.Data { return rule.Saved{Rule: r} },
	removed: func(key string) events.Data { return rule.Removed{Key: key} },
}

var destinations = section[fare.Destination]{
	name: "destinations", noun: "destination", limit: fare.MaxDestinations,
	field:   func(w *World) *[]fare.Destination { return &w.Destinations },
	all:     func(b Books) []fare.Destination { return b.fares.All() },
	key:     func(d fare.Destination) string { return d.Key },
	tidy:    func(d fare.Destination) fare.Destination { return d },
	meaning: fare.Destination.WithDefaults,
	check: func(d fare.Destination, b Books) error {
		_, err := b.places.ByKey(d.Location)
		err = cmp.Or(d.Validate(), b.fares.Fits(d), err)
		for _, key := range d.If.Groups() {
			_, missing := b.groups.ByKey(key)
			err = cmp.Or(err, missing)
		}
		return err
	},
	saved:   func(d fare.Destination, _ Books) events.Data { return fare.Saved{Destination: d} },
	removed: func(key string) events.Data { return fare.Removed{Key: key} },
}
