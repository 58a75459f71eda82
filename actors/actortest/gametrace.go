package actortest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors/script"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// noteForAuthor adds an event to the trace of a game's test, if its author cares about it.
func (tn *Town) noteForAuthor(e events.Event, d events.Data) {
	switch d := d.(type) {
	case events.CreditsMoved:
		for _, entry := range d.Entries {
			if entry.Member != 0 && !entry.Reserved && entry.Amount != 0 {
				tn.note("credits %d: %+d, has %d", entry.Member, entry.Amount, tn.ledger.Members[entry.Member].Available)
			}
		}
	case coreevent.CommandReceived:
		tn.game.updating = tn.game.updating || strings.HasPrefix(d.Command, "tile ") || strings.HasPrefix(d.Command, "room set")
	}
	data := gjson.ParseBytes(e.Data)
	own := func(field string) string { return strings.TrimPrefix(data.Get(field).Str, tn.game.Key+".") }
	variable := strings.TrimSpace(own("key") + " " + data.Get("member").Raw)
	switch e.Type {
	case "game.saved", "game.removed":
		tn.game.updating = true
	case "variable.set":
		tn.note("var %s: %s", variable, cmp.Or(data.Get("value").Str, opened(data.Get("text"))))
	case "variable.reset":
		tn.note("var %s: reset", variable)
	case "rule.ended":
		if reason := data.Get("reason").Str; reason != "" {
			tn.note("%s", script.Line{Kind: script.CommandFailed, From: "rule " + own("rule"), Text: reason})
		}
	}
}

// opened returns a sealed text, in quotes.
func opened(value gjson.Result) string {
	var sealed events.Sealed
	_ = json.Unmarshal([]byte(value.Raw), &sealed) // an empty text is not stored
	text, _ := townKey().Open(sealed)
	return strconv.Quote(string(text))
}

// noteSentForAuthor adds a packet to the trace of a game's test, as what it does to the room or a member.
func (tn *Town) noteSentForAuthor(s Sent) {
	_, isTeleport := s.Teleport()
	switch {
	case s.Event == "ChatRoomChat" && (isTeleport || s.get("Type").Str != "Hidden"):
		tn.note("%s", s)
	case s.changesKeys():
		for _, change := range s.get("Dictionary").Array() {
			tn.note("→ %d: key %s %s", s.Target(), map[bool]string{true: "give", false: "take"}[change.Get("Bool").Bool()], change.Get("Key").Str)
		}
	case s.dresses() != 0:
		tn.note("→ %d: outfit %s", s.dresses(), cmp.Or(outfitChanges(tn.stage.outfit(s.dresses()), s.outfit()), "adjusted"))
	case s.Event == "ChatRoomAdmin" && s.get("Action").Str == "Update":
		tn.game.updating = false
		tn.noteUpdate(s.get("Room"))
	case s.Event == "ChatRoomAdmin":
		tn.note("→ %s: %s", s.get("MemberNumber").Raw, strings.ToLower(s.get("Action").Str))
	}
}

// outfitChanges lists the items that come off, and those that go on.
func outfitChanges(before, after []object) string {
	var changes []string
	list := func(sign string, items, others []object) {
		for _, item := range items {
			if !slices.ContainsFunc(others, func(other object) bool { return other["Group"] == item["Group"] && other["Name"] == item["Name"] }) {
				changes = append(changes, fmt.Sprintf("%s%s/%s", sign, item["Group"], item["Name"]))
			}
		}
	}
	list("-", before, after)
	list("+", after, before)
	return strings.Join(changes, " ")
}

// noteUpdate adds what an update of the room changes.
func (tn *Town) noteUpdate(settings gjson.Result) {
	for key, value := range settings.ForEach {
		old, _ := json.Marshal(tn.stage.settings[key.Str]) // it has been sent as JSON
		if key.Str == "MapData" {
			m, _ := grid.ParseMapData(json.RawMessage(value.Raw)) // one that can't be read is no map
			tn.noteTiles(tn.stage.grid(), m)
		} else if fmt.Sprint(gjson.ParseBytes(old).Value()) != fmt.Sprint(value.Value()) {
			tn.note("room %s: %.200s", strings.ToLower(key.Str), value.Raw)
		}
	}
}

// noteTiles adds a line for each look that some tiles get, in the words of "tile set".
func (tn *Town) noteTiles(before, after *grid.Map) {
	cells, other := grid.Diff(before, after)
	var looks []string
	tiles := map[string]grid.Region{}
	for _, c := range cells {
		look, old := "", before.Cell(c.At)
		if c.Tile != old.Tile {
			kind, _ := grid.Builtin().Tile(c.Tile)
			look += " floor:" + styleOf(c.Tile, kind, world.Floor)
		}
		if c.Object != old.Object && c.Object == grid.NoObject {
			look += " object:none"
		} else if c.Object != old.Object {
			kind, _ := grid.Builtin().Object(c.Object)
			look += " object:" + styleOf(c.Object, kind, world.Object)
		}
		region, known := tiles[look]
		if !known {
			looks = append(looks, look)
		}
		region.Add(c.At)
		tiles[look] = region
	}
	for _, look := range looks {
		tn.note("tiles %s%s", tiles[look], look)
	}
	if other {
		tn.note("room map: its fog or its lighting has changed")
	}
}

// styleOf returns the shortest name by which find gives id.
func styleOf(id uint16, kind grid.Kind, find func(*grid.Facts, string) (uint16, error)) string {
	for _, name := range []string{kind.Style, kind.Type + "/" + kind.Style} {
		if found, err := find(grid.Builtin(), name); err == nil && found == id {
			return name
		}
	}
	return strconv.Itoa(int(id))
}

func (s Sent) changesKeys() bool {
	return s.get("Type").Str == "Hidden" && s.get("Content").Str == "ChatRoomMapViewChangeKey"
}

// dresses returns the member whose outfit a packet replaces, or 0.
func (s Sent) dresses() bc.MemberNumber {
	if s.Event != "ChatRoomCharacterUpdate" {
		return 0
	}
	n, _ := strconv.Atoi(strings.TrimPrefix(s.get("ID").Str, socketPrefix)) // no other ID is a member's
	return bc.MemberNumber(n)
}

func (s Sent) outfit() (items []object) {
	_ = json.Unmarshal([]byte(s.get("Appearance").Raw), &items) // the bot has written it
	return items
}
