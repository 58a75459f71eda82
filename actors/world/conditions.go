package world

import (
	"regexp"
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/internal/typing"
)

// Conditions must all hold. An empty list always does.
type Conditions []Condition

// Validate returns a mistake if there are too many, or one is empty.
func (a Conditions) Validate() error {
	switch {
	case len(a) > maxConditions:
		return feature.Mistakef("There can be %d conditions at most.", maxConditions)
	case slices.Contains(a, Condition{}):
		return feature.Mistakef("A condition is empty.")
	case slices.ContainsFunc(a, func(c Condition) bool { return len(c.String()) > maxText }):
		// Its usual form may be longer than what was typed, and has to be read again from the log.
		return feature.Mistakef("A condition has at most %d characters.", maxText)
	}
	return nil
}

func (a Conditions) String() string { return a.Text().String() }

// Text joins the text forms with "and".
func (a Conditions) Text() feature.Text {
	var all feature.Text
	for i, c := range a {
		if i == 0 {
			all = feature.Textf("%s", c)
		} else {
			all = feature.Textf("%s and %s", all, c)
		}
	}
	return all
}

// References returns the groups, locations, doors and variables that a asks about.
func (a Conditions) References() (all []feature.Reference) {
	for _, c := range a {
		if c.kind != nil && c.kind.uses.Kind != "" {
			r := c.kind.uses
			r.Key = c.name
			all = append(all, r)
		}
	}
	return all
}

// Check refuses a condition that names what the game or the room lacks, or that doesn't fit its variable's type.
func (a Conditions) Check(in feature.Definitions) error {
	for _, c := range a {
		var err error
		if c.kind == comparison {
			err = checkComparison(c, in)
		} else if c.kind != nil && c.kind.check != nil {
			err = c.kind.check(c, in)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Take takes "if:<condition>" or "unless:<condition>", which may be spread over several
// words, as in "if not credits >= 10".
func (Conditions) Take(words []string) int {
	const relations = "<>=≤≥≠"
	label, value := typing.Option(words[0])
	if label != "if" && label != "unless" {
		return 0
	}
	n := 1
	for ; n < len(words); n++ {
		unfinished := value == "" || strings.EqualFold(value, "not") || strings.TrimRight(value, relations) != value
		if !unfinished && strings.TrimLeft(words[n], relations) == words[n] && !strings.HasPrefix(words[n], "!=") {
			break
		}
		value = strings.TrimSpace(value + " " + words[n])
	}
	return n
}

var conditionLabel = regexp.MustCompile(`^(?i:(if|unless)(?:[ :]+|$))`)

// Read adds one condition, with or without its label. "none" adds nothing.
func (a *Conditions) Read(_ feature.Context, _ feature.Caller, value string) error {
	label := conditionLabel.FindString(value)
	value = value[len(label):]
	if value == "" {
		return feature.Mistakef("Write a condition like if:admin or unless:group:vip.")
	} else if strings.EqualFold(value, "none") {
		return nil
	}
	c, err := parseCondition(value)
	c.not = c.not != strings.HasPrefix(strings.ToLower(label), "unless")
	*a = append(*a, c)
	return err
}

// NeedsCredits reports whether deciding a takes [Subject.Credits].
func (a Conditions) NeedsCredits() bool {
	return slices.ContainsFunc(a, func(c Condition) bool { return c.is("credits") })
}

// NeedsMember reports whether any of a is about a member, and not only about the room.
func (a Conditions) NeedsMember(in feature.Definitions) bool {
	return slices.ContainsFunc(a, func(c Condition) bool { return c.needsMember(in) })
}
