package world

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc/appearance"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/phrase"
	"github.com/veratown-bot/veratown/internal/typing"
)

const (
	// maxPieceValues bounds one piece's colours, its options, and its priorities.
	maxPieceValues = 64
	// maxDetailBytes bounds one piece's details, as JSON.
	maxDetailBytes = 4 << 10
	// priorityKey is the key of an item's Property that holds its drawing priority.
	priorityKey = "OverridePriority"
)

var (
	assetName  = regexp.MustCompile(`^[\pL\pN_][\pL\pN_ .&'-]*$`)
	optionName = regexp.MustCompile(`^[^\pC]+$`)
	colorName  = regexp.MustCompile(`^(#([0-9a-fA-F]{3}){1,2}|[A-Za-z]{1,20})$`)
)

// A Piece is what an [ItemSet] does to one group.
type Piece struct {
	Group string `json:"group" title:"Slot" form:"slot" help:"Where it is worn, such as Hat."`
	// Asset is put on. A piece has either that or Remove, which empties the group.
	Asset  string `json:"asset,omitempty" title:"Item" help:"The game's name for it, such as Beret1."`
	Remove bool   `json:"remove,omitempty" title:"Empty the slot" help:"Take off what is there, and put nothing on."`
	// Colors holds one colour for the whole item, or one for each of its layers.
	Colors []string `json:"colors,omitempty" title:"Colours" help:"One for the whole item, or one for each layer, such as #336699."`
	// Options maps each of the asset's option keys to an option's name or index.
	Options map[string]string `json:"options,omitempty" help:"The choice for each of the item's options."`
	// Lock names a lock that needs no secret, and Timer its time, such as "5m".
	Lock           string `json:"lock,omitempty" help:"A lock that needs no secret, such as TimerPadlock."`
	Timer          string `json:"timer,omitempty" form:"duration" help:"How long the lock holds."`
	RemoveOnExpiry bool   `json:"remove_on_expiry,omitempty" title:"Take it off when the time is up" help:"Otherwise only the lock goes."`
	// Priority is the game's OverridePriority, which says what is drawn over what.
	Priority any `json:"priority,omitempty" help:"What is drawn over what: a number, or one for each layer."`
	// Text maps a field such as "Text" or "Text2" to what is written on the item. It is never logged in the clear.
	Text map[string]string `json:"text,omitempty" help:"What is written on it, under a field such as Text. It is kept sealed."`
	// Craft holds the game's crafted details, such as Name and Description. It is never logged in the clear.
	Craft map[string]any `json:"craft,omitempty" help:"Its crafted details, such as Name. They are kept sealed."`
	// Properties holds the item's other properties, such as Opacity. It is never logged in the clear.
	Properties map[string]any `json:"properties,omitempty" help:"Its other properties, such as Opacity. They are kept sealed."`
	// Sealed holds the text, craft and properties as the log has them.
	Sealed *events.Sealed `json:"sealed,omitempty" title:"Private details" help:"Its text, craft and properties, as they are kept. Any that you give are added to them."`
}

// details are the parts of a piece that may hold a member's own words.
type details struct {
	Text       map[string]string `json:"text,omitempty"`
	Craft      map[string]any    `json:"craft,omitempty"`
	Properties map[string]any    `json:"properties,omitempty"`
}

// details returns those of p as JSON, or nil if it has none in the clear.
func (p Piece) details() []byte {
	if len(p.Text)+len(p.Craft)+len(p.Properties) == 0 {
		return nil
	}
	data, _ := json.Marshal(details{p.Text, p.Craft, p.Properties}) // they were read from JSON
	return data
}

func (p Piece) seal(key *events.Key) Piece {
	if p.details() != nil {
		p, _ = p.Open(key.Open) // what another key has sealed gives way
		p.Sealed, p.Text, p.Craft, p.Properties = new(key.Seal(p.details())), nil, nil, nil
	}
	return p
}

// Open returns p with its text, craft and properties in the clear, or as it is with an error.
// A field that p has in the clear replaces the sealed one of that name. A feature passes its context's Open.
func (p Piece) Open(open func(events.Sealed) ([]byte, error)) (Piece, error) {
	if p.Sealed == nil {
		return p, nil
	}
	data, err := open(*p.Sealed)
	if err != nil {
		return p, err
	}
	var d details
	if err := json.Unmarshal(data, &d); err != nil {
		return p, err
	}
	p.Sealed, p.Text, p.Craft, p.Properties = nil, overlay(d.Text, p.Text), overlay(d.Craft, p.Craft), overlay(d.Properties, p.Properties)
	return p, nil
}

// overlay adds the entries of top to base, which it may change.
func overlay[V any](base, top map[string]V) map[string]V {
	if base == nil {
		return top
	}
	maps.Copy(base, top)
	return base
}

// PieceOf returns the piece for a change that [appearance.Facts.Capture] made.
func PieceOf(c appearance.Change) Piece {
	p := Piece{Group: c.Group, Asset: c.Asset, Colors: c.Colors, Options: c.Options, Text: c.Text, Properties: maps.Clone(c.Property)}
	_ = json.Unmarshal(c.Craft, &p.Craft) // an item that is not crafted has none
	if c.Lock != nil {
		p.Lock = c.Lock.Type
	}
	if priority := c.Property[priorityKey]; isPriority(priority) {
		p.Priority = priority
		delete(p.Properties, priorityKey)
	}
	return p
}

