package games

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/script"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/lists"
)

type installation struct {
	Game     json.RawMessage `arg:"game" help:"The game's definition, with its files."`
	Set      json.RawMessage `arg:"set,option" help:"Values of its inputs, by key. A new version keeps those that are not given."`
	At       *world.Offset   `arg:"at,option" help:"How far to shift its places and its map, as x,y. A new version stays where the last was."`
	Revision *int            `arg:"revision,option" help:"The revision that you saw, or 0 for none. If there is another, nothing changes."`
	DryRun   bool            `arg:"dry_run,flag" help:"Only check it, and show what it would add."`
}

// An offer is the result of "game add": what a game adds to the room, and what it may do.
type offer struct {
	world.Diff
	Key     string `json:"key"`
	Name    string `json:"name"`
	Version string `json:"version"`
	// Replaces is the version that was installed, and Revision its revision.
	Replaces string   `json:"replaces,omitempty"`
	Revision int      `json:"revision"`
	May      []string `json:"may"`
	// NewRights are those of May that the installed version lacks.
	NewRights []string `json:"new_rights,omitempty"`
	// Uses names what its inputs give it of the room's, such as "door vault". NewUses are those that the installed version lacks.
	Uses    []string `json:"uses,omitempty"`
	NewUses []string `json:"new_uses,omitempty"`
	// Listens is set if its script or one of its rules reads chat or emotes, and NewListens if the installed version does not.
	Listens    bool `json:"listens,omitempty"`
	NewListens bool `json:"new_listens,omitempty"`
	// Inputs has the value of each, and Commands how each is typed.
	Inputs    map[string]string `json:"inputs"`
	Commands  []string          `json:"commands"`
	Outline   Outline           `json:"outline"`
	At        world.Offset      `json:"at"`
	Installed bool              `json:"installed"`
}

func (o offer) Text() feature.Text {
	if o.Installed {
		return feature.Textf("Installed game %s %s.", o.Key, o.Version)
	}
	return feature.Textf("Game %s %s can be installed.", o.Key, o.Version)
}

// definition returns the game as it will be saved, with what the owner has chosen for the last version.
func (i installation) definition(in feature.Definitions) (g world.Game, err error) {
	decoder := json.NewDecoder(bytes.NewReader(i.Game))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&g); err != nil {
		return g, feature.Mistakef("That is no game: %v", err)
	}
	set := map[string]world.Value{}
	maps.Copy(set, g.Set)
	if old, err := feature.Get[world.Game](in, g.Key); err == nil {
		g.At = old.At
		for _, input := range g.Inputs {
			if value, given := old.Set[input.Key]; given {
				set[input.Key] = value
			}
		}
	}
	if i.Set != nil && json.Unmarshal(i.Set, &set) != nil {
		return g, feature.Mistakef("The values of the inputs must be an object.")
	}
	if i.At != nil {
		g.At = *i.At
	}
	g.Set = set
	return g.Tidy().(world.Game), nil
}

// add checks a whole game, its script too, and then saves it with all its parts in one change.
func (f *games) add(ctx feature.Context, _ feature.Caller, args installation, done func(offer, error)) error {
	g, err := args.definition(ctx.Definitions())
	if err != nil {
		return err
	}
	o := offerOf(ctx.Definitions(), g)
	ctx.Run("world apply", map[string]any{"world": map[string]any{"games": []world.Game{g}}, "add": true, "dry_run": true}, func(diff json.RawMessage, err error) {
		if err == nil {
			err = json.Unmarshal(diff, &o.Diff)
		}
		if err != nil {
			done(o, o.attachTo(err))
			return
		}
		f.read(ctx, g, func(outline Outline, fault *script.Error) {
			f.addOutline(ctx, &o, g, outline)
			switch {
			case fault != nil:
				done(o, &feature.Refusal{Reason: "bad_script", Text: fault.Error(), Details: map[string]any{"file": fault.File, "line": fault.Line}})
			case args.DryRun:
				done(o, nil)
			default:
				f.install(ctx, g, args.Revision, func(err error) {
					o.Installed = true
					done(o, err)
				})
			}
		})
	})
	return nil
}

// attachTo adds the offer to a refusal's details, so that a form can show what is to be put right.
func (o offer) attachTo(err error) error {
	refusal, refused := errors.AsType[*feature.Refusal](err)
	if !refused {
		return err
	}
	detailed := *refusal
	detailed.Details = map[string]any{"offer": o}
	maps.Copy(detailed.Details, refusal.Details)
	return &detailed
}

