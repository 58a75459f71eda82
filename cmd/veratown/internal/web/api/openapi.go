package api

import (
	"bytes"
	"encoding/json"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/invopop/jsonschema"

	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/problem"
)

// parameters describes each by where it is and its name.
var parameters = map[string]struct{ kind, help string }{
	"path room": {"string", "The room's key."},
	"path n":    {"integer", "A member's number."},
	"path id":   {"string", "A command's ID."},
	"path key":  {"string", "A definition's key."},
	"path ref":  {"string", "An ID or a position."},
	"path when": {"string", "A position, or an RFC 3339 time, which stands for the last event up to it."},

	"query limit":        {"integer", "From 1 to 1,000, and 100 by default."},
	"query cursor":       {"string", "The next of the page before."},
	"query order":        {"string", "asc or desc."},
	"query after":        {"integer", "Only later positions."},
	"query before":       {"integer", "Only earlier positions."},
	"query since":        {"string", "Only from this RFC 3339 time on."},
	"query until":        {"string", "Only before this RFC 3339 time."},
	"query at":           {"string", "A position, or an RFC 3339 time."},
	"query room":         {"string", "A room's key."},
	"query member":       {"integer", "Only what concerns this member, or was caused by them."},
	"query members":      {"string", "Up to 100 members' numbers, with commas between them."},
	"query by":           {"string", "member:N, token:NAME, rule:KEY, game:KEY, sealed, cli or system."},
	"query correlation":  {"string", "A command's ID."},
	"query stream":       {"string", "Streams, with commas between them. * is a wildcard, and a name matches all below it."},
	"query status":       {"string", "Statuses of an action, with commas between them."},
	"query type":         {"string", "Such as route or route.stopped, with commas between them. * is a wildcard."},
	"query kind":         {"string", "Such as map or map.step, with commas between them. * is a wildcard."},
	"query section":      {"string", "A kind's section, such as doors."},
	"query key":          {"string", "A definition's key. A setting has none."},
	"query map":          {"boolean", "Whether the map is in it too."},
	"query search":       {"string", "Words to look for, in any case."},
	"query about":        {"string", "command, rule, move, presence, kick, room or other."},
	"query outcome":      {"string", "running, done, sent, refused, failed, stopped or unconfirmed."},
	"query wait_seconds": {"number", "How long to wait for the command's end: 0 to 30, and 0 by default."},

	"header " + keyHeader:  {"string", "For 24 hours, a repeat by the same token gets the first outcome, and does nothing."},
	"header If-Match":      {"string", "The revision that you saw. If there is another, nothing changes."},
	"header If-None-Match": {"string", "With *, nothing changes if it exists already."},
	"header Last-Event-ID": {"integer", "Resume after this position."},
}

// A mediaType stands for an answer that is not JSON.
type mediaType string

type health struct {
	Status string `json:"status"`
}

// servedByWeb holds the endpoints that package web serves itself.
var servedByWeb = []endpoint{
	on("GET /stream", "stream", "Follow the log, as server-sent events", nil, mediaType("text/event-stream")).
		query("after", "room", "type").header("Last-Event-ID"),
	outside("/healthz", "health", "Whether the process is alive", health{}),
	outside("/readyz", "ready", "Whether the bot is in every room and can read its log", health{}),
	outside("/metrics", "metrics", "Prometheus metrics", mediaType("text/plain")),
}

func outside(path, id, summary string, answer any) endpoint {
	return endpoint{method: http.MethodGet, path: path, id: id, summary: summary, answer: answer, statuses: []int{http.StatusOK}}
}

// problemMembers are those that a problem may have.
type problemMembers struct {
	Type             string        `json:"type"`
	Title            string        `json:"title"`
	Status           int           `json:"status"`
	Code             string        `json:"code" help:"Branch on this."`
	Detail           string        `json:"detail"`
	Parameter        string        `json:"parameter,omitempty" help:"The parameter or field at fault."`
	Command          string        `json:"command,omitempty" help:"The ID of a command that was recorded as refused."`
	Pending          bool          `json:"pending,omitempty" help:"With log_down: the request was taken, and goes on when the log is back."`
	Revision         int           `json:"revision,omitempty" help:"With stale_revision: the present one."`
	ExpectedMap      uint64        `json:"expected_map,omitempty" help:"The generation that the request named."`
	ActualMap        uint64        `json:"actual_map,omitempty"`
	ExpectedPosition *grid.Point   `json:"expected_position,omitempty" help:"Where the request began."`
	ActualPosition   *grid.Point   `json:"actual_position,omitempty"`
	Tile             *grid.Point   `json:"tile,omitempty" help:"The first bad tile."`
	Index            int           `json:"index,omitempty" help:"Its index in the request's tiles."`
	Path             string        `json:"path,omitempty" help:"The part of a definition that is at fault, such as name or do/1."`
	Problems         []fileProblem `json:"problems,omitempty" help:"With bad_world: each mistake in the file."`
	FirstPosition    uint64        `json:"first_position,omitempty" help:"The earliest moment that pruning has left."`
}

