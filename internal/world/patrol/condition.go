package patrol

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/internal/typing"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/world/condition"
	"github.com/veratown-bot/veratown/internal/world/place"
)

// A Condition is a question about a waypoint's room:
//
//	occupied:vault    open:gate    time:22:00-06:00
//
// or any of package condition's about a member there. "not " negates it, and
// "empty:" is short for "not occupied:". Times are in UTC.
type Condition struct {
	not  bool
	kind string
	// key is a location's or a door's; from and until are minutes of the day.
	key         string
	from, until int
	// member is the whole condition, if kind is "".
	member condition.Condition
}

var (
	ownForm   = regexp.MustCompile(`^(?i)(not[ :] ?|! ?)?(occupied|empty|open|time)\b ?:? ?(.*)$`)
	hoursForm = regexp.MustCompile(`^([01]?\d|2[0-4])(?:[:.]([0-5]\d))? ?[-–] ?([01]?\d|2[0-4])(?:[:.]([0-5]\d))?$`)
)

const minutesADay = 24 * 60

// ParseCondition reads the text form, in any case and spacing.
func ParseCondition(text string) (Condition, error) {
	m := ownForm.FindStringSubmatch(typing.Plain(text))
	if m == nil {
		c, err := condition.Parse(text)
		if err != nil {
			return Condition{}, feature.Mistakef("%v A waypoint also takes occupied:<location>, empty:<location>, open:<door> and time:22:00-06:00.", err)
		}
		return Condition{member: c}, nil
	}
	c := Condition{not: m[1] != "", kind: strings.ToLower(m[2])}
	if c.kind == "empty" {
		c.not, c.kind = !c.not, "occupied"
	}
	if c.kind != "time" {
		c.key = m[3]
		return c, place.CheckKey(c.key)
	}
	if h := hoursForm.FindStringSubmatch(m[3]); h != nil {
		c.from, c.until = minuteOf(h[1], h[2]), minuteOf(h[3], h[4])
	}
	if c.from == c.until {
		return c, feature.Mistakef("Write two different times of day in UTC, like time:22:00-06:00.")
	}
	return c, nil
}

func minuteOf(hour, minute string) int {
	h, _ := strconv.Atoi(hour)
	m, _ := strconv.Atoi(minute) // left out, it counts 0
	return (h*60 + m) % minutesADay
}

// Negated returns the opposite of c.
func (c Condition) Negated() Condition {
	if c.kind == "" {
		c.member, _ = condition.Option("unless:" + c.member.String()) // it reads its own form
	} else {
		c.not = !c.not
	}
	return c
}

// String returns the text form.
func (c Condition) String() string {
	text := c.kind + ":" + c.key
	switch c.kind {
	case "":
		return c.member.String()
	case "time":
		text += fmt.Sprintf("%02d:%02d-%02d:%02d", c.from/60, c.from%60, c.until/60, c.until%60)
	}
	if c.not {
		text = "not " + text
	}
	return text
}

// MarshalText returns the text form.
func (c Condition) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText is [ParseCondition].
func (c *Condition) UnmarshalText(text []byte) (err error) {
	*c, err = ParseCondition(string(text))
	return err
}

// Conditions must all hold. Those about a member must hold for one and the same
// member, who is also in each location that has to be occupied.
type Conditions []Condition

func (cs Conditions) validate() error {
	if len(cs) > condition.Max {
		return feature.Mistakef("There can be %d conditions at most.", condition.Max)
	}
	return cs.OfMember().Validate()
}

func (cs Conditions) String() string {
	texts := make([]string, len(cs))
	for i, c := range cs {
		texts[i] = c.String()
	}
	return strings.Join(texts, " and ")
}

// OfMember returns those that are about a member.
func (cs Conditions) OfMember() (all condition.All) {
	for _, c := range cs {
		if c.kind == "" {
			all = append(all, c.member)
		}
	}
	return all
}

// A Moment is a room as conditions see it.
type Moment struct {
	Site *Site
	Now  time.Time
	// Members leaves out the town's own accounts.
	Members []condition.Subject
	// Room is the newest value, or nil. Nothing holds in a room that is out of sight.
	Room *bc.Room
}

// Hold reports whether all of cs are known to hold.
func (cs Conditions) Hold(m Moment) bool {
	if len(cs) > 0 && (m.Room == nil || m.Site == nil) {
		return false
	}
	suspects := slices.Clone(m.Members)
	for _, c := range cs {
		holds := false
		switch c.kind {
		case "":
			continue
		case "occupied":
			outside := func(s condition.Subject) bool {
				l := m.Site.Places.Locations[c.key]
				at, placed := m.Room.Tile(s.Member)
				return !placed || l.Disabled || !l.Region.Contains(at)
			}
			if holds = slices.ContainsFunc(m.Members, func(s condition.Subject) bool { return !outside(s) }); !c.not {
				suspects = slices.DeleteFunc(suspects, outside)
			}
		case "open":
			d, known := m.Site.Doors.Doors[c.key]
			_, open, err := d.Objects(m.Site.Facts)
			holds = known && err == nil && m.Room.Map.Cell(d.At()).Object == open
		case "time":
			since := func(minute int) int { return (minute - c.from + minutesADay) % minutesADay }
			holds = since(m.Now.UTC().Hour()*60+m.Now.UTC().Minute()) < since(c.until)
		}
		if holds == c.not {
			return false
		}
	}
	all := cs.OfMember()
	return all == nil || slices.ContainsFunc(suspects, func(s condition.Subject) bool { return all.Decide(s) == condition.Yes })
}
