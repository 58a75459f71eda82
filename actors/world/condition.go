package world

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/internal/typing"
)

// maxConditions is how many conditions one [Conditions] can hold.
const maxConditions = 8

const maxText = 120

// A Condition is one question about a member or their room, in the text form that chat and the
// world file share, such as "admin", "in:vault" or "finds<3". [ConditionForms] lists them all.
//
// "not " before any of them negates it. The zero Condition is invalid, and can never be decided.
type Condition struct {
	kind *kind
	// name and detail are the two halves of "Hat/Beret1".
	name, detail string
	relation     string
	number       int64
	not          bool
	fits         fit
}

var (
	negation = regexp.MustCompile(`^(?i:not[ :]|!) ?`)
	form     = regexp.MustCompile(`^(\pL+)(?: ?: ?([^/<>=:]+?)(?: ?/ ?([^/<>=:]+?))?)?(?: ?:? ?(>=|<=|!=|>|<|=) ?([-+]?\d+))?$`)
	signs    = strings.NewReplacer("≥", ">=", "≤", "<=", "≠", "!=", "==", "=", "−", "-")
)

// parseCondition reads the text form, in any case and spacing. "!" is short for "not ".
// Its error is a mistake that shows the right form.
func parseCondition(text string) (Condition, error) {
	if len(text) > maxText {
		return Condition{}, feature.Mistakef("A condition has at most %d characters.", maxText)
	}
	rest := signs.Replace(typing.Plain(text))
	prefix := negation.FindString(rest)
	c, err := parseAffirmed(rest[len(prefix):])
	if err != nil {
		return Condition{}, err
	}
	c.not = c.not != (prefix != "")
	return c, nil
}

// parseAffirmed reads what follows any "not".
func parseAffirmed(text string) (Condition, error) {
	word := strings.ToLower(text[:strings.IndexAny(text+" ", " :<>=!")])
	k := kindByWord[word]
	if k == nil {
		if c, ok := parseComparison(text); ok {
			return c, nil
		}
		hint := didYouMean(word, conditionWords(),
			feature.Textf(` There are: %s, and variables, as in finds<3 or motto="be kind".`, strings.Join(conditionWords(), ", ")))
		return Condition{}, feature.Mistakef("%s is no condition.%s", feature.Quote(text), hint)
	}
	if m := roomForm.FindStringSubmatch(text); m != nil && strings.EqualFold(m[1], word) {
		return parseAboutRoom(word, m[2])
	}
	m := form.FindStringSubmatch(text)
	if m == nil || !k.name.allows(m[2]) || !k.detail.allows(m[3]) || !k.relation.allows(m[4]) || !isName(m[2]) || !isName(m[3]) {
		return Condition{}, feature.Mistakef("I can't read the condition %s. Write it like %s.", feature.Quote(text), k.examples())
	}
	c := Condition{kind: k, name: m[2], detail: m[3], relation: m[4]}
	var err error
	if c.relation != "" {
		if c.number, err = strconv.ParseInt(m[5], 10, 64); err != nil || c.number < k.least || c.number > k.most {
			return Condition{}, feature.Mistakef("The number in %s must be from %d to %d.", feature.Quote(text), k.least, k.most)
		}
	}
	if k.read != nil {
		err = k.read(&c)
	}
	return c, err
}

// isName keeps a list, such as "Kneel, Hogtied", from being read as one name
// that nobody has, which a negation would then let everyone past.
func isName(s string) bool { return !strings.ContainsAny(s, " ,;|&") }

// String returns the text form.
func (c Condition) String() string {
	text := ""
	if c.not {
		text = "not "
	}
	switch c.kind {
	case nil:
		return text
	case comparison:
		return text + c.comparisonText()
	}
	text += c.kind.word
	if c.name != "" {
		text += ":" + c.name
	}
	if c.detail != "" {
		text += "/" + c.detail
	}
	if c.relation != "" {
		text += c.relation + strconv.FormatInt(c.number, 10)
	}
	return text
}

func (c Condition) is(word string) bool { return c.kind != nil && c.kind.word == word }

// needsMember reports whether c is about a member. A variable that is missing is about nobody.
func (c Condition) needsMember(in feature.Definitions) bool {
	if c.kind == comparison {
		v, _ := variableOf(in, c.name)
		return v.Per == "member"
	}
	return c.kind == nil || !c.kind.aboutRoom
}

// MarshalText returns the text form.
func (c Condition) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText reads the text form.
func (c *Condition) UnmarshalText(text []byte) (err error) {
	*c, err = parseCondition(string(text))
	return err
}
