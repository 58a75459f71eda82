package api

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/token"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/memlog"
)

const plaza = prefix + "/rooms/plaza"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// document is that of a town with the feature of these tests.
var document = func() json.RawMessage {
	s := server{features: actors.Features(signs)}
	text, err := s.describe()
	if err != nil {
		panic(err)
	}
	return text
}()

var compiler = sync.OnceValues(func() (*jsonschema.Compiler, error) {
	doc, err := jsonschema.UnmarshalJSON(bytes.NewReader(document))
	if err != nil {
		return nil, err
	}
	c := jsonschema.NewCompiler()
	c.AssertFormat()
	return c, c.AddResource("urn:openapi", doc)
})

// A spot is a path to a part of the document.
type spot []string

// at goes on from s, and follows a reference at the end.
func (s spot) at(keys ...string) spot {
	s = slices.Concat(s, keys)
	if ref := s.get().Get("$ref"); ref.Exists() {
		return strings.Split(ref.Str, "/")[1:]
	}
	return s
}

func (s spot) get() gjson.Result {
	return gjson.GetBytes(document, strings.Join(each(s, gjson.Escape), "."))
}

func (s spot) validate(t testing.TB, text string) {
	t.Helper()
	c, err := compiler()
	must(t, err)
	schema, err := c.Compile("urn:openapi#/" + strings.Join(each(s, strings.NewReplacer("/", "~1", "{", "%7B", "}", "%7D").Replace), "/"))
	must(t, err)
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	must(t, err)
	if err := schema.Validate(value); err != nil {
		t.Errorf("%.400s: %v", text, err)
	}
}

// documented finds a request's path in the document.
var documented = sync.OnceValue(func() *http.ServeMux {
	mux := http.NewServeMux()
	for path := range gjson.GetBytes(document, "paths").Map() {
		mux.Handle(path, http.NotFoundHandler())
	}
	return mux
})

// A client holds every exchange to the document.
type client struct {
	t       testing.TB
	cfg     Config
	handler http.Handler
	as      token.Identity
	// succeeded has "operationId status" for each answer below 400.
	succeeded map[string]bool
}

func newClient(t testing.TB, cfg Config) *client {
	catalog, err := events.NewCatalog(actors.EventTypes(cfg.Features...)...)
	must(t, err)
	cfg.Catalog, cfg.Started = catalog, time.Now()
	cfg.Rooms = []actors.Room{{Key: actortest.Room, Settings: bc.Settings{Name: actortest.Room}}}
	return &client{t, cfg, New(cfg), token.Identity{Name: "planner"}, map[string]bool{}}
}

// newTown has admin 1 at 0,0 and member 2 at 3,5 on an open floor.
func newTown(t *testing.T) (*actortest.Town, *client) {
	log := memlog.New()
	features := []func() feature.Feature{signs}
	tn := actortest.New(t, actortest.Options{Log: log, Features: features})
	tn.Join(1, 0, 0)
	tn.Join(2, 3, 5)
	return tn, newClient(t, Config{Town: tn.Actors(), Log: log, Features: features, Qualifier: new(waitingQualifier)})
}

type answer struct {
	gjson.Result
	t      testing.TB
	header http.Header
}

// want takes pairs of a gjson path and the JSON that should be there.
func (a answer) want(pairs ...string) answer {
	a.t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		if got := a.Get(pair[0]).Raw; got != pair[1] {
			a.t.Errorf("%s is %s, want %s, in %.600s", pair[0], got, pair[1], a.Raw)
		}
	}
	return a
}

func (c *client) get(target string) answer {
	c.t.Helper()
	return c.do(http.StatusOK, "GET", target, "")
}

// try makes a request, whatever comes of it.
func (c *client) try(method, target, body string, header ...string) *httptest.ResponseRecorder {
	c.t.Helper()
	ctx := token.With(c.t.Context(), c.as)
	r := httptest.NewRequestWithContext(ctx, method, "http://localhost"+target, strings.NewReader(body))
	for pair := range slices.Chunk(header, 2) {
		r.Header.Set(pair[0], pair[1])
	}
	w := httptest.NewRecorder()
	c.handler.ServeHTTP(w, r)
	c.check(r, body, w.Code, w.Header(), w.Body.String())
	return w
}

func (c *client) do(status int, method, target, body string, header ...string) answer {
	c.t.Helper()
	w := c.try(method, target, body, header...)
	if w.Code != status {
		c.t.Fatalf("%s %s %s gave %d, want %d: %.600s", method, target, body, w.Code, status, w.Body)
	}
	return answer{gjson.Parse(strings.TrimSpace(w.Body.String())), c.t, w.Header()}
}

func (c *client) check(r *http.Request, sent string, status int, header http.Header, got string) {
	c.t.Helper()
	_, path := documented().Handler(r)
	op := spot{"paths", path, strings.ToLower(r.Method)}
	response := op.at("responses", strconv.Itoa(status))
	if !response.get().Exists() {
		if status < http.StatusBadRequest {
			c.t.Fatalf("the document lacks %d for %s %s", status, r.Method, r.URL)
		}
		response = spot{"components", "responses", "Problem"}
	}
	media, _, _ := strings.Cut(header.Get("Content-Type"), ";")
	switch content := response.at("content", media); {
	case got == "" && !response.at("content").get().Exists():
	case !content.get().Exists():
		c.t.Fatalf("the document lacks %q for %s %s", media, r.Method, r.URL)
	case strings.HasSuffix(media, "json"):
		content.at("schema").validate(c.t, got)
	}
	if status >= http.StatusBadRequest {
		return
	}
	c.succeeded[op.get().Get("operationId").Str+" "+strconv.Itoa(status)] = true
	if sent = strings.TrimPrefix(sent, "\ufeff"); sent != "" {
		op.at("requestBody", "content", "application/json", "schema").validate(c.t, sent)
	}
}

// all follows a list's cursor to its end, and returns one field of each item.
func (c *client) all(target, list, field string) (values []string) {
	c.t.Helper()
	for cursor := ""; ; {
		p := c.get(target + cursor).Get(list)
		for _, item := range p.Get("items").Array() {
			values = append(values, item.Get(field).String())
		}
		if !p.Get("next").Exists() {
			return values
		}
		cursor = "&cursor=" + p.Get("next").Str
	}
}

// auditor returns a client with a read-only token.
func (c *client) auditor() *client {
	other := *c
	other.as = token.Identity{Name: "auditor", ReadOnly: true}
	return &other
}

// wantNoChange fails if the log has gained anything but refusals since it had that many events.
func wantNoChange(t *testing.T, tn *actortest.Town, before int) {
	t.Helper()
	for _, e := range tn.Events()[before:] {
		if e.Type != "command.received" && e.Type != "command.refused" {
			t.Errorf("a refused request has left %s in the log", e.Type)
		}
	}
}
