package rules

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/internal/typing"
)

// This file takes the lines of a rule apart for an editor, and writes them again.

// maxClauses is how many lines one "rule parse" takes.
const maxClauses = 500

// A clause is a trigger, a condition or a step: its line, and the same as a form's values.
type clause struct {
	Text    string              `json:"text"`
	Form    string              `json:"form,omitempty" help:"Absent if the line can't be read."`
	Values  map[string][]string `json:"values,omitempty"`
	Not     bool                `json:"not,omitempty"`
	Problem string              `json:"problem,omitempty"`
}

type clauses struct {
	Items []clause `json:"items"`
}

func (clauses) Text() feature.Text { return feature.Text{} }

type parseArgs struct {
	Sort  string   `arg:"sort" oneof:"trigger condition step"`
	Lines []string `arg:"lines"`
}

func parseClauses(ctx feature.Context, _ feature.Caller, args parseArgs) (all clauses, _ error) {
	if len(args.Lines) > maxClauses {
		return all, feature.Mistakef("Give at most %d lines.", maxClauses)
	}
	for _, line := range args.Lines {
		c, err := parseClause(ctx.Definitions(), args.Sort, line)
		if c.Text = line; err != nil {
			c = clause{Text: line, Problem: err.Error()}
		}
		all.Items = append(all.Items, c)
	}
	return all, nil
}

func parseClause(in feature.Definitions, sort, text string) (clause, error) {
	c := clause{Values: map[string][]string{}}
	switch word, rest := typing.Head(typing.Bare(text)); {
	case sort == aTrigger:
		return parseTrigger(in, text)
	case sort == aCondition:
		var condition world.Condition
		if err := condition.UnmarshalText([]byte(text)); err != nil {
			return c, err
		}
		parts := condition.Parts()
		c.Form, c.Not = parts.Form, parts.Not
		for name, value := range parts.Values {
			c.Values[name] = []string{value}
		}
	case word == wait:
		c.Form, c.Values[timeParameter.Name] = wait, []string{rest}
	default:
		line, err := feature.ParseLine(in, text)
		if err != nil {
			return c, err
		}
		c.Form, c.Values = line.Command, line.Values()
	}
	return c, nil
}

func parseTrigger(in feature.Definitions, text string) (clause, error) {
	words := typing.Split(text)
	if words == nil {
		return clause{}, feature.Mistakef("The trigger is missing.")
	}
	t, err := findTrigger(in, strings.ToLower(words[0].Text))
	if err != nil {
		return clause{}, err
	}
	c, fields := clause{Form: t.Name, Values: map[string][]string{}}, triggerForm(t).Fields
	for i, word := range words[1:min(len(words), len(fields)+1)] {
		if i == len(fields)-1 && (i+2 < len(words) || !fields[i].Required) {
			word.Text = word.Rest
		}
		c.Values[fields[i].Name] = []string{word.Text}
	}
	return c, nil
}

type printArgs struct {
	Sort   string          `arg:"sort" oneof:"trigger condition step"`
	Form   string          `arg:"form"`
	Values json.RawMessage `arg:"values,optional" help:"A list of texts for each field, by its name."`
	Not    bool            `arg:"not,flag"`
}

// A printed is a clause's line. With a Problem, the line is missing or can't be saved.
type printed struct {
	Line    string `json:"line"`
	Problem string `json:"problem,omitempty"`
}

func (printed) Text() feature.Text { return feature.Text{} }

func printClause(ctx feature.Context, _ feature.Caller, args printArgs) (printed, error) {
	in, c := ctx.Definitions(), clause{Form: args.Form, Not: args.Not}
	f, known := grammarOf(in).find(args.Sort, args.Form)
	if !known || args.Values != nil && json.Unmarshal(args.Values, &c.Values) != nil {
		return printed{}, feature.Mistakef("Give a form that rule forms lists, and a list of texts for each of its fields.")
	}
	for name, values := range c.Values {
		for i := range values {
			values[i] = strings.TrimSpace(values[i])
		}
		c.Values[name] = slices.DeleteFunc(values, func(value string) bool { return value == "" })
	}
	maps.DeleteFunc(c.Values, func(_ string, values []string) bool { return len(values) == 0 })
	if args.Sort == aStep && c.Form == "var set" && c.Values["value"] == nil && c.Values != nil {
		c.Values["value"] = []string{""} // a text may be set to nothing
	}
	for _, one := range f.Fields {
		if one.Required && c.Values[one.Name] == nil && (one.Name != "text" || c.Values["variants"] == nil) {
			return printed{Problem: fmt.Sprintf("Fill in “%s”.", one.Label)}, nil
		}
	}
	line, err := c.write(in, args.Sort, f)
	switch {
	case err != nil:
		return printed{line, err.Error()}, nil
	case line == "":
		return printed{Problem: "These values would be read as something else. Look for a stray quote, comma or space."}, nil
	}
	return printed{Line: line}, nil
}

// write returns c's line, or "" if none would be read as c. An error says why the line can't be saved.
func (c clause) write(in feature.Definitions, sort string, f form) (string, error) {
	words, single := []string{c.Form}, map[string]string{}
	for _, one := range f.Fields {
		words, single[one.Name] = append(words, c.Values[one.Name]...), strings.Join(c.Values[one.Name], " ")
	}
	line := strings.Join(words, " ")
	switch {
	case sort == aCondition:
		condition, err := world.ConditionParts{Form: c.Form, Values: single, Not: c.Not}.Condition()
		if err != nil || condition.Parts().Form != c.Form {
			return "", err
		}
		return condition.String(), world.Conditions{condition}.Check(in)
	case sort == aTrigger:
		t, err := triggerOf(in, rule{On: line})
		if err == nil {
			err = t.check(in, false)
		}
		if back, _ := parseTrigger(in, line); err == nil && len(back.Values) != len(c.Values) {
			return "", nil // a value has spilled into the next field
		}
		return line, err
	case c.Form == wait:
		_, err := waitOf(single[timeParameter.Name])
		return line, err
	}
	line, ok := feature.WriteLine(in, c.Form, c.Values)
	if !ok {
		return "", nil
	}
	// Whether the rule has a member and a text is known only when it is saved.
	parsed, err := feature.ParseLine(in, line)
	if err != nil {
		return line, err
	}
	return line, checkLine(in, parsed, true, true)
}
