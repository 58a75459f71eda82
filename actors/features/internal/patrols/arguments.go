package patrols

import (
	"cmp"
	"maps"
	"strconv"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/internal/typing"
)

// A plan is an argument that gives waypoints and a patrol's options. Those that it leaves out are zero.
type plan struct {
	waypoints []Waypoint
	options   Patrol
	priority  *int
	// room is that of the next waypoint.
	room string
}

// Read takes a first word for the helper, if there is one of that key.
func (p *plan) Read(ctx feature.Context, by feature.Caller, value string) error {
	return p.read(ctx, by, terms(value), true)
}

func (p *plan) read(ctx feature.Context, by feature.Caller, all []term, mayNameHelper bool) error {
	for _, t := range all {
		if t.name != "" && t.value == "" {
			return feature.Mistakef("Something must follow %s:", t.name)
		}
		if h, _ := findHelper(ctx, t.value); h.Key != "" && mayNameHelper && t.name == "" && p.options.Helper == "" && p.waypoints == nil {
			t.name = "helper"
		}
		if err := p.take(ctx, by, t); err != nil {
			return err
		}
	}
	return nil
}

func (p *plan) take(ctx feature.Context, by feature.Caller, t term) (err error) {
	value := []byte(t.value)
	switch t.name {
	case "":
		if p.take(ctx, by, term{"mode", t.value}) != nil {
			var w Waypoint
			w, err = readPlace(ctx, by, p.room, t.value)
			p.waypoints = append(p.waypoints, w)
		}
	case "helper":
		var h feature.Helper
		h, err = findHelper(ctx, t.value)
		p.options.Helper = h.Key
	case "room":
		p.room, err = findRoom(ctx, t.value)
	case "mode":
		if p.options.Order.UnmarshalText(value) != nil {
			err = p.options.Repeat.UnmarshalText(value)
		}
	case "order":
		err = p.options.Order.UnmarshalText(value)
	case "repeat":
		err = p.options.Repeat.UnmarshalText(value)
	case "priority":
		p.priority = new(int)
		if *p.priority, err = strconv.Atoi(t.value); err != nil {
			err = feature.Mistakef("A priority is a whole number from 0 to %d.", maxPriority)
		}
	case "pace":
		err = p.readPace(ctx, t.value)
	case "dwell":
		dwell := new(feature.Seconds)
		err = dwell.UnmarshalText(value)
		if p.waypoints == nil {
			p.options.Dwell = dwell
		} else {
			p.waypoints[len(p.waypoints)-1].Dwell = dwell
		}
	case "if", "unless":
		if p.waypoints == nil {
			return feature.Mistakef("Put %s: after the waypoint that it is for.", t.name)
		}
		err = p.waypoints[len(p.waypoints)-1].If.Read(ctx, by, t.name+":"+t.value)
	default:
		err = feature.Mistakef("I did not expect %s: here.", t.name)
	}
	return err
}

// readPace reads "1s", or "garden=2s" for one room.
func (p *plan) readPace(ctx feature.Context, text string) error {
	var pace feature.Seconds
	cut := strings.LastIndexAny(text, "=:/")
	if err := pace.UnmarshalText([]byte(text[cut+1:])); err != nil {
		return err
	} else if err := checkPace(pace); err != nil || cut < 0 {
		p.options.Pace = pace
		return err
	}
	room, err := findRoom(ctx, text[:cut])
	if p.options.Paces == nil {
		p.options.Paces = map[string]feature.Seconds{}
	}
	p.options.Paces[room] = pace
	return err
}

// onto returns def with the options that p gives.
func (p *plan) onto(def Patrol) Patrol {
	o := p.options
	def.Helper, def.Order, def.Repeat = cmp.Or(o.Helper, def.Helper), cmp.Or(o.Order, def.Order), cmp.Or(o.Repeat, def.Repeat)
	def.Dwell, def.Pace, def.Priority = cmp.Or(o.Dwell, def.Dwell), cmp.Or(o.Pace, def.Pace), *cmp.Or(p.priority, &def.Priority)
	if o.Paces != nil {
		paces := map[string]feature.Seconds{}
		maps.Copy(paces, def.Paces)
		maps.Copy(paces, o.Paces)
		def.Paces = paces
	}
	return def
}