// addOutline completes an offer with what is known once its script has been read.
func (f *games) addOutline(ctx feature.Context, o *offer, g world.Game, outline Outline) {
	whole := outline.withRules(g)
	o.Outline, o.Commands, o.Listens = outline, append(o.Commands, f.synopses(g.Key, whole)...), whole.listens()
	if old, err := feature.Get[world.Game](ctx.Definitions(), g.Key); err == nil {
		o.NewListens = o.Listens && !f.outlineOf(old).withRules(old).listens()
	}
	o.Warnings = slices.Concat(o.Warnings, takenWords(ctx.Definitions(), g, whole), pieceWarnings(ctx, g))
}

// outlineOf returns that of an installed game's script, as it was last loaded.
func (f *games) outlineOf(g world.Game) Outline {
	if len(g.Files) == 0 {
		return Outline{}
	}
	return f.state.of(g.Key).Outline
}

func offerOf(in feature.Definitions, g world.Game) offer {
	o := offer{Key: g.Key, Name: g.Name, Version: g.Version, At: g.At, May: append([]string{}, g.May...), Inputs: map[string]string{}, Commands: []string{}}
	for _, input := range g.Inputs {
		o.Inputs[input.Key] = g.Value(input)
	}
	o.Uses = uses(g)
	if found, revision := in.Find(g.Kind(), g.Key); found != nil {
		old := found.(world.Game)
		o.Replaces, o.Revision = old.Version, revision
		o.NewRights = slices.DeleteFunc(slices.Clone(g.May), old.Allows)
		o.NewUses = lists.Without(o.Uses, uses(old)...)
	}
	return o
}

// uses names the definitions outside a game that its inputs give it. A default is the author's choice, so the owner has to see them.
func uses(g world.Game) (all []string) {
	for _, r := range g.References() {
		if !strings.HasPrefix(r.Key, g.Key+".") {
			all = append(all, r.Kind+" "+r.Key)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// read runs a game's script with no data, only to learn its outline.
func (f *games) read(ctx feature.Context, g world.Game, then func(Outline, *script.Error)) {
	if len(g.Files) == 0 {
		then(Outline{}, nil)
		return
	}
	t := &turn{occasion: occasion{call: load}, game: g, data: newData(), seed: make([]int, seedSize)}
	t.run(ctx, f.engine, programOf(g), events.Ledger{}, func(fault *script.Error) { then(t.outline, fault) })
}

// takenWords warns of each command of a game that a built-in command or an alias comes before.
func takenWords(in feature.Definitions, g world.Game, o Outline) (warnings []string) {
	for _, c := range o.Commands {
		for _, word := range slices.Compact(slices.Sorted(maps.Values(wordsOf(g, c)))) {
			if !world.WordOwner(in, word).IsZero() {
				warnings = append(warnings, "Warning: !"+word+" is taken, so members have to type !"+g.Key+" "+word+".")
			}
		}
	}
	return warnings
}

// install saves a game, and calls then once it has started. One that is new to the room
// gets nothing that a removed game with its key has left.
func (f *games) install(ctx feature.Context, g world.Game, seen *int, then func(error)) {
	_, revision := ctx.Definitions().Find(g.Kind(), g.Key)
	isNew := revision == 0 && (seen == nil || *seen == 0)
	save := func() {
		write(ctx, "world save", map[string]any{"definition": g, "revision": seen}, func(_ world.Diff, err error) {
			if err != nil {
				then(err)
				return
			}
			if isNew {
				resetVariables(ctx, g)
			}
			f.whenStarted(ctx, g, then)
		})
	}
	if r := f.runners[g.Key]; r != nil && isNew {
		r.reset(save)
	} else {
		save()
	}
}

// whenStarted tells then how the start of a game that has just been saved has gone.
func (f *games) whenStarted(ctx feature.Context, g world.Game, then func(error)) {
	r := f.runners[g.Key]
	if r == nil {
		then(nil)
		return
	}
	r.whenIdle(func() {
		now, _ := feature.Get[world.Game](ctx.Definitions(), g.Key)
		if !now.Disabled || g.Disabled {
			then(nil)
			return
		}
		shown, _ := f.show(ctx, feature.Caller{}, oneGame{now})
		then(feature.Refuse("game_failed", "The game is installed, but failed as it started, so I have disabled it.\n%s", shown.text))
	})
}

// remove switches a game off first, so that its "on.stop" still has the game's places.
func (f *games) remove(ctx feature.Context, _ feature.Caller, args oneGame, done func(feature.Text, error)) error {
	key := args.Game.Key
	remove := func() {
		write(ctx, "world remove", map[string]any{"key": key}, func(diff world.Diff, err error) {
			done(withWarnings(feature.Textf("Removed game %s.", key), diff), err)
		})
	}
	r := f.runners[key]
	if r == nil || !r.record().On || !r.record().Outline.has(onStop) || ctx.Room() == nil {
		remove()
		return nil
	}
	update(ctx, key, nil, switchOff, func(_ world.Diff, err error) {
		if err != nil {
			done(feature.Text{}, err)
		} else {
			r.whenIdle(remove)
		}
	})
	return nil
}
