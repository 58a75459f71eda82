package world

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/internal/typing"
)

// A Part is a definition that a [Game] adds to its room.
type Part struct {
	// Path is its place in the game, such as "rules/2".
	Path       string
	Definition feature.Definition
}

var partKinds = []string{"location", "group", "door", "itemset", "variable", "rule"}

// PartKinds returns the kinds of which a game can have parts.
func (Game) PartKinds() []string { return partKinds }

// Parts returns the game's definitions as the room has them: under the room's keys, and shifted.
// Its doors and rules are disabled while it is. A group that is in already keeps its members.
func (g Game) Parts(in feature.Definitions) ([]Part, error) {
	if err := g.checkOnMap(in); err != nil {
		return nil, err
	}
	var p parts
	addParts(&p, "locations", g.Locations, g.location)
	addParts(&p, "groups", g.Groups, func(group Group) (feature.Definition, error) { return g.group(in, group) })
	addParts(&p, "doors", g.Doors, g.door)
	addParts(&p, "itemsets", g.ItemSets, g.itemSet)
	addParts(&p, "variables", g.Variables, g.variable)
	addParts(&p, "rules", g.Rules, func(data json.RawMessage) (feature.Definition, error) { return g.rule(in, data) })
	return p.all, p.err
}

// parts collects a game's, until the first error.
type parts struct {
	all []Part
	err error
}

// maxParts is above what a room can have of any kind. It keeps the work on a game that is far too large short.
const maxParts = 1000

func addParts[T any](p *parts, section string, list []T, place func(T) (feature.Definition, error)) {
	if len(list) > maxParts && p.err == nil {
		p.err = faultAt(section, feature.Refuse("too_many", "The game has more %s than a room can have.", section))
	}
	listed := map[string]bool{}
	for i := 0; i < len(list) && p.err == nil; i++ {
		path := section + "/" + strconv.Itoa(i)
		d, err := place(list[i])
		if err != nil {
			p.err = faultAt(path, err)
			return
		}
		key := feature.Save(d).Key
		if listed[key] {
			p.err = faultAt(path, feature.Mistakef("The %s %s is listed twice. Keep one of the two.", nounOf(d.Kind()), key))
		}
		listed[key], p.all = true, append(p.all, Part{path, d})
	}
}

// PartKey returns the room's key for the part that has this one in the game.
func (g Game) PartKey(own string) (string, error) {
	switch key := g.Key + "." + own; {
	case own == "":
		return "", feature.Mistakef(`One of the game's parts has no "key".`)
	case !typing.IsKey(own) || strings.Contains(own, "."):
		return "", feature.Mistakef("%s is no key. In a game, a key is one word of letters, digits, dashes and underscores.", feature.Quote(own))
	case !typing.IsKey(key):
		return "", feature.Mistakef("The key %s is too long. The room has it as %s, so it can have %d characters.", own, key, 39-utf8.RuneCountInString(g.Key))
	default:
		return key, nil
	}
}

func (g Game) location(l Location) (_ feature.Definition, err error) {
	l = l.Tidy().(Location) // members read its name, which needs no prefix
	l.Region = shifted(l.Region, g.At)
	l.Key, err = g.PartKey(l.Key)
	return l, err
}

func (g Game) group(in feature.Definitions, group Group) (_ feature.Definition, err error) {
	group.Key, err = g.PartKey(group.Key)
	if old, _ := in.Find(group.Kind(), group.Key); old != nil {
		return old, err
	}
	return group, err
}

func (g Game) door(d Door) (_ feature.Definition, err error) {
	d.Tile, d.Keypad, d.Inside, d.AutoOpen = shifted(d.Tile, g.At), shifted(d.Keypad, g.At), shifted(d.Inside, g.At), shifted(d.AutoOpen, g.At)
	d.Disabled, d.Access = d.Disabled || g.Disabled, slices.Clone(d.Access)
	for i, a := range d.Access {
		if key, ok := a.Group(); ok {
			if key, err = g.Resolve(Group{}.Kind(), key); err != nil {
				return nil, faultAt("access", err)
			}
			d.Access[i] = OfGroup(key)
		}
	}
	d.Key, err = g.PartKey(d.Key)
	return d, err
}

func (g Game) itemSet(s ItemSet) (_ feature.Definition, err error) {
	s.Key, err = g.PartKey(s.Key)
	return s, err
}

func (g Game) variable(v Variable) (_ feature.Definition, err error) {
	if isTaken(v.Key) { // the room's key would hide that
		return nil, v.Validate()
	}
	v.Key, err = g.PartKey(v.Key)
	return v, err
}

// A ruleReader is the type of a rule, which only its feature knows.
type ruleReader interface {
	// PartOf reads one of a game's rules, and returns it as the room has it.
	PartOf(g Game, in feature.Definitions, data json.RawMessage) (feature.Definition, error)
}

func (g Game) rule(in feature.Definitions, data json.RawMessage) (feature.Definition, error) {
	for _, f := range in.Features() {
		for _, k := range f.Kinds {
			if reader, ok := k.Of.(ruleReader); ok {
				return reader.PartOf(g, in, data)
			}
		}
	}
	return nil, feature.Refuse("unknown_kind", "This town has no rules.")
}

// InRoom returns conditions that are written with the game's keys, with the room's.
func (g Game) InRoom(all Conditions) (_ Conditions, err error) {
	all = slices.Clone(all)
	for i, c := range all {
		if c.kind == nil || c.kind.uses.Kind == "" {
			continue
		}
		if all[i].name, err = g.Resolve(c.kind.uses.Kind, c.name); err != nil {
			return nil, err
		}
	}
	return all, nil
}
