package doors

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/veratown-bot/veratown/internal/typing"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/command"
	"github.com/veratown-bot/veratown/internal/world/door"
	"github.com/veratown-bot/veratown/internal/world/group"
)

const codeUsage = "<key> <name> <code>|remove [once] [expires:<time>] [for:<who>]"

// items splits arguments at commas too.
func items(args []string) []string {
	return strings.FieldsFunc(strings.Join(args, ","), func(r rune) bool { return r == ',' })
}

func parseAccess(args []string) (list []door.Access, err error) {
	for _, word := range items(args) {
		a, err := door.ParseAccess(word)
		if err != nil {
			return nil, err
		}
		list = amend(list, "add", a)
	}
	if len(list) == 0 {
		return nil, feature.Mistakef("Say who may open it.")
	}
	return list, nil
}

// amend returns a copy of list with some values added, or else removed.
func amend[T comparable](list []T, verb string, values ...T) []T {
	list = slices.Clone(list)
	for _, v := range values {
		if i := slices.Index(list, v); i < 0 && verb == "add" {
			list = append(list, v)
		} else if i >= 0 && verb != "add" {
			list = slices.Delete(list, i, i+1)
		}
	}
	return list
}

func (d *doors) access(ctx feature.Context, call feature.Call) error {
	def, err := d.find(call)
	if err != nil {
		return err
	}
	if args := call.Args[1:]; len(args) > 0 {
		verb, from := "add", []door.Access(nil)
		if word := strings.ToLower(args[0]); word == "add" || word == "remove" {
			verb, from, args = word, def.WithDefaults().Access, args[1:]
		}
		list, err := parseAccess(args)
		if err != nil {
			return err
		}
		if def.Access = amend(from, verb, list...); len(def.Access) == 0 {
			return feature.Refuse("no_access", "Nobody could open it. For that, use !door disable %s.", def.Key)
		}
		if err := d.save(ctx, def); err != nil {
			return err
		}
	}
	call.Reply(fmt.Sprintf("Access to door %s: %s.", def.Key, join(def.WithDefaults().Access)))
	return nil
}

// setCode quotes no argument in a refusal: any of them may be the code, misplaced.
func (d *doors) setCode(ctx feature.Context, call feature.Call) error {
	misuse := func(text string) error {
		return feature.Refuse("bad_code", "%s\nUsage: !door code %s", text, codeUsage)
	}
	removing := len(call.Args) > 2 && slices.Contains([]string{"remove", "delete", "off", "none"}, strings.ToLower(call.Args[2]))
	if len(call.Args) > 1 && !removing {
		warnIfOverheard(call, "To keep a code secret, set it by a whisper from beside me, or by a beep.")
	}
	if len(call.Args) < 3 || isCodeOption(call.Args[2]) || !unicode.IsLetter([]rune(call.Args[1] + " ")[0]) {
		return misuse("Give the door's key, a name that begins with a letter, and the code.")
	}
	def, ok := d.state.Doors[call.Args[0]]
	if !ok {
		return feature.Refuse("unknown_door", "Not found: no door has that key. !door list shows them.")
	}
	label := strings.ToLower(call.Args[1])
	_, exists := d.state.Code(def.Key, label)
	if removing {
		if !exists {
			return feature.Refuse("unknown_code", "Door %s has no code by that name.", def.Key)
		}
		ctx.Record(door.CodeRemoved{Door: def.Key, Name: label})
		call.Reply(fmt.Sprintf("Removed code %s of door %s.", label, def.Key))
		return nil
	}
	code, err := door.NewCode(ctx, label, call.Args[2])
	if err != nil {
		return err
	}
	for _, arg := range call.Args[3:] {
		switch option, value := typing.Option(arg); {
		case option == "once" && value == "":
			code.Once = true
		case option == "expires":
			length, err := door.ParseDuration(value)
			if err != nil {
				return misuse("Write when it expires like expires:2h or expires:7d.")
			}
			code.Made = ctx.Now().UTC()
			code.Expires = code.Made.Add(time.Duration(length))
		case option == "for":
			code.For, err = door.ParseAccess(value)
			if key, named := code.For.Group(); named {
				_, err = d.state.Groups.ByKey(key)
			}
			if err != nil || code.For == door.ByCode {
				return misuse("A code can be for:admin, for:whitelist, or for:group:<key> of a group that exists.")
			}
		default:
			return misuse("A code is one word, and only options may follow it.")
		}
	}
	if !exists && len(d.state.Codes[def.Key]) >= door.MaxCodes {
		return feature.Refuse("too_many", "A door can have %d codes. Remove one first.", door.MaxCodes)
	}
	ctx.Record(door.CodeSet{Door: def.Key, Code: code})
	text := fmt.Sprintf("Door %s now has the code named %s.", def.Key, describeCode(code, ctx.Now()))
	if !slices.Contains(def.WithDefaults().Access, door.ByCode) {
		text += fmt.Sprintf(" It takes no code until you say !door access %s add code.", def.Key)
	}
	call.Reply(text)
	return nil
}

