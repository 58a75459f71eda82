package helpers

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/veratown-bot/veratown/internal/typing"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/directory"
	"github.com/veratown-bot/veratown/actors/internal/helper"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/command"
)

const taskForms = "go <place> | say <text> | whisper @<member> <text> | dress <set> [@<member>] | room <room>"

// maxText bounds what one task says, in characters.
const maxText = 900

// parse reads the task that follows the helper's name. What only this room can
// vouch for is left in Here, since the helper may be in another.
func (d *desk) parse(room *bc.Room, call feature.Call, a *directory.Account) (g helper.Give, err error) {
	g = helper.Give{Member: call.From, From: d.Key}
	_, text := typing.Head(call.Text)
	verb, text := typing.Head(text)
	args := call.Args[min(2, len(call.Args)):]
	switch strings.TrimSuffix(verb, ":") {
	case "":
		err = feature.Mistakef("The task is missing.")
	case "go", "goto", "walk":
		err = d.parseGo(&g, room, args)
	case "say":
		err = parseText(&g, text)
	case "whisper":
		var whom string
		whom, text = typing.Head(text)
		if g.Work.Target, err = command.Target(strings.Fields(strings.TrimSuffix(whom, ":"))); err == nil {
			g.Here, err = present(room, g.Work.Target), parseText(&g, text)
		}
	case "dress", "wear", "apply":
		err = d.parseDress(&g, room, args, a)
	case "room":
		err = d.parseRoom(&g, args)
	default:
		err = feature.Mistakef("%s is no task.", typing.Quote(verb))
	}
	return g, err
}

// withoutTo drops the "to" that people write before a place, a room or a member.
func withoutTo(args []string) []string {
	if len(args) > 1 && strings.EqualFold(args[0], "to") {
		return args[1:]
	}
	return args
}

func present(room *bc.Room, n bc.MemberNumber) error {
	if room.Member(n) == nil {
		return feature.Refuse(feature.TargetLeft, "%s is not in this room.", n)
	}
	return nil
}

func (d *desk) parseGo(g *helper.Give, room *bc.Room, args []string) error {
	args = withoutTo(args)
	if len(args) == 1 && typing.IsKey(args[0]) && !strings.EqualFold(args[0], "here") {
		args = []string{"key:" + args[0]}
	}
	l, err := d.Places.Destination(args, room, g.Member)
	if g.Work.Kind, g.Work.Location = helper.Go, l.Key; l.Key == "" {
		g.Work.Goal = l.Region
	}
	if len(args) == 0 {
		return err
	}
	switch kind, value := typing.Option(args[0]); {
	case kind == "key" && typing.IsKey(value) && len(args) == 1:
		g.Work.Location, g.Here = value, err
		return nil
	case kind == "name" || kind == "here":
		g.Elsewhere = feature.Refuse(helper.WrongRoom, "For a place there, write its key or xy:<x>,<y>.")
		g.Here = err
		return nil
	}
	return err
}

func parseText(g *helper.Give, text string) error {
	g.Work.Kind, g.Work.Text = helper.Say, typing.Plain(text)
	if !strings.ContainsFunc(g.Work.Text, unicode.IsGraphic) {
		return feature.Mistakef("The text is missing.")
	} else if utf8.RuneCountInString(g.Work.Text) > maxText {
		return feature.Refuse("too_long", "A task says at most %d characters.", maxText)
	}
	return nil
}

func (d *desk) parseDress(g *helper.Give, room *bc.Room, args []string, a *directory.Account) (err error) {
	if len(args) == 0 {
		return feature.Mistakef("The item set is missing.")
	}
	set, rest := args[0], withoutTo(args[1:])
	if len(args) == 2 && strings.HasPrefix(set, "@") { // the order of !outfit apply
		set, rest = args[1], args[:1]
	}
	if name, value := typing.Option(set); name == "key" {
		set = value
	}
	if !typing.IsKey(set) {
		return feature.Mistakef("%s is not the key of an item set.", typing.Quote(set))
	}
	g.Work.Kind, g.Work.Set = helper.Dress, set
	_, g.Here = d.ItemSets.ByKey(set)
	if len(rest) == 0 {
		return nil
	}
	n, err := command.OnlyTarget(rest)
	if err != nil || n == a.Number() {
		return err
	}
	if g.Work.Target = n; g.Here == nil {
		g.Here = present(room, n)
	}
	return d.Wardrobe.Consent(n)
}

func (d *desk) parseRoom(g *helper.Give, args []string) error {
	name := strings.Join(withoutTo(args), " ")
	if name == "" {
		return feature.Mistakef("The room is missing.")
	}
	g.Work.Kind = helper.Cross
	var keys []string
	for _, r := range d.Directory.Rooms() {
		if strings.EqualFold(r.Key, name) || g.Work.Into == "" && strings.EqualFold(r.Name, name) {
			g.Work.Into = r.Key
		}
		keys = append(keys, r.Key)
	}
	if g.Work.Into == "" {
		return feature.Refuse("no_room", "This town has no room %s. Its rooms: %s.", typing.Quote(name), strings.Join(keys, ", "))
	}
	return nil
}
