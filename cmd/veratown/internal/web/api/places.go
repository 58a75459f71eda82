package api

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc/grid"
)

// A form is how a kind is sent, if not as in the world file. Locations and doors have one,
// since planners and the console want their tiles as numbers. A write takes either.
type form struct {
	answer, body any
	present      func(s *server, r *request, d feature.Definition, revision int) any
	// convert turns a body's members into those of the world file.
	convert func(members) error
}

var forms = map[string]form{
	"locations": {location{}, locationInput{}, func(_ *server, _ *request, d feature.Definition, revision int) any {
		return locationOf(d.(world.Location), revision)
	}, convertLocation},
	"doors": {door{}, doorInput{}, func(s *server, r *request, d feature.Definition, revision int) any {
		var m *grid.Map
		if live := s.Town.Room(r.room.Key); live != nil {
			m = live.Map
		}
		return s.doorOn(m, d.(world.Door), revision)
	}, convertDoor},
}

type location struct {
	Key      string       `json:"key"`
	Name     string       `json:"name"`
	Region   grid.Region  `json:"region" help:"Its tiles as text: xy:, rect: or rows:."`
	Tiles    []grid.Point `json:"tiles"`
	Marks    []string     `json:"marks"`
	Disabled bool         `json:"disabled"`
	Revision int          `json:"revision,omitempty" help:"Only in /locations."`
}

type locationInput struct {
	Key      string       `json:"key,omitempty"`
	Name     string       `json:"name,omitempty" help:"By default the key."`
	Region   grid.Region  `json:"region,omitzero" help:"Give this or tiles, and both only if they agree."`
	Tiles    []grid.Point `json:"tiles,omitempty"`
	Marks    any          `json:"marks,omitempty" help:"avoid and no-travel, as a list or with a comma between them."`
	Disabled bool         `json:"disabled,omitempty"`
	Revision int          `json:"revision,omitempty"`
}

func locationOf(l world.Location, revision int) location {
	return location{l.Key, l.Name, l.Region, tilesOf(l.Region), list(words(l.Marks)), l.Disabled, revision}
}

func tilesOf(r grid.Region) []grid.Point { return list(slices.Collect(r.All())) }

func convertLocation(m members) error {
	if m.isList("marks") {
		var marks []string
		if err := m.read("marks", &marks); err != nil {
			return err
		}
		m["marks"] = jsonOf(strings.Join(marks, ","))
	}
	var text *string
	if err := m.read("region", &text); err != nil {
		return err
	}
	tiles, err := m.region("tiles")
	if err != nil {
		return err
	}
	if text != nil {
		if region, err := grid.ParseRegion(*text); err != nil {
			return badField("region", "%v.", err)
		} else if m.isList("tiles") && region != tiles {
			return badField("region", "it differs from tiles. Give only one of them.")
		}
	} else if tiles.Len() > 0 {
		m["region"] = jsonOf(tiles)
	}
	delete(m, "tiles")
	return nil
}

func (m members) isList(name string) bool { return strings.HasPrefix(string(m[name]), "[") }

// region reads a list of tiles.
func (m members) region(name string) (region grid.Region, _ error) {
	var tiles []tile
	if err := m.read(name, &tiles); err != nil {
		return region, err
	}
	for i, t := range tiles {
		p := grid.Point(t)
		if !p.InBounds() {
			return region, badField(name, "%s is off the map.", p).With("tile", p).With("index", i)
		}
		region.Add(p)
	}
	return region, nil
}

// A door never has its codes.
type door struct {
	Key         string         `json:"key"`
	Tile        grid.Point     `json:"tile"`
	State       string         `json:"state" help:"What the map shows: locked, open, or other for neither of its styles."`
	Keypad      []grid.Point   `json:"keypad"`
	OpenSeconds float64        `json:"open_seconds"`
	Access      []world.Access `json:"access" help:"admin, whitelist, code or group:KEY."`
	Locked      string         `json:"locked"`
	Open        string         `json:"open"`
	Inside      grid.Region    `json:"inside,omitzero"`
	AutoOpen    grid.Region    `json:"auto_open,omitzero"`
	Disabled    bool           `json:"disabled"`
	Revision    int            `json:"revision,omitempty" help:"Only in /doors."`
}

type doorInput struct {
	Key         string           `json:"key,omitempty"`
	Tile        place            `json:"tile"`
	State       string           `json:"state,omitempty" help:"It is ignored."`
	Keypad      any              `json:"keypad,omitempty" help:"A list of tiles, or text such as rect:1,1,2,2."`
	OpenSeconds float64          `json:"open_seconds,omitempty" help:"Give this or time."`
	Time        feature.Duration `json:"time,omitempty"`
	Access      []world.Access   `json:"access,omitempty"`
	Locked      string           `json:"locked,omitempty"`
	Open        string           `json:"open,omitempty"`
	Inside      grid.Region      `json:"inside,omitzero"`
	AutoOpen    grid.Region      `json:"auto_open,omitzero"`
	Disabled    bool             `json:"disabled,omitempty"`
	Revision    int              `json:"revision,omitempty"`
}

// doorOn takes a door's state from the map, which alone says who can pass.
func (s *server) doorOn(m *grid.Map, d world.Door, revision int) door {
	d = d.WithDefaults()
	locked, open, _ := d.Objects(s.Facts) // a door whose style is unknown is still a door
	state := "other"
	switch m.Cell(d.At()).Object {
	case 0:
	case locked:
		state = "locked"
	case open:
		state = "open"
	}
	return door{
		Key: d.Key, Tile: d.At(), State: state, Keypad: tilesOf(d.Keypad), OpenSeconds: time.Duration(d.Time).Seconds(), Access: d.Access,
		Locked: d.Locked, Open: d.Open, Inside: d.Inside, AutoOpen: d.AutoOpen, Disabled: d.Disabled, Revision: revision,
	}
}

func convertDoor(m members) error {
	var at place
	var seconds *float64
	if err := cmp.Or(m.read("tile", &at), m.read("open_seconds", &seconds)); err != nil {
		return err
	}
	if at != "" {
		m["tile"] = jsonOf(at)
	}
	if m.isList("keypad") {
		keypad, err := m.region("keypad")
		if err != nil {
			return err
		} else if keypad.Len() == 0 {
			return badField("keypad", "it is empty. Leave it out for the tiles around the door.")
		}
		m["keypad"] = jsonOf(keypad)
	}
	if seconds != nil && m["time"] != nil {
		return badField("time", "give it or open_seconds, not both.")
	} else if seconds != nil {
		m["time"] = jsonOf(strconv.FormatFloat(*seconds, 'f', -1, 64) + "s")
	}
	delete(m, "open_seconds")
	delete(m, "state")
	return nil
}

// addPlaces gives a room its locations, and its doors as they are on m.
func (s *server) addPlaces(out *room, m *grid.Map, all []feature.Definition) {
	out.Locations, out.Doors = []location{}, []door{}
	for _, d := range all {
		switch d := d.(type) {
		case world.Location:
			out.Locations = append(out.Locations, locationOf(d, 0))
		case world.Door:
			out.Doors = append(out.Doors, s.doorOn(m, d, 0))
		}
	}
}
