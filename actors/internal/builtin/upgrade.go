package builtin

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors/internal/store"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// In a base of format 1, each feature's state held its own definitions and cooldowns. This file
// copies them to where they are now. A state ignores the keys that it no longer has.

type object = map[string]any

// books says under which key of which feature's state each kind was, as an object by key.
var books = []struct{ feature, path, kind string }{
	{"locations", "locations", "location"},
	{"doors", "doors", "door"},
	{"doors", "member_groups.groups", "group"},
	{"outfits", "sets", "itemset"},
	{"rules", "rules", "rule"},
	{"travel", "destinations", "destination"},
	{"patrols", "patrols", "patrol"},
	{"patrols", "exits", "exit"},
}

// An oldRoom is one room's part of such a base.
type oldRoom struct {
	key    string
	states map[string]json.RawMessage
	// entries holds the store's entries, by kind and key.
	entries map[string]map[string]object
}

func upgrade(states map[string]json.RawMessage) error {
	rooms := map[string]bool{}
	for stream := range states {
		rooms[coreevent.StreamRoom(stream)] = true
	}
	delete(rooms, "")
	for key := range rooms {
		r := oldRoom{key, states, map[string]map[string]object{}}
		r.moveDefinitions()
		r.moveSettings()
		if err := r.moveCooldowns(); err != nil {
			return err
		}
		kinds := object{}
		for kind, byKey := range r.entries {
			var list []object
			for _, key := range slices.Sorted(maps.Keys(byKey)) {
				list = append(list, byKey[key])
			}
			kinds[kind] = list
		}
		var err error
		if states[store.Stream(key)], err = json.Marshal(object{"definitions": kinds}); err != nil {
			return err
		}
	}
	return nil
}

func (r oldRoom) get(feature, path string) gjson.Result {
	return gjson.GetBytes(r.states[events.FeatureStream(r.key, feature)], "of."+path)
}

func raw(v gjson.Result) json.RawMessage { return json.RawMessage(v.Raw) }

func (r oldRoom) put(kind, key string, revision int64, data any) {
	if r.entries[kind] == nil {
		r.entries[kind] = map[string]object{}
	}
	r.entries[kind][key] = object{"key": key, "revision": max(revision, 1)}
	if data != nil {
		r.entries[kind][key]["data"] = data
	}
}

func (r oldRoom) moveDefinitions() {
	for _, b := range books {
		for key, d := range r.get(b.feature, b.path).Map() {
			r.put(b.kind, key, d.Get("revision").Int(), raw(d))
		}
	}
	for key, revision := range r.get("outfits", "retired").Map() {
		r.put("itemset", key, revision.Int(), nil)
	}
	for _, key := range r.get("shower", "locations").Array() {
		r.put("shower", key.Str, 1, object{"key": key.Str})
	}
	table := gjson.ParseBytes(r.states[coreevent.CommandStream(r.key)])
	for word, line := range table.Get("aliases").Map() {
		r.put("alias", word, 1, object{"key": word, "for": line.Str})
	}
	for name, on := range table.Get("switched").Map() {
		r.put("feature", name, 1, object{"key": name, "enabled": on.Bool()})
	}
}

func (r oldRoom) moveSettings() {
	if text := r.get("motd", "text").Str; text != "" {
		r.put("motd", "", 1, text)
	}
	if settings := r.get("shower", "settings"); len(settings.Map()) > 0 {
		r.put("shower_settings", "", 1, raw(settings))
	}
	if r.get("shower", "own_songs").Bool() {
		songs := []string{}
		for _, song := range r.get("shower", "songs").Array() {
			songs = append(songs, song.Str)
		}
		r.put("shower_songs", "", 1, object{"songs": songs})
	}
	if r.get("movement", "replan").Bool() {
		r.put("replan", "", 1, true)
	}
	for game, limits := range r.get("casino", "limits").Map() {
		table := object{"key": game, "min": limits.Get("min").Int(), "max": limits.Get("max").Int()}
		for _, name := range []string{"betting", "turn"} {
			if seconds := limits.Get(name); seconds.Exists() {
				table[name] = seconds.Raw + "s"
			}
		}
		r.put("casino", game, 1, table)
	}
}

// cooldowns is the JSON of a [feature.Cooldowns].
type cooldowns map[string]object

func (c cooldowns) set(key, length string) {
	if length != "" {
		c[key] = object{"length": length, "began": object{}}
	}
}

func (c cooldowns) start(key, member string, at gjson.Result) {
	if c[key] != nil {
		c[key]["began"].(object)[member] = at.Str
	}
}

func (r oldRoom) moveCooldowns() error {
	rules, travel, patrols := cooldowns{}, cooldowns{}, cooldowns{}
	for key, rule := range r.get("rules", "rules").Map() {
		rules.set(key, rule.Get("cooldown").Str)
	}
	for _, fired := range r.get("rules", "cooling").Array() {
		rules.start(fired.Get("rule").Str, fired.Get("member").Raw, fired.Get("at"))
	}
	sent, standings := r.get("travel", "sent").Map(), r.get("patrols", "standings").Map()
	for key, destination := range r.get("travel", "destinations").Map() {
		travel.set(key, destination.Get("cooldown").Str)
		for member, at := range sent[key].Map() {
			travel.start(key, member, at)
		}
	}
	// An interrupt's cooldown is the room's, under its patrol's key and its place.
	for key, patrol := range r.get("patrols", "patrols").Map() {
		for _, in := range patrol.Get("interrupts").Array() {
			place, length := strings.TrimPrefix(in.Get("room").Str+"/"+in.Get("location").Str, "/"), in.Get("cooldown").Str
			if length == "" {
				length = "1m"
			}
			patrols.set(key+" "+place, length)
		}
		for place, at := range standings[key].Get("called").Map() {
			patrols.start(key+" "+place, "0", at)
		}
	}
	for feature, all := range map[string]cooldowns{"rules": rules, "travel": travel, "patrols": patrols} {
		if len(all) == 0 {
			continue
		}
		of := object{"cooldowns": all}
		stream := events.FeatureStream(r.key, feature)
		for name, value := range gjson.GetBytes(r.states[stream], "of").Map() {
			of[name] = raw(value)
		}
		var err error
		if r.states[stream], err = json.Marshal(object{"of": of}); err != nil {
			return err
		}
	}
	return nil
}
