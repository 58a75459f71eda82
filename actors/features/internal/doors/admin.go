package doors

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc/grid"
)

const defaultPause, maxPause = 10 * time.Minute, time.Hour

// describe gives the standard commands their words for a door.
func (d *doors) describe(ctx feature.Context, verb string, definition feature.Definition) feature.Text {
	def := definition.(world.Door)
	text, codes := settings(def), d.codes(ctx, def.Key)
	switch verb {
	case "list":
		return feature.Textf("%s: %s", def, d.condition(ctx, def))
	case "remove":
		text = feature.Textf("%s. It stays on the map.", def)
		if !codes.IsZero() {
			text = text.Add(" If a door gets this key again, it has its codes back.")
		}
		return text
	case "add":
		if !codes.IsZero() {
			text = text.Add(" It has its old codes back: %s.", codes)
		}
	case "edit":
		if old, err := feature.Get[world.Door](d.before, def.Key); err == nil && old.Tile != def.Tile {
			text = text.Add(" The old door at %s stays on the map, locked.", old.At())
		}
	case "show":
		if codes.IsZero() {
			codes = feature.Textf("none")
		}
		text = text.Add(" Codes: %s. It is %s.", codes, d.condition(ctx, def))
		if d.state.barred(def.Key, ctx.Now()) {
			text = text.Add(" %s", d.guessedText(ctx, def.Key))
		}
	}
	return text.Add("%s", d.warning(ctx, def))
}

func settings(def world.Door) feature.Text {
	keypad := feature.Textf("around it")
	if def.Keypad.Len() > 0 {
		keypad = feature.Textf("%s", def.Keypad)
	}
	def = def.WithDefaults()
	text := feature.Textf("%s: keypad %s, %s, then %s for %s", def, keypad, def.Locked, def.Open, def.Time)
	if def.Inside.Len() > 0 {
		text = text.Add(", inside %s", def.Inside)
	}
	if def.AutoOpen.Len() > 0 {
		text = text.Add(", opens by itself from %s", def.AutoOpen)
	}
	return text.Add(". Access: %s.", join(def.Access))
}

func (d *doors) codes(ctx feature.Context, key string) (all feature.Text) {
	for i, c := range d.state.Codes[key] {
		if i > 0 {
			all = all.Add("; ")
		}
		all = all.Add("%s", c.describe(ctx))
	}
	return all
}

func join[T any](items []T) string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = fmt.Sprint(item)
	}
	return strings.Join(words, ", ")
}

func (d *doors) warning(ctx feature.Context, def world.Door) (text feature.Text) {
	locked, open, err := def.Objects(d.facts)
	if err != nil {
		return text // the standard commands warn of that
	}
	if kind, _ := d.facts.Object(locked); kind.Entry == grid.EntryAlways {
		text = text.Add(" Warning: anyone can walk through its locked style.")
	}
	if kind, _ := d.facts.Object(open); kind.Entry == grid.EntryNever || kind.Entry == grid.EntryAdmin || kind.Entry == grid.EntryKey {
		text = text.Add(" Warning: its open style keeps members out.")
	}
	if err := d.writable(ctx); err != nil {
		return text.Add(" I can't change the map yet. %v", err)
	}
	return text.Add("%s", d.editorWarning(ctx, def))
}

// condition says what the map shows of a door.
func (d *doors) condition(ctx feature.Context, def world.Door) feature.Text {
	locked, open, err := def.Objects(d.facts)
	switch room := ctx.Room(); {
	case err != nil:
		return feature.Textf("of an unknown style")
	case room == nil:
		return feature.Textf("out of my sight")
	case room.Map.Cell(def.At()).Object == locked:
		return feature.Textf("locked")
	case room.Map.Cell(def.At()).Object == open:
		return feature.Textf("open")
	}
	return feature.Textf("not on the map")
}

type pausing struct {
	// Until is absent if the doors are working.
	Until  time.Time `json:"until,omitzero"`
	length feature.Duration
}

func (p pausing) Text() feature.Text {
	if p.length == 0 {
		return feature.Textf("The doors are working.")
	}
	return feature.Textf("For %s I change nothing in the room, so no door opens or locks. !door pause off ends that sooner.", p.length)
}

// pause holds the bot's updates of the room while an admin builds. A client sends its map edits
// 5 seconds after the first, and any update of the room discards those that it has not yet sent.
func (d *doors) pause(ctx feature.Context, _ feature.Caller, args struct {
	Time feature.Duration `arg:"time,optional" min:"1s" usage:"<time>|off" help:"The default is 10m, and the most 1h."`
	Off  bool             `arg:"off,flag" also:"end resume" usage:"-" help:"End the pause."`
}) (pausing, error) {
	length := cmp.Or(time.Duration(args.Time), defaultPause)
	switch {
	case args.Off && args.Time != 0:
		return pausing{}, feature.Mistakef("Give a time or off, not both.")
	case length > maxPause:
		return pausing{}, feature.Mistakef("A pause lasts at most %s.", feature.Duration(maxPause))
	case args.Off:
		if d.paused(ctx) {
			ctx.Record(Paused{})
		}
		return pausing{}, nil
	}
	until := ctx.Now().Add(length)
	ctx.Record(Paused{Until: until})
	return pausing{until, feature.Duration(length)}, nil
}
