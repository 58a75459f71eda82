package api

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/problem"
	"github.com/veratown-bot/veratown/events"
)

const maxLimitSeconds = 60 * 60

// A move says who is to go where.
type move struct {
	Kind          string            `json:"kind" jsonschema:"enum=walk,enum=teleport,enum=step,enum=route,enum=back,enum=follow,enum=gather"`
	Member        bc.MemberNumber   `json:"member,omitempty" help:"For all kinds but gather."`
	Members       []bc.MemberNumber `json:"members,omitempty" help:"For gather. By default, all."`
	Leader        bc.MemberNumber   `json:"leader,omitempty" help:"For follow."`
	To            place             `json:"to,omitempty" help:"For walk, teleport and gather."`
	Via           []place           `json:"via,omitempty" help:"Optional for walk."`
	Direction     string            `json:"direction,omitempty" help:"For step: north, east, south or west."`
	Tiles         []tile            `json:"tiles,omitzero" help:"For route."`
	MapGeneration uint64            `json:"map_generation,omitempty" help:"For route."`
	LimitSeconds  int               `json:"limit_seconds,omitempty" help:"Optional for follow: 1 to 3,600."`
	Replan        *bool             `json:"replan,omitempty" help:"Not for teleport or step. By default, the room's setting."`
}

// moveFields lists what each kind of move needs, and what else it takes.
var moveFields = map[string]struct{ needs, takes []string }{
	"walk":     {[]string{"member", "to"}, []string{"via", "replan"}},
	"teleport": {[]string{"member", "to"}, nil},
	"step":     {[]string{"member", "direction"}, nil},
	"route":    {[]string{"member", "tiles", "map_generation"}, []string{"replan"}},
	"back":     {[]string{"member"}, []string{"replan"}},
	"follow":   {[]string{"member", "leader"}, []string{"limit_seconds", "replan"}},
	"gather":   {[]string{"to"}, []string{"members", "replan"}},
}

func checkFields(kind string, given members) error {
	rule, ok := moveFields[kind]
	if !ok {
		return badField("kind", "it must be one of %v.", slices.Sorted(maps.Keys(moveFields)))
	}
	for _, name := range rule.needs {
		if given[name] == nil {
			return badField(name, "a %s needs it.", kind)
		}
	}
	known := slices.Concat(rule.needs, rule.takes)
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if name != "kind" && !slices.Contains(known, name) {
			return badField(name, "a %s takes only %s.", kind, strings.Join(known, ", "))
		}
	}
	return nil
}

// move reads the body's form. Its sense is for the movement feature to judge.
func (r *request) move() (m move, _ error) {
	given, err := r.decode(&m)
	if err != nil {
		return m, err
	}
	m.Kind = strings.ToLower(strings.TrimSpace(m.Kind))
	switch err := checkFields(m.Kind, given); {
	case err != nil:
		return m, err
	case m.Members != nil && len(m.Members) == 0:
		return m, badField("members", "it is empty. Leave it out to gather everyone.")
	case given["limit_seconds"] != nil && (m.LimitSeconds < 1 || m.LimitSeconds > maxLimitSeconds):
		return m, badField("limit_seconds", "it must be from 1 to %d.", maxLimitSeconds)
	}
	return m, nil
}

// A command is a move that was submitted.
type command struct {
	ID        string     `json:"id" help:"The correlation of all that it causes."`
	Kind      string     `json:"kind"`
	By        string     `json:"by"`
	Time      time.Time  `json:"time"`
	State     string     `json:"state" jsonschema:"enum=queued,enum=running,enum=finished,enum=rejected,enum=cancelled"`
	Rejection *rejection `json:"rejection,omitempty" help:"A problem that says why it was rejected or cancelled."`
	Endings   []ending   `json:"endings"`
}

// A rejection is read as the movement feature gives it, and is sent as a problem.
type rejection struct{ *problem.Problem }

func (r *rejection) UnmarshalJSON(data []byte) error {
	all, err := membersIn(data)
	var refusal feature.Refusal
	if err := cmp.Or(err, all.read("reason", &refusal.Reason), all.read("detail", &refusal.Text)); err != nil {
		return err
	}
	delete(all, "reason")
	refusal.Details = argumentsOf(all)
	r.Problem = refused(&refusal)
	return nil
}

type ending struct {
	Route  string            `json:"route"`
	Member bc.MemberNumber   `json:"member"`
	Reason events.StopReason `json:"reason" help:"Only completed says that the member arrived."`
	Steps  int               `json:"steps"`
	At     grid.Point        `json:"at"`
	Goal   grid.Point        `json:"goal"`
}

// askAboutMove gives one of the movement feature's commands whose result is a [command].
func (s *server) askAboutMove(r *request, name string, args object) (c command, repeat bool, _ error) {
	answer, err := call[struct {
		command
		Repeat bool `json:"repeat"`
	}](s, r, actors.Request{Command: name, Args: args})
	c = answer.command
	c.Time, c.Endings = c.Time.UTC(), list(c.Endings)
	if c.Rejection != nil {
		c.Rejection.Problem = c.Rejection.With("command", c.ID)
	}
	return c, answer.Repeat, err
}

func (s *server) submitCommand(r *request) (any, error) {
	m, err := r.move()
	if err != nil {
		return nil, err
	}
	return s.submit(r, m)
}

func (s *server) submit(r *request, m move) (any, error) {
	key, err := r.key()
	if err != nil {
		return nil, err
	}
	c, repeat, err := s.askAboutMove(r, "move submit", object{"move": m, "key": key})
	if err != nil {
		return nil, err
	} else if c.State == "rejected" && c.Rejection != nil {
		return nil, c.Rejection.Problem
	}
	status := http.StatusAccepted
	if repeat {
		status = http.StatusOK
	}
	return reply{status: status, location: r.roomPath("commands", c.ID), body: c}, nil
}

func (s *server) getCommand(r *request) (any, error) {
	c, _, err := s.askAboutMove(r, "move inspect", object{"id": strings.ToLower(r.PathValue("id"))})
	return c, err
}

func (s *server) cancelCommand(r *request) (any, error) {
	c, _, err := s.askAboutMove(r, "move withdraw", object{"id": strings.ToLower(r.PathValue("id"))})
	return c, err
}

type plan struct {
	From          grid.Point   `json:"from"`
	Tiles         []grid.Point `json:"tiles" help:"Those after from."`
	Steps         int          `json:"steps"`
	Seconds       float64      `json:"seconds" help:"An estimate."`
	MapGeneration uint64       `json:"map_generation"`
	Warning       string       `json:"warning,omitempty" help:"Why a client may not stay where a teleport puts it."`
}

func (s *server) preview(r *request) (any, error) {
	m, err := r.move()
	if err != nil {
		return nil, err
	}
	p, err := call[plan](s, r, actors.Request{Command: "move plan", Args: object{"move": m}})
	p.Tiles = list(p.Tiles)
	return p, err
}
