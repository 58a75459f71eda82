package games

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/typing"
)

const maxHandlers, maxArguments, maxHelp = 100, 8, 200

// An Outline is what a script offers. It is logged, so that a restart needs no engine to know it.
type Outline struct {
	Commands []Command `json:"commands,omitempty"`
	// On and Timers have the names of its other handlers.
	On     []string `json:"on,omitempty"`
	Timers []string `json:"timers,omitempty"`
}

// A Command is one that a script offers to members.
type Command struct {
	Name string `json:"name"`
	Help string `json:"help,omitempty"`
	// Args are written like "to:member" or "hint:text?".
	Args    []string `json:"args,omitempty"`
	Admin   bool     `json:"admin,omitempty"`
	Private bool     `json:"private,omitempty"`
}

// has reports whether the script has the handler for a call.
func (o Outline) has(call string) bool {
	switch section, name, _ := strings.Cut(call, "."); section {
	case "on":
		return slices.Contains(o.On, name)
	case "timers":
		return slices.Contains(o.Timers, name)
	default:
		return slices.ContainsFunc(o.Commands, func(c Command) bool { return c.Name == name })
	}
}

func (o Outline) listens() bool { return o.has("on.chat") || o.has("on.emote") }

// hasSecrets reports whether the game has a private command. The log then never says whom it tells.
func (o Outline) hasSecrets() bool {
	return slices.ContainsFunc(o.Commands, func(c Command) bool { return c.Private })
}

func (o Outline) check() error {
	if max(len(o.Commands), len(o.On), len(o.Timers)) > maxHandlers {
		return fmt.Errorf("commands, on and timers can each have %d entries", maxHandlers)
	}
	for _, name := range slices.Concat(o.On, o.Timers) {
		if !typing.IsKey(name) {
			return fmt.Errorf("%s can't be a handler's name, which is one word of up to 40 letters and digits", feature.Quote(name))
		}
	}
	for _, name := range []string{"stay", "every", "at", "command"} {
		if slices.Contains(o.On, name) {
			return fmt.Errorf("on.%s would never be called: use a timer or commands, or a rule that runs game send", name)
		}
	}
	for i, c := range o.Commands {
		_, err := c.arguments()
		switch {
		case !typing.IsKey(c.Name):
			err = fmt.Errorf("a command is one word of up to 40 letters and digits")
		case slices.ContainsFunc(o.Commands[:i], func(other Command) bool { return strings.EqualFold(other.Name, c.Name) }):
			err = fmt.Errorf("another command differs from it only in case")
		case utf8.RuneCountInString(c.Help) > maxHelp:
			err = fmt.Errorf("its help can have %d characters", maxHelp)
		}
		if err != nil {
			return fmt.Errorf("commands.%.40s: %w", c.Name, err)
		}
	}
	return nil
}

var argumentForm = regexp.MustCompile(`^([A-Za-z_]\w{0,39})(\??) ?: ?(member|number|word|text)(\??)$`)

var argumentTypes = map[string]reflect.Type{
	"member": reflect.TypeFor[*bc.MemberNumber](), "number": reflect.TypeFor[*number](),
	"word": reflect.TypeFor[*string](), "text": reflect.TypeFor[*string](),
}

// arguments returns the struct that a Go command with c's arguments would have.
func (c Command) arguments() (reflect.Type, error) {
	var fields []reflect.StructField
	names := []string{"member"}
	for i, arg := range c.Args {
		m := argumentForm.FindStringSubmatch(arg)
		switch {
		case m == nil:
			return nil, fmt.Errorf(`write the argument %s like "to:member". The types are member, number, word and text, and a ? at the end makes one optional`, feature.Quote(arg))
		case i >= maxArguments:
			return nil, fmt.Errorf("it can have %d arguments", maxArguments)
		case slices.Contains(names, m[1]):
			return nil, fmt.Errorf("the name %s is taken, so that argument needs another", m[1])
		case m[3] == "text" && i != len(c.Args)-1:
			return nil, fmt.Errorf("a text takes the rest of the line, so %s must come last", m[1])
		}
		tag := m[1]
		if m[2]+m[4] != "" {
			tag += ",optional"
		}
		if m[3] == "text" {
			tag += ",rest"
		}
		names = append(names, m[1])
		fields = append(fields, reflect.StructField{Name: "A" + m[1], Type: argumentTypes[m[3]], Tag: reflect.StructTag(`arg:"` + tag + `"`)})
	}
	return reflect.StructOf(fields), nil
}

// A number is an argument that may have a sign and a fraction.
type number float64

var numberForm = regexp.MustCompile(`^[-+]?(\d{1,15}|\d{1,3}(,\d{3}){1,4})?(\.\d{1,15})?$`)

func (n *number) Read(_ feature.Context, _ feature.Caller, value string) error {
	parsed, err := strconv.ParseFloat(strings.ReplaceAll(value, ",", ""), 64)
	if err != nil || !numberForm.MatchString(value) {
		return feature.Mistakef("%s is not a number.", feature.Quote(value))
	}
	*n = number(parsed)
	return nil
}

// offers returns the commands of each enabled game whose script has been read.
func (f *games) offers(in feature.Definitions) (all []feature.Command) {
	for g := range feature.All[world.Game](in) {
		if g.Disabled || len(g.Files) == 0 {
			continue
		}
		for _, c := range f.state.of(g.Key).Outline.Commands {
			offered := f.offer(g.Key, c)
			offered.Summaries = g.Translations(c.Name+".help", offered.Summary)
			all = append(all, offered.InLanguages(wordsOf(g, c))...)
		}
	}
	return all
}

func (f *games) offer(key string, c Command) feature.Command {
	traits := feature.Personal
	if c.Admin {
		traits |= feature.Admin
	}
	if c.Private {
		traits |= feature.Anonymous
	}
	of, _ := c.arguments() // the outline has been checked
	offered := feature.DefineFor(strings.ToLower(c.Name), "", of, func(ctx feature.Context, by feature.Caller, args any, done func(feature.Text, error)) error {
		event := map[string]any{"member": by.Member}
		for field, value := range reflect.ValueOf(args).Fields() {
			if !value.IsNil() {
				event[field.Name[1:]] = value.Elem().Interface()
			}
		}
		f.runner(ctx, key).post(occasion{
			call: "commands." + c.Name, event: event, member: by.Member, private: c.Private,
			then: func(err error) { done(feature.Text{}, err) },
		})
		return nil
	}, traits)
	offered.Game, offered.Summary = key, feature.Plain(c.Help)
	return offered
}

// synopses returns how each command of a game is typed, with its help.
func (f *games) synopses(key string, o Outline) (lines []string) {
	for _, c := range o.Commands {
		offered := f.offer(key, c)
		line := strings.TrimSpace("!" + offered.Name + " " + offered.Usage)
		lines = append(lines, line+" — "+cmp.Or(offered.Summary, "It has no help."))
	}
	return lines
}
