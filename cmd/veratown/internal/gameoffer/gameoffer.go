// Package gameoffer says in plain words what a game may do, for the command line and the console alike.
package gameoffer

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
)

// An Offer is the result of the command "game add".
type Offer struct {
	world.Diff
	Key, Name, Version string
	// Replaces is the version that is installed, and Revision its revision.
	Replaces   string
	Revision   int
	May        []string
	NewRights  []string `json:"new_rights"`
	Uses       []string
	NewUses    []string `json:"new_uses"`
	Listens    bool
	NewListens bool `json:"new_listens"`
	Inputs     map[string]string
	Commands   []string
	At         world.Offset
}

// A Right is one thing that a game may do.
type Right struct {
	Text     string   `json:"text" help:"It follows the words \"It may\"."`
	Commands []string `json:"commands,omitempty" help:"Those with which it does so."`
	New      bool     `json:"new,omitempty" help:"The installed version may not."`
}

// plainRights words what a game can do to a room with a command, or with any that begins with a word.
var plainRights = map[string]string{
	"credits grant":   "make new credits, without limit",
	"credits charge":  "take credits from members",
	"credits forfeit": "take all of a member's credits",
	"door":            "open and lock its doors",
	"door group":      "change who is in its groups",
	"helper":          "give your helpers tasks, or cancel them",
	"itemset":         "change the clothes of members who have consented",
	"key":             "change which map keys members hold",
	"map":             "move members",
	"outfit":          "change the clothes of members who have consented",
	"patrol":          "start and stop patrols",
	"room kick":       "put members out of the room",
	"room set":        "change the room's description, background, music and the like",
	"tile":            "change tiles of the map",
}

// Rights returns all that the game may do in a town with these features. New commands come last.
func (o Offer) Rights(features []feature.Feature) []Right {
	all := []Right{{Text: "speak to the room and to members, and keep its own scores"}}
	if o.Listens {
		all = append(all, Right{Text: "read what members say aloud in the room", New: o.NewListens})
	}
	for _, what := range o.Uses {
		all = append(all, Right{Text: "use the room's " + what + " as its own", New: slices.Contains(o.NewUses, what)})
	}
	return append(all, o.commandRights(features)...)
}

func (o Offer) commandRights(features []feature.Feature) (all []Right) {
	summaries := map[string]string{}
	for _, f := range features {
		for _, c := range f.Commands {
			summaries[c.Name] = c.Summary
		}
	}
	for _, isNew := range []bool{false, true} {
		commands := map[string][]string{}
		for _, name := range o.May {
			if slices.Contains(o.NewRights, name) == isNew {
				word, _, _ := strings.Cut(name, " ")
				text := cmp.Or(plainRights[name], plainRights[word], summaries[name], "give a command that this bot lacks")
				commands[text] = append(commands[text], name)
			}
		}
		for _, text := range slices.Sorted(maps.Keys(commands)) {
			all = append(all, Right{text, commands[text], isNew})
		}
	}
	return all
}
