// Package api serves /api/v1, as openapi.json describes it. Its routes and JSON
// shapes are promises, so every answer is made of this package's own types.
package api

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"log/slog"
	"net/http"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/problem"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/projections"
)

//go:embed openapi.json
var document json.RawMessage

// Config is what the API reads and asks. Town, Log and Catalog are required.
type Config struct {
	Town *actors.Town
	// Rooms are those that Town runs.
	Rooms   []actors.Room
	Log     events.Reader
	Catalog *events.Catalog
	// Store makes queries of the past quick. Without it they fold the log.
	Store projections.Store
	// Facts are the town's. Nil stands for the built-in ones.
	Facts *grid.Facts
	// Progress says how far each projection has come.
	Progress func(context.Context) ([]projections.Progress, error)
	Version  string
	Started  time.Time
	// Logger hears of requests that failed through no fault of the client.
	Logger *slog.Logger
}

// New returns the handler of all of /api/v1 but /stream. It takes whole paths, and
// trusts that the token, its role, the body's size and the rate were checked.
func New(cfg Config) http.Handler {
	cfg.Facts, cfg.Logger = cmp.Or(cfg.Facts, grid.Builtin()), cmp.Or(cfg.Logger, slog.New(slog.DiscardHandler))
	s := &server{Config: cfg}
	mux := http.NewServeMux()
	for path, methods := range s.routes() {
		mux.Handle(prefix+path, s.handler(methods))
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		problem.Write(w, notFound("There is nothing at %.100q. %s/openapi.json lists what there is.", r.URL.Path, prefix))
	})
	return mux
}

const prefix = "/api/v1"

type server struct {
	Config
	secrets secretMoves
}

// methods holds the endpoints of one path.
type methods map[string]endpoint

type endpoint struct {
	serve func(*request) (any, error)
	// query names the parameters that it takes. Any other is refused.
	query []string
}

func (s *server) routes() map[string]methods {
	const get, put, post, del = http.MethodGet, http.MethodPut, http.MethodPost, http.MethodDelete
	on := func(serve func(*request) (any, error), query ...string) endpoint { return endpoint{serve, query} }
	paged := func(serve func(*request) (any, error), query ...string) endpoint {
		return on(serve, slices.Concat(query, []string{"limit", "cursor"})...)
	}
	searched := func(serve func(*request) (any, error), sort string) endpoint {
		return paged(serve, sort, "order", "after", "before", "since", "until", "room", "member", "by", "correlation", "stream", "status")
	}
	return map[string]methods{
		"/openapi.json":                   {get: on(func(*request) (any, error) { return document, nil })},
		"/session":                        {get: on(getSession)},
		"/status":                         {get: on(s.getStatus)},
		"/rooms":                          {get: paged(s.listRooms)},
		"/rooms/{room}":                   {get: on(s.getRoom)},
		"/rooms/{room}/map":               {get: on(s.getMap)},
		"/rooms/{room}/at/{when}":         {get: on(s.getPastRoom)},
		"/rooms/{room}/resync":            {post: on(s.resync)},
		"/rooms/{room}/members":           {get: paged(s.listMembers)},
		"/rooms/{room}/members/{n}":       {get: on(s.getMember)},
		"/rooms/{room}/members/{n}/route": {get: on(s.getRoute), put: on(s.putRoute), del: on(s.deleteRoute)},
		"/rooms/{room}/routes":            {get: paged(s.listRoutes)},
		"/rooms/{room}/commands":          {post: on(s.submitCommand)},
		"/rooms/{room}/commands/{id}":     {get: on(s.getCommand), del: on(s.cancelCommand)},
		"/rooms/{room}/preview":           {post: on(s.preview)},
		"/rooms/{room}/doors":             {get: paged(s.listDoors)},
		"/rooms/{room}/locations":         {get: paged(s.listLocations)},
		"/rooms/{room}/locations/{key}":   {get: on(s.getLocation), put: on(s.putLocation), del: on(s.deleteLocation)},
		"/events":                         {get: searched(s.listEvents, "type")},
		"/journal":                        {get: searched(s.listActions, "kind")},
		"/explain/{ref}":                  {get: on(s.explain)},
		"/balances":                       {get: paged(s.listBalances, "at")},
		"/balances/{n}":                   {get: paged(s.getAccount)},
	}
}
