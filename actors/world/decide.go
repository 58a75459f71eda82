package world

import (
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/appearance"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

// An Answer answers a condition. Only Yes may let anything happen.
type Answer int

// The three answers. Negation leaves Unknown as it is.
const (
	Unknown Answer = iota
	No
	Yes
)

func (r Answer) String() string { return r.Text().String() }

// Text returns the answer's word.
func (r Answer) Text() feature.Text {
	return [...]feature.Text{feature.Textf("unknown"), feature.Textf("no"), feature.Textf("yes")}[r]
}

func answerOf(holds bool) Answer {
	if holds {
		return Yes
	}
	return No
}

// A Subject is a member, and what is known about them. A condition is Unknown
// if it needs a field that is not set.
type Subject struct {
	Room   *bc.Room
	Member bc.MemberNumber
	// Definitions are those of the member's room.
	Definitions feature.Definitions
	// Credits are those available.
	Credits *int64
	// Now is needed for a time of day. Ours, if set, tells the accounts that occupy no location.
	Now  time.Time
	Ours func(bc.MemberNumber) bool
	// Variable, Consent and Random are like those of a [feature.Context].
	Variable func(key string, n bc.MemberNumber) (value string, ok bool)
	Consent  func(bc.MemberNumber) (allows, dressed bool)
	Random   func(n int) int
}

// SubjectOf returns all that is known of member n but their credits. Like ctx, it may be
// used only while the town is calling the feature.
func SubjectOf(ctx feature.Context, n bc.MemberNumber) Subject {
	return Subject{
		Room: ctx.Room(), Member: n, Definitions: ctx.Definitions(), Now: ctx.Now(),
		Ours: ctx.Ours, Variable: ctx.Variable, Consent: ctx.Consent, Random: ctx.Random,
	}
}

func (s Subject) character() *bc.Character { return s.Room.Member(s.Member).Character }

// Decide answers c. Of a member who is not in the room, only the variables are known.
func (c Condition) Decide(s Subject) Answer {
	k := c.kind
	if k == nil || s.Room == nil || !k.aboutRoom && k != comparison && s.Room.Member(s.Member) == nil {
		return Unknown
	}
	r := k.decide(c, s)
	if r == Unknown || !c.not {
		return r
	}
	return answerOf(r == No)
}

// Decide returns No if any condition is No, or else Unknown if any is that. A list about a member
// never holds for one who is not in the room, although their variables outlast their visit.
func (a Conditions) Decide(s Subject) Answer {
	all := Yes
	for _, c := range a {
		if r := c.Decide(s); r == No {
			return No
		} else if r == Unknown {
			all = Unknown
		}
	}
	if all == Yes && s.Member != 0 && s.Room.Member(s.Member) == nil && a.NeedsMember(s.Definitions) {
		return Unknown
	}
	return all
}

func admin(_ Condition, s Subject) Answer { return answerOf(s.Room.IsAdmin(s.Member)) }
func owner(_ Condition, s Subject) Answer { return answerOf(s.character().HasOwner()) }
func lover(_ Condition, s Subject) Answer { return answerOf(s.character().HasLover()) }

func consents(_ Condition, s Subject) Answer {
	if s.Consent == nil {
		return Unknown
	}
	allows, _ := s.Consent(s.Member)
	return answerOf(allows)
}

func inLocation(c Condition, s Subject) Answer {
	if l, exists := locationOf(s.Definitions, c.name); exists {
		return answerOf(l.holds(s.Room.Member(s.Member)))
	}
	return Unknown
}

func readMapKey(c *Condition) error {
	var key grid.Keys
	if err := key.UnmarshalText([]byte(c.name)); err != nil {
		hint := didYouMean(c.name, []string{grid.Bronze.String(), grid.Silver.String(), grid.Gold.String()}, feature.Text{})
		return feature.Mistakef("Bad condition: %v.%s", err, hint)
	}
	c.name, c.number = key.String(), int64(key)
	return nil
}

// hasMapKey answers Unknown until the member has reported a tile, since their keys come with that.
func hasMapKey(c Condition, s Subject) Answer {
	if m := s.Room.Member(s.Member); m.Placed {
		return answerOf(m.Keys&grid.Keys(c.number) != 0)
	}
	return Unknown
}

func group(c Condition, s Subject) Answer {
	if is, exists := inGroup(s.Definitions, c.name, s.Member); exists {
		return answerOf(is)
	}
	return Unknown
}

func title(c Condition, s Subject) Answer { return answerOf(c.names(s.character().Title)) }

func pose(c Condition, s Subject) Answer {
	return answerOf(slices.ContainsFunc(s.character().ActivePose, c.names))
}

// reputation counts one that is not listed as 0, as the game does.
func reputation(c Condition, s Subject) Answer {
	for _, r := range s.character().Reputation {
		if c.names(r.Type) {
			return c.compare(int64(r.Value))
		}
	}
	return c.compare(0)
}

func arousal(c Condition, s Subject) Answer {
	meter := s.character().ArousalSettings
	if len(meter.Raw) == 0 && meter.Progress == 0 || gjson.GetBytes(meter.Raw, "Active").Str == "Inactive" {
		return Unknown
	}
	return c.compare(int64(s.character().Arousal()))
}

func credits(c Condition, s Subject) Answer {
	if s.Credits == nil {
		return Unknown
	}
	return c.compare(*s.Credits)
}

// anyItem asks whether an item passes test, in the condition's group if it names
// one. Every character has a body, so no items at all means that none were told.
func anyItem(test func(Condition, bc.Item) bool, known func(Condition, *appearance.Facts) bool) func(Condition, Subject) Answer {
	return func(c Condition, s Subject) Answer {
		worn := s.character().Appearance
		if len(worn) == 0 {
			return Unknown
		}
		if slices.ContainsFunc(worn, func(i bc.Item) bool { return (c.name == "" || c.names(i.Group)) && test(c, i) }) {
			return Yes
		} else if !known(c, s.Definitions.Assets()) {
			return Unknown // or its negation would let everyone through
		}
		return No
	}
}

// inGame returns the check that refuses a name which the game lacks.
func inGame(known func(Condition, *appearance.Facts) bool) func(Condition, feature.Definitions) error {
	return func(c Condition, in feature.Definitions) error {
		if !known(c, in.Assets()) {
			return feature.Mistakef("The game has nothing of the name in %s.", feature.Quote(c.String()))
		}
		return nil
	}
}

func (c Condition) isGroup(assets *appearance.Facts) bool {
	if c.name == "" {
		return true
	}
	_, err := assets.Group(c.name)
	return err == nil
}

func (c Condition) isItem(assets *appearance.Facts) bool {
	if c.detail == "" {
		return c.isGroup(assets)
	}
	_, err := assets.Asset(c.name, c.detail)
	return err == nil
}

func (c Condition) isPose(assets *appearance.Facts) bool { return assets.HasPose(c.name) }

func shows(c Condition, i bc.Item) bool { return strings.EqualFold(c.detail, i.Expression()) }

func named(c Condition, i bc.Item) bool {
	return i.Name != "" && (c.detail == "" || strings.EqualFold(c.detail, i.Name))
}

func locked(_ Condition, i bc.Item) bool { return gjson.GetBytes(i.Property, "LockedBy").Str != "" }
func timed(_ Condition, i bc.Item) bool  { return gjson.GetBytes(i.Property, "RemoveTimer").Num > 0 }

func (c Condition) names(s string) bool { return strings.EqualFold(c.name, s) }

func (c Condition) compare(n int64) Answer {
	if c.relation == "!=" {
		return answerOf(n != c.number)
	}
	sign := "="
	if n < c.number {
		sign = "<"
	} else if n > c.number {
		sign = ">"
	}
	return answerOf(strings.Contains(c.relation, sign))
}

// Examine hands then what conditions can know about member n. Only if credits is set is
// the wallet asked; either way, nothing else reaches the feature in between.
func Examine(ctx feature.Context, n bc.MemberNumber, credits bool, then func(Subject)) {
	s := SubjectOf(ctx, n)
	if !credits {
		then(s)
		return
	}
	ctx.Balance(n, func(b events.Balance) {
		s.Room, s.Definitions, s.Credits = ctx.Room(), ctx.Definitions(), &b.Available
		then(s)
	})
}
