package doors

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/lists"
	"github.com/veratown-bot/veratown/internal/typing"
)

type accessList struct {
	Key    string         `json:"key"`
	Access []world.Access `json:"access"`
}

func (a accessList) Text() feature.Text {
	return feature.Textf("Access to door %s: %s.", a.Key, join(a.Access))
}

func access(ctx feature.Context, _ feature.Caller, args struct {
	Door   world.Door     `arg:"key"`
	Add    bool           `arg:"add,flag" usage:"-" help:"Keep the access that it has."`
	Remove bool           `arg:"remove,flag" usage:"-" help:"Take these away."`
	Who    []world.Access `arg:"who,optional,commas" usage:"[add|remove] admin|whitelist|code|group:<key> …" help:"Who may open it."`
}) (accessList, error) {
	def, old := args.Door, args.Door.WithDefaults().Access
	switch {
	case args.Add && args.Remove:
		return accessList{}, feature.Mistakef("Say add or remove, not both.")
	case len(args.Who) == 0 && (args.Add || args.Remove):
		return accessList{}, feature.Mistakef("Say who may open it.")
	case len(args.Who) == 0:
		return accessList{def.Key, old}, nil
	case args.Add:
		def.Access = slices.Concat(old, args.Who)
	case args.Remove:
		def.Access = lists.Without(old, args.Who...)
	default:
		def.Access = args.Who
	}
	if len(def.Access) == 0 {
		return accessList{}, feature.Refuse("no_access", "Nobody could open it. For that, use !door disable %s.", def.Key)
	}
	_, err := ctx.Change(feature.Save(def))
	def, _ = find(ctx, def.Key)
	return accessList{def.Key, def.WithDefaults().Access}, err
}

const codeUsage = "<key> <name> <code>|remove [once] [expires:<time>] [for:<who>]"

// misuse refuses "door code". No refusal of it quotes an argument, since any of them may be the code, misplaced.
func misuse(format string) error {
	return feature.Refuse("bad_code", "%s\nUsage: !door code %s", feature.Textf(format), codeUsage)
}

const codeOrder = "Give the door's key, a name that begins with a letter, and the code."

// setCodeCommand warns of being overheard even if the line is wrong, and replaces the
// parser's refusals, which quote what was typed.
func (d *doors) setCodeCommand() feature.Command {
	c := feature.Define("door code", "Set or remove a code.", d.setCode, feature.Admin|feature.Secret)
	run := c.Run
	c.Usage, c.Run = codeUsage, func(ctx feature.Context, call feature.Call) error {
		if len(call.Args) == 2 || len(call.Args) > 2 && !removes(call.Args[2]) {
			warnIfOverheard(ctx, call, adviceOnSetting(ctx, call.From))
		}
		switch err := run(ctx, call); {
		case err == nil:
			return nil
		case len(call.Args) == 0 && call.Values != nil || len(call.Args) > 3:
			return misuse(codeOrder + " A code is one word, and only options may follow it, such as expires:2h, for:admin or for:group:<key>.")
		}
		return misuse(codeOrder)
	}
	return c
}

func adviceOnSetting(ctx feature.Context, n bc.MemberNumber) feature.Text {
	if ctx.Room().IsFriend(n) {
		return feature.Textf("To keep a code secret, set it by a whisper from beside me, or by a beep.")
	}
	return feature.Textf("To keep a code secret, set it by a whisper from beside me.")
}

func removes(code string) bool {
	return slices.Contains([]string{"remove", "delete", "off", "none"}, strings.ToLower(code))
}

// isOption reports whether what stands in a code's place is one of the options, so that the code is missing.
func isOption(code string) bool {
	option, value := typing.Option(code)
	return option == "once" || value != "" && (option == "expires" || option == "for")
}

type codeChange struct {
	Key     string `json:"key"`
	Name    string `json:"name"`
	Removed bool   `json:"removed,omitempty"`
	text    feature.Text
}

func (c codeChange) Text() feature.Text { return c.text }

