package world

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/command"
	"github.com/veratown-bot/veratown/internal/world/patrol"
)

var exits = section[patrol.Exit]{
	name: "exits", noun: "exit", limit: patrol.MaxExits,
	field:   func(w *World) *[]patrol.Exit { return &w.Exits },
	all:     func(b Books) []patrol.Exit { return b.patrols.AllExits() },
	key:     func(e patrol.Exit) string { return e.Key },
	tidy:    func(e patrol.Exit) patrol.Exit { return e },
	check:   func(e patrol.Exit, _ Books) error { return e.Validate() },
	saved:   func(e patrol.Exit, _ Books) events.Data { return patrol.ExitSaved{Exit: e} },
	removed: func(key string) events.Data { return patrol.ExitRemoved{Key: key} },
}

var patrols = section[patrol.Patrol]{
	name: "patrols", noun: "patrol", limit: patrol.MaxPatrols,
	field: func(w *World) *[]patrol.Patrol { return &w.Patrols },
	all:   func(b Books) []patrol.Patrol { return b.patrols.All() },
	key:   func(p patrol.Patrol) string { return p.Key },
	tidy: func(p patrol.Patrol) patrol.Patrol {
		p.Interrupts = slices.Clone(p.Interrupts)
		for i := range p.Interrupts {
			p.Interrupts[i].Say = command.Plain(p.Interrupts[i].Say)
		}
		return p
	},
	meaning: patrol.Patrol.WithDefaults,
	check:   checkPatrol,
	saved:   func(p patrol.Patrol, _ Books) events.Data { return patrol.Saved{Patrol: p} },
	removed: func(key string) events.Data { return patrol.Removed{Key: key} },
}

// checkPatrol checks what one room's definitions can tell. The maps and the other
// rooms are known only to the running town, which checks the rest.
func checkPatrol(p patrol.Patrol, b Books) error {
	if err := p.Validate(); err != nil {
		return err
	}
	site := patrol.Site{Places: *b.places, Doors: *b.doors, Groups: *b.groups}
	for i, w := range p.Waypoints {
		var err error
		leaves := i > 0 && p.Waypoints[i-1].Room == "" && p.Order != patrol.Random
		if w.Room == "" {
			err = site.Knows(w)
		} else if all := b.patrols.AllExits(); all == nil || leaves && !slices.ContainsFunc(all, func(e patrol.Exit) bool { return e.To == w.Room }) {
			err = fmt.Errorf(`no exit leads to room %s; add one, or leave "room" out for the file's own room`, w.Room)
		}
		if err != nil {
			return fmt.Errorf("waypoint %d: %w", i+1, err)
		}
	}
	var err error
	for _, in := range p.Interrupts {
		if in.Room == "" {
			err = cmp.Or(err, site.Knows(in.Waypoint()), site.KnowsGroups(in.If))
		}
	}
	return err
}
