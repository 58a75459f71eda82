package doors

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/internal/typing"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/internal/command"
	"github.com/veratown-bot/veratown/internal/world/door"
	"github.com/veratown-bot/veratown/internal/world/place"
)

const (
	pageSize               = 25
	defaultPause, maxPause = door.Duration(10 * time.Minute), door.Duration(time.Hour)
)

func (d *doors) find(call feature.Call) (door.Door, error) {
	if len(call.Args) == 0 {
		return door.Door{}, feature.Mistakef("The key is missing.")
	}
	return d.state.ByKey(call.Args[0])
}

// only is find for a command with no other argument.
func (d *doors) only(call feature.Call) (door.Door, error) {
	def, err := d.find(call)
	if err != nil {
		return def, err
	}
	return def, command.NoMore(call.Args[1:])
}

func (d *doors) add(ctx feature.Context, call feature.Call) error {
	if len(call.Args) == 0 {
		return feature.Mistakef("The key is missing.")
	} else if _, taken := d.state.Doors[call.Args[0]]; taken {
		return feature.Refuse("exists", "Door %s exists already. !door edit changes it.", call.Args[0])
	}
	return d.change(ctx, call, door.Door{Key: call.Args[0]}, "Added")
}

func (d *doors) edit(ctx feature.Context, call feature.Call) error {
	def, err := d.find(call)
	if err != nil {
		return err
	} else if len(call.Args) == 1 {
		return feature.Mistakef("Say what to change.")
	}
	return d.change(ctx, call, def, "Changed")
}

// change applies the arguments after the key to def, and records it.
func (d *doors) change(ctx feature.Context, call feature.Call, def door.Door, did string) error {
	tiles := func(text string) (grid.Region, error) {
		switch commas := strings.Count(text, ","); {
		case strings.EqualFold(text, "none") || strings.EqualFold(text, "default"):
			return grid.Region{}, nil
		case strings.Contains(text, ":") || commas == 0:
		case commas == 1:
			text = "xy:" + text
		default:
			text = "rect:" + text
		}
		return place.Tiles(text, ctx.Room(), call.From)
	}
	var seen []string
	for _, arg := range call.Args[1:] {
		option, value := typing.Option(arg)
		if option == "here" {
			option, value = "xy", option
		}
		if value == "" || slices.Contains(seen, option) {
			return feature.Mistakef("I did not expect %s. Give each option once, as name:value.", typing.Quote(arg))
		}
		var err error
		switch seen = append(seen, option); option {
		case "xy":
			def.Tile, err = tiles(value)
		case "keypad":
			def.Keypad, err = tiles(value)
		case "inside":
			def.Inside, err = tiles(value)
		case "auto":
			def.AutoOpen, err = tiles(value)
		case "locked":
			def.Locked = typing.Plain(value)
		case "open":
			def.Open = typing.Plain(value)
		case "time":
			def.Time, err = door.ParseDuration(value)
		case "access":
			def.Access, err = parseAccess([]string{value})
		default:
			err = feature.Mistakef("A door has no option %s.", typing.Quote(option))
		}
		if err != nil {
			return err
		}
	}
	old, existed := d.state.Doors[def.Key]
	if err := d.save(ctx, def); err != nil {
		return err
	}
	text := did + " door " + describe(def) + d.warning(ctx, def)
	if existed && old.Tile != def.Tile {
		text += fmt.Sprintf(" The old door at %s stays on the map, locked.", old.At())
	}
	call.Reply(text)
	return nil
}

func (d *doors) save(ctx feature.Context, def door.Door) error {
	if err := def.Validate(d.Facts); err != nil {
		return err
	} else if err := def.Fits(&d.state.Book, &d.state.Groups); err != nil {
		return err
	}
	ctx.Record(door.Saved{Door: def})
	return nil
}

func describe(def door.Door) string {
	keypad := "around it"
	if def.Keypad.Len() > 0 {
		keypad = def.Keypad.String()
	}
	def = def.WithDefaults()
	text := fmt.Sprintf("%s: keypad %s, %s, then %s for %s", def.Line(), keypad, def.Locked, def.Open, def.Time)
	if def.Inside.Len() > 0 {
		text += ", inside " + def.Inside.String()
	}
	if def.AutoOpen.Len() > 0 {
		text += ", opens by itself from " + def.AutoOpen.String()
	}
	return text + ". Access: " + join(def.Access) + "."
}

