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
	OneOf []steps `json:"one_of,omitempty"`
	Each  string  `json:"each,omitempty"`
	Do    steps   `json:"do,omitempty"`
}

// steps is a list. In a file, one step may stand for a list of one.
type steps []step

// compound is a step without its JSON methods.
type compound step

func (s step) MarshalJSON() ([]byte, error) {
	if s.Line != "" {
		return json.Marshal(s.Line)
	}
	return json.Marshal(compound(s))
}

func (s *step) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &s.Line) == nil {
		s.Line = strings.TrimSpace(s.Line)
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
