package grid

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"unicode/utf16"

	"github.com/veratown-bot/veratown/internal/phrase"
)

// ParseMapData reads the MapData of a room's settings. It fails unless raw is a
// JSON object whose Type is a [Mode]; keys match exactly, as they do in BC.
// All else is kept as it came, so missing, short or mistyped Tiles and Objects
// give a map that is not [Map.Complete].
func ParseMapData(raw json.RawMessage) (*Map, error) {
	var compact bytes.Buffer
	if err := json.Compact(&compact, raw); err != nil {
		return nil, phrase.Errorf("map data is not valid JSON: %w", err)
	}
	m := new(Map)
	if m.rest = fields(compact.Bytes()); m.rest == nil {
		return nil, phrase.Errorf("map data is not a JSON object")
	}
	if m.rest["Type"] == nil {
		return nil, phrase.Errorf("map data has no Type: expected Always, Hybrid or Never")
	}
	if m.mode = Mode(stringValue(m.rest["Type"])); m.mode != Always && m.mode != Hybrid && m.mode != Never {
		got := bytes.Trim(m.rest["Type"], `"`)
		return nil, phrase.Errorf("map data has the Type %s: expected Always, Hybrid or Never", quote(string(got)))
	}
	delete(m.rest, "Type")
	m.tiles, m.objects = takeLayer(m.rest, "Tiles"), takeLayer(m.rest, "Objects")
	m.pads = parsePads(m.rest["CellData"])
	return m, nil
}

// MapData returns m as BC's JSON, unknown fields included: Type, Tiles and
// Objects, then the others by name. A nil m gives nil.
func (m *Map) MapData() json.RawMessage {
	if m == nil {
		return nil
	}
	b := append(make([]byte, 0, 4*area), `{"Type":`...)
	b = appendString(b, unitsOf(string(m.mode)))
	if m.tiles != nil {
		b = appendString(append(b, `,"Tiles":`...), m.tiles)
	}
	if m.objects != nil {
		b = appendString(append(b, `,"Objects":`...), m.objects)
	}
	for _, name := range slices.Sorted(maps.Keys(m.rest)) {
		b = appendString(append(b, ','), unitsOf(name))
		b = append(append(b, ':'), m.rest[name]...)
	}
	return append(b, '}')
}

// takeLayer removes and returns the named field if it is a string.
func takeLayer(from map[string]json.RawMessage, name string) layer {
	raw := from[name]
	if len(raw) == 0 || raw[0] != '"' {
		return nil
	}
	delete(from, name)
	return decodeString(raw)
}

// A pad is the setting of one teleporter. It has an effect only while a
// teleporter object lies at its point.
type pad struct {
	at, to Point
	linked bool // whether to is set
}

// parsePads reads the teleporters in CellData, and skips whatever else is there.
func parsePads(cellData json.RawMessage) []pad {
	var pads []pad
	for key, raw := range fields(cellData) {
		i, err := strconv.Atoi(key)
		if err != nil || i < 0 || i >= area || key != strconv.Itoa(i) {
			continue
		}
		if setting := fields(raw); stringValue(setting["Type"]) == "Teleporter" {
			to, linked := parseDestination(setting["Destination"])
			pads = append(pads, pad{at: pointAt(i), to: to, linked: linked})
		}
	}
	slices.SortFunc(pads, func(a, b pad) int { return a.at.index() - b.at.index() })
	return pads
}

func parseDestination(raw json.RawMessage) (Point, bool) {
	xy := fields(raw)
	x, errX := strconv.Atoi(string(xy["X"]))
	y, errY := strconv.Atoi(string(xy["Y"]))
	if p := (Point{x, y}); errX == nil && errY == nil && p.InBounds() {
		return p, true
	}
	return Point{}, false
}

// fields returns the members of a JSON object, or nil for any other value.
// Decoding into a struct would match keys in any case, which BC does not.
func fields(raw json.RawMessage) map[string]json.RawMessage {
	var members map[string]json.RawMessage
	if json.Unmarshal(raw, &members) != nil {
		return nil
	}
	return members
}

// stringValue returns a JSON string's text, or "" for any other value.
func stringValue(raw json.RawMessage) string {
	var s string
	if json.Unmarshal(raw, &s) != nil {
		return ""
	}
	return s
}

func unitsOf(s string) []uint16 { return utf16.Encode([]rune(s)) }
