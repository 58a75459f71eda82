// Package locations lets admins name parts of the map, and records who enters
// and leaves them.
package locations

import (
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

var kind = feature.Kind{
	Of: world.Location{}, Noun: "location", Section: "locations", Limit: 500, Example: "entrance here", Describe: describe,
	Title: "Locations", About: "Named areas of the map, which rules, travel and patrols refer to.",
}

// New returns the feature.
func New() feature.Feature {
	p := &presence{state: &state{}}
	return feature.Feature{
		Name:     "locations",
		Summary:  "Named parts of the map.",
		Kinds:    []feature.Kind{kind},
		Events:   []events.Data{world.Entered{}, world.Left{}, Vacated{}},
		Triggers: triggers,
		State:    p.state,
		Start: func(ctx feature.Context) error {
			feature.On(ctx, func(feature.Listening) { p.repeatStays(ctx) })
			if ctx.Room() == nil {
				p.sight(ctx, nil)
			}
			return nil
		},
		Observe: p.observe,
		Changed: p.redraw,
		Stop:    p.stop,
		Commands: slices.Concat(kind.Commands("add", "edit"), []feature.Command{
			feature.Define("location mark", "Give it a mark: no-travel forbids !travel from inside, and walks go around avoid.", mark(true), feature.Admin),
			feature.Define("location unmark", "Take a mark off.", mark(false), feature.Admin),
		}, kind.Commands("remove", "enable", "disable", "list", "show")),
	}
}

type marking struct {
	Location world.Location `arg:"key"`
	Marks    world.Marks    `arg:"mark,rest" help:"no-travel, avoid, or both with a comma between."`
}

func mark(on bool) func(feature.Context, feature.Caller, marking) (feature.Stored, error) {
	return func(ctx feature.Context, _ feature.Caller, args marking) (feature.Stored, error) {
		l := args.Location
		l.Marks &^= args.Marks
		if on {
			l.Marks |= args.Marks
		}
		return kind.Save(ctx, l, nil)
	}
}

func describe(ctx feature.Context, verb string, d feature.Definition) feature.Text {
	l, text := d.(world.Location), feature.Textf("%s.", d)
	switch verb {
	case "list":
		return feature.Textf("%s", d)
	case "remove":
		return text
	case "show":
		text = text.Add(" Tiles: %d. Inside: %s.", l.Region.Len(), inside(ctx.Room(), l))
	}
	if isBlocked(ctx, l) {
		text = text.Add(" Warning: every tile of it is blocked on the current map.")
	}
	return text
}

func inside(room *bc.Room, l world.Location) feature.Text {
	if room == nil {
		return feature.Textf("unknown")
	}
	var members []bc.MemberNumber
	for _, m := range room.Members {
		if m.Placed && l.Region.Contains(m.Tile) {
			members = append(members, m.Number)
		}
	}
	if members == nil {
		return feature.Textf("nobody")
	}
	return feature.Textf("%s", members)
}

func isBlocked(ctx feature.Context, l world.Location) bool {
	room := ctx.Room()
	if !room.HasMap() || !room.Map.Complete() {
		return false
	}
	return !slices.ContainsFunc(slices.Collect(l.Region.All()), room.Terrain(room.Self, ctx.Definitions().Facts()).Passable)
}
