package world

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
)

// A Game is an owner's game, whole: what its game.yaml says, its code, and how it was installed.
//
// The definitions in its sections are its parts. The room has each under the game's key, a dot
// and the part's own key, and they come, change and go with the game.
type Game struct {
	Key     string `json:"key" arg:"key"`
	Name    string `json:"name"`
	Version string `json:"version"`
	Help    string `json:"help,omitempty" help:"What !help says of the game."`
	// May lists commands by name. Saying, telling and its own variables need no entry.
	May    []string `json:"may,omitempty" help:"The commands that it may give, besides say, tell and var."`
	Inputs []Input  `json:"inputs,omitempty" help:"What an owner can set."`
	// Set holds the owner's values, by the keys of their inputs.
	Set map[string]Value `json:"set,omitempty" help:"The values of its inputs."`
	// At shifts its places and its Map.
	At Offset `json:"at,omitzero" help:"How far its places and its map are shifted, as x,y."`

	Locations []Location        `json:"locations,omitempty"`
	Groups    []Group           `json:"groups,omitempty"`
	Doors     []Door            `json:"doors,omitempty"`
	ItemSets  []ItemSet         `json:"itemsets,omitempty"`
	Variables []Variable        `json:"variables,omitempty"`
	Rules     []json.RawMessage `json:"rules,omitempty"`
	Map       Layout            `json:"map,omitzero" help:"Its piece of map."`

	// Texts holds those of each language, such as "en", by their keys.
	Texts map[string]map[string]string `json:"texts,omitempty" help:"Its texts, by language and key."`
	// Files holds its modules, by their paths. A game of rules alone has none.
	Files map[string]string `json:"files,omitempty" help:"Its JavaScript, by file."`

	Disabled bool `json:"disabled,omitempty"`
}

// An Input is something that an owner can set when they install a game.
type Input struct {
	Key     string `json:"key"`
	Type    string `json:"type" oneof:"number text time location door itemset"`
	Default Value  `json:"default,omitempty"`
	Help    string `json:"help,omitempty"`
}

func (Game) Kind() string { return "game" }

func (g Game) String() string {
	line := g.Key + " " + feature.Quote(g.Name) + " " + g.Version
	if g.Disabled {
		line += ", disabled"
	}
	return line
}

// Value returns what the owner has set an input to, or else its default.
func (g Game) Value(in Input) string {
	if value, set := g.Set[in.Key]; set {
		return string(value)
	}
	return string(in.Default)
}

// Allows reports whether the game, and each of its rules, may give the command with that name.
func (g Game) Allows(command string) bool {
	return slices.Contains(g.May, command) || strings.HasPrefix(command, "var ") ||
		command == "say" || command == "tell" || command == "game send"
}

// RoomKey returns the room's key for one that the game uses: that of a part, of an input, or an
// input's value. A game knows no other.
func (g Game) RoomKey(in feature.Definitions, kind, key string) (_ string, known bool) {
	own := g.Key + "." + strings.TrimPrefix(key, g.Key+".")
	if d, _ := in.Find(kind, own); d != nil {
		return own, true
	}
	for _, input := range g.Inputs {
		if input.Type == kind && (input.Key == key || g.Value(input) == key) {
			return g.Value(input), true
		}
	}
	return "", false
}

// OwnKey is the inverse of [Game.RoomKey]. An input goes by its value, unless a part has that key.
func (g Game) OwnKey(in feature.Definitions, kind, roomKey string) (_ string, known bool) {
	if key, own := strings.CutPrefix(roomKey, g.Key+"."); own {
		return key, true
	}
	for _, input := range g.Inputs {
		if input.Type != kind || g.Value(input) != roomKey {
			continue
		}
		if same, _ := g.RoomKey(in, kind, roomKey); same == roomKey {
			return roomKey, true
		}
		return input.Key, true
	}
	return "", false
}

// GameOf returns the game that has a part with that key.
func GameOf(in feature.Definitions, partKey string) (Game, bool) {
	key, _, dotted := strings.Cut(partKey, ".")
	found, _ := in.Find(Game{}.Kind(), key)
	g, exists := found.(Game)
	return g, dotted && exists
}

// Places returns the room's locations that are the game's own, or are the values of its inputs.
func (g Game) Places(in feature.Definitions) (all []Location) {
	var keys []string
	for _, l := range g.Locations {
		keys = append(keys, g.Key+"."+l.Key)
	}
	for _, input := range g.Inputs {
		if input.Type == (Location{}).Kind() && !slices.Contains(keys, g.Value(input)) {
			keys = append(keys, g.Value(input))
		}
	}
	for _, key := range keys {
		if l, exists := locationOf(in, key); exists {
			all = append(all, l)
		}
	}
	return all
}
