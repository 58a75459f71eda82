package world

import (
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/appearance"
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

func (r Answer) String() string { return [...]string{"unknown", "no", "yes"}[r] }

func answerOf(holds bool) Answer {
	if holds {
		return Yes
	}
	return No
}

// A Subject is a member, and what is known about them. Without Credits, a
// condition on them is Unknown.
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
}

func (s Subject) character() *bc.Character { return s.Room.Member(s.Member).Character }

// Decide answers c. Nothing is known about a member who is not in the room.
func (c Condition) Decide(s Subject) Answer {
	k, valid := kinds[c.kind]
	if !valid || s.Room == nil || !k.aboutRoom && s.Room.Member(s.Member) == nil {
		return Unknown
	}
	r := k.decide(c, s)
	if r == Unknown || !c.not {
		return r
	}
	return answerOf(r == No)
}

// Decide returns No if any condition is No, or else Unknown if any is that.
func (a Conditions) Decide(s Subject) Answer {
	all := Yes
	for _, c := range a {
		if r := c.Decide(s); r == No {
			return No
		} else if r == Unknown {
			all = Unknown
		}
	}
	return all
}

var kinds = map[string]kind{
	"admin":      {example: "admin", decide: func(_ Condition, s Subject) Answer { return answerOf(s.Room.IsAdmin(s.Member)) }},
	"owner":      {example: "owner", decide: func(_ Condition, s Subject) Answer { return answerOf(s.character().HasOwner()) }},
	"lover":      {example: "lover", decide: func(_ Condition, s Subject) Answer { return answerOf(s.character().HasLover()) }},
	"group":      {example: "group:vip", name: must, decide: group},
	"title":      {example: "title:Mistress", name: must, decide: title},
	"pose":       {example: "pose:Kneel", name: must, known: Condition.isPose, decide: pose},
	"reputation": {example: "reputation:Dominant>=50", name: must, relation: must, least: -100, most: 100, decide: reputation},
	"arousal":    {example: "arousal<30", relation: must, most: 100, decide: arousal},
	"credits":    {example: "credits>=10", relation: must, most: events.MaxCredits, decide: credits},
	"expression": {example: "expression:Eyes/Closed", name: must, detail: must, known: Condition.inCatalog, decide: anyItem(shows)},
	"wears":      {example: "wears:Hat or wears:Hat/Beret1", name: must, detail: may, known: Condition.inCatalog, decide: anyItem(named)},
	"lock":       {example: "lock or lock:ItemArms", name: may, known: Condition.inCatalog, decide: anyItem(locked)},
	"timer":      {example: "timer or timer:ItemArms", name: may, known: Condition.inCatalog, decide: anyItem(timed)},
	"occupied":   {example: "occupied:vault", aboutRoom: true, decide: occupied},
	"open":       {example: "open:gate", aboutRoom: true, decide: doorOpen},
	"time":       {example: "time:22:00-06:00", aboutRoom: true, decide: timeOfDay},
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
func anyItem(test func(Condition, bc.Item) bool) func(Condition, Subject) Answer {
	return func(c Condition, s Subject) Answer {
		worn := s.character().Appearance
		if len(worn) == 0 {
			return Unknown
		}
		if slices.ContainsFunc(worn, func(i bc.Item) bool { return (c.name == "" || c.names(i.Group)) && test(c, i) }) {
			return Yes
		} else if !c.inCatalog(s.Definitions.Assets()) {
			return Unknown // or its negation would let everyone through
		}
		return No
	}
}

func (c Condition) inCatalog(assets *appearance.Facts) bool {
	var err error
	if c.kind == "wears" && c.detail != "" {
		_, err = assets.Asset(c.name, c.detail)
	} else if c.name != "" {
		_, err = assets.Group(c.name)
	}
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
	s := Subject{Room: ctx.Room(), Member: n, Definitions: ctx.Definitions(), Now: ctx.Now(), Ours: ctx.Ours}
	if !credits {
		then(s)
		return
	}
	ctx.Balance(n, func(b events.Balance) {
		s.Room, s.Definitions, s.Credits = ctx.Room(), ctx.Definitions(), &b.Available
		then(s)
	})
}
