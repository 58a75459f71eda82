package world

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/events"
)

// A Game is an owner's game, whole: what its game.yaml says, its code, and how it was installed.
//
// The definitions in its sections are its parts. The room has each under the game's key, a dot
// and the part's own key, and they come, change and go with the game.
type Game struct {
	Key     string `json:"key" arg:"key"`
	Name    string `json:"name" help:"What members call it."`
	Version string `json:"version" help:"Such as 1.0."`
	Help    string `json:"help,omitempty" help:"What !help says of the game."`
	// May lists commands by name. Saying, telling and its own variables need no entry.
	May    []string `json:"may,omitempty" help:"The commands that it may give, besides say, tell and var."`
	Inputs []Input  `json:"inputs,omitempty" help:"What an owner can set."`
	// Set holds the owner's values, by the keys of their inputs.
	Set map[string]Value `json:"set,omitempty" help:"The values of its inputs."`
	// At shifts its places and its Map.
	At Offset `json:"at,omitzero" help:"How far its places and its map are shifted, as x,y."`

	Locations []Location        `json:"locations,omitempty" help:"Its own locations."`
	Groups    []Group           `json:"groups,omitempty" help:"Its own groups."`
	Doors     []Door            `json:"doors,omitempty" help:"Its own doors."`
	ItemSets  []ItemSet         `json:"itemsets,omitempty" title:"Item sets" help:"Its own item sets."`
	Variables []Variable        `json:"variables,omitempty" help:"Its own variables."`
	Rules     []json.RawMessage `json:"rules,omitempty" help:"Its rules, each as the room's are, but with its own keys."`
	Map       Layout            `json:"map,omitzero" help:"Its piece of map."`

	// Texts holds those of each language, such as "en", by their keys.
	Texts map[string]map[string]string `json:"texts,omitempty" help:"Its texts, by language and key."`
	// Files holds its modules, by their paths. A game of rules alone has none.
	Files map[string]string `json:"files,omitempty" help:"Its JavaScript, by file." form:"text"`

	Disabled bool `json:"disabled,omitempty"`
}

func (Game) Kind() string { return "game" }

func (g Game) String() string { return g.Text().String() }

// Text describes it in one line.
func (g Game) Text() feature.Text {
	return withState(feature.Textf("%s %s %s", g.Key, feature.Quote(g.Name), g.Version), g.Disabled)
}

// Allows reports whether the game, and each of its rules, may give the command with that name.
func (g Game) Allows(command string) bool {
	return slices.Contains(g.May, command) || strings.HasPrefix(command, "var ") ||
		command == "say" || command == "tell" || command == "game send"
}

// RoomKey returns the room's key for one that the game uses: its own, that of a part, of an input,
// or an input's value. A game knows no other.
func (g Game) RoomKey(kind, key string) (_ string, known bool) {
	if kind == g.Kind() {
		return g.Key, key == g.Key
	}
	if own := strings.TrimPrefix(key, g.Key+"."); slices.Contains(g.partKeys(kind), own) {
		return g.Key + "." + own, true
	}
	if input, ok := g.Input(key); ok && input.Type == kind {
		return g.Value(input), true
	}
	return key, slices.ContainsFunc(g.Inputs, func(input Input) bool { return input.Type == kind && g.Value(input) == key })
}

// OwnKey is the inverse of [Game.RoomKey]. An input goes by its value, unless that means something else to the game.
func (g Game) OwnKey(kind, roomKey string) (_ string, known bool) {
	if same, known := g.RoomKey(kind, roomKey); known && same == roomKey {
		return strings.TrimPrefix(roomKey, g.Key+"."), true
	}
	for _, input := range g.Inputs {
		if input.Type == kind && g.Value(input) == roomKey {
			return input.Key, true
		}
	}
	return "", false
}

// Resolve is [Game.RoomKey] with an error for the game's author.
func (g Game) Resolve(kind, key string) (string, error) {
	if roomKey, known := g.RoomKey(kind, key); known {
		return roomKey, nil
	}
	keys := g.partKeys(kind)
	for _, input := range g.Inputs {
		if input.Type == kind {
			keys = append(keys, input.Key)
		}
	}
	hint := didYouMean(key, keys, feature.Textf(" It knows only its own, and those that its inputs name."))
	return "", feature.Refuse("unknown_"+kind, "The game has no %s %s.%s", nounOf(kind), feature.Quote(key), hint)
}

// partKeys returns the game's own keys of a kind that steps and conditions can name.
func (g Game) partKeys(kind string) []string {
	switch kind {
	case "location":
		return textsOf(g.Locations, func(l Location) string { return l.Key })
	case "group":
		return textsOf(g.Groups, func(group Group) string { return group.Key })
	case "door":
		return textsOf(g.Doors, func(d Door) string { return d.Key })
	case "itemset":
		return textsOf(g.ItemSets, func(s ItemSet) string { return s.Key })
	case "variable":
		return textsOf(g.Variables, func(v Variable) string { return v.Key })
	}
	return nil
}

// textsOf returns a new list with a text for each item.
func textsOf[T any](list []T, text func(T) string) []string {
	all := make([]string, len(list))
	for i, one := range list {
		all[i] = text(one)
	}
	return all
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

// Seal returns g as the log has it, with the private details of its item sets sealed.
func (g Game) Seal(key *events.Key) feature.Definition {
	g.ItemSets = slices.Clone(g.ItemSets)
	for i, s := range g.ItemSets {
		g.ItemSets[i] = s.Seal(key).(ItemSet)
	}
	return g
}

// Open returns g with those in the clear.
func (g Game) Open(key *events.Key) (feature.Definition, error) {
	g.ItemSets = slices.Clone(g.ItemSets)
	for i, s := range g.ItemSets {
		opened, err := s.Open(key)
		if err != nil {
			return nil, err
		}
		g.ItemSets[i] = opened.(ItemSet)
	}
	return g, nil
}
