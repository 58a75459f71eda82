package web

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/gamefile"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/console"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/problem"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/token"
)

const (
	streamPath = "/api/v1/stream"
	maxBody    = 256 << 10
	readyTime  = 2 * time.Second
)

// headers go on every response. The console loosens the policy for its own files.
var headers = map[string]string{
	"Content-Security-Policy":      "default-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
	"Cross-Origin-Opener-Policy":   "same-origin",
	"Cross-Origin-Resource-Policy": "same-origin",
	"Referrer-Policy":              "no-referrer",
	"X-Content-Type-Options":       "nosniff",
	"X-Frame-Options":              "DENY",
	"Cache-Control":                "no-store",
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for name, value := range headers {
		w.Header().Set(name, value)
	}
	answer := &response{ResponseWriter: w, request: r}
	defer func() { s.metrics.Answered(strconv.Itoa(cmp.Or(answer.status, http.StatusOK))) }()
	defer s.survive(answer)
	if p := s.route(answer, r); p != nil {
		problem.Write(answer, p)
	}
}

// route answers r, or returns why it does not.
func (s *Server) route(w http.ResponseWriter, r *http.Request) *problem.Problem {
	if p := checkSite(r, s.cfg.Hosts); p != nil {
		return p
	}
	path := r.URL.Path
	switch {
	case path == "/healthz":
		return readOnly(w, r, healthy)
	case path == "/readyz":
		return readOnly(w, r, s.ready)
	case path != "/metrics" && !strings.HasPrefix(path+"/", "/api/"):
		console.Handler().ServeHTTP(w, r)
		return nil
	}

	id, p := s.authenticate(w, r)
	if p != nil {
		return p
	}
	release, p := s.quotas.take(w, id.Name, classOf(r, id))
	if p != nil {
		return p
	}
	defer release()
	if id.ReadOnly && classOf(r, id) == writing {
		return problem.New(http.StatusForbidden, "read_only", "The token %q can only read and preview.", id.Name)
	}
	if p := readBody(w, r); p != nil {
		return p
	}

	ctx := token.With(r.Context(), id)
	switch path {
	case streamPath:
		ctx, cancel := s.untilRevoked(ctx, bearer(r))
		defer cancel()
		return readOnly(w, r.WithContext(ctx), s.hub.ServeHTTP)
	case "/metrics":
		return readOnly(w, r, func(w http.ResponseWriter, r *http.Request) {
			s.hub.Refresh(r.Context())
			s.scrape.ServeHTTP(w, r)
		})
	}
	ctx, cancel := context.WithTimeout(ctx, requestTime)
	defer cancel()
	s.cfg.API.ServeHTTP(w, r.WithContext(ctx))
	return nil
}

func isRead(r *http.Request) bool { return r.Method == http.MethodGet || r.Method == http.MethodHead }

func readOnly(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) *problem.Problem {
	if !isRead(r) {
		w.Header().Set("Allow", "GET, HEAD")
		return standard(r, http.StatusMethodNotAllowed)
	}
	serve(w, r)
	return nil
}

var installPath = regexp.MustCompile(`^/api/v1/rooms/[^/]+/install$`)

var worldPath = regexp.MustCompile(`^/api/v1/rooms/[^/]+/world(/preview)?$`)

// maxWorldBody is far below what a world file may have, since reading YAML takes a hundred times its size in memory.
const maxWorldBody = 2 << 20

// bodyLimit allows more for an upload.
func bodyLimit(r *http.Request) int64 {
	if r.Method == http.MethodPost && installPath.MatchString(r.URL.EscapedPath()) {
		return gamefile.MaxZipBytes*4/3 + maxBody // the zip is in base64
	} else if worldPath.MatchString(r.URL.EscapedPath()) {
		return maxWorldBody
	}
	return maxBody
}

// readBody takes the whole body first, so that no handler waits for a slow client.
func readBody(w http.ResponseWriter, r *http.Request) *problem.Problem {
	limit := bodyLimit(r)
	tooLarge := problem.New(http.StatusRequestEntityTooLarge, "too_large", "A request's body is at most %d bytes.", limit)
	if r.ContentLength > limit {
		w.Header().Set("Connection", "close")
		return tooLarge
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	if errors.As(err, new(*http.MaxBytesError)) {
		return tooLarge
	} else if err != nil {
		return problem.New(http.StatusBadRequest, "bad_request", "The request's body was cut short, or took over %v.", bodyTime)
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	return nil
}

func healthy(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintln(w, `{"status":"ok"}`)
}

// ready needs no token, so it names no room and quotes no error.
func (s *Server) ready(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), readyTime)
	defer cancel()
	absent := 0
	for _, key := range s.cfg.Rooms {
		if s.cfg.Town.Room(key) == nil {
			absent++
		}
	}
	if s.cfg.Town.LogDown() {
		problem.Write(w, problem.New(http.StatusServiceUnavailable, "not_ready", "The log can't be written."))
	} else if absent > 0 {
		problem.Write(w, problem.New(http.StatusServiceUnavailable, "not_ready", "The bot is outside %d of its %d rooms.", absent, len(s.cfg.Rooms)))
	} else if _, err := s.cfg.Log.Head(ctx); err != nil {
		problem.Write(w, problem.New(http.StatusServiceUnavailable, "not_ready", "The log can't be read."))
	} else {
		healthy(w, r)
	}
}

// survive turns a handler's panic into an answer, if none has begun.
func (s *Server) survive(w *response) {
	cause := recover()
	if cause == nil {
		return
	}
	s.cfg.Logger.Error("an HTTP request failed", "panic", cause, "stack", string(debug.Stack()))
	if w.status != 0 {
		panic(http.ErrAbortHandler)
	}
	problem.Write(w, problem.New(http.StatusInternalServerError, "internal", "The request met a fault in the bot, which its log describes."))
}

// standard is the problem for a status that needs no more explanation.
func standard(r *http.Request, status int) *problem.Problem {
	code := strings.ReplaceAll(strings.ToLower(http.StatusText(status)), " ", "_")
	return problem.New(status, code, "%s: %.20s %.100s", http.StatusText(status), r.Method, r.URL.EscapedPath())
}

// A response notes its status, and replaces the plain-text errors of net/http's
// handlers with problems.
type response struct {
	http.ResponseWriter
	request  *http.Request
	status   int
	replaced bool
}

func (w *response) WriteHeader(status int) {
	w.status = status
	w.replaced = status >= http.StatusBadRequest && w.Header().Get("Content-Type") != problem.MediaType
	if w.replaced {
		problem.Write(w.ResponseWriter, standard(w.request, status))
		return
	}
	w.ResponseWriter.WriteHeader(status)
}

func (w *response) Write(p []byte) (int, error) {
	w.status = cmp.Or(w.status, http.StatusOK)
	if w.replaced {
		return len(p), nil
	}
	return w.ResponseWriter.Write(p)
}

func (w *response) Unwrap() http.ResponseWriter { return w.ResponseWriter }
