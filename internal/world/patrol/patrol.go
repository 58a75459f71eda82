// Package patrol is a room's patrols and exits: their definitions, their events
// and their fold, whether one can be walked, and where it leads next. It is pure;
// the feature "patrols" has the helpers walk them.
package patrol

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/veratown-bot/veratown/internal/typing"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/internal/world/condition"
	"github.com/veratown-bot/veratown/internal/world/place"
	"github.com/veratown-bot/veratown/internal/world/rule"
)

// The limits of one room, and of one patrol.
const (
	MaxPatrols    = 20
	MaxExits      = 20
	MaxWaypoints  = 32
	MaxInterrupts = 8
	MaxPriority   = 100
)

const (
	// A client reports its own tile twice a second, and a helper is no faster.
	minPace, defaultPace, maxPace = Span(500 * time.Millisecond), Span(time.Second), Span(time.Minute)
	defaultDwell                  = Span(10 * time.Second)
	minCooldown, defaultCooldown  = rule.Cooldown(5 * time.Second), rule.Cooldown(time.Minute)
	maxSay                        = 300
)

// A Patrol is a helper's round. It belongs to the helper's home room, for which
// the empty room key stands throughout.
type Patrol struct {
	Key       string     `json:"key"`
	Helper    string     `json:"helper"`
	Waypoints []Waypoint `json:"waypoints"`
	Order     Order      `json:"order,omitempty"`
	Repeat    Repeat     `json:"repeat,omitempty"`
	// Dwell is the stay at each waypoint that has none of its own.
	Dwell *Span `json:"dwell,omitempty"`
	// Pace is the time of a step, in each room that Paces leaves out.
	Pace  Span            `json:"pace,omitempty"`
	Paces map[string]Span `json:"paces,omitempty"`
	// Priority ranks one helper's patrols, the highest first.
	Priority   int         `json:"priority,omitempty"`
	Interrupts []Interrupt `json:"interrupts,omitempty"`
}

// A Waypoint has either tiles, of which any will do, or a location's key.
type Waypoint struct {
	Room     string      `json:"room,omitempty"`
	Tile     grid.Region `json:"tile,omitzero"`
	Location string      `json:"location,omitempty"`
	Dwell    *Span       `json:"dwell,omitempty"`
	If       Conditions  `json:"if,omitempty"`
}

// An Interrupt calls the helper to a location that a member has entered.
type Interrupt struct {
	Room     string `json:"room,omitempty"`
	Location string `json:"location"`
	Say      string `json:"say"`
	// If is about that member. Cooldown is the interrupt's, whoever enters.
	If       condition.All `json:"if,omitempty"`
	Cooldown rule.Cooldown `json:"cooldown,omitempty"`
}

// WithDefaults returns p with nothing left to a default, but its waypoints' dwell times.
func (p Patrol) WithDefaults() Patrol {
	p.Order, p.Repeat = cmp.Or(p.Order, InOrder), cmp.Or(p.Repeat, Loop)
	p.Dwell, p.Pace = cmp.Or(p.Dwell, new(defaultDwell)), cmp.Or(p.Pace, defaultPace)
	p.Interrupts = slices.Clone(p.Interrupts)
	for i := range p.Interrupts {
		p.Interrupts[i].Cooldown = p.Interrupts[i].Rest()
	}
	return p
}

// PaceIn returns the time of a step in a room.
func (p Patrol) PaceIn(room string) time.Duration {
	return time.Duration(cmp.Or(p.Paces[room], p.Pace, defaultPace))
}

// DwellAt returns the stay at w.
func (p Patrol) DwellAt(w Waypoint) time.Duration {
	return time.Duration(*cmp.Or(w.Dwell, p.Dwell, new(defaultDwell)))
}

