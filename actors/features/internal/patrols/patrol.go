package patrols

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/internal/typing"
)

// The limits of one room, and of one patrol.
const (
	maxPatrols    = 20
	maxExits      = 20
	maxWaypoints  = 32
	maxInterrupts = 8
	maxPriority   = 100
)

const (
	// A client reports its own tile twice a second, and a helper is no faster.
	minPace, maxPace                          = feature.Duration(500 * time.Millisecond), feature.Duration(time.Minute)
	maxDwell                                  = feature.Duration(24 * time.Hour)
	minCooldown, defaultCooldown, maxCooldown = feature.Duration(5 * time.Second), feature.Duration(time.Minute), 365 * maxDwell
	maxSay                                    = 300
)

var (
	defaultPace  = feature.Seconds{Duration: feature.Duration(time.Second)}
	defaultDwell = feature.Seconds{Duration: feature.Duration(10 * time.Second)}
)

// A Patrol is a helper's round. It belongs to the helper's home room, for which
// the empty room key stands throughout.
type Patrol struct {
	Key       string     `json:"key"`
	Helper    string     `json:"helper" form:"helper" help:"Who walks it."`
	Waypoints []Waypoint `json:"waypoints" help:"Its stops. Each has a tile or a location."`
	Order     Order      `json:"order,omitempty" choices:"in-order random" default:"in-order" help:"How the next stop is chosen."`
	Repeat    Repeat     `json:"repeat,omitempty" choices:"loop back-and-forth one-way" default:"loop" help:"What follows the last stop."`
	// Dwell is the stay at each waypoint that has none of its own.
	Dwell *feature.Seconds `json:"dwell,omitempty" title:"Stay" default:"10s" help:"How long it stays at a stop that has no time of its own."`
	// Pace is the time of a step, in each room that Paces leaves out.
	Pace  feature.Seconds            `json:"pace,omitzero" default:"1s" help:"The time of one step."`
	Paces map[string]feature.Seconds `json:"paces,omitempty" title:"Paces in other rooms" help:"The time of one step, under a room's key."`
	// Priority ranks one helper's patrols, the highest first.
	Priority   int         `json:"priority,omitempty" max:"100" help:"Of one helper's patrols, the highest goes first."`
	Interrupts []Interrupt `json:"interrupts,omitempty" help:"Locations that call the helper when a member enters."`
	Disabled   bool        `json:"disabled,omitempty"`
}

// A Waypoint has either tiles, of which any will do, or a location's key.
type Waypoint struct {
	Room     string           `json:"room,omitempty" form:"room" help:"Leave it out for the patrol's own room."`
	Tile     grid.Region      `json:"tile,omitzero" form:"tile" help:"Where it stops. Give this or a location."`
	Location string           `json:"location,omitempty" form:"key:location" help:"Any of its tiles will do."`
	Dwell    *feature.Seconds `json:"dwell,omitempty" title:"Stay" help:"How long it stays here."`
	If       world.Conditions `json:"if,omitempty" title:"Only if" help:"Otherwise this stop is skipped."`
}

// An Interrupt calls the helper to a location that a member has entered.
type Interrupt struct {
	Room     string `json:"room,omitempty" form:"room" help:"Leave it out for the patrol's own room."`
	Location string `json:"location" form:"key:location" help:"Entering it calls the helper."`
	Say      string `json:"say" help:"What the helper says there."`
	// If is about that member. Cooldown is the interrupt's, whoever enters.
	If       world.Conditions `json:"if,omitempty" title:"Only if" help:"What must hold for the member who enters."`
	Cooldown feature.Duration `json:"cooldown,omitempty" default:"1m" help:"The least time between two calls."`
}

func (Patrol) Kind() string { return "patrol" }

// Tidy puts what the helper says on one line.
func (p Patrol) Tidy() feature.Definition {
	p.Interrupts = slices.Clone(p.Interrupts)
	for i := range p.Interrupts {
		p.Interrupts[i].Say = feature.Plain(p.Interrupts[i].Say)
	}
	return p
}

// Meaning fills in the defaults.
func (p Patrol) Meaning() feature.Definition { return p.WithDefaults() }

// stops returns the places of p's waypoints, and then of its interrupts.
func (p Patrol) stops() []Waypoint {
	all := slices.Clone(p.Waypoints)
	for _, in := range p.Interrupts {
		all = append(all, in.Waypoint())
	}
	return all
}