func join[T any](items []T) string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = fmt.Sprint(item)
	}
	return strings.Join(words, ", ")
}

func (d *doors) warning(ctx feature.Context, def door.Door) (text string) {
	locked, open, _ := def.Objects(d.Facts)
	if kind, _ := d.Facts.Object(locked); kind.Entry == grid.EntryAlways {
		text += " Warning: anyone can walk through its locked style."
	}
	if kind, _ := d.Facts.Object(open); kind.Entry == grid.EntryNever || kind.Entry == grid.EntryAdmin || kind.Entry == grid.EntryKey {
		text += " Warning: its open style keeps members out."
	}
	if err := d.writable(ctx); err != nil {
		return text + " I can't change the map yet. " + err.Error()
	}
	return text + d.editorWarning(ctx.Room(), def)
}

func (d *doors) remove(ctx feature.Context, call feature.Call) error {
	def, err := d.only(call)
	if err != nil {
		return err
	}
	ctx.Record(door.Removed{Key: def.Key})
	call.Reply("Removed door " + def.Line() + ", and its codes. It stays on the map.")
	return nil
}

func (d *doors) setDisabled(disabled bool) func(feature.Context, feature.Call) error {
	word := "enabled"
	if disabled {
		word = "disabled"
	}
	return func(ctx feature.Context, call feature.Call) error {
		def, err := d.only(call)
		if err != nil {
			return err
		} else if def.Disabled == disabled {
			call.Reply(fmt.Sprintf("Door %s is %s already.", def.Key, word))
			return nil
		}
		def.Disabled = disabled
		ctx.Record(door.Saved{Door: def})
		call.Reply(fmt.Sprintf("Door %s is now %s.", def.Key, word))
		return nil
	}
}

// condition says what the map shows of a door.
func (d *doors) condition(ctx feature.Context, def door.Door) string {
	locked, open, err := def.Objects(d.Facts)
	switch room := ctx.Room(); {
	case err != nil:
		return "of an unknown style"
	case room.Map.Cell(def.At()).Object == locked:
		return "locked"
	case room.Map.Cell(def.At()).Object == open:
		return "open"
	}
	return "not on the map"
}

func (d *doors) list(ctx feature.Context, call feature.Call) error {
	var lines []string
	for _, def := range d.state.All() {
		lines = append(lines, def.Line()+": "+d.condition(ctx, def))
	}
	return command.ReplyList(call, "Doors", lines, pageSize, call.Args, "There are no doors yet. Try !door add vault xy:10,10")
}

func (d *doors) show(ctx feature.Context, call feature.Call) error {
	def, err := d.only(call)
	if err != nil {
		return err
	}
	codes := "none"
	for i, c := range d.state.Codes[def.Key] {
		if i == 0 {
			codes = describeCode(c, ctx.Now())
		} else {
			codes += "; " + describeCode(c, ctx.Now())
		}
	}
	text := fmt.Sprintf("Door %s Codes: %s. It is %s.%s", describe(def), codes, d.condition(ctx, def), d.warning(ctx, def))
	if d.state.barred(def.Key, ctx.Now()) {
		text += " " + d.guessedText(ctx, def.Key)
	}
	call.Reply(text)
	return nil
}

func (d *doors) pause(ctx feature.Context, call feature.Call) (err error) {
	length := defaultPause
	if len(call.Args) > 0 {
		if err := command.NoMore(call.Args[1:]); err != nil {
			return err
		}
		if slices.Contains([]string{"off", "end", "resume"}, strings.ToLower(call.Args[0])) {
			if d.paused(ctx) {
				ctx.Record(Paused{})
			}
			call.Reply("The doors are working.")
			return nil
		}
		if length, err = door.ParseDuration(call.Args[0]); err != nil {
			return err
		} else if length > maxPause {
			return feature.Mistakef("A pause lasts at most %s.", maxPause)
		}
	}
	ctx.Record(Paused{Until: ctx.Now().Add(time.Duration(length))})
	call.Reply(fmt.Sprintf("For %s I change nothing in the room, so no door opens or locks. !door pause off ends that sooner.", length))
	return nil
}
