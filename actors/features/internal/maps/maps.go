// Package maps keeps revisions of a room's map, and puts them back.
package maps

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/veratown-bot/veratown/internal/typing"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/actors/internal/roomedit"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/command"
	"github.com/veratown-bot/veratown/internal/errand"
)

const (
	maxRevisions = 30
	maxBackups   = 5
	pageSize     = 20
)

type keeper struct {
	*host.Services
	shelf Shelf
}

// New returns the feature.
func New(s *host.Services) feature.Feature {
	k := &keeper{Services: s}
	return feature.Feature{
		Name:    errand.Maps,
		Summary: "Saved revisions of the map.",
		Events:  []events.Data{Saved{}, Removed{}},
		State:   &k.shelf,
		Serve:   k.serve,
		Observe: k.keepOwnMap,
		Commands: []feature.Command{
			{Name: "map save", Usage: "[<name>]", Summary: "Save the map as a revision.", Admin: true, Run: k.save},
			{Name: "map restore", Usage: "<name>", Summary: "Put a revision back.", Admin: true, Run: k.restore},
			{Name: "map list", Usage: "[<page>]", Summary: "List the revisions.", Admin: true, Run: k.list},
			{Name: "map remove", Usage: "<name>", Summary: "Delete a revision.", Admin: true, Run: k.remove},
		},
	}
}

// store records m under name, or under a made-up one. It replaces no revision.
func (k *keeper) store(ctx feature.Context, name string, m *grid.Map) (string, error) {
	if name = strings.ToLower(strings.TrimSpace(name)); name == "" {
		name = k.shelf.freshName("map")
	}
	data := m.MapData()
	switch old, taken := k.shelf.find(name); {
	case !typing.IsKey(name):
		return "", feature.Mistakef("%s is no name. A name is one word of up to 40 letters, digits, dots, dashes and underscores.", typing.Quote(name))
	case !m.Complete():
		return "", feature.Refuse(roomedit.NoMap, "There is no complete map to save.")
	case len(data) > bc.MaxPacketBytes:
		return "", feature.Refuse("too_large", "The map has %d bytes, and BC carries at most %d.", len(data), bc.MaxPacketBytes)
	case taken && !old.Backup && holds(old, m):
		return name, nil
	case taken:
		return "", feature.Refuse("exists", "Revision %s exists already. Choose another name, or use !map remove first.", name)
	case len(k.shelf.those(false)) >= maxRevisions:
		return "", feature.Refuse("too_many", "A room can have %d revisions. Use !map remove first.", maxRevisions)
	}
	ctx.Record(Saved{Name: name, At: ctx.Now().UTC(), Map: data})
	return name, nil
}

func holds(r Saved, m *grid.Map) bool {
	stored, err := grid.ParseMapData(r.Map)
	return err == nil && same(stored, m)
}

func same(a, b *grid.Map) bool {
	cells, other := grid.Diff(a, b)
	return len(cells) == 0 && !other
}

// backUp makes sure that a revision holds m, and returns its name, or "" if m is no map.
func (k *keeper) backUp(ctx feature.Context, m *grid.Map) string {
	if !bytes.Contains(m.MapData(), []byte(`"Tiles"`)) {
		return ""
	}
	for _, r := range k.shelf.Revisions {
		if holds(r, m) {
			return r.Name
		}
	}
	if backups := k.shelf.those(true); len(backups) >= maxBackups {
		ctx.Record(Removed{Name: backups[0].Name})
	}
	name := k.shelf.freshName("replaced")
	ctx.Record(Saved{Name: name, At: ctx.Now().UTC(), Map: m.MapData(), Backup: true})
	return name
}

// keepOwnMap saves the town's map when a room with another becomes the town's.
func (k *keeper) keepOwnMap(ctx feature.Context, o bc.Observation) {
	if o.Before == nil || o.Before.Kept == nil || o.Room == nil || o.Room.Kept != nil {
		return
	}
	if m, err := grid.ParseMapData(o.Before.Kept.MapData); err == nil && !same(m, o.Room.Map) {
		k.backUp(ctx, m)
	}
}

