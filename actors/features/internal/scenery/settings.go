package scenery

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
)

type settings struct{ line line[choice] }

type settingArgs struct {
	Setting string `arg:"setting" oneof:"description background fog lighting image filter fit music sync" help:"Which setting."`
	Value   string `arg:"value,rest,logged" help:"The new value."`
}

func (a settingArgs) Check(feature.Definitions) error {
	_, _, err := settingNamed(a.Setting).parse(a.Value)
	return err
}

// A choice is a setting and its new value: as members read it, and as BC stores it.
type choice struct {
	setting
	text  string
	value any
	done  func(chosen, error)
}

// chosen is the result of "room set".
type chosen struct {
	Setting string `json:"setting"`
	Value   string `json:"value"`
	custom  bool
}

func (c chosen) Text() feature.Text {
	if c.Value == "" {
		return feature.Textf("The room now has no %s.", c.Setting)
	}
	text := feature.Textf("The room's %s is now %s.", c.Setting, feature.Quote(c.Value))
	if c.custom {
		return text.Add(" Only members who allow a room's customization get it.")
	}
	return text
}

func (s *settings) set(ctx feature.Context, by feature.Caller, args settingArgs, done func(chosen, error)) (err error) {
	c := choice{setting: settingNamed(args.Setting), done: done}
	if c.text, c.value, err = c.parse(args.Value); err != nil {
		return err
	}
	if c.name == "sync" && c.value != nil {
		c.value = float64(ctx.Now().UnixMilli())
	}
	return s.line.add(ctx, by, c, func(err error) { done(chosen{}, err) })
}

// write makes the choices in one update. Of two for one setting, the later counts.
func (s *settings) write(ctx feature.Context, all []request[choice], over func()) {
	var choices []choice
	var made []request[choice]
	for _, r := range all {
		if err := r.args.fits(ctx.Room()); err != nil {
			r.refuse(err)
			continue
		}
		choices = append(slices.DeleteFunc(choices, func(c choice) bool { return c.name == r.args.name }), r.args)
		made = append(made, r)
	}
	if made == nil {
		over()
		return
	}
	ctx.EditRoom(editOf(choices), func(o feature.Outcome) {
		for _, r := range made {
			c := r.args
			if o.Err == nil {
				ctx.Under(r.cause, func() { ctx.Record(world.SettingChanged{Setting: c.name, Value: c.text}) })
			}
			c.done(chosen{c.name, c.text, c.object == custom && c.value != nil}, o.Err)
		}
		over()
	})
}

func editOf(choices []choice) feature.RoomEdit {
	var names []string
	for _, c := range choices {
		names = append(names, c.name)
	}
	return feature.RoomEdit{
		Kind: "room.set", Summary: "set the room's " + strings.Join(names, " and "),
		Apply: func(room *bc.Room, s *bc.Settings) error {
			for _, c := range choices {
				if err := c.fits(room); err != nil {
					return err
				}
				if err := c.apply(s); err != nil {
					return err
				}
			}
			return nil
		},
		Shown: func(room *bc.Room) bool {
			return !slices.ContainsFunc(choices, func(c choice) bool { return !reflect.DeepEqual(c.of(room.Settings), c.value) })
		},
	}
}

// fits refuses a setting of a map that the room lacks, and one that would wipe out an admin's painting.
func (c choice) fits(room *bc.Room) error {
	if c.object == mapData && !room.HasMap() {
		return feature.Refuse("no_map", "This room has no map, so it has no %s.", c.name)
	}
	if now, _ := c.of(room.Settings).(string); c.name == "lighting" && isPainted(now) {
		return feature.Refuse("painted", "This map's lighting was painted tile by tile, and that would be lost. Erase it in the editor first.")
	}
	return nil
}

// of returns the setting's value in s, or nil if it has none.
func (c setting) of(s bc.Settings) any {
	switch {
	case c.object == mapData:
		return gjson.GetBytes(s.MapData, c.field).Value()
	case c.object == custom:
		return gjson.GetBytes(s.Raw, custom+"."+c.field).Value()
	case c.name == "description":
		return s.Description
	}
	return s.Background
}

func (c choice) apply(s *bc.Settings) (err error) {
	switch {
	case c.object == mapData:
		s.MapData, err = with(s.MapData, c.field, c.value)
	case c.object == custom:
		var changed json.RawMessage
		if changed, err = with([]byte(gjson.GetBytes(s.Raw, custom).Raw), c.field, c.value); err == nil {
			s.Raw, err = with(s.Raw, custom, changed)
		}
	case c.name == "description":
		s.Description = c.text
	default:
		s.Background = c.text
	}
	return err
}

// with returns a JSON object with one field set, or with nil removed. Anything
// but an object counts as an empty one.
func with(object []byte, field string, value any) (json.RawMessage, error) {
	fields := map[string]any{}
	if parsed := gjson.ParseBytes(object); parsed.IsObject() {
		for key, old := range parsed.ForEach {
			fields[key.Str] = json.RawMessage(old.Raw)
		}
	}
	fields[field] = value
	if value == nil {
		delete(fields, field)
	}
	changed, err := json.Marshal(fields)
	if err != nil {
		return nil, fmt.Errorf("the room's settings can't be written: %w", err)
	}
	return changed, nil
}
