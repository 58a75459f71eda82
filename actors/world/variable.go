package world

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/internal/phrase"
	"github.com/veratown-bot/veratown/internal/typing"
)

const (
	// maxNumber is the largest that JSON holds exactly.
	maxNumber = 1<<53 - 1
	// maxValueText lets a variable hold a whole chat message.
	maxValueText = 2000
)

// A Variable is something that a room remembers, for each member or once.
type Variable struct {
	Key string `json:"key" arg:"key"`
	// Per is "member" or "room", and Type is "number", "text" or "flag". A stored one has both.
	Per   string `json:"per,omitempty" arg:"per,option" oneof:"member room" help:"Whether each member has a value, which is the default, or the room has one." title:"Kept for" default:"member"`
	Type  string `json:"type,omitempty" arg:"type,option" oneof:"number text flag" help:"What it holds. The default is a whole number." default:"number"`
	Start Value  `json:"start,omitempty" arg:"start,option" usage:"<value>" help:"Its value until it is set. The default is 0, no text, or no." title:"Starts as"`
}

// A Value is a variable's, as text: a number in digits, a flag as "yes" or "no".
type Value string

// UnmarshalJSON also takes a number or a boolean, as a file may have.
func (v *Value) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '"', 'n':
		return json.Unmarshal(data, (*string)(v))
	case '[', '{':
		return phrase.Errorf("a variable's value is a number, a text, or yes or no")
	}
	*v = Value(data)
	return nil
}

func (Variable) Kind() string { return "variable" }

func (v Variable) String() string { return v.Text().String() }

// Text describes it in one line.
func (v Variable) Text() feature.Text {
	line := feature.Textf("%s: a %s for each member", v.Key, nounOf(v.Type))
	if v.Per == "room" {
		line = feature.Textf("%s: a %s for the room", v.Key, nounOf(v.Type))
	}
	if v.Start != "" {
		line = line.Add(", at first %s", feature.Quote(string(v.Start)))
	}
	return line
}

// Tidy makes it a number for each member, unless it says otherwise.
func (v Variable) Tidy() feature.Definition {
	v.Per, v.Type = cmp.Or(strings.ToLower(v.Per), "member"), cmp.Or(strings.ToLower(v.Type), "number")
	if start, err := v.Parse(string(v.Start)); err == nil { // Validate reports a wrong one
		v.Start = ""
		if start != v.Initial() {
			v.Start = Value(start)
		}
	}
	return v
}

// takenWords mean something else in a placeholder, or beside a condition.
var takenWords = []string{"member", "text", "if", "unless", "not", "none"}

func isTaken(key string) bool {
	word := strings.ToLower(key)
	return kindByWord[word] != nil || slices.Contains(takenWords, word)
}

func (v Variable) Validate() error {
	switch {
	case isTaken(v.Key):
		return feature.At("key", feature.Mistakef("%s means something else in a rule, so a variable needs another key.", feature.Quote(v.Key)))
	case v.Per != "member" && v.Per != "room":
		return feature.At("per", feature.Mistakef("A variable is per member or per room, not per %s.", feature.Quote(v.Per)))
	case v.Type != "number" && v.Type != "text" && v.Type != "flag":
		return feature.At("type", feature.Mistakef("A variable's type is number, text or flag, not %s.", feature.Quote(v.Type)))
	}
	_, err := v.Parse(v.Initial())
	return feature.At("start", err)
}

// Initial returns the value that v has until it is set.
func (v Variable) Initial() string {
	switch {
	case v.Start != "" || v.Type == "text":
		return string(v.Start)
	case v.Type == "flag":
		return "no"
	}
	return "0"
}

// Parse returns what someone has typed as a value of v, or a mistake if v can't hold it.
func (v Variable) Parse(text string) (string, error) {
	text = feature.Plain(text)
	switch v.Type {
	case "text":
		if utf8.RuneCountInString(text) > maxValueText {
			return "", feature.Mistakef("Variable %s holds at most %d characters.", v.Key, maxValueText)
		}
		return text, nil
	case "flag":
		if flag, ok := parseFlag(typing.Fold(text)); ok {
			return flag, nil
		}
		return "", feature.Mistakef("Variable %s is a flag, so it is yes or no, not %s.", v.Key, feature.Quote(text))
	}
	n, err := parseNumber(typing.Fold(text))
	if errors.Is(err, strconv.ErrRange) {
		return "", feature.Refuse(feature.Overflow, "Variable %s holds numbers from -%d to %[2]d.", v.Key, int64(maxNumber))
	} else if err != nil {
		return "", feature.Mistakef("Variable %s holds a whole number, not %s.", v.Key, feature.Quote(text))
	}
	return strconv.FormatInt(n, 10), nil
}

func parseFlag(word string) (flag string, ok bool) {
	switch strings.ToLower(word) {
	case "yes", "true", "on":
		return "yes", true
	case "no", "false", "off":
		return "no", true
	}
	return "", false
}

// parseNumber is [typing.Whole] with a sign.
func parseNumber(text string) (int64, error) {
	if digits, negative := strings.CutPrefix(text, "-"); negative {
		n, err := typing.Whole(digits)
		return -int64(n), err
	}
	n, err := typing.Whole(strings.TrimPrefix(text, "+"))
	return int64(n), err
}

// FindVariable returns the variable with that key, or a refusal that suggests another.
func FindVariable(in feature.Definitions, key string) (Variable, error) {
	found, _ := in.Find("variable", key)
	if v, ok := found.(Variable); ok {
		return v, nil
	}
	hint := feature.Textf(" !var define makes one.")
	if feature.SeenBy(in) != "" {
		hint = feature.Textf(" A game knows only its own.")
	}
	hint = didYouMean(key, keysOf(in, "variable"), hint)
	return Variable{}, feature.Refuse("unknown_variable", "Not found: no variable has the key %s.%s", feature.Quote(key), hint)
}
