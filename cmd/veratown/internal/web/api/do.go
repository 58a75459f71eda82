package api

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/token"
)

const (
	keyHeader   = "Idempotency-Key"
	maxKeyBytes = 255

	defaultWait, maxWait = 10 * time.Second, 30 * time.Second
)

// An object is JSON that has no type of its own.
type object = map[string]any

// An order is any command, as a line or by name.
type order struct {
	Command string                     `json:"command" help:"A whole line, as in chat. With args, a command's name alone."`
	Args    map[string]json.RawMessage `json:"args,omitempty" help:"Its arguments, by name."`
	Wait    *float64                   `json:"wait_seconds,omitempty" help:"How long to wait for its end: 0 to 30, and 10 by default."`
}

// An outcome is how a command has gone, unless it was refused.
type outcome struct {
	ID       string          `json:"id,omitempty" help:"The correlation of all that it causes. A command that only reads has none."`
	Done     bool            `json:"done"`
	Repeated bool            `json:"repeated,omitempty" help:"The Idempotency-Key was known, so this is the first request's outcome."`
	Text     string          `json:"text,omitempty" help:"The result, for a person."`
	Result   json.RawMessage `json:"result,omitempty" help:"The result, if it has more than a text."`
}

func outcomeOf(r actors.Result) outcome { return outcome{r.ID, r.Done, r.Repeated, r.Text, r.Value} }

func (s *server) postDo(r *request) (any, error) {
	var o order
	if _, err := r.decode(&o); err != nil {
		return nil, err
	}
	if strings.TrimSpace(o.Command) == "" {
		return nil, badField("command", "it is missing. %s/commands lists them.", prefix)
	}
	asked := actors.Request{Command: o.Command, Wait: defaultWait}
	if o.Args != nil {
		asked.Args = argumentsOf(o.Args)
	}
	var err error
	if o.Wait != nil {
		if asked.Wait, err = waitOf(*o.Wait); err != nil {
			return nil, badField("wait_seconds", "%v.", err)
		}
	}
	if asked.Key, err = r.key(); err != nil {
		return nil, err
	}
	result, err := s.do(r, asked)
	if !result.Done {
		return reply{status: http.StatusAccepted, location: r.roomPath("do", result.ID), body: outcomeOf(result)}, err
	}
	return outcomeOf(result), err
}

func (s *server) getOutcome(r *request) (any, error) {
	asked := actors.Request{ID: strings.ToLower(r.PathValue("id"))}
	if err := param(r, "wait_seconds", &asked.Wait, parseWait); err != nil {
		return nil, err
	}
	result, err := s.do(r, asked)
	return outcomeOf(result), err
}

func parseWait(text string) (time.Duration, error) {
	seconds, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return 0, fmt.Errorf("%.40q is not a number", text)
	}
	return waitOf(seconds)
}

func waitOf(seconds float64) (time.Duration, error) {
	if seconds >= 0 && seconds <= maxWait.Seconds() {
		return time.Duration(seconds * float64(time.Second)), nil
	}
	return 0, fmt.Errorf("it must be from 0 to %v", maxWait.Seconds())
}

func argumentsOf(values map[string]json.RawMessage) object {
	args := object{}
	for name, value := range values {
		args[name] = value
	}
	return args
}

// key returns the request's idempotency key, or "".
func (r *request) key() (string, error) {
	// The header's standard quotes the key, and most clients do not.
	key := strings.Trim(r.Header.Get(keyHeader), `" `)
	if len(key) > maxKeyBytes || key == "" && len(r.Header.Values(keyHeader)) > 0 {
		return "", badParameter(keyHeader, "it must have 1 to %d bytes.", maxKeyBytes)
	}
	return key, nil
}

func (r *request) roomPath(part, id string) string {
	return prefix + "/rooms/" + url.PathEscape(r.room.Key) + "/" + part + "/" + id
}

// do gives the request's room a command, on behalf of its token. The time that it
// may wait for the command's end is added to the request's own.
func (s *server) do(r *request, asked actors.Request) (actors.Result, error) {
	ctx, cancel := context.WithTimeout(r.untimed, patience+asked.Wait)
	defer cancel()
	asked.By, asked.Room, asked.ReadOnly = token.From(ctx).By(), r.room.Key, r.readOnly()
	return s.Town.Do(ctx, asked)
}

// call gives a command that ends at once or soon, and returns its result as a T.
func call[T any](s *server, r *request, asked actors.Request) (value T, err error) {
	asked.Wait = patience
	result, err := s.do(r, asked)
	switch {
	case err != nil:
		return value, err
	case !result.Done:
		return value, context.DeadlineExceeded
	case result.Value == nil:
		return value, nil
	}
	err = json.Unmarshal(result.Value, &value)
	return value, err
}