// A change is a [plan] that may first say where its waypoints go.
type change struct {
	plan
	// verb is "add", "insert", "drop", or "" to replace them all. Number counts from 1.
	verb   string
	number int
}

var changeVerbs = map[string]string{"add": "add", "append": "add", "insert": "insert", "drop": "drop", "remove": "drop"}

func (c *change) Read(ctx feature.Context, by feature.Caller, value string) error {
	if verb, rest := typing.Head(value); changeVerbs[verb] != "" {
		c.verb, value = changeVerbs[verb], rest
	}
	all := terms(value)
	if (c.verb == "insert" || c.verb == "drop") && len(all) > 0 {
		c.number, _ = strconv.Atoi(all[0].value) // anything else is out of range
		all = all[1:]
	}
	return c.read(ctx, by, all, false)
}

// A summons is an argument that gives an interrupt or, with off, only its place.
type summons struct {
	Interrupt
	off bool
}

func (in *summons) Read(ctx feature.Context, by feature.Caller, value string) (err error) {
	for _, t := range terms(value) {
		switch word := strings.ToLower(t.value); {
		case t.name == "" && in.Location == "":
			var w Waypoint
			if w, err = readPlace(ctx, by, in.Room, t.value); err == nil && w.Location == "" {
				err = feature.Mistakef("An interrupt needs a location, not a tile. !location add makes one.")
			}
			in.Room, in.Location = w.Room, w.Location
		case t.name == "room" && in.Location == "":
			in.Room, err = findRoom(ctx, t.value)
		case t.name == "" && (word == "off" || word == "none" || word == "remove"):
			in.off = true
		case in.Say == "" && (t.name == "say" || t.name == "" && strings.Contains(t.value, " ")):
			in.Say = feature.Plain(t.value)
		case t.name == "cooldown":
			if err = in.Cooldown.UnmarshalText([]byte(t.value)); err == nil && in.Cooldown == 0 {
				err = feature.Mistakef("An interrupt needs a cooldown, such as 30s.")
			}
		case t.name == "if" || t.name == "unless":
			err = in.If.Read(ctx, by, t.name+":"+t.value)
		default:
			err = feature.Mistakef("I did not expect %s. Put what the helper says in quotes.", feature.Quote(t.value))
		}
		if err != nil {
			return err
		}
	}
	if in.Location == "" {
		return feature.Mistakef("The location is missing.")
	}
	return nil
}

// A passage is an argument that gives a tile, a room and a tile there, however they are labelled.
type passage Exit

func (e *passage) Read(ctx feature.Context, by feature.Caller, value string) error {
	for _, t := range terms(value) {
		if label, rest := typing.Option(t.value); label == "to" || label == "from" || label == "at" || label == "tile" {
			t.value = rest
		}
		unexpected := feature.Mistakef("I did not expect %s.", feature.Quote(t.value))
		room, err := findRoom(ctx, t.value)
		if err == nil && e.To == "" {
			e.To = room
			continue
		} else if t.name == "room" || e.To == "" && !strings.ContainsAny(t.value, ",/:") && !strings.EqualFold(t.value, "here") {
			return cmp.Or(err, unexpected)
		}
		room = e.To
		if e.Tile.Len() == 0 {
			room = ""
		}
		w, err := readPlace(ctx, by, room, t.value)
		switch {
		case err != nil:
			return err
		case w.Location != "" || e.Entry.Len() > 0:
			return unexpected
		case e.Tile.Len() == 0 && w.Room == "" && t.name != "entry":
			e.Tile = w.Tile
		default:
			e.To, e.Entry = cmp.Or(w.Room, e.To), w.Tile
		}
	}
	return nil
}
