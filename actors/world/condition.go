package world

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/veratown-bot/veratown/bc/appearance"
	"github.com/veratown-bot/veratown/internal/typing"

	"github.com/veratown-bot/veratown/actors/feature"
)

// maxConditions is how many conditions one [Conditions] can hold.
const maxConditions = 8

const maxText = 120

// A Condition is one question about a member or their room, in the text form that chat and the world file share:
//
//	admin    owner    lover    group:vip    title:Mistress    pose:Kneel
//	reputation:Dominant>=50    arousal<30    credits>=10
//	expression:Eyes/Closed    wears:Hat    wears:Hat/Beret1
//	lock    lock:ItemArms    timer    timer:ItemArms
//	occupied:vault    empty:vault    open:gate    time:22:00-06:00
//
// "not " before any of them negates it. The zero Condition is invalid, and can never be decided.
type Condition struct {
	not  bool
	kind string
	// name and detail are the two halves of "Hat/Beret1".
	name, detail string
	relation     string
	number       int64
}

// A need says whether a kind of condition takes one part of the text form.
type need int

const (
	never need = iota
	may
	must
)

func (n need) allows(part string) bool { return n == may || (n == must) == (part != "") }

// A kind is the grammar and the meaning of a condition's first word.
type kind struct {
	example                string
	name, detail, relation need
	// aboutRoom is set if it needs no member.
	aboutRoom bool
	// least and most bound the number.
	least, most int64
	// known, if set, reports whether the game has what the condition names.
	known  func(Condition, *appearance.Facts) bool
	decide func(Condition, Subject) Answer
}

var (
	negation = regexp.MustCompile(`^(?i:not[ :]|!) ?`)
	form     = regexp.MustCompile(`^(\pL+)(?: ?: ?([^/<>=:]+?)(?: ?/ ?([^/<>=:]+?))?)?(?: ?:? ?(>=|<=|>|<|=) ?([-+]?\d+))?$`)
	signs    = strings.NewReplacer("≥", ">=", "≤", "<=", "==", "=", "−", "-")
)

// parseCondition reads the text form, in any case and spacing. "!" is short for "not ".
// Its error is a mistake that shows the right form.
func parseCondition(text string) (Condition, error) {
	if len(text) > maxText {
		return Condition{}, feature.Mistakef("A condition has at most %d characters.", maxText)
	}
	var c Condition
	rest := signs.Replace(typing.Plain(text))
	if prefix := negation.FindString(rest); prefix != "" {
		c.not, rest = true, rest[len(prefix):]
	}
	if m := roomForm.FindStringSubmatch(rest); m != nil {
		return parseAboutRoom(c.not, m[1], m[2])
	}
	c.kind = strings.ToLower(rest[:strings.IndexAny(rest+" ", " :<>=")])
	k, known := kinds[c.kind]
	if !known {
		return Condition{}, feature.Mistakef("%s is no condition. There are: %s.", feature.Quote(text), strings.Join(slices.Sorted(maps.Keys(kinds)), ", "))
	}
	m := form.FindStringSubmatch(rest)
	if m == nil || !k.name.allows(m[2]) || !k.detail.allows(m[3]) || !k.relation.allows(m[4]) || !isName(m[2]) || !isName(m[3]) {
		return Condition{}, feature.Mistakef("I can't read the condition %s. Write it like %s.", feature.Quote(text), k.example)
	}
	c.name, c.detail, c.relation = m[2], m[3], m[4]
	if c.relation != "" {
		var err error
		if c.number, err = strconv.ParseInt(m[5], 10, 64); err != nil || c.number < k.least || c.number > k.most {
			return Condition{}, feature.Mistakef("The number in %s must be from %d to %d.", feature.Quote(text), k.least, k.most)
		}
	}
	return c, nil
}

// isName keeps a list, such as "Kneel, Hogtied", from being read as one name
// that nobody has, which a negation would then let everyone past.
func isName(s string) bool { return !strings.ContainsAny(s, " ,;|&") }

// String returns the text form.
func (c Condition) String() string {
	text := c.kind
	if c.not {
		text = "not " + text
	}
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

// MarshalText returns the text form.
func (c Condition) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText reads the text form.
func (c *Condition) UnmarshalText(text []byte) (err error) {
	*c, err = parseCondition(string(text))
	return err
}
