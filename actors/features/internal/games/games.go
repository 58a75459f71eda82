// Package games runs owners' games in JavaScript.
//
// A script only decides. Each call of it is a turn that gets the game's data and a picture of the
// room, away from the room's actor, and ends with a list of effects. Those are committed together
// or dropped, and its commands then go the same way as a rule's. No script is ever run again to
// rebuild anything: the log has what each call changed.
package games

import (
	"maps"
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/script"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

const maxGames = 50

const help = `A game is installed with "veratown game add", and its commands are listed under its name.
If two games share a word, put the game's key before it, as in !race start.`

type games struct {
	engine script.Engine
	state  *state
	// runners has one for each game with a script, until it is removed and its data are gone.
	runners map[string]*runner
	// inRoom is what the last sync showed.
	inRoom bool
}

// New returns the feature, whose scripts run in engine.
func New(engine script.Engine) feature.Feature {
	f := &games{engine: engine, state: &state{}, runners: map[string]*runner{}}
	kind := feature.Kind{
		Of: world.Game{}, Section: "games", Limit: maxGames,
		Title: "Games", About: "Games that bring their own places, rules and scripts.",
	}
	const program = feature.Admin | feature.NoChat
	return feature.Feature{
		Name: "games", Summary: "Games that the room's owner has installed.", Help: help, AlwaysOn: true,
		Kinds:    []feature.Kind{kind},
		Events:   []events.Data{Loaded{}, Called{}, Paying{}, Failed{}, Gave{}, Finished{}, Staged{}, Compacted{}, Cleared{}},
		State:    f.state,
		Start:    f.start,
		Changed:  f.follow,
		Observe:  f.observe,
		Offers:   f.offers,
		Problems: f.problems,
		Commands: slices.Concat(kind.Commands("list"), []feature.Command{
			feature.DefineLater("game enable", "Let one work again.", setDisabled(false, feature.Textf("enabled")), feature.Admin),
			feature.DefineLater("game disable", "Keep one, but don't let it work.", setDisabled(true, feature.Textf("disabled")), feature.Admin),
			feature.Define("game show", "Show a game, and its last error.", f.show, feature.Admin|feature.ReadOnly|feature.Confidential),
			feature.DefineLater("game set", "Set one of its inputs.", setInput, feature.Admin),
			feature.Define("game trace", "Show what its script has logged.", f.trace, feature.Admin),
			feature.DefineLater("game reset", "Start it afresh. Its state and its scores are gone.", f.reset, feature.Admin),
			feature.DefineLater("game remove", "Take out all that it added. !undo brings it back.", f.remove, feature.Admin),
			feature.DefineLater("game send", "Call one of a game's own handlers.", f.send, feature.Admin|feature.Scriptable),
			feature.DefineLater("game add", "Check a game, and install it or a new version of it.", f.add, program),
			feature.Define("game about", "Get what it may do, and where it has failed.", f.about, program|feature.ReadOnly),
			feature.Define("game state", "Get what its script has stored.", f.stored, program),
		}),
	}
}

func (f *games) start(ctx feature.Context) error {
	feature.On(ctx, func(firing feature.Firing) { f.hear(ctx, firing) })
	for _, key := range slices.Sorted(maps.Keys(f.state.Games)) {
		f.runner(ctx, key).resume()
	}
	f.follow(ctx)
	return nil
}

func (f *games) runner(ctx feature.Context, key string) *runner {
	if f.runners[key] == nil {
		f.runners[key] = newRunner(ctx, f, key)
	}
	return f.runners[key]
}

// all returns the runners, ordered by key.
func (f *games) all() (all []*runner) {
	for _, key := range slices.Sorted(maps.Keys(f.runners)) {
		all = append(all, f.runners[key])
	}
	return all
}

// follow has each runner look at what the definitions now ask of it.
func (f *games) follow(ctx feature.Context) {
	for g := range feature.All[world.Game](ctx.Definitions()) {
		if len(g.Files) > 0 {
			f.runner(ctx, g.Key)
		}
	}
	for _, r := range f.all() {
		r.follow()
		if g, _ := ctx.Definitions().Find(world.Game{}.Kind(), r.key); g == nil && f.state.Games[r.key] == nil && !r.busy {
			delete(f.runners, r.key)
		}
	}
}

// problems has one for each game that is suspended. Its error may quote a player, and is left out.
func (f *games) problems(feature.Context) (all []feature.Problem) {
	var keys []string
	for key, r := range f.state.Games {
		if r.Suspended {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	for _, key := range keys {
		all = append(all, feature.Problem{
			Subject: feature.Textf("game %s", key),
			Detail:  feature.Textf("It is suspended, since it keeps failing."),
			Fix:     feature.Textf("!game show %s has its last error. Mend it and use !game enable %s, or remove it.", key, key),
		})
	}
	return all
}

// observe lets the games go on once the bot knows its room.
func (f *games) observe(_ feature.Context, o bc.Observation) {
	was := f.inRoom
	f.inRoom = o.Room != nil
	if f.inRoom != was {
		for _, r := range f.all() {
			r.work()
		}
	}
}
