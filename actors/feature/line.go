package feature

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/typing"
)

// A Line is a use of a [Scriptable] command, with its words sorted into arguments. What is
// later put into one of its values stays in that value, and so can never become a command.
type Line struct {
	// Command is the command's name.
	Command string
	// Usage and Traits are the command's.
	Usage  string
	Traits Trait
	typed  *typed
	given  values
	// written holds the values of given as they were before any [Compound] was taken apart.
	written values
}

// typed is what [Define] knows of a command.
type typed struct {
	signature
	of reflect.Type
}

// ParseLine reads a line, which may begin with "!". It knows no aliases.
func ParseLine(in Definitions, line string) (Line, error) {
	words := typing.Split(typing.Bare(line))
	c, length := longestMatch(in, words)
	switch {
	case length == 0:
		return Line{}, Refuse("unknown_command", "%s is no command.%s", Quote(line), suggest(in, words))
	case c.Traits&Scriptable == 0 || c.typed == nil:
		return Line{}, Refuse("not_scriptable", "!%s can't be a step.%s", c.Name, suggest(in, words))
	}
	var args []string
	for _, w := range words[length:] {
		args = append(args, w.Text)
	}
	text := ""
	if args != nil {
		text = words[length].Rest
	}
	given, err := c.typed.sortWords(args, text)
	for _, p := range c.typed.all {
		if err == nil && p.Required && len(given[p]) == 0 {
			err = Mistakef("The %s is missing.", Listed(p.noun()))
		}
	}
	written := maps.Clone(given)
	if err == nil {
		err = c.typed.split(given)
	}
	if err != nil {
		return Line{}, Refuse("bad_step", "%v Write it like: %s %s", err, c.Name, c.Usage)
	}
	return Line{c.Name, c.Usage, c.Traits, c.typed, given, written}, nil
}

// A Compound is an [Argument] that holds several values, such as "whisper @12 Hello". In a step
// it is taken apart first, so that a placeholder fills only its own part.
type Compound interface {
	Argument
	// Split returns the parts of value, each by the name of the argument that takes it.
	Split(value string) (map[string]string, error)
}

// split replaces the value of each [Compound] with its parts.
func (s signature) split(given values) error {
	for _, p := range s.all {
		compound, ok := reflect.New(p.of).Interface().(Compound)
		if !ok || len(given[p]) == 0 {
			continue
		}
		parts, err := compound.Split(given[p][0])
		if err != nil {
			return err
		}
		for name, part := range parts {
			given[s.find(func(other *parameter) bool { return other.Name == name })] = []string{part}
		}
	}
	return nil
}

// inStep describes p to whoever fills in a step's placeholders.
func (p *parameter) inStep() Parameter {
	described := p.Parameter
	if p.members {
		described.Type = "member"
	}
	return described
}

// longestMatch lets a later feature's command displace an earlier one's, as the town does.
func longestMatch(in Definitions, words []typing.Word) (found Command, length int) {
	for _, f := range in.Features() {
		for _, c := range f.Commands {
			if len(words) == 0 || !strings.HasPrefix(c.Name, strings.ToLower(words[0].Text)) {
				continue
			}
			name := strings.Fields(c.Name)
			if len(name) >= length && len(name) <= len(words) &&
				slices.EqualFunc(name, words[:len(name)], func(a string, b typing.Word) bool { return strings.EqualFold(a, b.Text) }) {
				found, length = c, len(name)
			}
		}
	}
	return found, length
}

// suggest names the step that words were most likely meant to be.
func suggest(in Definitions, words []typing.Word) Text {
	names := []string{"wait"}
	for _, f := range in.Features() {
		for _, c := range f.Commands {
			if c.Traits&Scriptable != 0 {
				names = append(names, c.Name)
			}
		}
	}
	best, least := Textf(" !help steps lists those that can."), 3
	for _, name := range names {
		var start []string
		for _, w := range words[:min(len(words), strings.Count(name, " ")+1)] {
			start = append(start, strings.ToLower(w.Text))
		}
		if d := levenshtein.ComputeDistance(name, strings.Join(start, " ")); d < least {
			best, least = Textf(" Did you mean %s?", name), d
		}
	}
	return best
}

// Args returns the arguments for [Context.Run], with each value as fill changes it.
func (s Line) Args(fill func(p Parameter, value string) string) map[string]any {
	args := map[string]any{}
	for _, p := range s.typed.all {
		var filled []string
		for _, value := range p.separate(s.given[p]) {
			filled = append(filled, fill(p.inStep(), value))
		}
		if p.List && filled != nil {
			args[p.Name] = filled
		} else if filled != nil {
			args[p.Name] = filled[0]
		}
	}
	return args
}

// Check reads each value as the command would, in a room that has these definitions and nobody
// in it. Sample changes a value first, or returns false for one that can't be known yet.
func (s Line) Check(in Definitions, sample func(p Parameter, value string) (string, bool)) error {
	// CheckStep needs less than Check: the sample of an option's free text will do.
	args, whole, enough := reflect.New(s.typed.of).Elem(), true, true
	for _, p := range s.typed.all {
		freeText := p.option && p.of == reflect.TypeFor[string]() && len(p.Choices) == 0
		for _, value := range p.separate(s.given[p]) {
			value, known := sample(p.inStep(), value)
			whole = whole && known
			if !known && !freeText {
				enough = false
			} else if err := p.read(emptyRoom{in: in}, Caller{Admin: true}, value, p.slot(args.FieldByIndex(p.index))); err != nil {
				return Refuse("bad_step", "%v", err)
			}
		}
	}
	if err := s.checkWritten(in, args.Interface()); err != nil {
		return Refuse("bad_step", "%v", err)
	}
	if err := checkArguments(in, args.Interface()); err != nil && whole {
		return Refuse("bad_step", "%v", err)
	}
	if err := checkStep(in, args.Interface()); err != nil && enough {
		return Refuse("bad_step", "%v", err)
	}
	return nil
}

// checkWritten calls the CheckWritten method of a command's arguments, if they have one.
func (s Line) checkWritten(in Definitions, args any) error {
	checked, ok := args.(interface {
		CheckWritten(Definitions, map[string]string) error
	})
	if !ok {
		return nil
	}
	written := map[string]string{}
	for p, values := range s.given {
		written[p.Name] = strings.Join(values, " ")
	}
	return checked.CheckWritten(in, written)
}

// checkStep calls the CheckStep method of a command's arguments, if they have one.
func checkStep(in Definitions, args any) error {
	if checked, ok := args.(interface{ CheckStep(Definitions) error }); ok {
		return checked.CheckStep(in)
	}
	return nil
}

// checkArguments calls the Check method of a command's arguments, if they have one.
func checkArguments(in Definitions, args any) error {
	if checked, ok := args.(interface{ Check(Definitions) error }); ok {
		return checked.Check(in)
	}
	return nil
}

// emptyRoom has the part of a [Context] that an [Argument] may use.
type emptyRoom struct {
	Context
	in Definitions
}

func (r emptyRoom) Definitions() Definitions     { return r.in }
func (emptyRoom) Room() *bc.Room                 { return nil }
func (emptyRoom) Named(string) []bc.MemberNumber { return nil }
