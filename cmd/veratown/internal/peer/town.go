package peer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

// Data is what comes over from the other bot.
type Data struct {
	Locations []world.Location
	Doors     []Door
	// Map is BC's MapData, or empty.
	Map   json.RawMessage `json:",omitempty"`
	Chips map[bc.MemberNumber]int64
}

// A Door is a door as the other bot defines one.
type Door struct {
	Key              string
	Tile, Keypad     grid.Point
	Locked, Open     string
	Time             time.Duration
	Inside, AutoOpen grid.Region
	Disabled         bool
	Whitelist        []bc.MemberNumber
	// Codes are in the clear, by "admin", "whitelist" or "guest".
	Codes map[string]string
}

// A Town is what could be read of the other bot's data.
type Town struct {
	Data
	// Skipped says what was left out and why, and Notes what came over changed.
	Skipped, Notes []string
}

const (
	notCarried      = "only locations, doors, the current map and chips come over"
	defaultOpenTime = 10 * time.Second
)

type reader struct {
	Town
	// found holds each thing by what reports call it, or nil if its documents disagree.
	found  map[string]any
	others map[string]int
}

type chips struct {
	member bc.MemberNumber
	amount int64
}

func (r *reader) skipf(what, format string, args ...any) {
	r.Skipped = append(r.Skipped, what+": "+fmt.Sprintf(format, args...))
}

func (r *reader) notef(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(r.Notes, note) {
		r.Notes = append(r.Notes, note)
	}
}

// otherCollection names the collection of a document that is not imported.
func otherCollection(d document) string {
	for _, mark := range [][2]string{
		{"backedUpAt", "veratownMapBackups"}, {"service", "purchases"}, {"items", "outfits"}, {"text", "dares"}, {"appearance", "dareOutfits"},
	} {
		if d.has(mark[0]) {
			return mark[1]
		}
	}
	if d.get("_id") == "state" {
		return "dareState"
	}
	return ""
}

// add takes one document, which it knows by its fields.
func (r *reader) add(at string, d document) {
	if r.found == nil {
		r.found, r.others = map[string]any{}, map[string]int{}
	}
	var s scan
	var what string
	var thing any
	switch other := otherCollection(d); {
	case d.has("key") && (strings.EqualFold(s.text(d, "type"), "keypad_door") || s.object(d, "data").has("doorX")):
		what, thing = "door "+s.text(d, "key"), r.door(&s, d)
	case d.has("key"):
		what, thing = "location "+s.text(d, "key"), r.location(&s, d)
	case other != "":
		r.others[other]++
		return
	case d.has("mapData"):
		what, thing = "the map", readMap(&s, d)
	case d.has("memberNumber"):
		c := readChips(&s, d)
		what, thing = fmt.Sprintf("chips of member %d", int(c.member)), c
	default:
		r.skipf(at, "this is no location, door, map or player")
		return
	}
	if name := d.repeated(); name != "" {
		s.failf("it has the field %.40q twice", name)
	}
	switch first, seen := r.found[what]; {
	case s.err != nil:
		r.skipf(what, "%v (%s)", s.err, at)
		r.found[what] = nil
	case !seen:
		r.found[what] = thing
	case !reflect.DeepEqual(first, thing):
		r.skipf(what, "two documents disagree about it; keep only the newer export (%s)", at)
		r.found[what] = nil
	}
}

func (r *reader) finish() (*Town, error) {
	for _, name := range slices.Sorted(maps.Keys(r.others)) {
		r.skipf("collection "+name, "%s (documents: %d)", notCarried, r.others[name])
	}
	if len(r.found) == 0 {
		lines := append([]string{"found no location, door, map or player to import"}, r.Skipped[:min(len(r.Skipped), 10)]...)
		return nil, errors.New(strings.Join(lines, "; "))
	}
	r.Chips = map[bc.MemberNumber]int64{}
	for _, what := range slices.Sorted(maps.Keys(r.found)) {
		switch thing := r.found[what].(type) {
		case world.Location:
			r.Locations = append(r.Locations, thing)
		case Door:
			r.Doors = append(r.Doors, thing)
		case *grid.Map:
			r.Map = thing.MapData()
		case chips:
			if thing.amount > 0 {
				r.Chips[thing.member] = thing.amount
			}
		}
	}
	return &r.Town, nil
}

