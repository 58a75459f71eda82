// Package scenery changes how a room looks: its tiles, which it can put back, and those
// of its settings by which nobody can be locked out or gain any rights. It also lays each
// enabled game's piece of map, and puts back all of a game's tiles when that ends.
package scenery

import (
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/events"
)

// New returns the feature.
func New() feature.Feature {
	t, s := &tiles{laying: laying{cancelRetry: func() {}}}, &settings{}
	t.line.write, s.line.write = t.write, s.write
	const traits = feature.Admin | feature.Scriptable
	return feature.Feature{
		Name:    "scenery",
		Summary: "Changes to the map's tiles, and to the room's look and sound.",
		Help:    settingsHelp,
		Events:  []events.Data{Changing{}, Settled{}, PieceChanged{}, SetAside{}, TakenUp{}, world.SettingChanged{}},
		State:   &t.state,
		Start:   t.start,
		Changed: t.follow,
		Observe: t.observe,
		Commands: []feature.Command{
			onMaps(feature.DefineLater("tile set", "Change the floor or the object of some tiles, or of a location.", t.set, traits|feature.Repeatable)),
			onMaps(feature.DefineLater("tile reset", "Put back what was there before.", t.reset, traits|feature.Repeatable)),
			feature.DefineLater("room set", "Change a setting. !help scenery lists the values.", s.set, traits),
		},
	}
}

// onMaps has help leave c out in a room without a map.
func onMaps(c feature.Command) feature.Command {
	c.Relevant = func(ctx feature.Context, _ feature.Caller) bool { return ctx.Room().HasMap() }
	return c
}
