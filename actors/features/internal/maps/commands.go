package maps

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc/grid"
)

const pageSize = 20

// The arguments that name a revision.
type (
	named struct {
		Name string `arg:"name" help:"The revision's name."`
	}
	maybeNamed struct {
		Name string `arg:"name,optional" help:"The revision's name."`
	}
)

// A revision is the result of a command about one.
type revision struct {
	Name string `json:"name"`
	// Kept names the revision with the map that this one has replaced in the room.
	Kept string `json:"kept,omitempty"`
	// Map is BC's MapData. Only "map get" returns it.
	Map  json.RawMessage `json:"map,omitempty"`
	text feature.Text
}

func (r revision) Text() feature.Text { return r.text }

func keptAs(name string) feature.Text {
	if name == "" {
		return feature.Text{}
	}
	return feature.Textf(" The one before is kept as %s.", name)
}

func restoring(name string) string { return fmt.Sprintf("restore map revision %q", name) }

func (k *keeper) find(name string) (Saved, error) {
	r, ok := k.shelf.find(strings.ToLower(name))
	if !ok {
		return r, feature.Refuse("unknown_revision", "There is no revision %s. !map list shows them.", feature.Quote(name))
	}
	return r, nil
}

func (k *keeper) save(ctx feature.Context, _ feature.Caller, args maybeNamed) (revision, error) {
	if ctx.Room() == nil {
		return revision{}, ctx.CanEdit()
	}
	name, err := k.store(ctx, args.Name, ctx.Room().Map)
	return revision{Name: name, text: feature.Textf("Saved the map as %s.", name)}, err
}

func (k *keeper) restore(ctx feature.Context, _ feature.Caller, args named, done func(revision, error)) error {
	r, err := k.find(args.Name)
	if err != nil {
		return err
	}
	m, err := grid.ParseMapData(r.Map)
	if err != nil {
		return err
	}
	k.put(ctx, restoring(r.Name), m, func(kept string, err error) { done(restored(r.Name, kept), err) })
	return nil
}

func restored(name, kept string) revision {
	return revision{Name: name, Kept: kept, text: feature.Textf("The room now has the map saved as %s.%s", name, keptAs(kept))}
}

func (k *keeper) remove(ctx feature.Context, _ feature.Caller, args named) (revision, error) {
	r, err := k.find(args.Name)
	if err == nil {
		ctx.Record(Removed{Name: r.Name})
	}
	return revision{Name: r.Name, text: feature.Textf("Removed revision %s.", r.Name)}, err
}

type listed struct {
	Name   string    `json:"name"`
	At     time.Time `json:"at"`
	Backup bool      `json:"backup,omitempty"`
}

type listing struct {
	Items []listed `json:"items"`
	text  feature.Text
}

func (l listing) Text() feature.Text { return l.text }

func (k *keeper) list(ctx feature.Context, _ feature.Caller, page feature.Page) (all listing, err error) {
	all.Items = []listed{}
	var lines []feature.Text
	for _, r := range k.shelf.Revisions {
		all.Items = append(all.Items, listed{r.Name, r.At, r.Backup})
		lines = append(lines, feature.Textf("%s: %s", r.Name, feature.When(r.At, ctx.Now())))
	}
	all.text, err = page.Of(feature.Textf("Map revisions"), lines, pageSize, feature.Textf("There are no revisions yet. Try !map save"))
	return all, err
}

// given is the argument that holds a whole map.
type given struct {
	Map json.RawMessage `arg:"map" help:"BC's MapData."`
}

func (g given) parse() (*grid.Map, error) {
	m, err := grid.ParseMapData(g.Map)
	if err != nil {
		return nil, feature.Mistakef("That is no map: %v.", err)
	}
	return m, usable(m)
}

func (k *keeper) importMap(ctx feature.Context, _ feature.Caller, args struct {
	Given given  `arg:",inline"`
	Name  string `arg:"name,optional" help:"Without one, a name is made up."`
	Apply bool   `arg:"apply,flag" help:"Give it to the room, too."`
}, done func(revision, error)) error {
	m, err := args.Given.parse()
	if err != nil {
		return err
	}
	name, err := k.store(ctx, args.Name, m)
	if err != nil || !args.Apply {
		done(revision{Name: name, text: feature.Textf("Saved the map as %s.", name)}, err)
		return nil
	}
	k.put(ctx, restoring(name), m, func(kept string, err error) {
		if r, refused := errors.AsType[*feature.Refusal](err); refused {
			err = feature.Refuse(r.Reason, "It is saved as revision %s, which !map restore can apply, but the room does not show it. %v", name, err)
		}
		done(restored(name, kept), err)
	})
	return nil
}

func (k *keeper) get(ctx feature.Context, _ feature.Caller, args maybeNamed) (revision, error) {
	switch room := ctx.Room(); {
	case args.Name != "":
		r, err := k.find(args.Name)
		return revision{Name: r.Name, Map: r.Map, text: feature.Textf("%s", string(r.Map))}, err
	case room == nil:
		return revision{}, ctx.CanEdit()
	case !room.Map.Complete():
		return revision{}, feature.Refuse("no_map", "This room has no complete map.")
	default:
		data := withDoorsLocked(ctx, room.Map).MapData()
		return revision{Map: data, text: feature.Textf("%s", string(data))}, nil
	}
}

type replacement struct {
	Changed bool `json:"changed"`
	// Kept names the revision with the map that the room had before.
	Kept string `json:"kept,omitempty"`
}

func (r replacement) Text() feature.Text {
	if !r.Changed {
		return feature.Textf("The room has that map already.")
	}
	return feature.Textf("The room now has that map.%s", keptAs(r.Kept))
}

func (k *keeper) set(ctx feature.Context, _ feature.Caller, args given, done func(replacement, error)) error {
	m, err := args.parse()
	if err != nil {
		return err
	}
	if room := ctx.Room(); room != nil && same(withDoorsLocked(ctx, room.Map), withDoorsLocked(ctx, m)) {
		done(replacement{}, nil)
		return nil
	}
	k.put(ctx, "give the room a map", m, func(kept string, err error) { done(replacement{true, kept}, err) })
	return nil
}
