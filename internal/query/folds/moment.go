package folds

import (
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/logscan"
)

// MomentPart names the part of an [events.Base] that holds a [Moment].
const MomentPart = "moment"

// A Moment is a town as its log saw it at one position. The zero Moment is that
// of an empty log. Its JSON form is a stored format: see [MomentPart].
type Moment struct {
	// Head is the last event applied, and Time is that event's.
	Head events.Head `json:"head"`
	Time time.Time   `json:"time"`
	// Rooms holds every room that the log has seen, by key.
	Rooms  map[string]*Room `json:"rooms,omitempty"`
	Ledger events.Ledger    `json:"ledger"`
}

// A Room is one room of a [Moment].
type Room struct {
	events.RoomState
	// Routes holds those under way, in the order in which they began.
	Routes []Route `json:"routes,omitempty"`
	// Locations and Doors are by key.
	Locations map[string]Definition `json:"locations,omitempty"`
	Doors     map[string]Definition `json:"doors,omitempty"`
}

// A Route is one that has begun and not yet ended.
type Route struct {
	ID string `json:"id"`
	By string `json:"by"`
	events.RouteStarted
	// Generation is that of the plan, of which Tiles are yet to be stepped on.
	Generation uint64       `json:"generation,omitempty"`
	Tiles      []grid.Point `json:"tiles,omitempty"`
}

// MomentFrom returns the town as of a log's base, which may be the zero Base.
func MomentFrom(base events.Base) (*Moment, error) {
	m := new(Moment)
	if base.Head.Position == 0 {
		return m, nil
	}
	part, ok := base.Parts[MomentPart]
	if !ok {
		return nil, fmt.Errorf("the log's base at position %d has no part %q", base.Head.Position, MomentPart)
	}
	if err := m.decode(part, base.Head.Position); err != nil {
		return nil, fmt.Errorf("the log's base at position %d: part %q: %w", base.Head.Position, MomentPart, err)
	}
	return m, nil
}

// decode fills m from the JSON form of the Moment at a position.
func (m *Moment) decode(text []byte, position uint64) error {
	if err := json.Unmarshal(text, m); err != nil {
		return err
	}
	if m.Head.Position != position {
		return fmt.Errorf("it is of position %d", m.Head.Position)
	}
	for key, room := range m.Rooms {
		if room == nil {
			return fmt.Errorf("room %q is null", key)
		}
	}
	return nil
}

// Apply folds in e, which must be the event after m.Head. It skips types that
// it has no use for. After an error, m is as it was.
func (m *Moment) Apply(e events.Event) error {
	if e.Position != m.Head.Position+1 {
		return fmt.Errorf("event %d does not follow event %d", e.Position, m.Head.Position)
	}
	if e.Type == creditsMoved {
		entries, err := entriesOf(&e)
		if err != nil {
			return err
		}
		m.Ledger.Post(entries)
	}
	return m.applyToRooms(&e)
}

// applyToRooms is Apply for a Moment whose Ledger is not kept.
func (m *Moment) applyToRooms(e *events.Event) error {
	if roomTypes[e.Type] {
		data, err := decode(e)
		if err != nil {
			return err
		}
		m.room(coreevent.StreamRoom(e.Stream)).evolve(e, data)
	} else if definitionTypes[e.Type] {
		if err := m.define(e); err != nil {
			return err
		}
	}
	m.Head, m.Time = logscan.HeadAt(*e), e.Time
	return nil
}

func (m *Moment) room(key string) *Room {
	room := m.Rooms[key]
	if room == nil {
		if m.Rooms == nil {
			m.Rooms = make(map[string]*Room)
		}
		room = new(Room)
		m.Rooms[key] = room
	}
	return room
}

func (r *Room) evolve(e *events.Event, data events.Data) {
	switch d := data.(type) {
	case events.RouteStarted:
		r.Routes = append(r.Routes, Route{ID: e.ID, By: e.By, RouteStarted: d})
	case coreevent.RouteChanged:
		if route := r.route(d.Route); route != nil {
			route.Generation, route.Tiles = d.Generation, d.Tiles
			if len(d.Tiles) > 0 {
				route.Goal = d.Tiles[len(d.Tiles)-1]
			}
		}
	case coreevent.RouteStepped:
		if route := r.route(d.Route); route != nil {
			route.Tiles = route.Tiles[slices.Index(route.Tiles, d.At)+1:]
		}
	case events.RouteStopped:
		r.Routes = slices.DeleteFunc(r.Routes, func(route Route) bool { return route.ID == d.Route })
	default:
		coreevent.EvolveRoom(&r.RoomState, d)
	}
}

func (r *Room) route(id string) *Route {
	for i := range r.Routes {
		if r.Routes[i].ID == id {
			return &r.Routes[i]
		}
	}
	return nil
}

var (
	creditsMoved = events.CreditsMoved{}.EventType()
	roomTypes    = typeSet(
		coreevent.RoomEntered{}, coreevent.RoomExited{}, coreevent.SettingsChanged{}, coreevent.AdminsChanged{},
		coreevent.MapSet{}, coreevent.CellsChanged{}, coreevent.MemberJoined{}, coreevent.MemberLeft{}, coreevent.MemberMoved{},
		events.RouteStarted{}, coreevent.RouteChanged{}, coreevent.RouteStepped{}, events.RouteStopped{},
	)
)

func typeSet(types ...events.Data) map[string]bool {
	set := make(map[string]bool, len(types))
	for _, d := range types {
		set[d.EventType()] = true
	}
	return set
}

var coreCatalog = sync.OnceValues(func() (*events.Catalog, error) { return events.NewCatalog(coreevent.Types()...) })

// decode returns the data of an event of one of the core's types.
func decode(e *events.Event) (events.Data, error) {
	catalog, err := coreCatalog()
	if err != nil {
		return nil, err
	}
	return catalog.Decode(*e)
}

// entriesOf returns the entries of a wallet.moved event.
func entriesOf(e *events.Event) ([]events.Entry, error) {
	data, err := decode(e)
	moved, _ := data.(events.CreditsMoved)
	return moved.Entries, err
}
