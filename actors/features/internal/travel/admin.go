package travel

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/internal/typing"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/internal/command"
	"github.com/veratown-bot/veratown/internal/world/condition"
	"github.com/veratown-bot/veratown/internal/world/fare"
	"github.com/veratown-bot/veratown/internal/world/place"
)

var errNoKey = feature.Mistakef("The key is missing.")

// optionNames maps each word that begins an option to the option's own name.
var optionNames = map[string]string{
	"key": "key", "at": "key", "location": "key", "name": "name", "fare": "fare", "price": "fare", "cost": "fare",
	"cast": "cast", "cooldown": "cooldown", "if": "if", "unless": "unless",
}

type option struct{ name, value string }

// options reads args. A value runs on to the next option, as in "if not credits >= 10".
func options(args []string) (list []option, err error) {
	for _, arg := range args {
		word, value := typing.Option(arg)
		name, known := optionNames[word]
		if last := len(list) - 1; known {
			list = append(list, option{name, value})
		} else if last >= 0 && (!strings.Contains(arg, ":") || list[last].value == "" || strings.EqualFold(list[last].value, "not")) {
			list[last].value = strings.TrimSpace(list[last].value + " " + arg)
		} else {
			return nil, feature.Mistakef("I did not expect %s. A destination takes a location's key, as in key:dock, and options such as fare:10.", typing.Quote(arg))
		}
	}
	return list, nil
}

// apply returns d with the options in args. Conditions replace those that d has.
func (t *travel) apply(d fare.Destination, args []string) (fare.Destination, error) {
	list, err := options(args)
	if err != nil {
		return d, err
	}
	given := map[string]bool{}
	for _, o := range list {
		if o.name == "if" || o.name == "unless" {
			if !given["if"] && !given["unless"] {
				d.If = nil
			}
		} else if given[o.name] {
			return d, feature.Mistakef("Give %s: once.", o.name)
		}
		given[o.name] = true
		if err := t.set(&d, o); err != nil {
			return d, err
		}
	}
	return d, d.Validate()
}

func (t *travel) set(d *fare.Destination, o option) (err error) {
	switch o.name {
	case "key":
		d.Location = o.value
	case "name":
		var l place.Location
		l, err = t.Places.ByName(o.value)
		d.Location = l.Key
	case "fare":
		if d.Fare = 0; o.value != "0" && !strings.EqualFold(o.value, "free") {
			d.Fare, err = command.Amount(strings.TrimSuffix(o.value, " credits"))
		}
	case "cast":
		d.Cast = new(fare.Cast)
		err = d.Cast.UnmarshalText([]byte(o.value))
	case "cooldown":
		err = d.Cooldown.UnmarshalText([]byte(o.value))
	default:
		if !strings.EqualFold(o.value, "none") {
			var c condition.Condition
			c, err = condition.Option(o.name + ":" + o.value)
			d.If = append(d.If, c)
		}
	}
	return err
}

func (t *travel) add(ctx feature.Context, call feature.Call) error {
	if len(call.Args) == 0 || strings.Contains(call.Args[0], ":") {
		return errNoKey
	}
	key := call.Args[0]
	if d, err := t.state.ByKey(key); err == nil {
		return feature.Refuse("exists", "Destination %s exists already. !travel edit changes it.", d.Key)
	} else if len(t.state.Destinations) >= fare.MaxDestinations {
		return feature.Refuse("too_many", "A room can have %d destinations. Remove one first.", fare.MaxDestinations)
	}
	return t.save(ctx, call, fare.Destination{Key: key, Location: key}, "Added")
}

func (t *travel) edit(ctx feature.Context, call feature.Call) error {
	d, err := t.find(call.Args[:min(1, len(call.Args))])
	if err != nil {
		return err
	} else if len(call.Args) == 1 {
		return feature.Mistakef("Say what to change.")
	}
	return t.save(ctx, call, d, "Changed")
}

func (t *travel) save(ctx feature.Context, call feature.Call, d fare.Destination, did string) error {
	d, err := t.apply(d, call.Args[1:])
	if err != nil {
		return err
	}
	if _, err := t.Places.ByKey(d.Location); err != nil {
		return feature.Refuse("unknown_location", "%v Add it with !location add, or name another with key:<location>.", err)
	}
	ctx.Record(fare.Saved{Destination: d})
	t.survey(ctx, false)
	call.Reply(did + " destination " + d.Line() + "." + t.notes(ctx, d))
	return nil
}

