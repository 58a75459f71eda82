package world

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/internal/typing"
)

const maxInputs = 50

// An Input is something that an owner can set when they install a game.
type Input struct {
	Key  string `json:"key"`
	Type string `json:"type" oneof:"number text time location door itemset" help:"What kind of value it takes."`
	// Default may name one of the game's own parts. Without it, the owner has to give a value.
	Default Value `json:"default,omitempty" help:"Its value unless the owner sets another. Without it, they must."`
	// A number with Min or Max is a whole one, as credits and counts are.
	Min  *int64 `json:"min,omitempty" help:"The least that a number can be. It must then be whole."`
	Max  *int64 `json:"max,omitempty" help:"The most that a number can be. It must then be whole."`
	Help string `json:"help,omitempty" help:"What the owner is told about it."`
}

var inputTypes = []string{"number", "text", "time", "location", "door", "itemset"}

// IsKey reports whether the input names a definition, whose kind is its Type.
func (in Input) IsKey() bool { return in.Type != "number" && in.Type != "text" && in.Type != "time" }

func (in Input) isBounded() bool { return in.Min != nil || in.Max != nil }

// parse returns what someone has typed as a value, in its usual form.
func (in Input) parse(typed Value) (Value, error) {
	text := feature.Plain(string(typed))
	switch word := typing.Fold(text); in.Type {
	case "text":
		if utf8.RuneCountInString(text) > maxValueText {
			return typed, feature.Mistakef("Input %s has at most %d characters.", in.Key, maxValueText)
		}
		return Value(text), nil
	case "number":
		least, most := *cmp.Or(in.Min, new(int64(-maxNumber))), *cmp.Or(in.Max, new(int64(maxNumber)))
		if n, err := parseNumber(word); err == nil && n >= least && n <= most {
			return Value(strconv.FormatInt(n, 10)), nil
		} else if in.isBounded() {
			return typed, feature.Mistakef("Input %s is a whole number from %d to %d, not %s.", in.Key, least, most, feature.Quote(text))
		}
		if x, err := strconv.ParseFloat(word, 64); err == nil && math.Abs(x) <= maxNumber {
			return Value(strconv.FormatFloat(x, 'f', -1, 64)), nil
		}
		return typed, feature.Mistakef("Input %s is a number, such as 10 or 2.5, not %s.", in.Key, feature.Quote(text))
	case "time":
		if length, ok := typing.Seconds(word); ok {
			return Value(feature.Duration(length).String()), nil
		}
		return typed, feature.Mistakef("Input %s is a length of time, such as 90s or 5m, not %s.", in.Key, feature.Quote(text))
	default:
		if key := strings.TrimPrefix(word, "key:"); typing.IsKey(key) {
			return Value(key), nil
		}
		return typed, feature.Mistakef("Input %s is the key of one of the room's %ss, not %s.", in.Key, nounOf(in.Type), feature.Quote(text))
	}
}

// Input returns the one with that key.
func (g Game) Input(key string) (Input, bool) {
	if i := slices.IndexFunc(g.Inputs, func(in Input) bool { return in.Key == key }); i >= 0 {
		return g.Inputs[i], true
	}
	return Input{}, false
}

// Value returns what the owner has set an input to, or else its default. A key is the room's.
func (g Game) Value(in Input) string {
	if value, set := g.Set[in.Key]; set {
		return string(value)
	} else if slices.Contains(g.partKeys(in.Type), string(in.Default)) {
		return g.Key + "." + string(in.Default)
	}
	return string(in.Default)
}

// tidyInputs leaves a wrong value as it is, for validateInputs to report.
func (g *Game) tidyInputs() {
	g.Inputs, g.Set = slices.Clone(g.Inputs), maps.Clone(g.Set)
	for i := range g.Inputs {
		in := &g.Inputs[i]
		in.Type, in.Help = strings.ToLower(in.Type), feature.Plain(in.Help)
		in.Default, _ = in.parse(in.Default)
		if value, set := g.Set[in.Key]; set {
			g.Set[in.Key], _ = in.parse(value)
		}
	}
}

func (g Game) validateInputs() error {
	if len(g.Inputs) > maxInputs {
		return faultAt("inputs", feature.Mistakef("A game can have %d inputs.", maxInputs))
	}
	keys := textsOf(g.Inputs, func(in Input) string { return in.Key })
	for _, key := range slices.Sorted(maps.Keys(g.Set)) {
		if !slices.Contains(keys, key) {
			return faultAt("set/"+key, feature.Mistakef("The game has no input %s.%s", feature.Quote(key), hintAmong(key, keys)))
		}
	}
	for i, in := range g.Inputs {
		if err := g.validateInput(in, keys[:i]); err != nil {
			return faultAt("inputs/"+strconv.Itoa(i), err)
		}
		if value, set := g.Set[in.Key]; set {
			if _, err := in.parse(value); err != nil {
				return faultAt("set/"+in.Key, err)
			}
		}
	}
	return nil
}

func (g Game) validateInput(in Input, earlier []string) error {
	// An input is used where a part of its type is, or else as a placeholder, like a variable.
	rival := "variable"
	if in.IsKey() {
		rival = in.Type
	}
	switch _, set := g.Set[in.Key]; {
	case !typing.IsKey(in.Key) || strings.Contains(in.Key, "."):
		return feature.Mistakef("%s is no key for an input. That is one word of up to 40 letters, digits, dashes and underscores.", feature.Quote(in.Key))
	case slices.Contains(earlier, in.Key):
		return feature.Mistakef("Input %s is listed twice. Keep one of the two.", in.Key)
	case !slices.Contains(inputTypes, in.Type):
		return feature.Mistakef("Input %s needs a type, and %s is none.%s", in.Key, feature.Quote(in.Type), hintAmong(in.Type, inputTypes))
	case in.isBounded() && in.Type != "number":
		return feature.Mistakef("Input %s is no number, so it can have neither min nor max.", in.Key)
	case strings.EqualFold(in.Key, "member") || strings.EqualFold(in.Key, "text"):
		return feature.Mistakef("{%s} means something else in a rule, so an input needs another key.", in.Key)
	case slices.Contains(g.partKeys(rival), in.Key):
		return feature.Mistakef("The game has both an input and a %s with the key %s. Give one of them another.", nounOf(rival), in.Key)
	case in.Default == "" && !set:
		return feature.Refuse("input_missing", "Input %s has no value. Give it one with --set %[1]s=<%s>.%s", in.Key, in.Type, strings.TrimRight(" "+in.Help, " "))
	case in.Default == "":
		return nil
	}
	_, err := in.parse(in.Default)
	return err
}

// References returns what the game's inputs name. They are only Wanted because Check refuses a missing one, by its input.
func (g Game) References() (all []feature.Reference) {
	for _, in := range g.Inputs {
		if in.IsKey() {
			all = append(all, feature.Reference{Kind: in.Type, Key: g.Value(in), Need: feature.Wanted})
		}
	}
	return all
}

func (g Game) checkInputs(in feature.Definitions) error {
	for i, input := range g.Inputs {
		key := g.Value(input)
		if found, _ := in.Find(input.Type, key); found == nil && input.IsKey() {
			return faultAt("inputs/"+strconv.Itoa(i), feature.Refuse("unknown_"+input.Type, "The room has no %s %s for input %s.%s Choose one with --set %[3]s=<key>.",
				nounOf(input.Type), feature.Quote(key), input.Key, didYouMean(key, keysOf(in, input.Type), feature.Text{})))
		}
	}
	return nil
}
