package world

import (
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
)

const maxGroupMembers = 500

// A Group is a named list of members, who need not be in the room.
type Group struct {
	Key     string            `json:"key" arg:"key"`
	Members []bc.MemberNumber `json:"members,omitempty" arg:"members,optional,commas" help:"Who is in it."`
}

func (Group) Kind() string { return "group" }

func (g Group) String() string { return g.Text().String() }

// Text describes it in one line.
func (g Group) Text() feature.Text {
	return feature.Textf("%s with %s", g.Key, feature.Count(len(g.Members), "%d member", "%d members"))
}

// Tidy sorts the members, and lists each once.
func (g Group) Tidy() feature.Definition {
	g.Members = slices.Compact(slices.Sorted(slices.Values(g.Members)))
	return g
}

func (g Group) Validate() error {
	if len(g.Members) > maxGroupMembers {
		return feature.At("members", feature.Refuse("too_many", "A group can have %d members.", maxGroupMembers))
	} else if len(g.Members) > 0 && g.Members[0] <= 0 {
		return feature.At("members", feature.Mistakef("%d is no member number.", g.Members[0]))
	}
	return nil
}

// inGroup reports whether member n is in the group with that key, and whether it exists.
func inGroup(in feature.Definitions, key string, n bc.MemberNumber) (is, exists bool) {
	found, _ := in.Find("group", key)
	g, exists := found.(Group)
	return slices.Contains(g.Members, n), exists
}