func (s *server) getDocument(*request) (any, error) { return s.document() }

// describe returns the OpenAPI document.
func (s *server) describe() (json.RawMessage, error) {
	all, paths := newSchemas(), map[string]object{}
	for _, e := range append(s.endpoints(), servedByWeb...) {
		if paths[e.path] == nil {
			paths[e.path] = object{}
		}
		paths[e.path][strings.ToLower(e.method)] = e.describe(all)
	}
	commands := s.commands(all.of)
	describeOrders(all.named["Order"], commands)
	refusal := all.expanded(problemMembers{})
	refusal.AdditionalProperties = nil // a command's refusal may have more
	all.named["Problem"] = refusal
	delete(all.named, "ProblemMembers")

	text, err := json.Marshal(object{
		"openapi": "3.1.0",
		"info": object{
			"title": "Veratown", "version": "1",
			"description": "Later releases may add members to answers, and values to code and reason: ignore those that you don't know. Requests are strict.",
		},
		"security":   []object{{"token": []string{}}},
		"paths":      paths,
		"x-commands": commands,
		"components": object{
			"securitySchemes": object{"token": object{"type": "http", "scheme": "bearer"}},
			"schemas":         all.named,
			"responses": object{"Problem": object{
				"description": "Refused or failed, as RFC 9457 has it.",
				"content":     content(problem.MediaType, &jsonschema.Schema{Ref: "#/$defs/Problem"}),
			}},
		},
	})
	return bytes.ReplaceAll(text, []byte(`"#/$defs/`), []byte(`"#/components/schemas/`)), err
}

// describeOrders makes the schema of an order's args depend on its command.
func describeOrders(order *jsonschema.Schema, commands []commandInfo) {
	having := func(name string, value *jsonschema.Schema) *jsonschema.Schema {
		schema := &jsonschema.Schema{Properties: jsonschema.NewProperties()}
		schema.Properties.Set(name, value)
		return schema
	}
	for _, c := range commands {
		if c.Arguments != nil && !c.MembersOnly {
			order.AllOf = append(order.AllOf, &jsonschema.Schema{
				If: having("command", &jsonschema.Schema{Const: c.Name}), Then: having("args", c.Arguments),
			})
		}
	}
}

var pathParameter = regexp.MustCompile(`\{(\w+)\}`)

func (e endpoint) describe(all *schemas) object {
	taken := []object{}
	take := func(in, name string) {
		p := parameters[in+" "+name]
		taken = append(taken, object{"name": name, "in": in, "required": in == "path", "description": p.help, "schema": typed(p.kind, "")})
	}
	for _, match := range pathParameter.FindAllStringSubmatch(e.path, -1) {
		take("path", match[1])
	}
	for _, name := range e.parameters {
		take("query", name)
	}
	for _, name := range e.headers {
		take("header", name)
	}
	responses := object{"default": object{"$ref": "#/components/responses/Problem"}}
	for _, status := range e.statuses {
		response := object{"description": http.StatusText(status)}
		if media, plain := e.answer.(mediaType); plain {
			response["content"] = content(string(media), typed("string", ""))
		} else if e.answer != nil {
			response["content"] = content("application/json", all.of(e.answer))
		}
		if e.warns {
			response["headers"] = object{warningHeader: object{
				"description": "One for each thing that the change leaves unable to work. Text beyond ASCII is encoded as in RFC 2047.", "schema": typed("string", ""),
			}}
		}
		responses[strconv.Itoa(status)] = response
	}
	operation := object{"operationId": e.id, "summary": e.summary, "parameters": taken, "responses": responses}
	if e.body != nil {
		operation["requestBody"] = object{"required": true, "content": content("application/json", all.of(e.body))}
	}
	if _, open := e.answer.(health); open {
		operation["security"] = []object{}
	}
	return operation
}

func content(media string, schema *jsonschema.Schema) object {
	return object{media: object{"schema": schema}}
}