// Rooms returns the keys of the rooms of p's waypoints and interrupts, and home, in order.
func (p Patrol) Rooms(home string) []string {
	keys := []string{home}
	for _, w := range p.Waypoints {
		keys = append(keys, cmp.Or(w.Room, home))
	}
	for _, in := range p.Interrupts {
		keys = append(keys, cmp.Or(in.Room, home))
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// Validate returns a mistake unless p makes sense by itself. [Survey.Check] holds it against the town.
func (p Patrol) Validate() error {
	if err := place.CheckKey(p.Key); err != nil {
		return err
	}
	switch {
	case p.Helper == "":
		return feature.Mistakef("The helper is missing.")
	case len(p.Waypoints) == 0 || len(p.Waypoints) > MaxWaypoints:
		return feature.Mistakef("A patrol has 1 to %d waypoints.", MaxWaypoints)
	case len(p.Interrupts) > MaxInterrupts:
		return feature.Mistakef("A patrol can have %d interrupts.", MaxInterrupts)
	case len(p.Paces) > MaxWaypoints:
		return feature.Mistakef("A patrol can have a pace for %d rooms.", MaxWaypoints)
	case p.Order == Random && p.Repeat == BackAndForth:
		return feature.Mistakef("A random patrol can't go back and forth. Choose loop or one-way.")
	case p.Priority < 0 || p.Priority > MaxPriority:
		return feature.Mistakef("A priority is from 0 to %d.", MaxPriority)
	}
	err := checkName(p.Helper)
	for _, room := range slices.Sorted(maps.Keys(p.Paces)) {
		err = cmp.Or(err, checkName(room), CheckPace(p.Paces[room]))
	}
	if err = cmp.Or(err, CheckPace(cmp.Or(p.Pace, defaultPace))); err != nil {
		return err
	}
	for i, w := range p.Waypoints {
		if err := w.validate(); err != nil {
			return feature.Mistakef("Waypoint %d: %v", i+1, err)
		}
	}
	for i, in := range p.Interrupts {
		if err := in.validate(); err != nil {
			return feature.Mistakef("Interrupt %d: %v", i+1, err)
		} else if slices.ContainsFunc(p.Interrupts[:i], in.SamePlace) {
			return feature.Mistakef("Location %s has two interrupts. Keep one.", in.Location)
		}
	}
	return nil
}

// CheckPace returns a mistake unless a step can take that long.
func CheckPace(pace Span) error {
	if pace < minPace || pace > maxPace {
		return feature.Mistakef("A pace is the time of one step, from %s to %s.", minPace, maxPace)
	}
	return nil
}

// checkName is loose, as the keys of rooms and helpers come from the configuration.
func checkName(key string) error {
	if len(key) > 100 || key != typing.Plain(key) || strings.Contains(key, "/") {
		return feature.Mistakef("%s is not the key of a room or a helper.", typing.Quote(key))
	}
	return nil
}

func (w Waypoint) validate() error {
	if (w.Tile.Len() == 0) == (w.Location == "") {
		return feature.Mistakef("Give either a tile or a location.")
	} else if w.Location != "" {
		if err := place.CheckKey(w.Location); err != nil {
			return err
		}
	}
	return cmp.Or(checkName(w.Room), w.If.validate())
}

func (in Interrupt) validate() error {
	switch n := utf8.RuneCountInString(in.Say); {
	case in.Location == "":
		return feature.Mistakef("The location is missing.")
	case n == 0 || n > maxSay || in.Say != typing.Plain(in.Say):
		return feature.Mistakef("What the helper says is one line of 1 to %d characters.", maxSay)
	case in.Rest() < minCooldown:
		return feature.Mistakef("The cooldown is at least %s.", minCooldown)
	}
	return cmp.Or(checkName(in.Room), place.CheckKey(in.Location), in.If.Validate())
}

// Rest returns the cooldown, or its default.
func (in Interrupt) Rest() rule.Cooldown { return cmp.Or(in.Cooldown, defaultCooldown) }

// Waypoint returns where the interrupt leads.
func (in Interrupt) Waypoint() Waypoint { return Waypoint{Room: in.Room, Location: in.Location} }

// SamePlace reports whether both watch one location.
func (in Interrupt) SamePlace(o Interrupt) bool { return in.Waypoint().SamePlace(o.Waypoint()) }

// SamePlace reports whether both lead to one place, whatever they do there.
func (w Waypoint) SamePlace(o Waypoint) bool {
	return w.Room == o.Room && w.Tile == o.Tile && w.Location == o.Location
}

// Place returns where w is, as a command would give it.
func (w Waypoint) Place() string {
	text := cmp.Or(w.Location, w.Tile.String())
	if w.Room != "" {
		text = w.Room + "/" + text
	}
	return text
}

// Line describes w in one line.
func (w Waypoint) Line() string {
	line := w.Place()
	if w.Dwell != nil {
		line += ", dwell " + w.Dwell.String()
	}
	if len(w.If) > 0 {
		line += ", if " + w.If.String()
	}
	return line
}

// Line describes in in one line.
func (in Interrupt) Line() string {
	line := fmt.Sprintf("%s: say %s, cooldown %s", in.Waypoint().Place(), typing.Quote(in.Say), in.Rest())
	if len(in.If) > 0 {
		line += ", if " + in.If.String()
	}
	return line
}

// Line describes p in one line, without its waypoints and interrupts.
func (p Patrol) Line() string {
	p = p.WithDefaults()
	count := fmt.Sprintf("%d waypoints", len(p.Waypoints))
	if len(p.Waypoints) == 1 {
		count = "1 waypoint"
	}
	var b strings.Builder
	fmt.Fprintf(&b, "%s for %s: %s, %s, %s, dwell %s, pace %s", p.Key, p.Helper, count, p.Order, p.Repeat, p.Dwell, p.Pace)
	for _, room := range slices.Sorted(maps.Keys(p.Paces)) {
		fmt.Fprintf(&b, ", in %s %s", room, p.Paces[room])
	}
	if p.Priority != 0 {
		fmt.Fprintf(&b, ", priority %d", p.Priority)
	}
	return b.String()
}

// An Exit leads from a tile of its room to a tile of another. It can be used only
// while that room has an exit back: so the admins of both have agreed.
type Exit struct {
	Key  string      `json:"key"`
	Tile grid.Region `json:"tile"`
	// To is a room's key, and Entry a tile there.
	To    string      `json:"to"`
	Entry grid.Region `json:"entry"`
}

// Validate returns a mistake unless e makes sense by itself.
func (e Exit) Validate() error {
	switch {
	case e.To == "":
		return feature.Mistakef("The room that it leads to is missing.")
	case e.Tile.Len() != 1 || e.Entry.Len() != 1:
		return feature.Mistakef("An exit needs one tile here and one entry tile there, such as xy:10,10.")
	}
	return cmp.Or(place.CheckKey(e.Key), checkName(e.To))
}

// Line describes e in one line.
func (e Exit) Line() string {
	return fmt.Sprintf("%s from %s to %s in %s", e.Key, first(e.Tile), e.EntryTile(), e.To)
}

// EntryTile returns the tile on which the helper appears.
func (e Exit) EntryTile() grid.Point { return first(e.Entry) }

func first(r grid.Region) grid.Point {
	for p := range r.All() {
		return p
	}
	return grid.Point{}
}
