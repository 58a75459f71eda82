package rules

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
)

// A step is a command's line or a wait, a random choice, or a list for each member in a location.
type step struct {
	Line  string  `json:"-"`
	OneOf []steps `json:"one_of,omitempty" help:"Takes one of these at random. Each is a step, or a list of steps."`
	Each  string  `json:"each,omitempty" help:"A location. The steps under do run for each member there."`
	Do    steps   `json:"do,omitempty" help:"The steps for each member."`
}

// steps is a list. In a file, one step may stand for a list of one.
type steps []step

// compound is a step without its JSON methods.
type compound step

// SetLine makes s a command or a wait. By this method, the world file and the schemas
// know that a step is either one line of text or a mapping of its fields.
func (s *step) SetLine(line string) { s.Line = strings.TrimSpace(line) }

// MarshalJSON writes a choice of one step without a list around it, as people do.
func (s step) MarshalJSON() ([]byte, error) {
	if s.Line != "" {
		return json.Marshal(s.Line)
	}
	written := struct {
		OneOf []any `json:"one_of,omitempty"`
		compound
	}{compound: compound(s)}
	for _, choice := range s.OneOf {
		if len(choice) == 1 {
			written.OneOf = append(written.OneOf, choice[0])
		} else {
			written.OneOf = append(written.OneOf, append(steps{}, choice...))
		}
	}
	return json.Marshal(written)
}

func (s *step) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &s.Line) == nil {
		s.SetLine(s.Line)
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode((*compound)(s)); err != nil {
		return fmt.Errorf(`%.60s is no step: write a command, "wait 5s", "one_of:" with a list, or "each:" with "do:"`, data)
	}
	return nil
}

func (all *steps) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte("[")) || string(data) == "null" {
		return json.Unmarshal(data, (*[]step)(all))
	}
	*all = steps{{}}
	return json.Unmarshal(data, &(*all)[0])
}

// Read adds a step from chat. An empty one adds nothing, and so clears the list in an edit.
func (all *steps) Read(_ feature.Context, _ feature.Caller, line string) error {
	if line = strings.TrimSpace(line); line != "" {
		*all = append(*all, step{Line: line})
	}
	return nil
}

// outline returns a line for each step, under its label.
func (all steps) outline(label string) (lines []string) {
	for i, s := range all {
		label := label + "." + strconv.Itoa(i+1)
		switch {
		case s.Each != "":
			lines = append(append(lines, label+": each in "+s.Each), s.Do.outline(label)...)
		case s.OneOf != nil:
			lines = append(lines, label+": one of")
			for j, choice := range s.OneOf {
				lines = append(lines, choice.outline(label+"."+strconv.Itoa(j+1))...)
			}
		default:
			lines = append(lines, label+": "+s.Line)
		}
	}
	return lines
}