// put gives the room m, and tells then which revision holds the map that it replaced.
func (k *keeper) put(ctx feature.Context, by bc.MemberNumber, name string, m *grid.Map, then func(kept string, err error)) {
	if err := roomedit.Allowed(ctx.Room()); err != nil {
		then("", err)
		return
	}
	// This backup is durable before the packet leaves. A second is made only if
	// the map changes while the packet waits.
	k.backUp(ctx, ctx.Room().Map)
	m = k.withDoorsLocked(m)
	var replaced *grid.Map
	ctx.Do(k.Edits.Action(roomedit.Edit{
		Kind: "map.restore", Summary: fmt.Sprintf("restore map revision %q", name), By: by,
		Apply: func(room *bc.Room, s *bc.Settings) error {
			replaced, s.MapData = room.Map, m.MapData()
			return nil
		},
		Shown: func(room *bc.Room) bool { return same(room.Map, m) },
	}), func(o feature.Outcome) {
		kept := ""
		if o.Sent {
			kept = k.backUp(ctx, replaced)
		}
		then(kept, roomedit.Trouble(o))
	})
}

// withDoorsLocked mends a map that was saved while a keypad door stood open, so
// that the door is not open even for a moment.
func (k *keeper) withDoorsLocked(m *grid.Map) *grid.Map {
	for _, d := range k.Doors.All() {
		cell := m.Cell(d.At())
		if locked, open, err := d.Objects(k.Facts); err == nil && !d.Disabled && cell.Object == open {
			m = m.With(grid.Change{At: d.At(), Tile: cell.Tile, Object: locked})
		}
	}
	return m
}

func (k *keeper) serve(ctx feature.Context, r feature.Errand) {
	in, ok := r.Body.(errand.ImportMap)
	if !ok {
		r.Answer(nil, fmt.Errorf("feature %s takes no %T", errand.Maps, r.Body))
		return
	}
	name, err := k.store(ctx, in.Name, in.Map)
	if err != nil || !in.Apply {
		r.Answer(name, err)
		return
	}
	k.put(ctx, 0, name, in.Map, func(_ string, err error) {
		if err != nil {
			err = fmt.Errorf("saved as revision %s, which !map restore can apply, but the room does not show it: %w", name, err)
		}
		r.Answer(name, err)
	})
}

func (k *keeper) save(ctx feature.Context, call feature.Call) error {
	if ctx.Room() == nil {
		return roomedit.Allowed(nil)
	}
	name, err := k.store(ctx, strings.Join(call.Args, " "), ctx.Room().Map)
	if err == nil {
		call.Reply("Saved the map as " + name + ".")
	}
	return err
}

func (k *keeper) named(call feature.Call) (Saved, error) {
	if len(call.Args) == 0 {
		return Saved{}, feature.Mistakef("The name is missing.")
	}
	r, ok := k.shelf.find(strings.ToLower(call.Args[0]))
	if !ok {
		return r, feature.Refuse("unknown_revision", "There is no revision %s. !map list shows them.", typing.Quote(call.Args[0]))
	}
	return r, command.NoMore(call.Args[1:])
}

func (k *keeper) restore(ctx feature.Context, call feature.Call) error {
	r, err := k.named(call)
	if err != nil {
		return err
	}
	m, err := grid.ParseMapData(r.Map)
	if err != nil {
		return err
	}
	k.put(ctx, call.From, r.Name, m, func(kept string, err error) {
		switch {
		case err != nil:
			call.Refuse(err)
		case kept == "":
			call.Reply("The room now has the map saved as " + r.Name + ".")
		default:
			call.Reply("The room now has the map saved as " + r.Name + ". The one before is kept as " + kept + ".")
		}
	})
	return nil
}

func (k *keeper) remove(ctx feature.Context, call feature.Call) error {
	r, err := k.named(call)
	if err == nil {
		ctx.Record(Removed{Name: r.Name})
		call.Reply("Removed revision " + r.Name + ".")
	}
	return err
}

func (k *keeper) list(ctx feature.Context, call feature.Call) error {
	var lines []string
	for _, r := range k.shelf.Revisions {
		lines = append(lines, r.Name+": "+host.When(r.At, ctx.Now()))
	}
	if lines == nil {
		call.Reply("There are no revisions yet. Try !map save")
		return nil
	}
	return command.ReplyPage(call, "Map revisions", lines, pageSize, call.Args)
}
