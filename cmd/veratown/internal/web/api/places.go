package api

import (
	"net/http"
	"slices"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/internal/errand"
)

type location struct {
	Key      string       `json:"key"`
	Name     string       `json:"name"`
	Region   string       `json:"region"`
	Tiles    []grid.Point `json:"tiles"`
	Marks    []string     `json:"marks"`
	Disabled bool         `json:"disabled"`
}

func locationOf(l errand.Location) location {
	return location{l.Key, l.Name, l.Region.String(), list(slices.Collect(l.Region.All())), list(l.Marks), l.Disabled}
}

func (s *server) locations(r *request) ([]location, error) {
	all, err := ask[[]errand.Location](s, r, errand.Locations, errand.ListLocations{})
	return each(all, locationOf), err
}

func (s *server) listLocations(r *request) (any, error) {
	all, err := s.locations(r)
	return pageOf(r, all, func(l location) string { return l.Key }), err
}

func (s *server) getLocation(r *request) (any, error) {
	all, err := s.locations(r)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(all, func(l location) bool { return l.Key == r.PathValue("key") }); i >= 0 {
		return all[i], nil
	}
	return nil, notFound("No location has the key %.60q.", r.PathValue("key"))
}

// putLocation takes back whatever getLocation gives.
func (s *server) putLocation(r *request) (any, error) {
	l := errand.Location{Key: r.PathValue("key")}
	var tiles []tile
	var text string
	given, err := r.decode(fields{"key": &l.Key, "name": &l.Name, "tiles": &tiles, "region": &text, "marks": &l.Marks, "disabled": &l.Disabled})
	if err != nil {
		return nil, err
	}
	if l.Key != r.PathValue("key") {
		return nil, badField("key", "it differs from the one in the path.")
	}
	for i, p := range points(tiles) {
		if !p.InBounds() {
			return nil, badField("tiles", "%s is off the map.", p).With("tile", p).With("index", i)
		}
		l.Region.Add(p)
	}
	if slices.Contains(given, "region") {
		region, err := grid.ParseRegion(text)
		if err != nil {
			return nil, badField("region", "%v.", err)
		}
		if tiles != nil && region != l.Region {
			return nil, badField("region", "it differs from tiles. Give only one of them.")
		}
		l.Region = region
	}
	saved, err := ask[errand.SavedLocation](s, r, errand.Locations, errand.SaveLocation{Location: l})
	if saved.Added {
		return reply{status: http.StatusCreated, body: locationOf(saved.Location)}, err
	}
	return locationOf(saved.Location), err
}

func (s *server) deleteLocation(r *request) (any, error) {
	_, err := ask[any](s, r, errand.Locations, errand.RemoveLocation{Key: r.PathValue("key")})
	return reply{status: http.StatusNoContent}, err
}

type door struct {
	Key         string       `json:"key"`
	Tile        grid.Point   `json:"tile"`
	State       string       `json:"state"`
	Keypad      []grid.Point `json:"keypad"`
	OpenSeconds float64      `json:"open_seconds"`
	Access      []string     `json:"access"`
	Disabled    bool         `json:"disabled"`
}

// doorOn takes a door's state from the map, which alone says who can pass.
func doorOn(m *grid.Map, d errand.Door) door {
	state := "other"
	switch m.Cell(d.Tile).Object {
	case 0:
	case d.Locked:
		state = "locked"
	case d.Open:
		state = "open"
	}
	return door{d.Key, d.Tile, state, list(slices.Collect(d.Keypad.All())), d.Time.Seconds(), list(d.Access), d.Disabled}
}

func (s *server) doors(r *request, live *bc.Room) ([]door, error) {
	var m *grid.Map
	if live != nil {
		m = live.Map
	}
	all, err := ask[[]errand.Door](s, r, errand.Doors, errand.ListDoors{})
	return each(all, func(d errand.Door) door { return doorOn(m, d) }), err
}

func (s *server) listDoors(r *request) (any, error) {
	all, err := s.doors(r, s.Town.Room(r.room.Key))
	return pageOf(r, all, func(d door) string { return d.Key }), err
}
