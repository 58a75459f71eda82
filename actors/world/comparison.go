package world

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/internal/typing"
)

// This file has the condition that asks about a variable. Its name is the variable's key,
// and its detail is the value with which that is compared.

var comparisonForm = regexp.MustCompile(`^([^ :<>=!]+)(?: ?:? ?(>=|<=|!=|>|<|=) ?(?:["“]([^"“”]*)["”]|([^ "“”<>=;|&{}]+)))?$`)

// parseComparison reads "finds<3", "phase=night", `motto="be kind"` or a flag's bare key.
func parseComparison(text string) (c Condition, ok bool) {
	m := comparisonForm.FindStringSubmatch(text)
	if m == nil || !typing.IsKey(m[1]) || isTaken(m[1]) {
		return Condition{}, false
	}
	c = Condition{kind: comparison, name: m[1], relation: m[2], detail: typing.Plain(m[3] + m[4])}
	if n, err := parseNumber(c.detail); err == nil {
		c.number = n
		c.fits |= fitsNumber
	} else if !isName(m[4]) {
		return Condition{}, false
	}
	if c.relation == "=" || c.relation == "!=" {
		c.fits |= fitsText
	}
	if _, isFlag := parseFlag(c.detail); c.relation == "" || isFlag && c.fits&fitsText != 0 {
		c.fits |= fitsFlag
	}
	return c, true
}

// A fit is the set of types with which a comparison makes sense.
type fit uint8

const (
	fitsNumber fit = 1 << iota
	fitsText
	fitsFlag
)

// comparisonText returns the text form, without any "not".
func (c Condition) comparisonText() string {
	if c.relation != "" && (c.detail == "" || strings.ContainsAny(c.detail, " ,<>=;|&{}")) {
		return c.name + c.relation + `"` + c.detail + `"`
	}
	return c.name + c.relation + c.detail
}

func checkComparison(c Condition, in feature.Definitions) error {
	switch v, ok := variableOf(in, c.name); {
	case !ok:
		hint := didYouMean(c.name, slices.Concat(keysOf(in, "variable"), conditionWords()),
			feature.Textf(" !help conditions lists what there is, and !var define makes a variable."))
		return feature.Refuse("unknown_variable", "%s is no condition, and no variable has that key.%s", feature.Quote(c.name), hint)
	case v.Type == "number" && c.fits&fitsNumber == 0:
		return feature.Mistakef("Variable %s is a number. Compare it with a whole one, like %[1]s>=3.", v.Key)
	case v.Type == "text" && c.fits&fitsText == 0:
		return feature.Mistakef(`Variable %s is a text. Compare it like %[1]s=night or %[1]s!="".`, v.Key)
	case v.Type == "flag" && c.fits&fitsFlag == 0:
		return feature.Mistakef(`Variable %s is a flag. Write %[1]s, or "not %[1]s".`, v.Key)
	}
	return nil
}

func variableOf(in feature.Definitions, key string) (Variable, bool) {
	found, _ := in.Find("variable", key)
	v, ok := found.(Variable)
	return v, ok
}

// compareVariable answers Unknown if the variable has since been given a type that doesn't fit.
func compareVariable(c Condition, s Subject) Answer {
	if s.Variable == nil {
		return Unknown
	}
	value, known := s.Variable(c.name, s.Member)
	switch v, _ := variableOf(s.Definitions, c.name); {
	case !known:
	case v.Type == "number" && c.fits&fitsNumber != 0:
		if n, err := strconv.ParseInt(value, 10, 64); err == nil {
			return c.compare(n)
		}
	case v.Type == "text" && c.fits&fitsText != 0:
		return answerOf(strings.EqualFold(value, c.detail) == (c.relation == "="))
	case v.Type == "flag" && c.relation == "":
		return answerOf(value == "yes")
	case v.Type == "flag" && c.fits&fitsFlag != 0:
		flag, _ := parseFlag(c.detail)
		return answerOf((value == flag) == (c.relation == "="))
	}
	return Unknown
}