// bareTerrain is the map for a member with no key and no rights, and nobody in the way.
func (t *travel) bareTerrain(room *bc.Room) grid.Terrain {
	if !room.HasMap() {
		return grid.Terrain{}
	}
	return grid.Terrain{Map: room.Map, Facts: t.Facts}
}

// notes says what keeps d from working as an admin would expect.
func (t *travel) notes(ctx feature.Context, d fare.Destination) string {
	var b strings.Builder
	if _, closed := landing(d, t.Places, t.bareTerrain(ctx.Room())); closed != "" && !d.Disabled {
		b.WriteString(" Warning: it is closed, as " + closed + ".")
	}
	for _, key := range d.If.Groups() {
		if _, err := t.Groups.ByKey(key); err != nil {
			fmt.Fprintf(&b, " Warning: nobody can use it while there is no group %s.", key)
		}
	}
	if err := t.running(ctx); err != nil {
		b.WriteString(" " + err.Error())
	}
	return b.String()
}

// survey records which destinations the map has closed or opened, and may tell
// the admins of the closed. No trip relies on it: each looks at the map itself.
func (t *travel) survey(ctx feature.Context, warn bool) {
	terrain := t.bareTerrain(ctx.Room())
	if t.surveyed = terrain.Map; !terrain.Map.Complete() {
		return
	}
	var closed []string
	for _, d := range t.state.All() {
		if l, err := t.Places.ByKey(d.Location); err != nil || l.Disabled || d.Disabled {
			continue
		}
		switch tiles, _ := landing(d, t.Places, terrain); {
		case (tiles.Len() == 0) == slices.Contains(t.state.Closed, d.Key):
		case tiles.Len() == 0:
			ctx.Record(Closed{d.Key})
			closed = append(closed, d.Key)
		default:
			ctx.Record(Opened{d.Key})
		}
	}
	for _, m := range ctx.Room().Members {
		if warn && closed != nil && m.Number != ctx.Room().Self && ctx.Room().IsAdmin(m.Number) {
			ctx.Whisper(m.Number, "Closed to travel, as every landing tile is blocked: "+strings.Join(closed, ", ")+".")
		}
	}
}

// find returns the destination that args name, with nothing after it.
func (t *travel) find(args []string) (fare.Destination, error) {
	if len(args) == 0 {
		return fare.Destination{}, errNoKey
	}
	d, err := t.state.ByKey(spoken(args[:1]))
	return d, cmp.Or(err, command.NoMore(args[1:]))
}

func (t *travel) remove(ctx feature.Context, call feature.Call) error {
	d, err := t.find(call.Args)
	if err != nil {
		return err
	}
	text := "Removed destination " + d.Line() + "."
	if owed := len(t.state.Owed[d.Key]); owed > 0 {
		text += fmt.Sprintf(" Owed trips repaid: %d.", owed)
	}
	ctx.Record(fare.Removed{Key: d.Key})
	call.Reply(text)
	t.repay(ctx)
	return nil
}

func (t *travel) setDisabled(disabled bool) func(feature.Context, feature.Call) error {
	word := "enabled"
	if disabled {
		word = "disabled"
	}
	return func(ctx feature.Context, call feature.Call) error {
		d, err := t.find(call.Args)
		if err != nil {
			return err
		}
		if d.Disabled == disabled {
			call.Reply(fmt.Sprintf("Destination %s is %s already.", d.Key, word))
			return nil
		}
		d.Disabled = disabled
		ctx.Record(fare.Saved{Destination: d})
		t.survey(ctx, false)
		call.Reply(fmt.Sprintf("Destination %s is now %s.%s", d.Key, word, t.notes(ctx, d)))
		return nil
	}
}

func (t *travel) show(ctx feature.Context, call feature.Call) error {
	d, err := t.find(call.Args)
	if err != nil {
		return err
	}
	const most = 20
	owed := slices.Sorted(maps.Keys(t.state.Owed[d.Key]))
	var names []string
	for _, n := range owed[:min(most, len(owed))] {
		names = append(names, n.String())
	}
	if len(owed) > most {
		names = append(names, fmt.Sprintf("and %d more", len(owed)-most))
	}
	tiles, _ := landing(d, t.Places, t.bareTerrain(ctx.Room()))
	call.Reply(fmt.Sprintf("Destination %s. Landing tiles: %d. Owed a trip: %s.%s",
		d.Line(), tiles.Len(), cmp.Or(strings.Join(names, ", "), "nobody"), t.notes(ctx, d)))
	return nil
}