type codeArgs struct {
	Key     string           `arg:"key" form:"key:door"`
	Name    string           `arg:"name" help:"What admins and the log call the code."`
	Code    string           `arg:"code" help:"The secret. For \"door code\", the word remove removes the code." form:"secret"`
	Once    bool             `arg:"once,flag" help:"Spend it when it has opened the door."`
	Expires feature.Duration `arg:"expires,option" min:"1s" help:"After this it no longer works."`
	For     world.Access     `arg:"for,option" help:"admin, whitelist or group:<key>."`
}

// setCode takes some words in the code's place for a removal, or for a misplaced option.
func (d *doors) setCode(ctx feature.Context, by feature.Caller, args codeArgs) (codeChange, error) {
	def, known := find(ctx, args.Key)
	name := strings.ToLower(args.Name)
	_, exists := d.state.code(args.Key, name)
	switch {
	case isOption(args.Code):
		return codeChange{}, misuse(codeOrder)
	case removes(args.Code) && exists: // also of a door that has been removed
		ctx.Record(CodeRemoved{Door: args.Key, Name: name})
		return codeChange{args.Key, name, true, feature.Textf("Removed code %s of door %s.", name, args.Key)}, nil
	case removes(args.Code) && known:
		return codeChange{}, feature.Refuse("unknown_code", "Door %s has no code by that name.", def.Key)
	}
	return d.putCode(ctx, by, args)
}

func (d *doors) putCode(ctx feature.Context, _ feature.Caller, args codeArgs) (codeChange, error) {
	def, known := find(ctx, args.Key)
	name := strings.ToLower(args.Name)
	_, exists := d.state.code(args.Key, name)
	switch {
	case !unicode.IsLetter([]rune(name + " ")[0]):
		return codeChange{}, misuse(codeOrder)
	case !known:
		return codeChange{}, feature.Refuse("unknown_door", "Not found: no door has that key. !door list shows them.")
	case args.For == world.ByCode || Code{For: args.For}.lacksGroup(ctx):
		return codeChange{}, misuse("A code can be for:admin, for:whitelist, or for:group:<key> of a group that exists.")
	case !exists && len(d.state.Codes[def.Key]) >= maxCodes:
		return codeChange{}, feature.Refuse("too_many", "A door can have %d codes. Remove one first.", maxCodes)
	}
	code, err := newCode(ctx, name, args.Code)
	if err != nil {
		return codeChange{}, err
	}
	code.Once, code.For = args.Once, args.For
	if args.Expires != 0 {
		code.Made = ctx.Now().UTC()
		code.Expires = code.Made.Add(time.Duration(args.Expires))
	}
	ctx.Record(CodeSet{Door: def.Key, Code: code})
	text := feature.Textf("Door %s now has the code named %s.", def.Key, code.describe(ctx))
	if !slices.Contains(def.WithDefaults().Access, world.ByCode) {
		text = text.Add(" It takes no code until you say !door access %s add code.", def.Key)
	}
	return codeChange{def.Key, name, false, text}, nil
}

type listedCode struct {
	Name    string       `json:"name"`
	For     world.Access `json:"for,omitempty"`
	Once    bool         `json:"once,omitempty"`
	Expires time.Time    `json:"expires,omitzero"`
}

type codeList struct {
	Items []listedCode `json:"items"`
	text  feature.Text
}

func (l codeList) Text() feature.Text { return l.text }

func (d *doors) listCodes(ctx feature.Context, _ feature.Caller, args struct {
	Door world.Door `arg:"key"`
}) (codeList, error) {
	all := codeList{[]listedCode{}, feature.Textf("none")}
	for _, c := range d.state.Codes[args.Door.Key] {
		all.Items = append(all.Items, listedCode{c.Name, c.For, c.Once, c.Expires})
	}
	if len(all.Items) > 0 {
		all.text = d.codes(ctx, args.Door.Key)
	}
	return all, nil
}

// noticeLostGroup tells the admins of the codes that were for a group which has been removed.
func (d *doors) noticeLostGroup(ctx feature.Context, group string) {
	var keys []string
	for def := range allDoors(ctx) {
		if slices.ContainsFunc(d.state.Codes[def.Key], func(c Code) bool { return string(c.For) == "group:"+group }) {
			keys = append(keys, def.Key)
		}
	}
	if keys != nil {
		d.alert(ctx, feature.Textf("Warning: codes for group %s let nobody in until that group is back. These doors have one: %.300s.", group, join(keys)))
	}
}
