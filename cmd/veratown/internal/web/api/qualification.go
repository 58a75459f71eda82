package api

import (
	"net/http"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/problem"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/token"
)

// A Qualifier runs the movement checks beside the town, one run at a time, and records their result.
type Qualifier interface {
	// Start begins a run on behalf of by, with two people or, if there are none, with
	// scripted players. It reports false if a run is under way.
	Start(by string, targets []bc.MemberNumber) bool
	// Cancel asks the run to end with no result. It reports false if none is under way.
	Cancel() bool
	// Progress describes the newest run.
	Progress() Qualification
}

// The states of a [Qualification], and of each of its checks.
const (
	Idle      = "idle"
	Opening   = "opening"
	Gathering = "gathering"
	Checking  = "checking"
	Passed    = "passed"
	Failed    = "failed"
	Stopped   = "stopped"
)

// A Qualification is the newest run of the movement checks since the bot started.
type Qualification struct {
	State     string            `json:"state" help:"idle, opening, gathering, checking, passed, failed, or stopped with no result."`
	CanScript bool              `json:"can_script" help:"Whether scripted players can stand in for people, which needs a server on the bot's machine."`
	Origin    string            `json:"origin" help:"The page on which the targets play."`
	Targets   []bc.MemberNumber `json:"targets,omitempty" help:"The two people, unless the players are scripted."`
	Room      string            `json:"room,omitempty" help:"The name of the room that they join."`
	Lobby     string            `json:"lobby,omitempty" help:"Whose lobby lists it, such as everyone."`
	Waiting   string            `json:"waiting,omitempty" help:"What the run waits for, as a sentence."`
	Checks    []MovementCheck   `json:"checks"`
	Error     string            `json:"error,omitempty" help:"Why it stopped."`
}

// A MovementCheck is one part of a [Qualification].
type MovementCheck struct {
	Name   string `json:"name"`
	State  string `json:"state" help:"idle, checking, passed or failed."`
	Detail string `json:"detail,omitempty"`
}

type qualificationOrder struct {
	Targets  []bc.MemberNumber `json:"targets,omitempty" help:"The member numbers of two players."`
	Scripted bool              `json:"scripted,omitempty" help:"In place of targets."`
}

// withQualifier refuses the request in a town that has none, such as the demo's.
func (s *server) withQualifier(serve func(*request) (any, error)) func(*request) (any, error) {
	return func(r *request) (any, error) {
		if s.Qualifier == nil {
			return nil, notFound(`This town can't run the movement checks itself. "veratown qualify" does.`)
		}
		return serve(r)
	}
}

func (s *server) getQualification(*request) (any, error) { return s.Qualifier.Progress(), nil }

func (s *server) startQualification(r *request) (any, error) {
	var order qualificationOrder
	if _, err := r.decode(&order); err != nil {
		return nil, err
	}
	if err := s.checkOrder(order); err != nil {
		return nil, err
	}
	if !s.Qualifier.Start(token.From(r.Context()).By(), order.Targets) {
		return nil, problem.New(http.StatusConflict, "busy", "The checks are running already.")
	}
	return reply{status: http.StatusAccepted, location: prefix + "/qualification", body: s.Qualifier.Progress()}, nil
}

func (s *server) checkOrder(order qualificationOrder) error {
	switch targets := order.Targets; {
	case order.Scripted && len(targets) > 0:
		return badField("scripted", "it takes the place of targets, so give only one of them.")
	case order.Scripted && !s.Qualifier.Progress().CanScript:
		return badField("scripted", "scripted players need new accounts, so they are only for a server on the bot's machine.")
	case order.Scripted:
		return nil
	case len(targets) != 2 || min(targets[0], targets[1]) <= 0 || targets[0] == targets[1]:
		return badField("targets", "give the member numbers of two different players.")
	}
	for _, one := range s.Rooms {
		if room := s.Town.Room(one.Key); room != nil && (room.Self == order.Targets[0] || room.Self == order.Targets[1]) {
			return badField("targets", "%s is the bot itself. Name two other players.", room.Self)
		}
	}
	return nil
}

func (s *server) cancelQualification(*request) (any, error) {
	if !s.Qualifier.Cancel() {
		return nil, notFound("The checks are not running.")
	}
	return reply{status: http.StatusNoContent}, nil
}
