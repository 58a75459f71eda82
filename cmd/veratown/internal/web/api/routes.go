package api

import (
	"net/http"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

type route struct {
	ID         string           `json:"id"`
	Command    string           `json:"command,omitempty" help:"Live only, as are steps and in_flight."`
	By         string           `json:"by"`
	Member     bc.MemberNumber  `json:"member"`
	Mode       events.RouteMode `json:"mode"`
	From       grid.Point       `json:"from"`
	Goal       grid.Point       `json:"goal"`
	Location   string           `json:"location,omitempty"`
	Leader     bc.MemberNumber  `json:"leader,omitempty"`
	Generation uint64           `json:"generation" help:"It changes with each new plan, never with a step."`
	At         grid.Point       `json:"at" help:"The last confirmed tile."`
	Tiles      []grid.Point     `json:"tiles" help:"Those that are left."`
	Steps      *int             `json:"steps,omitempty"`
	InFlight   *bool            `json:"in_flight,omitempty" help:"Whether the step to the first of tiles is sent and unconfirmed."`
}

// A scene is what the movement feature knows of a room.
type scene struct {
	MapGeneration uint64            `json:"map_generation"`
	Routes        []route           `json:"routes"`
	Gathering     []bc.MemberNumber `json:"gathering"`
}

func (s *server) scene(r *request) (scene, error) {
	now, err := call[scene](s, r, actors.Request{Command: "move survey"})
	now.Routes = each(now.Routes, func(one route) route {
		one.Tiles = list(one.Tiles)
		return one
	})
	return now, err
}

func (s *server) listRoutes(r *request) (any, error) {
	scene, err := s.scene(r)
	return pageOf(r, scene.Routes, func(one route) string { return memberKey(one.Member) }), err
}

func (s *server) getRoute(r *request) (any, error) {
	scene, err := s.scene(r)
	if err != nil {
		return nil, err
	}
	for _, one := range scene.Routes {
		if one.Member == r.member {
			return one, nil
		}
	}
	return nil, notFound("%s has no route.", r.member)
}

type exactRoute struct {
	Tiles         []tile `json:"tiles" help:"Unique and cardinally joined, from the confirmed tile or that of the step in flight."`
	MapGeneration uint64 `json:"map_generation"`
	Replan        *bool  `json:"replan,omitempty"`
}

func (s *server) putRoute(r *request) (any, error) {
	var body exactRoute
	given, err := r.decode(&body)
	if err != nil {
		return nil, err
	}
	given["member"] = jsonOf(r.member)
	if err := checkFields("route", given); err != nil {
		return nil, err
	}
	return s.submit(r, move{Kind: "route", Member: r.member, Tiles: body.Tiles, MapGeneration: body.MapGeneration, Replan: body.Replan})
}

func (s *server) deleteRoute(r *request) (any, error) {
	was, err := call[struct {
		Moving bool `json:"moving"`
	}](s, r, actors.Request{Command: "move halt", Args: object{"member": r.member}})
	if err == nil && !was.Moving {
		return nil, notFound("%s has no route.", r.member)
	}
	return reply{status: http.StatusNoContent}, err
}
