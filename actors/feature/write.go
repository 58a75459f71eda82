package feature

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/veratown-bot/veratown/internal/typing"
)

// This file goes from a step's values back to its line, for editors.

// StepParameters returns the parameters that a [Line] of c can give. It leaves out
// those that the usage line hides, but for a text's variants.
func (c Command) StepParameters() (all []Parameter) {
	if c.typed == nil {
		return nil
	}
	for _, p := range c.typed.all {
		if p.tag.Get("usage") != "-" || p.Name == "variants" {
			all = append(all, p.inStep())
		}
	}
	return all
}

// Values returns the line's values as they are written, by parameter. Of a text
// in several languages, the English is the text, and the others are its variants.
func (s Line) Values() map[string][]string {
	all := map[string][]string{}
	for p, given := range s.written {
		if given = p.separate(given); len(given) > 0 {
			all[p.Name] = slices.Clone(given)
		}
	}
	if rest := s.typed.find(func(p *parameter) bool { return p.rest }); rest != nil && all["variants"] != nil {
		variants := all["variants"]
		delete(all, rest.Name)
		delete(all, "variants")
		for _, v := range variants {
			if text, english := strings.CutPrefix(v, "en:"); english && all[rest.Name] == nil {
				all[rest.Name] = []string{text}
			} else {
				all["variants"] = append(all["variants"], v)
			}
		}
	}
	return all
}

// WriteLine returns a line of that command whose [Line.Values] are these. It reports
// false if there is none, as when a value is missing or would be read as another.
func WriteLine(in Definitions, command string, given map[string][]string) (string, bool) {
	c, _ := longestMatch(in, typing.Split(command))
	if c.typed == nil {
		return "", false
	}
	for _, style := range []quoting{{}, {words: true}, {rest: true}, {words: true, rest: true}} {
		text := c.Name + c.typed.write(given, style)
		if line, err := ParseLine(in, text); err == nil && line.Command == command && maps.EqualFunc(line.Values(), given, slices.Equal) {
			return text, true
		}
	}
	return "", false
}

// A quoting says which values are put in quotes: words that need them, and the rest of the line.
type quoting struct{ words, rest bool }

// write returns the words that follow a command's name, each after a space.
func (s signature) write(given map[string][]string, style quoting) string {
	var words, options, rest []string
	for _, p := range s.all {
		if p.after != "" && len(given[p.Name]) > 0 {
			words = append(words, p.after)
		}
		for _, value := range given[p.Name] {
			switch on, _ := strconv.ParseBool(value); {
			case p.Name == "variants":
				language, text, _ := strings.Cut(value, ":")
				rest = append(rest, language+`:"`+text+`"`)
			case p.rest && given["variants"] != nil:
				rest = append(rest, `en:"`+value+`"`)
			case p.rest && style.rest:
				rest = append(rest, inQuotes(value))
			case p.rest:
				rest = append(rest, value)
			case p.flag && on:
				options = append(options, p.Name)
			case p.flag:
				options = append(options, "no"+p.Name)
			case p.option:
				options = append(options, p.Name+":"+asWord(value))
			case style.words:
				words = append(words, asWord(value))
			default:
				words = append(words, value)
			}
		}
	}
	return strings.Join(slices.Concat([]string{""}, words, options, rest), " ")
}

// asWord puts value in quotes, unless it is read back as one word without them.
func asWord(value string) string {
	if words := typing.Split(value + " x"); len(words) == 2 && words[0].Text == value && !strings.HasSuffix(value, ".") {
		return value
	}
	return inQuotes(value)
}

func inQuotes(value string) string {
	if words := typing.Split(`"` + value + `"`); len(words) == 1 && words[0].Text == value {
		return `"` + value + `"`
	}
	return "'" + value + "'"
}
