// Package api serves /api/v1, and generates the OpenAPI document that describes it.
// Its routes and JSON shapes are promises, so each fixed route answers with this
// package's own types. Commands and kinds of definition bring theirs.
package api

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/problem"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/projections"
)

// Config is what the API reads and asks. Town, Log and Catalog are required.
type Config struct {
	Town *actors.Town
	// Rooms are those that Town runs.
	Rooms []actors.Room
	// Features are those that Town has besides the built-in ones.
	Features []func() feature.Feature
	Log      events.Reader
	Catalog  *events.Catalog
	// Store makes queries of the past quick. Without it they fold the log.
	Store projections.Store
	// Facts are the town's. Nil stands for the built-in ones.
	Facts *grid.Facts
	// Progress says how far each projection has come.
	Progress func(context.Context) ([]projections.Progress, error)
	// Qualifier, if set, runs the movement checks.
	Qualifier Qualifier
	Version   string
	Started   time.Time
	// Logger hears of requests that failed through no fault of the client.
	Logger *slog.Logger
}

// New returns the handler of all of /api/v1 but /stream. It takes whole paths, and
// trusts that the token, its role, the body's size and the rate were checked.
func New(cfg Config) http.Handler {
	cfg.Facts, cfg.Logger = cmp.Or(cfg.Facts, grid.Builtin()), cmp.Or(cfg.Logger, slog.New(slog.DiscardHandler))
	s := &server{Config: cfg, features: actors.Features(cfg.Features...), uploading: make(chan struct{}, 1)}
	s.document = sync.OnceValues(s.describe)
	byPath := map[string]methods{}
	for _, e := range s.endpoints() {
		if byPath[e.path] == nil {
			byPath[e.path] = methods{}
		}
		byPath[e.path][e.method] = e
	}
	mux := http.NewServeMux()
	for path, methods := range byPath {
		mux.Handle(path, s.handler(methods))
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		problem.Write(w, notFound("There is nothing at %.100q. %s/openapi.json lists what there is.", r.URL.Path, prefix))
	})
	return mux
}

const prefix = "/api/v1"

type server struct {
	Config
	features []feature.Feature
	document func() (json.RawMessage, error)
	secrets  secretMoves
	// uploading is full while a world file is being taken. Each may need 200 MB, so they take turns.
	uploading chan struct{}
	// surveys holds a [survey] for each room's key.
	surveys sync.Map
	// lastExtent is the log's, as the status last read it.
	lastExtent atomic.Pointer[extent]
}
