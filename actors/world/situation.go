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
func parseAboutRoom(not bool, word, value string) (Condition, error) {
	c := Condition{not: not, kind: strings.ToLower(word), name: value}
	if c.kind == "empty" {
		c.not, c.kind = !not, "occupied"
	}
	if c.kind != "time" {
		if !typing.IsKey(value) {
			return Condition{}, feature.Mistakef("%s is no key. Write the condition like %s.", feature.Quote(value), kinds[c.kind].example)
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
	l, err := feature.Get[Location](s.Definitions, c.name)
	if err != nil {
		return Unknown
	}
	return answerOf(slices.ContainsFunc(s.visitors(), func(n bc.MemberNumber) bool { return l.holds(s.Room, n) }))
}

func (l Location) holds(room *bc.Room, n bc.MemberNumber) bool {
	at, placed := room.Tile(n)
	return placed && !l.Disabled && l.Region.Contains(at)
}

// visitors returns the members in the room, without the town's own accounts.
func (s Subject) visitors() (all []bc.MemberNumber) {
	for _, m := range s.Room.Members {
		if m.Number != s.Room.Self && (s.Ours == nil || !s.Ours(m.Number)) {
			all = append(all, m.Number)
		}
	}
	return all
}

// HoldForAnyone reports whether a is known to hold in the room of s, whose Member it ignores.
// The conditions about a member must hold for one and the same, who is also in each
// location that has to be occupied. Balances may be nil if they are not known.
func (a Conditions) HoldForAnyone(s Subject, balances map[bc.MemberNumber]events.Balance) bool {
	if s.Room == nil || !slices.ContainsFunc(a, func(c Condition) bool { return !kinds[c.kind].aboutRoom }) {
		return a.Decide(s) == Yes
	}
	suspects := s.visitors()
	for _, c := range a {
		if c.kind == "occupied" && !c.not {
			l, _ := feature.Get[Location](s.Definitions, c.name) // a missing one holds nobody
			suspects = slices.DeleteFunc(suspects, func(n bc.MemberNumber) bool { return !l.holds(s.Room, n) })
		}
	}
	return slices.ContainsFunc(suspects, func(n bc.MemberNumber) bool {
		s.Member, s.Credits = n, nil
		if balances != nil {
			s.Credits = new(balances[n].Available)
		}
		return a.Decide(s) == Yes
	})
}
