package api

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/problem"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/token"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/audit"
	"github.com/veratown-bot/veratown/internal/errand"
)

// patience bounds each request, whether it waits for an actor or reads the log.
const patience = 10 * time.Second

// A reply is an answer whose status is not 200. Without a body it is empty.
type reply struct {
	status   int
	location string
	body     any
}

func (s *server) handler(m methods) http.HandlerFunc {
	if get, ok := m[http.MethodGet]; ok {
		m[http.MethodHead] = get
	}
	allowed := strings.Join(slices.Sorted(maps.Keys(m)), ", ")
	return func(w http.ResponseWriter, r *http.Request) {
		e, ok := m[r.Method]
		if !ok {
			w.Header().Set("Allow", allowed)
			problem.Write(w, problem.New(http.StatusMethodNotAllowed, "method_not_allowed", "This path takes %s.", allowed))
			return
		}
		ctx, cancel := context.WithTimeout(r.Context(), patience)
		defer cancel()
		var result any
		req, err := s.read(r.WithContext(ctx), e.query)
		if err == nil {
			result, err = e.serve(req)
		}
		if err == nil {
			err = write(w, result)
		}
		if err != nil {
			problem.Write(w, s.problemOf(r, err))
		}
	}
}

// write sends a result. After an error it has sent nothing.
func write(w http.ResponseWriter, result any) error {
	r, ok := result.(reply)
	if !ok {
		r = reply{status: http.StatusOK, body: result}
	}
	if r.body == nil {
		w.WriteHeader(r.status)
		return nil
	}
	body, err := json.Marshal(r.body)
	if err != nil {
		return err
	}
	if r.location != "" {
		w.Header().Set("Location", r.location)
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(r.status)
	_, _ = w.Write(append(body, '\n')) // a client that has gone cannot be told
	return nil
}

// ask sends an errand to a feature of the request's room, on behalf of its token.
func ask[T any](s *server, r *request, feature string, body any) (T, error) {
	answer, err := s.Town.Ask(r.Context(), token.From(r.Context()).By(), r.room.Key, feature, body)
	result, _ := answer.(T)
	return result, err
}

// isOff reports whether err only says that a feature is switched off.
func isOff(err error) bool {
	rejection, ok := errors.AsType[*errand.Rejection](err)
	return ok && rejection.Reason == errand.Off
}

func (s *server) problemOf(r *http.Request, err error) *problem.Problem {
	if p, ok := errors.AsType[*problem.Problem](err); ok {
		return p
	}
	if rejection, ok := errors.AsType[*errand.Rejection](err); ok {
		return rejected(rejection)
	}
	switch {
	case errors.Is(err, audit.ErrNotFound):
		return notFound("%v", err)
	case errors.Is(err, events.ErrPruned):
		return problem.New(http.StatusGone, "pruned", "%v", err)
	case errors.Is(err, actors.ErrStopped):
		return problem.New(http.StatusServiceUnavailable, "stopping", "The town is stopping.")
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		return problem.New(http.StatusServiceUnavailable, "timeout",
			"No answer came within %s. A change may still be made: repeat a command with the same Idempotency-Key to find out.", patience)
	}
	// The cause may name a database's address, which is not for every token.
	s.Logger.Error("an HTTP request failed", "method", r.Method, "route", r.Pattern, "cause", err)
	return problem.New(http.StatusInternalServerError, "internal", "The request failed inside the bot, whose output says why.")
}

// rejected gives 422 to what is wrong in itself, and 409 to what the room's state forbids.
func rejected(r *errand.Rejection) *problem.Problem {
	status := http.StatusConflict
	switch r.Reason {
	case errand.NotFound:
		status = http.StatusNotFound
	case errand.Invalid, errand.KeyReused, "off_map", "repeated_tile", "not_adjacent":
		status = http.StatusUnprocessableEntity
	case errand.TooManyKeys:
		status = http.StatusTooManyRequests
	case errand.LogDown:
		status = http.StatusServiceUnavailable
	}
	p := problem.New(status, r.Reason, "%s", r.Detail)
	if r.Pending {
		p = p.With("pending", true)
	}
	p = with(with(p, "expected_map", r.ExpectedMap), "actual_map", r.ActualMap)
	p = with(with(p, "expected_position", r.ExpectedPosition), "actual_position", r.ActualPosition)
	return with(with(p, "tile", r.Tile), "index", r.Index)
}

func with[T any](p *problem.Problem, name string, value *T) *problem.Problem {
	if value == nil {
		return p
	}
	return p.With(name, *value)
}

func notFound(format string, args ...any) *problem.Problem {
	return problem.New(http.StatusNotFound, errand.NotFound, format, args...)
}

func badParameter(name, format string, args ...any) *problem.Problem {
	return problem.New(http.StatusBadRequest, "bad_parameter", name+": "+format, args...).With("parameter", name)
}

// badField refuses a body that is JSON of the right form, but makes no sense.
func badField(name, format string, args ...any) *problem.Problem {
	return problem.New(http.StatusUnprocessableEntity, errand.Invalid, name+": "+format, args...).With("parameter", name)
}
