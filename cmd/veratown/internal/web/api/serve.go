package api

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"mime"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/problem"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/query/audit"
)

// patience bounds each request, whether it waits for an actor or reads the log.
const patience = 10 * time.Second

// A reply is an answer with a status or headers of its own. Without a body it is empty.
type reply struct {
	status int
	// location and tag are its Location and its ETag.
	location, tag string
	body          any
	// warnings go in the header, since the body of a write is the definition, or nothing.
	warnings []string
}

const warningHeader, maxWarnings = "Veratown-Warning", 20

// A download is an answer that is a file.
type download struct {
	name, media string
	content     []byte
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
		req, err := s.read(r.WithContext(ctx), e.parameters)
		if err == nil {
			req.untimed = r.Context()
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
	if file, ok := result.(download); ok {
		w.Header().Set("Content-Type", file.media+"; charset=utf-8")
		w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": file.name}))
		_, _ = w.Write(file.content) // a client that has gone cannot be told
		return nil
	}
	r, ok := result.(reply)
	if !ok {
		r = reply{status: http.StatusOK, body: result}
	}
	for _, warning := range r.warnings[:min(len(r.warnings), maxWarnings)] {
		w.Header().Add(warningHeader, mime.BEncoding.Encode("utf-8", warning))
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
	if r.tag != "" {
		w.Header().Set("ETag", r.tag)
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(r.status)
	_, _ = w.Write(append(body, '\n')) // a client that has gone cannot be told
	return nil
}

func (s *server) problemOf(r *http.Request, err error) *problem.Problem {
	if p, ok := errors.AsType[*problem.Problem](err); ok {
		return p
	}
	if refusal, ok := errors.AsType[*feature.Refusal](err); ok {
		return refused(refusal)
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

// refused gives 422 to what is wrong in itself, and 409 to what the room's state forbids.
func refused(r *feature.Refusal) *problem.Problem {
	p := &problem.Problem{Status: http.StatusConflict, Code: r.Reason, Detail: r.Text, Extensions: r.Details}
	switch r.Reason {
	case "read_only", "members_only":
		p.Status = http.StatusForbidden
	case "not_found":
		p.Status = http.StatusNotFound
	case feature.Mistake:
		p.Status, p.Code = http.StatusUnprocessableEntity, "invalid"
	case "invalid", "unknown_command", "bad_world", "bad_rule", "key_reused", "off_map", "repeated_tile", "not_adjacent":
		p.Status = http.StatusUnprocessableEntity
	case "too_many_keys":
		p.Status = http.StatusTooManyRequests
	case "internal_error":
		p.Status = http.StatusInternalServerError
	case "log_down":
		p.Status = http.StatusServiceUnavailable
	}
	return p
}

func notFound(format string, args ...any) *problem.Problem {
	return problem.New(http.StatusNotFound, "not_found", format, args...)
}

func badParameter(name, format string, args ...any) *problem.Problem {
	return problem.New(http.StatusBadRequest, "bad_parameter", name+": "+format, args...).With("parameter", name)
}

// badField refuses a body that is JSON of the right form, but makes no sense.
func badField(name, format string, args ...any) *problem.Problem {
	return problem.New(http.StatusUnprocessableEntity, "invalid", name+": "+format, args...).With("parameter", name)
}