func disabled(s *scan, d document) bool {
	return d.has("enabled") && !optional[bool](s, d, "enabled", "true or false")
}

func (r *reader) location(s *scan, d document) world.Location {
	l := world.Location{Key: s.text(d, "key"), Disabled: disabled(s, d)}
	l.Name = cmp.Or(s.text(d, "name"), s.text(d, "label"), l.Key)
	kind, data := strings.ToLower(s.text(d, "type")), s.object(d, "data")
	switch region := s.object(d, "region"); {
	case region != nil:
		l.Region = s.rectangle(s.point(s.object(region, "TopLeft"), "X", "Y"), s.point(s.object(region, "BottomRight"), "X", "Y"))
	case strings.HasSuffix(kind, "_region") || data.has("bottomRightX") || data.has("bottomRightY"):
		l.Region = s.rectangle(s.point(d, "x", "y"), s.point(data, "bottomRightX", "bottomRightY"))
	default:
		l.Region = grid.RegionOf(s.point(d, "x", "y"))
	}
	if s.err == nil && kind != "" && kind != "region" && kind != "other" {
		r.notef("locations of type %.40q come over as plain locations, without what they did", kind)
	}
	return l
}

func (r *reader) door(s *scan, d document) Door {
	data := s.object(d, "data")
	door := Door{
		Key: s.text(d, "key"), Disabled: disabled(s, d), Keypad: s.point(d, "x", "y"), Tile: s.point(data, "doorX", "doorY"),
		Locked: s.text(data, "lockedTile"), Open: s.text(data, "unlockedTile"), Time: defaultOpenTime, Codes: map[string]string{},
	}
	if door.Locked == "" || door.Open == "" {
		s.failf("lockedTile or unlockedTile is missing")
	}
	if data.has("unlockDurationMs") {
		ms := s.number(data, "unlockDurationMs")
		door.Time = time.Duration(ms) * time.Millisecond
		if ms <= 0 || ms > 1<<32 {
			s.failf("unlockDurationMs is %d", ms)
		}
	}
	if slices.ContainsFunc([]string{"insideTopLeftX", "insideTopLeftY", "insideBottomRightX", "insideBottomRightY"}, data.has) {
		door.Inside = s.rectangle(s.point(data, "insideTopLeftX", "insideTopLeftY"), s.point(data, "insideBottomRightX", "insideBottomRightY"))
	}
	if data.has("autoOpenTileX") || data.has("autoOpenTileY") {
		door.AutoOpen = grid.RegionOf(s.point(data, "autoOpenTileX", "autoOpenTileY"))
	}
	for _, group := range []string{"admin", "whitelist", "guest"} {
		code := s.text(s.object(data, "codes"), group)
		if group == "guest" && code == "" {
			code = s.text(data, "code")
		}
		if code != "" {
			door.Codes[group] = code
		}
	}
	for _, v := range optional[bson.A](s, data, "whitelistMemberNumbers", "a list") {
		door.Whitelist = append(door.Whitelist, s.member(v, "whitelistMemberNumbers"))
	}
	slices.Sort(door.Whitelist)
	door.Whitelist = slices.Compact(door.Whitelist)
	if s.err == nil && !slices.ContainsFunc(data, func(e bson.E) bool { return e.Key == "doorX" }) {
		r.notef("door %s was stored in lower case and never worked; its codes are in lower case too", door.Key)
	}
	return door
}

func readMap(s *scan, d document) *grid.Map {
	data, err := bson.MarshalExtJSON(bson.D(s.object(d, "mapData")), false, false)
	var m *grid.Map
	if err == nil {
		m, err = grid.ParseMapData(data)
	}
	if err != nil {
		s.failf("mapData: %w", err)
	} else if !m.Complete() {
		s.failf("mapData is not a complete map")
	}
	return m
}

func readChips(s *scan, d document) chips {
	c := chips{member: s.member(d.get("memberNumber"), "memberNumber")}
	if d.has("credits") || d.null("credits") { // none means 0, but null may be a balance that was lost
		c.amount = s.number(d, "credits")
	}
	if c.amount < 0 || c.amount > events.MaxCredits {
		s.failf("a balance can't be %d", c.amount)
	}
	return c
}