// Change returns the change that p makes, without what is still sealed.
func (p Piece) Change() appearance.Change {
	c := appearance.Change{
		Op: appearance.OpAdd, Group: p.Group, Asset: p.Asset, Colors: p.Colors, Options: p.Options,
		Text: p.Text, Property: map[string]any{},
	}
	if p.Remove {
		c.Op = appearance.OpRemove
	}
	if p.Lock != "" {
		c.Lock = &appearance.Lock{Type: p.Lock, Seconds: p.seconds(), RemoveItem: p.RemoveOnExpiry}
	}
	if len(p.Craft) > 0 {
		c.Craft, _ = json.Marshal(p.Craft) // it was read from JSON
	}
	maps.Copy(c.Property, p.Properties)
	if p.Priority != nil {
		c.Property[priorityKey] = p.Priority
	}
	return c
}

// seconds returns the timer, or 0 if p has none that can be read.
func (p Piece) seconds() int {
	d, _ := typing.Duration(p.Timer) // validate reports it
	return int(math.Ceil(d.Seconds()))
}

func (p Piece) validate() error {
	switch size := len(p.details()); {
	case !hasForm(assetName, p.Group):
		return phrase.Errorf("%s is no group, such as Hat", typing.Quote(p.Group))
	case p.Remove && (p.Asset != "" || p.Lock != "" || len(p.Colors)+len(p.Options)+size > 0 || p.Priority != nil):
		return phrase.Errorf("a piece with remove has only a group")
	case !p.Remove && !hasForm(assetName, p.Asset):
		return phrase.Errorf("%s is no asset, such as Beret1", typing.Quote(p.Asset))
	case p.Lock != "" && !hasForm(assetName, p.Lock):
		return phrase.Errorf("%s is no lock, such as TimerPadlock", typing.Quote(p.Lock))
	case p.Lock == "" && (p.Timer != "" || p.RemoveOnExpiry):
		return phrase.Errorf("timer and remove_on_expiry need a lock")
	case p.Timer != "" && p.seconds() <= 0:
		return phrase.Errorf("%s is no timer, such as 90s or 5m", typing.Quote(p.Timer))
	case len(p.Colors) > maxPieceValues || len(p.Options) > maxPieceValues:
		return phrase.Errorf("a piece has at most %d colours and %[1]d options", maxPieceValues)
	case p.Priority != nil && !isPriority(p.Priority):
		return phrase.Errorf("a priority is a number, or a number for each layer's name")
	case size > maxDetailBytes:
		return phrase.Errorf("the text, craft and properties of %s take %d bytes, and may take %d", p.Group, size, maxDetailBytes)
	}
	for _, c := range p.Colors {
		if !colorName.MatchString(c) {
			return phrase.Errorf("%s is no colour, such as #336699 or Default", typing.Quote(c))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(p.Options)) {
		if !hasForm(assetName, key) || !hasForm(optionName, p.Options[key]) {
			return phrase.Errorf("option %s needs a plain key, and a name or an index", typing.Quote(key))
		}
	}
	return nil
}

// check returns what would refuse p on any wearer.
func (p Piece) check(facts *appearance.Facts) error {
	c, check := facts.Resolve(p.Change())
	if !check.OK() {
		return check.Why()
	}
	if c.Lock != nil && c.Lock.NeedsSecret() {
		return phrase.Errorf("a %s needs a password or a combination, which an item set can't hold", c.Lock.Type)
	}
	if group, _ := facts.Group(c.Group); group.Required && p.Remove {
		return phrase.Errorf("%s can't be empty", group.Name)
	}
	return nil
}

// hasForm reports whether s has that form, and at most 64 characters.
func hasForm(form *regexp.Regexp, s string) bool {
	return utf8.RuneCountInString(s) <= 64 && form.MatchString(s)
}

// isPriority reports whether v is a drawing priority: one number for the whole
// item, or a number for each of some layers.
func isPriority(v any) bool {
	layers, ok := v.(map[string]any)
	if !ok {
		layers = map[string]any{"": v}
	}
	for name, priority := range layers {
		if _, ok := priority.(float64); !ok || name != "" && !hasForm(assetName, name) {
			return false
		}
	}
	return len(layers) <= maxPieceValues
}

func (p Piece) String() string { return p.Line().String() }

// Line describes p in one line.
func (p Piece) Line() feature.Text {
	if p.Remove {
		return feature.Textf("%s empty", p.Group)
	}
	words := []string{p.Group, p.Asset}
	if len(p.Colors) > 0 {
		words = append(words, "color:"+strings.Join(p.Colors, ","))
	}
	for _, key := range slices.Sorted(maps.Keys(p.Options)) {
		words = append(words, key+"="+p.Options[key])
	}
	if p.Lock != "" {
		words = append(words, "lock:"+p.Lock)
	}
	if p.Timer != "" {
		words = append(words, "time:"+p.Timer)
	}
	if p.RemoveOnExpiry {
		words = append(words, "remove-on-expiry")
	}
	if p.Priority != nil {
		priority, _ := json.Marshal(p.Priority) // it was read from JSON
		words = append(words, "priority:"+string(priority))
	}
	for _, field := range slices.Sorted(maps.Keys(p.Text)) {
		words = append(words, typing.Plain(field)+":"+typing.Quote(p.Text[field]))
	}
	if len(p.Craft) > 0 {
		name, _ := p.Craft["Name"].(string)
		words = append(words, "crafted:"+typing.Quote(name))
	}
	if len(p.Properties) > 0 {
		words = append(words, fmt.Sprintf("properties:%d", len(p.Properties)))
	}
	if p.Sealed != nil {
		return feature.Textf("%s with sealed details", strings.Join(words, " "))
	}
	return feature.Textf("%s", strings.Join(words, " "))
}
