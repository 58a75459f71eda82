package api

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/problem"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/errand"
)

const (
	keyHeader       = "Idempotency-Key"
	maxLimitSeconds = 60 * 60
)

// moveFields lists what each kind of move needs, and what else it takes.
var moveFields = map[errand.Kind]struct{ needs, takes []string }{
	errand.Walk:     {[]string{"member", "to"}, []string{"via", "replan"}},
	errand.Teleport: {[]string{"member", "to"}, nil},
	errand.Step:     {[]string{"member", "direction"}, nil},
	errand.Exact:    {[]string{"member", "tiles", "map_generation"}, []string{"replan"}},
	errand.Back:     {[]string{"member"}, []string{"replan"}},
	errand.Follow:   {[]string{"member", "leader"}, []string{"limit_seconds", "replan"}},
	errand.Gather:   {[]string{"to"}, []string{"members", "replan"}},
}

func checkFields(kind errand.Kind, given []string) error {
	rule, ok := moveFields[kind]
	if !ok {
		return badField("kind", "it must be one of %v.", slices.Sorted(maps.Keys(moveFields)))
	}
	for _, name := range rule.needs {
		if !slices.Contains(given, name) {
			return badField(name, "a %s needs it.", kind)
		}
	}
	for _, name := range given {
		if known := slices.Concat(rule.needs, rule.takes); name != "kind" && !slices.Contains(known, name) {
			return badField(name, "a %s takes only %s.", kind, strings.Join(known, ", "))
		}
	}
	return nil
}

// move reads the body's form. Its sense is for the movement feature to judge.
func (r *request) move() (m errand.Move, err error) {
	var (
		to      place
		via     []place
		tiles   []tile
		seconds int
	)
	given, err := r.decode(fields{
		"kind": &m.Kind, "member": &m.Member, "members": &m.Members, "leader": &m.Leader, "to": &to, "via": &via,
		"direction": &m.Direction, "tiles": &tiles, "map_generation": &m.MapGeneration, "limit_seconds": &seconds, "replan": &m.Replan,
	})
	if err != nil {
		return m, err
	}
	m.Kind = errand.Kind(strings.ToLower(strings.TrimSpace(string(m.Kind))))
	m.To, m.Tiles, m.Limit = string(to), points(tiles), time.Duration(seconds)*time.Second
	for _, p := range via {
		m.Via = append(m.Via, string(p))
	}
	switch err := checkFields(m.Kind, given); {
	case err != nil:
		return m, err
	case m.Members != nil && len(m.Members) == 0:
		return m, badField("members", "it is empty. Leave it out to gather everyone.")
	case slices.Contains(given, "limit_seconds") && (seconds < 1 || seconds > maxLimitSeconds):
		return m, badField("limit_seconds", "it must be from 1 to %d.", maxLimitSeconds)
	}
	return m, nil
}

type command struct {
	ID        string           `json:"id"`
	Kind      errand.Kind      `json:"kind"`
	By        string           `json:"by"`
	Time      time.Time        `json:"time"`
	State     errand.State     `json:"state"`
	Rejection *problem.Problem `json:"rejection,omitempty"`
	Endings   []ending         `json:"endings"`
}

type ending struct {
	Route  string            `json:"route"`
	Member bc.MemberNumber   `json:"member"`
	Reason events.StopReason `json:"reason"`
	Steps  int               `json:"steps"`
	At     grid.Point        `json:"at"`
	Goal   grid.Point        `json:"goal"`
}

func commandOf(c errand.Command) command {
	out := command{ID: c.ID, Kind: c.Kind, By: c.By, Time: c.At.UTC(), State: c.State}
	out.Endings = each(c.Endings, func(e events.RouteStopped) ending { return ending{e.Route, e.Member, e.Reason, e.Steps, e.At, e.Goal} })
	if c.Rejection != nil {
		out.Rejection = rejected(c.Rejection).With("command", c.ID)
	}
	return out
}

func (s *server) submitCommand(r *request) (any, error) {
	m, err := r.move()
	if err != nil {
		return nil, err
	}
	return s.submit(r, m)
}

func (s *server) submit(r *request, m errand.Move) (any, error) {
	// The header's standard quotes the key, and most clients do not.
	key := strings.Trim(r.Header.Get(keyHeader), `" `)
	if len(key) > errand.MaxKeyBytes || key == "" && len(r.Header.Values(keyHeader)) > 0 {
		return nil, badParameter(keyHeader, "it must have 1 to %d bytes.", errand.MaxKeyBytes)
	}
	c, err := ask[errand.Command](s, r, errand.Movement, errand.Submit{Move: m, Key: key})
	if err != nil {
		return nil, err
	}
	out, status := commandOf(c), http.StatusAccepted
	if c.State == errand.Rejected && out.Rejection != nil {
		return nil, out.Rejection
	}
	if c.Repeat {
		status = http.StatusOK
	}
	return reply{status, prefix + "/rooms/" + url.PathEscape(r.room.Key) + "/commands/" + c.ID, out}, nil
}

func (s *server) getCommand(r *request) (any, error) {
	c, err := ask[errand.Command](s, r, errand.Movement, errand.Inspect{ID: strings.ToLower(r.PathValue("id"))})
	return commandOf(c), err
}

func (s *server) cancelCommand(r *request) (any, error) {
	c, err := ask[errand.Command](s, r, errand.Movement, errand.Withdraw{ID: strings.ToLower(r.PathValue("id"))})
	return commandOf(c), err
}

type plan struct {
	From          grid.Point   `json:"from"`
	Tiles         []grid.Point `json:"tiles"`
	Steps         int          `json:"steps"`
	Seconds       float64      `json:"seconds"`
	MapGeneration uint64       `json:"map_generation"`
}

func (s *server) preview(r *request) (any, error) {
	m, err := r.move()
	if err != nil {
		return nil, err
	}
	p, err := ask[errand.Plan](s, r, errand.Movement, errand.Preview{Move: m})
	return plan{p.From, list(p.Tiles), len(p.Tiles), p.Time.Round(time.Millisecond).Seconds(), p.MapGeneration}, err
}
