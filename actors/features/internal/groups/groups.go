// Package groups keeps a room's named groups of members, which doors and conditions use.
package groups

import (
	"cmp"
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/lists"
)

var kind = feature.Kind{
	Of: world.Group{}, Noun: "group", Section: "groups", Limit: 200, Example: "staff @1234", Describe: describe,
	Title: "Groups", About: "Lists of members, for doors and conditions to ask about.",
}

// New returns the feature.
func New() feature.Feature {
	members := feature.Define("door group", "List the groups, or change who is in one.", change, feature.Admin|feature.Scriptable)
	members.Usage = "[<key> [add|remove @<member> … | delete]]"
	return feature.Feature{
		Name: "groups", Summary: "Named groups of members.", AlwaysOn: true,
		Kinds:    []feature.Kind{kind},
		Commands: append(kind.Commands(), members),
	}
}

func describe(_ feature.Context, verb string, d feature.Definition) feature.Text {
	switch g := d.(world.Group); {
	case verb == "list":
		return feature.Textf("%s", g)
	case len(g.Members) == 0:
		return feature.Textf("%s, which is empty.", g.Key)
	default:
		return feature.Textf("%s: %s.", g.Key, g.Members)
	}
}

// A listing is the groups that a command was about, as it has left them.
type listing struct {
	Groups []world.Group `json:"groups"`
	text   feature.Text
}

func (l listing) Text() feature.Text { return l.text }

type changeArgs struct {
	Key     string            `arg:"key,optional" form:"key:group"`
	Verb    string            `arg:"verb,optional" oneof:"add remove delete" help:"What to do with the members, or with the whole group."`
	Members []bc.MemberNumber `arg:"members,optional,commas"`
}

// CheckStep lets a rule change who is in a group, but not which groups there are.
func (a changeArgs) CheckStep(in feature.Definitions) error {
	if a.Verb != "add" && a.Verb != "remove" || len(a.Members) == 0 {
		return feature.Mistakef("A step can only add members to a group or remove them, as in door group vip add {member}.")
	}
	if _, err := feature.Get[world.Group](in, a.Key); err != nil {
		return feature.Refuse("unknown_group", "%v !group add makes one.", err)
	}
	return nil
}

func change(ctx feature.Context, by feature.Caller, args changeArgs) (listing, error) {
	g, unknown := feature.Get[world.Group](by.Scope(ctx.Definitions()), args.Key)
	switch {
	case unknown != nil && args.Verb == "" && (args.Key == "" || strings.EqualFold(args.Key, "list")):
		return list(ctx)
	case unknown != nil && args.Verb != "add":
		return listing{}, unknown
	case args.Verb != "add" && args.Verb != "remove" && len(args.Members) > 0:
		return listing{}, feature.Mistakef("Only add and remove take members.")
	case args.Verb == "":
		return shown(g), nil
	case args.Verb == "delete":
		warnings, err := ctx.Change(feature.Remove(g))
		return listing{[]world.Group{}, feature.Textf("Deleted group %s.%s", g.Key, warnings)}, err
	case len(args.Members) == 0:
		return listing{}, feature.Mistakef("The members are missing.")
	case args.Verb == "add":
		g = world.Group{Key: cmp.Or(g.Key, args.Key), Members: slices.Concat(g.Members, args.Members)}
	default:
		g.Members = lists.Without(g.Members, args.Members...)
	}
	edit := feature.Save(g)
	edit.InPart = true // a game's group has members like any other
	_, err := ctx.Change(edit)
	return shown(g.Tidy().(world.Group)), err
}

func shown(g world.Group) listing {
	if len(g.Members) == 0 {
		return listing{[]world.Group{g}, feature.Textf("Group %s is empty.", g.Key)}
	}
	return listing{[]world.Group{g}, feature.Textf("Group %s: %s.", g.Key, g.Members)}
}

// list has only the first page in its text.
func list(ctx feature.Context) (all listing, err error) {
	const pageSize = 25
	all.Groups = []world.Group{}
	var lines []feature.Text
	for g := range feature.All[world.Group](ctx.Definitions()) {
		all.Groups, lines = append(all.Groups, g), append(lines, feature.Textf("%s", g))
	}
	all.text, err = feature.Page{}.Of(feature.Textf("Groups"), lines, pageSize, feature.Textf("There are no groups yet. Try !door group staff add @1234"))
	if len(lines) > pageSize {
		all.text = all.text.Add("\n!group list 2 shows more.")
	}
	return all, err
}
