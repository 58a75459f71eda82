package api

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/errand"
)

type route struct {
	ID         string           `json:"id"`
	Command    string           `json:"command,omitempty"`
	By         string           `json:"by"`
	Member     bc.MemberNumber  `json:"member"`
	Mode       events.RouteMode `json:"mode"`
	From       grid.Point       `json:"from"`
	Goal       grid.Point       `json:"goal"`
	Location   string           `json:"location,omitempty"`
	Leader     bc.MemberNumber  `json:"leader,omitempty"`
	Generation uint64           `json:"generation"`
	At         grid.Point       `json:"at"`
	Tiles      []grid.Point     `json:"tiles"`
	Steps      *int             `json:"steps,omitempty"`
	InFlight   *bool            `json:"in_flight,omitempty"`
}

// routeOf fills in what live and past routes share.
func routeOf(id, by string, start events.RouteStarted, generation uint64, at grid.Point, tiles []grid.Point) route {
	return route{
		ID: id, By: by, Member: start.Member, Mode: start.Mode, From: start.From, Goal: start.Goal, Location: start.Location,
		Leader: start.Leader, Generation: generation, At: at, Tiles: list(tiles),
	}
}

func byMember(a, b route) int { return cmp.Compare(a.Member, b.Member) }

func routesOf(scene errand.Scene) []route {
	all := each(scene.Routes, func(r errand.Route) route {
		out := routeOf(r.ID, r.By, r.RouteStarted, r.Generation, r.At, r.Tiles)
		out.Command, out.Steps, out.InFlight = r.Command, &r.Steps, &r.InFlight
		return out
	})
	slices.SortFunc(all, byMember)
	return all
}

func (s *server) listRoutes(r *request) (any, error) {
	scene, err := s.scene(r)
	return pageOf(r, routesOf(scene), func(one route) string { return memberKey(one.Member) }), err
}

func (s *server) getRoute(r *request) (any, error) {
	scene, err := s.scene(r)
	if err != nil {
		return nil, err
	}
	for _, one := range routesOf(scene) {
		if one.Member == r.member {
			return one, nil
		}
	}
	return nil, notFound("%s has no route.", r.member)
}

func (s *server) putRoute(r *request) (any, error) {
	m := errand.Move{Kind: errand.Exact, Member: r.member}
	var tiles []tile
	given, err := r.decode(fields{"tiles": &tiles, "map_generation": &m.MapGeneration, "replan": &m.Replan})
	if err == nil {
		err = checkFields(m.Kind, append(given, "member"))
	}
	if err != nil {
		return nil, err
	}
	m.Tiles = points(tiles)
	return s.submit(r, m)
}

func (s *server) deleteRoute(r *request) (any, error) {
	had, err := ask[bool](s, r, errand.Movement, errand.Halt{Member: r.member})
	if err == nil && !had {
		return nil, notFound("%s has no route.", r.member)
	}
	return reply{status: http.StatusNoContent}, err
}
