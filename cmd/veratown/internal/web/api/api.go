// Package api serves /api/v1, as openapi.json describes it. Its routes and JSON
// shapes are promises, so every answer is made of this package's own types.
package api

import (
	"context"
	_ "embed"
	"encoding/json"
	"log/slog"
	"net/http"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/bc/grid"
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
	// Link describes the connection of the room with that key. It must not block.
	Link    func(room string) Link
	Version string
	Started time.Time
	// Logger hears of requests that failed through no fault of the client.
	Logger *slog.Logger
}

// A Link is a room's connection to the game.
type Link struct {
	Connected bool
	// Queue counts the packets that wait to be sent.
	Queue int
}

// New returns the handler of all of /api/v1 but /stream. It takes whole paths, and
// trusts that the token, its role, the body's size and the rate were checked.
func New(cfg Config) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /api/v1/openapi.json", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(document) })
	return mux
}
