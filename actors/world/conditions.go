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
	}
	return nil
}

// String joins the text forms with "and".
func (a Conditions) String() string {
	texts := make([]string, len(a))
	for i, c := range a {
		texts[i] = c.String()
	}
	return strings.Join(texts, " and ")
}

// References returns the groups, locations and doors that a asks about.
func (a Conditions) References() (all []feature.Reference) {
	for _, c := range a {
		switch c.kind {
		case "group":
			all = append(all, feature.Reference{Kind: "group", Key: c.name, Need: feature.Wanted})
		case "occupied":
			all = append(all, feature.Reference{Kind: "location", Key: c.name})
		case "open":
			all = append(all, feature.Reference{Kind: "door", Key: c.name})
		}
	}
	return all
}

// Check refuses a condition that names a pose, a group of items or an item which the game lacks.
func (a Conditions) Check(in feature.Definitions) error {
	for _, c := range a {
		if k := kinds[c.kind]; k.known != nil && !k.known(c, in.Assets()) {
			return feature.Mistakef("The game has nothing of the name in %s.", feature.Quote(c.String()))
		}
	}
	return nil
}

// Take takes "if:<condition>" or "unless:<condition>", which may be spread over several
// words, as in "if not credits >= 10".
func (Conditions) Take(words []string) int {
	const relations = "<>=≤≥"
	label, value := typing.Option(words[0])
	if label != "if" && label != "unless" {
		return 0
	}
	n := 1
	for ; n < len(words); n++ {
		unfinished := value == "" || strings.EqualFold(value, "not") || strings.TrimRight(value, relations) != value
		if !unfinished && strings.TrimLeft(words[n], relations) == words[n] {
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
	return slices.ContainsFunc(a, func(c Condition) bool { return c.kind == "credits" })
}

// NeedsMember reports whether any of a is about a member, and not only about the room.
func (a Conditions) NeedsMember(feature.Definitions) bool {
	return slices.ContainsFunc(a, func(c Condition) bool { return !kinds[c.kind].aboutRoom })
}