func isCodeOption(arg string) bool {
	option, value := typing.Option(arg)
	return option == "once" || value != "" && (option == "expires" || option == "for")
}

func describeCode(c door.Code, now time.Time) string {
	text := c.Name
	if c.For != "" {
		text += ", for " + string(c.For)
	}
	if c.Once {
		text += ", for one use"
	}
	if c.Expired(now) {
		text += ", expired"
	} else if !c.Expires.IsZero() {
		text += ", for another " + remaining(now, c.Expires).String()
	}
	return text
}

func (d *doors) group(ctx feature.Context, call feature.Call) error {
	args, book := call.Args, &d.state.Groups
	if len(args) == 0 || strings.EqualFold(args[0], "list") {
		var lines []string
		for _, g := range book.All() {
			lines = append(lines, g.Line())
		}
		return command.ReplyList(call, "Groups", lines, pageSize, args[min(1, len(args)):], "There are no groups yet. Try !door group staff add @1234")
	}
	g, unknown := book.ByKey(args[0])
	verb := ""
	if len(args) > 1 {
		verb = strings.ToLower(args[1])
	}
	switch {
	case !slices.Contains([]string{"", "add", "remove", "delete"}, verb):
		return feature.Mistakef("After the group's key comes add, remove or delete.")
	case unknown != nil && verb != "add":
		return unknown
	case unknown != nil && len(book.Groups) >= group.MaxGroups:
		return feature.Refuse("too_many", "A room can have %d groups. Delete one first.", group.MaxGroups)
	case verb == "delete":
		if err := command.NoMore(args[2:]); err != nil {
			return err
		}
		return d.deleteGroup(ctx, call, g.Key)
	case verb != "":
		var members []bc.MemberNumber
		for _, word := range items(args[2:]) {
			n, err := command.Member(word)
			if err != nil {
				return err
			}
			members = append(members, n)
		}
		if len(members) == 0 {
			return feature.Mistakef("The members are missing.")
		}
		g = group.Group{Key: args[0], Members: amend(g.Members, verb, members...)}
		if err := g.Validate(); err != nil {
			return err
		}
		ctx.Record(group.Saved{Group: g})
	}
	if len(g.Members) == 0 {
		call.Reply("Group " + g.Key + " is empty.")
	} else {
		call.Reply(fmt.Sprintf("Group %s: %s.", g.Key, join(g.Members)))
	}
	return nil
}

func (d *doors) deleteGroup(ctx feature.Context, call feature.Call, key string) error {
	access := door.OfGroup(key)
	for _, def := range d.state.All() {
		if slices.Contains(def.Access, access) || slices.ContainsFunc(d.state.Codes[def.Key], func(c door.Code) bool { return c.For == access }) {
			return feature.Refuse("in_use", "Door %s uses group %s. Change its access or its codes first.", def.Key, key)
		}
	}
	ctx.Record(group.Removed{Key: key})
	call.Reply("Deleted group " + key + ".")
	return nil
}
