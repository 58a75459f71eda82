package games

import (
	"encoding/json"
	"maps"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
)

// A game's parts are of other features' kinds, so only the room's own commands can save or remove it.

// write gives "world save" or "world remove" for a game, and hands then the difference.
func write(ctx feature.Context, command string, args map[string]any, then func(world.Diff, error)) {
	args["kind"] = world.Game{}.Kind()
	ctx.Run(command, args, func(result json.RawMessage, err error) {
		var diff world.Diff
		if err == nil {
			err = json.Unmarshal(result, &diff)
		}
		then(diff, err)
	})
}

// update saves the installed game as change leaves it. Seen is as in a [feature.Edit].
// Without it, a change that another has overtaken is made again.
func update(ctx feature.Context, key string, seen *int, change func(*world.Game), then func(world.Diff, error)) {
	g, err := feature.Get[world.Game](ctx.Definitions(), key)
	if err != nil {
		then(world.Diff{}, err)
		return
	}
	_, revision := ctx.Definitions().Find(g.Kind(), key)
	if seen != nil {
		revision = *seen
	}
	change(&g)
	write(ctx, "world save", map[string]any{"definition": g, "revision": revision}, func(diff world.Diff, err error) {
		if reasonOf(err) == "stale_revision" && seen == nil {
			update(ctx, key, nil, change, then)
		} else {
			then(diff, err)
		}
	})
}

func switchOff(g *world.Game) { g.Disabled = true }

// withWarnings returns text, followed by those of a change.
func withWarnings(text feature.Text, diff world.Diff) feature.Text {
	for _, warning := range diff.Warnings {
		text = text.Add(" %s", warning)
	}
	return text
}

type switching struct {
	Game     world.Game `arg:"key"`
	Revision *int       `arg:"revision,option" usage:"-" help:"The revision that you saw. If there is a newer one, nothing changes."`
}

// setDisabled returns the handler of "game enable" or "game disable".
func setDisabled(disabled bool, state feature.Text) func(feature.Context, feature.Caller, switching, func(feature.Text, error)) error {
	return func(ctx feature.Context, _ feature.Caller, args switching, done func(feature.Text, error)) error {
		key := args.Game.Key
		update(ctx, key, args.Revision, func(g *world.Game) { g.Disabled = disabled }, func(diff world.Diff, err error) {
			if diff.Changes == nil {
				done(feature.Textf("Game %s is %s already.", key, state), err)
			} else {
				done(withWarnings(feature.Textf("Game %s is now %s.", key, state), diff), err)
			}
		})
		return nil
	}
}

func setInput(ctx feature.Context, _ feature.Caller, args struct {
	Game  world.Game `arg:"key"`
	Input string     `arg:"input" help:"Which of its inputs."`
	Value string     `arg:"value,rest" help:"The new value."`
}, done func(feature.Text, error)) error {
	update(ctx, args.Game.Key, nil, func(g *world.Game) {
		g.Set = maps.Collect(maps.All(g.Set))
		g.Set[args.Input] = world.Value(args.Value)
	}, func(diff world.Diff, err error) {
		done(withWarnings(feature.Textf("Input %s of game %s is now %s.", args.Input, args.Game.Key, feature.Quote(args.Value)), diff), err)
	})
	return nil
}
