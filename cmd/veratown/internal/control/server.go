package control

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"time"
)

// maxRequestSize has room for the largest world, with its text escaped.
const maxRequestSize = 128 << 20

// A servable is an [Op] of any type.
type servable interface {
	path() string
	handler(Services) http.HandlerFunc
}

func (op Op[In, Out]) handler(s Services) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var in In
		decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequestSize))
		decoder.DisallowUnknownFields() // half of a newer command's request must not be carried out
		if err := decoder.Decode(&in); err != nil {
			http.Error(w, fmt.Sprintf("the running bot can't read the request (%v); if it is of another version, restart it", err), http.StatusBadRequest)
			return
		}
		out, err := op.run(r.Context(), s, in)
		if err != nil {
			http.Error(w, err.Error(), http.StatusUnprocessableEntity)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(out) // the command has gone
	}
}

// A Server is a town's control socket.
type Server struct {
	http *http.Server
	path string
}

// Listen serves every operation on the socket in the data directory dir, to the
// directory's owner alone. The caller must hold the writer's lock until it has
// closed the server: that is what makes any socket found there a stale one.
func Listen(dir string, s Services, logger *slog.Logger) (*Server, error) {
	listener, err := listen(dir)
	if err != nil {
		return nil, fmt.Errorf("open the control socket: %w", err)
	}
	mux := http.NewServeMux()
	for _, op := range ops() {
		mux.Handle("POST "+op.path(), op.handler(s))
	}
	server := &http.Server{
		Handler:           mux,
		ReadHeaderTimeout: 10 * time.Second,
		ErrorLog:          slog.NewLogLogger(logger.Handler(), slog.LevelWarn),
	}
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			logger.Warn("the control socket has failed", "cause", err)
		}
	}()
	return &Server{http: server, path: socketPath(dir)}, nil
}

// Close removes the socket, and lets the requests under way finish until ctx ends.
func (s *Server) Close(ctx context.Context) {
	_ = os.Remove(s.path) // the next Listen tries again
	if s.http.Shutdown(ctx) != nil {
		_ = s.http.Close() // their commands report the broken link
	}
}
