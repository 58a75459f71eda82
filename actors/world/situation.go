package world

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/typing"
)

// This file has the conditions that ask about a room, and not about a member.

var (
	roomForm  = regexp.MustCompile(`^(?i)(occupied|empty|open|time)\b ?:? ?(.*)$`)
	hoursForm = regexp.MustCompile(`^([01]?\d|2[0-4])(?:[:.]([0-5]\d))? ?[-–] ?([01]?\d|2[0-4])(?:[:.]([0-5]\d))?$`)
)

// parseAboutRoom reads the two halves of a condition that has roomForm.
func parseAboutRoom(word, value string) (Condition, error) {
	c := Condition{kind: kindByWord[word], name: value}
	if word == "empty" {
		c.not, c.kind = true, kindByWord["occupied"]
	}
	if word != "time" {
		if !typing.IsKey(value) {
			return Condition{}, feature.Mistakef("%s is no key. Write the condition like %s.", feature.Quote(value), kindByWord[word].usage)
		}
		return c, nil
	}
	h := hoursForm.FindStringSubmatch(value)
	if h == nil || clock(h[1], h[2]) == clock(h[3], h[4]) {
		return Condition{}, feature.Mistakef("Write two different times of day in UTC, like time:22:00-06:00.")
	}
	c.name = clock(h[1], h[2]) + "-" + clock(h[3], h[4])
	return c, nil
}

// clock returns a time of day as "06:30", in which form times sort as text.
func clock(hour, minute string) string {
	h, _ := strconv.Atoi(hour)
	m, _ := strconv.Atoi(minute) // left out, it counts 0
	return fmt.Sprintf("%02d:%02d", h%24, m)
}

func timeOfDay(c Condition, s Subject) Answer {
	if s.Now.IsZero() {
		return Unknown
	}
	from, until, _ := strings.Cut(c.name, "-")
	now := s.Now.UTC().Format("15:04")
	if from < until {
		return answerOf(from <= now && now < until)
	}
	return answerOf(from <= now || now < until)
}

func doorOpen(c Condition, s Subject) Answer {
	d, missing := feature.Get[Door](s.Definitions, c.name)
	_, open, err := d.Objects(s.Definitions.Facts())
	if missing != nil || err != nil {
		return Unknown
	}
	return answerOf(s.Room.Map.Cell(d.At()).Object == open)
}

func occupied(c Condition, s Subject) Answer {
	c.relation, c.number = ">", 0
	return count(c, s)
}

func count(c Condition, s Subject) Answer {
	l, exists := locationOf(s.Definitions, c.name)
	if !exists {
		return Unknown
	}
	var n int64
	for _, m := range s.Room.Members {
		if l.holds(m) && s.isVisitor(m) {
			n++
		}
	}
	return c.compare(n)
}

func locationOf(in feature.Definitions, key string) (Location, bool) {
	found, _ := in.Find("location", key)
	l, ok := found.(Location)
	return l, ok
}

func checkLocation(c Condition, in feature.Definitions) error {
	if _, exists := locationOf(in, c.name); !exists {
		return feature.Refuse("unknown_location", "Not found: no location has the key %s.%s", feature.Quote(c.name), didYouMean(c.name, keysOf(in, "location"), feature.Text{}))
	}
	return nil
}

func (l Location) holds(m *bc.Member) bool {
	return m.Placed && !l.Disabled && l.Region.Contains(m.Tile)
}

// isVisitor reports whether m is not one of the town's own accounts.
func (s Subject) isVisitor(m *bc.Member) bool {
	return m.Number != s.Room.Self && (s.Ours == nil || !s.Ours(m.Number))
}

// HoldForAnyone reports whether a is known to hold in the room of s, whose Member it ignores.
// The conditions about a member must hold for one and the same, who is also in each
// location that has to be occupied. Balances may be nil if they are not known.
func (a Conditions) HoldForAnyone(s Subject, balances map[bc.MemberNumber]events.Balance) bool {
	if s.Room == nil {
		return len(a) == 0
	}
	// What is about the room is decided once, so that a chance doesn't grow with the crowd.
	var personal Conditions
	suspects := slices.DeleteFunc(slices.Clone(s.Room.Members), func(m *bc.Member) bool { return !s.isVisitor(m) })
	for _, c := range a {
		switch {
		case c.needsMember(s.Definitions):
			personal = append(personal, c)
		case c.Decide(s) != Yes:
			return false
		case c.is("occupied") && !c.not:
			l, _ := locationOf(s.Definitions, c.name) // it exists, since c holds
			suspects = slices.DeleteFunc(suspects, func(m *bc.Member) bool { return !l.holds(m) })
		}
	}
	return personal == nil || slices.ContainsFunc(suspects, func(m *bc.Member) bool {
		s.Member, s.Credits = m.Number, nil
		if balances != nil {
			s.Credits = new(balances[m.Number].Available)
		}
		return personal.Decide(s) == Yes
	})
}