// References returns what p names in its own room.
func (p Patrol) References() (all []feature.Reference) {
	for _, w := range p.stops() {
		if w.Room == "" {
			all = append(all, w.references()...)
		}
	}
	return all
}

func (w Waypoint) references() (all []feature.Reference) {
	if w.Location != "" {
		all = append(all, feature.Reference{Kind: "location", Key: w.Location})
	}
	for _, r := range w.If.References() {
		if r.Kind == "group" {
			r.Need = feature.Needed
		}
		all = append(all, r)
	}
	return all
}

// Check holds p to what its own room's definitions can tell. The maps and the other
// rooms are known only to the running town: see [survey.Check].
func (p Patrol) Check(in feature.Definitions) error {
	exits := slices.Collect(feature.All[Exit](in))
	for i, w := range p.Waypoints {
		leaves := i > 0 && p.Waypoints[i-1].Room == "" && p.Order != Random
		if w.Room != "" && (exits == nil || leaves && !slices.ContainsFunc(exits, func(e Exit) bool { return e.To == w.Room })) {
			return feature.At("waypoints/"+strconv.Itoa(i)+"/room", faultf(`Waypoint %d: no exit leads to room %s. Add one, or leave "room" out for the patrol's own room.`, i+1, w.Room))
		}
	}
	for i, w := range p.stops() {
		known, path := w.If, "waypoints/"+strconv.Itoa(i)
		if i >= len(p.Waypoints) {
			path = "interrupts/" + strconv.Itoa(i-len(p.Waypoints))
		}
		if w.Room != "" {
			known = naming(w.If, false) // that room's definitions can't be looked up here
		}
		if err := known.Check(in); err != nil {
			return feature.At(path+"/if", err)
		}
	}
	return nil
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
	return time.Duration(cmp.Or(p.Paces[room], p.Pace, defaultPace).Duration)
}

// DwellAt returns the stay at w.
func (p Patrol) DwellAt(w Waypoint) time.Duration {
	return time.Duration(cmp.Or(w.Dwell, p.Dwell, &defaultDwell).Duration)
}

