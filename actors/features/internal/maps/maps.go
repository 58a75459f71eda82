// Package maps keeps revisions of a room's map, and puts them back.
package maps

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/typing"
)

const (
	maxRevisions = 30
	maxBackups   = 5
)

type keeper struct{ shelf Shelf }

// New returns the feature.
func New() feature.Feature {
	k := &keeper{}
	const program = feature.Admin | feature.NoChat
	return feature.Feature{
		Name:    "maps",
		Summary: "Saved revisions of the map.",
		Events:  []events.Data{Saved{}, Removed{}, Replaced{}},
		State:   &k.shelf,
		Observe: k.keepOwnMap,
		Commands: []feature.Command{
			feature.Define("map save", "Save the map as a revision.", k.save, feature.Admin),
			feature.DefineLater("map restore", "Put a revision back.", k.restore, feature.Admin),
			feature.Define("map list", "List the revisions.", k.list, feature.Admin|feature.ReadOnly),
			feature.Define("map remove", "Delete a revision.", k.remove, feature.Admin),
			feature.DefineLater("map import", "Store a map as a revision.", k.importMap, program),
			feature.Define("map get", "Return the room's map, or a revision.", k.get, program|feature.ReadOnly|feature.WhileOff),
			feature.DefineLater("map set", "Give the room a map, and keep the old one as a revision.", k.set, program|feature.WhileOff),
		},
	}
}

// usable returns a refusal unless a room could have m.
func usable(m *grid.Map) error {
	if !m.Complete() {
		return feature.Refuse("no_map", "There is no complete map to save.")
	}
	if size := len(m.MapData()); size > bc.MaxPacketBytes {
		return feature.Refuse("too_large", "The map has %d bytes, and BC carries at most %d.", size, bc.MaxPacketBytes)
	}
	return nil
}

// store records m under name, or under a made-up one. It replaces no revision.
func (k *keeper) store(ctx feature.Context, name string, m *grid.Map) (string, error) {
	if err := usable(m); err != nil {
		return "", err
	}
	name = cmp.Or(strings.ToLower(strings.TrimSpace(name)), k.shelf.freshName("map"))
	switch old, taken := k.shelf.find(name); {
	case !typing.IsKey(name):
		return "", feature.Mistakef("%s is no name. A name is one word of up to 40 letters, digits, dots, dashes and underscores.", feature.Quote(name))
	case taken && !old.Backup && holds(old, m):
		return name, nil
	case taken:
		return "", feature.Refuse("exists", "Revision %s exists already. Choose another name, or use !map remove first.", name)
	case len(k.shelf.those(false)) >= maxRevisions:
		return "", feature.Refuse("too_many", "A room can have %d revisions. Use !map remove first.", maxRevisions)
	}
	ctx.Record(Saved{Name: name, At: ctx.Now().UTC(), Map: m.MapData()})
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
func (k *keeper) put(ctx feature.Context, summary string, m *grid.Map, then func(kept string, err error)) {
	if err := ctx.CanEdit(); err != nil {
		then("", err)
		return
	}
	// This backup is durable before the packet leaves. A second is made only if
	// the map changes while the packet waits.
	k.backUp(ctx, ctx.Room().Map)
	m = withDoorsLocked(ctx, m)
	var replaced *grid.Map
	ctx.EditRoom(feature.RoomEdit{
		Kind: "map.restore", Summary: summary,
		Apply: func(room *bc.Room, s *bc.Settings) error {
			replaced, s.MapData = room.Map, m.MapData()
			return nil
		},
		Shown: func(room *bc.Room) bool { return same(room.Map, m) },
	}, func(o feature.Outcome) {
		kept := ""
		if o.Sent {
			kept = k.backUp(ctx, replaced)
			ctx.Record(Replaced{})
		}
		then(kept, o.Err)
	})
}

// withDoorsLocked mends a map that was saved while a keypad door stood open, so
// that the door is not open even for a moment.
func withDoorsLocked(ctx feature.Context, m *grid.Map) *grid.Map {
	if !ctx.Enabled("doors") {
		return m
	}
	for d := range feature.All[world.Door](ctx.Definitions()) {
		cell := m.Cell(d.At())
		if locked, open, err := d.Objects(ctx.Definitions().Facts()); err == nil && !d.Disabled && cell.Object == open {
			m = m.With(grid.Change{At: d.At(), Tile: cell.Tile, Object: locked})
		}
	}
	return m
}
