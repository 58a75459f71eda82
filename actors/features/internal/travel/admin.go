package travel

import (
	"maps"
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc/grid"
)

func (t *travel) kind() feature.Kind {
	return feature.Kind{
		Of: Destination{}, Section: "destinations", Limit: 100, Word: "travel", Describe: t.describe,
		Title: "Destinations", About: "Places that members can travel to, free or for a fare.",
	}
}

// adminCommands returns the standard ones, which here take a key in any case, as members do.
func (t *travel) adminCommands() []feature.Command {
	all := t.kind().Commands("add", "edit", "remove", "enable", "disable", "show")
	for i, c := range all {
		all[i].Run = func(ctx feature.Context, call feature.Call) error {
			if len(call.Args) > 0 {
				if d, err := byKey(ctx.Definitions(), call.Args[0]); err == nil {
					call.Args = slices.Concat([]string{d.Key}, call.Args[1:])
				}
			}
			t.replying = call.From != 0
			defer func() { t.replying = false }()
			return c.Run(ctx, call)
		}
	}
	return all
}

func (t *travel) describe(ctx feature.Context, verb string, definition feature.Definition) feature.Text {
	const most = 20
	d := definition.(Destination)
	text, owed := feature.Textf("%s.", d), slices.Sorted(maps.Keys(t.state.Owed[d.Key]))
	switch {
	case verb == "remove" && len(owed) > 0:
		return text.Add(" Owed trips repaid: %d.", len(owed))
	case verb == "remove":
		return text
	}
	tiles, closed := landing(d, ctx.Definitions(), bareTerrain(ctx))
	if verb == "show" {
		who := feature.Textf("%s", owed[:min(most, len(owed))])
		if len(owed) == 0 {
			who = feature.Textf("nobody")
		} else if len(owed) > most {
			who = who.Add(", and %d more", len(owed)-most)
		}
		text = text.Add(" Landing tiles: %d. Owed a trip: %s.", tiles.Len(), who)
	}
	if !closed.IsZero() && !d.Disabled {
		text = text.Add(" Warning: it is closed, as %s.", closed)
	}
	if err := running(ctx); err != nil {
		text = text.Add(" %s", err)
	}
	return text
}

func (t *travel) changed(ctx feature.Context) {
	t.survey(ctx)
	t.repay(ctx)
}

// bareTerrain is the map for a member with no key and no rights, and nobody in the way.
func bareTerrain(ctx feature.Context) grid.Terrain {
	if !ctx.Room().HasMap() {
		return grid.Terrain{}
	}
	return grid.Terrain{Map: ctx.Room().Map, Facts: ctx.Definitions().Facts()}
}

// survey records which destinations the map has closed or opened, and tells
// the admins of the closed. No trip relies on it: each looks at the map itself.
func (t *travel) survey(ctx feature.Context) {
	terrain := bareTerrain(ctx)
	t.surveyed = terrain.Map
	if !terrain.Map.Complete() {
		return
	}
	var closed []string
	for d := range feature.All[Destination](ctx.Definitions()) {
		if l := d.place(ctx.Definitions()); l.Key == "" || l.Disabled || d.Disabled {
			continue
		}
		switch tiles, _ := landing(d, ctx.Definitions(), terrain); {
		case (tiles.Len() == 0) == slices.Contains(t.state.Closed, d.Key):
		case tiles.Len() == 0:
			ctx.Record(Closed{d.Key})
			closed = append(closed, d.Key)
		default:
			ctx.Record(Opened{d.Key})
		}
	}
	if !t.replying && closed != nil {
		feature.TellAdmins(ctx, "Closed to travel, as every landing tile is blocked: %s.", strings.Join(closed, ", "))
	}
}