// Rooms returns the keys of the rooms of p's waypoints and interrupts, and home, in order.
func (p Patrol) Rooms(home string) []string {
	keys := []string{home}
	for _, w := range p.stops() {
		keys = append(keys, cmp.Or(w.Room, home))
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// Validate returns a mistake unless p makes sense by itself.
func (p Patrol) Validate() error {
	switch {
	case p.Helper == "":
		return feature.At("helper", feature.Mistakef("The helper is missing."))
	case len(p.Waypoints) == 0 || len(p.Waypoints) > maxWaypoints:
		return feature.At("waypoints", feature.Mistakef("A patrol has 1 to %d waypoints.", maxWaypoints))
	case len(p.Interrupts) > maxInterrupts:
		return feature.At("interrupts", feature.Mistakef("A patrol can have %d interrupts.", maxInterrupts))
	case len(p.Paces) > maxWaypoints:
		return feature.At("paces", feature.Mistakef("A patrol can have a pace for %d rooms.", maxWaypoints))
	case p.Order == Random && p.Repeat == BackAndForth:
		return feature.At("repeat", feature.Mistakef("A random patrol can't go back and forth. Choose loop or one-way."))
	case p.Priority < 0 || p.Priority > maxPriority:
		return feature.At("priority", feature.Mistakef("A priority is from 0 to %d.", maxPriority))
	}
	err := cmp.Or(feature.At("helper", checkName(p.Helper)), feature.At("dwell", checkDwell(p.Dwell)))
	for _, room := range slices.Sorted(maps.Keys(p.Paces)) {
		err = cmp.Or(err, feature.At("paces", cmp.Or(checkName(room), checkPace(p.Paces[room]))))
	}
	if err = cmp.Or(err, feature.At("pace", checkPace(cmp.Or(p.Pace, defaultPace)))); err != nil {
		return err
	}
	for i, w := range p.Waypoints {
		if err := w.validate(); err != nil {
			return feature.At("waypoints/"+strconv.Itoa(i), feature.Mistakef("Waypoint %d: %v", i+1, err))
		}
	}
	for i, in := range p.Interrupts {
		if err := in.validate(); err != nil {
			return feature.At("interrupts/"+strconv.Itoa(i), feature.Mistakef("Interrupt %d: %v", i+1, err))
		} else if slices.ContainsFunc(p.Interrupts[:i], in.SamePlace) {
			return feature.At("interrupts/"+strconv.Itoa(i), feature.Mistakef("Location %s has two interrupts. Keep one.", in.Location))
		}
	}
	return nil
}

// checkPace returns a mistake unless a step can take that long.
func checkPace(pace feature.Seconds) error {
	if pace.Duration < minPace || pace.Duration > maxPace {
		return feature.Mistakef("A pace is the time of one step, from %s to %s.", minPace, maxPace)
	}
	return nil
}

func checkDwell(dwell *feature.Seconds) error {
	if dwell != nil && (dwell.Duration > maxDwell || time.Duration(dwell.Duration)%time.Millisecond != 0) {
		return feature.Mistakef("A dwell time is up to 24h, in whole milliseconds.")
	}
	return nil
}

// checkName is loose, as the keys of rooms and helpers come from the configuration.
func checkName(key string) error {
	if len(key) > 100 || key != feature.Plain(key) || strings.Contains(key, "/") {
		return feature.Mistakef("%s is not the key of a room or a helper.", feature.Quote(key))
	}
	return nil
}

func (w Waypoint) validate() error {
	if (w.Tile.Len() == 0) == (w.Location == "") {
		return feature.Mistakef("Give either a tile or a location.")
	} else if w.Location != "" && !typing.IsKey(w.Location) {
		return feature.Mistakef("%s is not the key of a location.", feature.Quote(w.Location))
	}
	return cmp.Or(checkName(w.Room), checkDwell(w.Dwell), w.If.Validate())
}

func (in Interrupt) validate() error {
	switch n := utf8.RuneCountInString(in.Say); {
	case in.Location == "":
		return feature.Mistakef("The location is missing.")
	case n == 0 || n > maxSay:
		return feature.Mistakef("What the helper says is one line of 1 to %d characters.", maxSay)
	case in.Rest() < minCooldown || in.Rest() > maxCooldown:
		return feature.Mistakef("The cooldown is at least %s, and at most %s.", minCooldown, maxCooldown)
	}
	return in.Waypoint().validate()
}

// Rest returns the cooldown, or its default.
func (in Interrupt) Rest() feature.Duration { return cmp.Or(in.Cooldown, defaultCooldown) }

// Waypoint returns where the interrupt leads.
func (in Interrupt) Waypoint() Waypoint {
	return Waypoint{Room: in.Room, Location: in.Location, If: in.If}
}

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

func (w Waypoint) String() string { return w.Text().String() }

// Text describes w in one line.
func (w Waypoint) Text() feature.Text {
	line := feature.Textf("%s", w.Place())
	if w.Dwell != nil {
		line = line.Add(", dwell %s", w.Dwell)
	}
	if len(w.If) > 0 {
		line = line.Add(", if %s", w.If)
	}
	return line
}

func (in Interrupt) String() string { return in.Text().String() }

// Text describes in in one line.
func (in Interrupt) Text() feature.Text {
	line := feature.Textf("%s: say %s, cooldown %s", in.Waypoint().Place(), feature.Quote(in.Say), in.Rest())
	if len(in.If) > 0 {
		line = line.Add(", if %s", in.If)
	}
	return line
}

func (p Patrol) String() string { return p.Text().String() }

// Text describes p in one line, without its waypoints and interrupts.
func (p Patrol) Text() feature.Text {
	p = p.WithDefaults()
	count := feature.Count(len(p.Waypoints), "%d waypoint", "%d waypoints")
	line := feature.Textf("%s for %s: %s, %s, %s, dwell %s, pace %s", p.Key, p.Helper, count, p.Order, p.Repeat, p.Dwell, p.Pace)
	for _, room := range slices.Sorted(maps.Keys(p.Paces)) {
		line = line.Add(", in %s %s", room, p.Paces[room])
	}
	if p.Priority != 0 {
		line = line.Add(", priority %d", p.Priority)
	}
	if p.Disabled {
		line = line.Add(", disabled")
	}
	return line
}

// OnMap returns a tile of each waypoint in the patrol's own room, in order. For a location, that is its middle one.
func (p Patrol) OnMap(in feature.Definitions) (route []grid.Point) {
	for _, w := range p.Waypoints {
		if tiles := append(slices.Collect(w.Tile.All()), world.TilesOf(in, "location", w.Location)...); w.Room == "" && len(tiles) > 0 {
			route = append(route, tiles[len(tiles)/2])
		}
	}
	return route
}
