package locations

import (
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/crew"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/bc/grid"
)

// reserve tells the town's accounts which tiles to keep off, if that has changed.
func (l *locations) reserve(ctx feature.Context) {
	home := l.Crew.Room(l.Key)
	if home == nil {
		return
	}
	var r crew.Reserved
	add := func(region grid.Region) {
		for tile := range region.All() {
			r.Tiles.Add(tile)
		}
	}
	for _, loc := range l.Places.All() {
		if !loc.Disabled {
			add(loc.Region)
		}
	}
	for _, d := range l.Doors.All() {
		if !d.Disabled {
			add(d.WithDefaults().Keypad)
			add(d.AutoOpen)
			r.Doors.Add(d.At())
		}
	}
	if old := home.Reserved.Load(); old != nil && *old == r {
		return
	}
	home.Reserved.Store(&r)
	for a := range l.Crew.Accounts {
		host.Shell(ctx).Send(a.Connection, crew.Reconsider{})
	}
}
