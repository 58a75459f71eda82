package api

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/invopop/jsonschema"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/problem"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/redact"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/jsonplace"
)

const staleRevision = "stale_revision"

// A section serves one kind of definition. Each is sent as the world file has it, with its
// revision as one more member, unless the kind has a [form] of its own.
type section struct {
	*server
	kind  feature.Kind
	owner feature.Feature
}

func (s section) noun() string { return cmp.Or(s.kind.Noun, s.kind.Of.Kind()) }

func (s section) endpoints() []endpoint {
	path, id := " /rooms/{room}/"+s.kind.Section, exported(s.kind.Of.Kind())
	var all []endpoint
	if !s.kind.Single {
		all = append(all, on("GET"+path, "list"+exported(s.kind.Section), "Every "+s.noun()+", by key", s.list, s.pageSchema).paged())
		path += "/{key}"
	}
	return append(all,
		on("GET"+path, "get"+id, "The "+s.noun(), s.get, s.schema),
		on("PUT"+path, "put"+id, "Add or replace the "+s.noun(), s.put, s.schema).
			takes(s.bodySchema).header("If-Match", "If-None-Match", keyHeader).status(http.StatusOK, http.StatusCreated).warning(),
		on("DELETE"+path, "delete"+id, "Remove the "+s.noun(), s.remove, nil).header("If-Match", keyHeader).warning(),
	)
}

func (s section) schema(all *schemas) *jsonschema.Schema {
	if f, ok := forms[s.kind.Section]; ok {
		return all.of(f.answer)
	}
	schema := all.expanded(s.kind.Of)
	if properties := schema.Properties; properties != nil && !s.kind.Single {
		schema.Properties = jsonschema.NewProperties()
		for name, property := range properties.FromOldest() {
			schema.Properties.Set(name, property)
		}
		schema.Properties.Set("revision", typed("integer", "In a write: the one that you saw, or 0 for none."))
	}
	return schema
}

func (s section) pageSchema(all *schemas) *jsonschema.Schema {
	schema := all.expanded(struct{ page[any] }{})
	schema.Properties.Set("items", listOf(s.schema(all)))
	return schema
}

func (s section) bodySchema(all *schemas) *jsonschema.Schema {
	if f, ok := forms[s.kind.Section]; ok {
		return all.of(f.body)
	}
	schema := s.schema(all)
	schema.Required = nil
	return schema
}

// open returns the room's definitions, if the request may use those of this kind.
func (s section) open(r *request) (feature.Definitions, error) {
	in := s.Town.Definitions(r.room.Key)
	switch {
	case s.hiddenFrom(r):
		return nil, problem.New(http.StatusForbidden, "read_only", "A read-only token sees nothing of %s.", s.owner.Name)
	case !isOn(in, s.owner):
		return nil, feature.Refuse("feature_off", "The feature %s is off in this room. The command \"feature enable %[1]s\" turns it on.", s.owner.Name)
	}
	return in, nil
}

func (s section) hiddenFrom(r *request) bool {
	return r.readOnly() && redact.Stream(events.FeatureStream(r.room.Key, s.owner.Name))
}

// isOn goes by the room's switch for f, which is a definition too.
func isOn(in feature.Definitions, f feature.Feature) bool {
	if choice, _ := in.Find("feature", f.Name); choice != nil {
		return f.AlwaysOn || reflect.ValueOf(choice).FieldByName("Enabled").Bool()
	}
	return f.AlwaysOn || !f.OffByDefault
}

// present returns what is sent for d.
func (s section) present(r *request, d feature.Definition, revision int) (any, error) {
	if f, ok := forms[s.kind.Section]; ok {
		return f.present(s.server, r, d, revision), nil
	} else if s.kind.Single {
		return d, nil
	}
	text, err := json.Marshal(d)
	if err != nil {
		return nil, err
	}
	var members map[string]json.RawMessage
	if err := json.Unmarshal(text, &members); err != nil {
		return nil, err
	}
	members["revision"] = json.RawMessage(strconv.Itoa(revision))
	return members, nil
}

func (s section) list(r *request) (any, error) {
	in, err := s.open(r)
	if err != nil {
		return nil, err
	}
	found := pageOf(r, slices.Collect(in.List(s.kind.Of.Kind())), keyOf)
	out := page[any]{make([]any, len(found.Items)), found.Next}
	for i, d := range found.Items {
		if out.Items[i], err = s.present(r, d, revisionOf(in, d)); err != nil {
			return nil, err
		}
	}
	return out, nil
}

func keyOf(d feature.Definition) string { return feature.Save(d).Key }

func revisionOf(in feature.Definitions, d feature.Definition) int {
	_, revision := in.Find(d.Kind(), keyOf(d))
	return revision
}

func (s section) get(r *request) (any, error) {
	in, err := s.open(r)
	if err != nil {
		return nil, err
	}
	d, revision := in.Find(s.kind.Of.Kind(), r.PathValue("key"))
	if d == nil && !s.kind.Single {
		return nil, notFound("No %s has the key %.60q.", s.noun(), r.PathValue("key"))
	}
	return s.reply(r, http.StatusOK, d, revision)
}

// reply sends d. A setting that is not set is sent as its zero value.
func (s section) reply(r *request, status int, d feature.Definition, revision int) (reply, error) {
	if d == nil {
		d = s.kind.Of
	}
	body, err := s.present(r, d, revision)
	return reply{status: status, tag: strconv.Quote(strconv.Itoa(revision)), body: body}, err
}

// written is the result of "world save" and "world remove".
type written struct {
	world.Diff
	Definition json.RawMessage `json:"definition"`
	Revision   int             `json:"revision"`
}

func (s section) put(r *request) (any, error) {
	definition, seen, err := s.read(r)
	if p, ok := errors.AsType[*problem.Problem](err); ok && p.Extensions["path"] == nil && p.Extensions["parameter"] != nil {
		return nil, p.With("path", p.Extensions["parameter"])
	} else if err != nil {
		return nil, err
	}
	w, err := s.write(r, "world save", object{"definition": definition}, seen)
	if err != nil {
		return nil, err
	}
	status := http.StatusOK
	if len(w.Changes) > 0 && w.Changes[0].Verb == "add" {
		status = http.StatusCreated
	}
	// The result lacks the definition if it has removed a setting, or is the repeat of a large one.
	d, revision := s.Town.Definitions(r.room.Key).Find(s.kind.Of.Kind(), r.PathValue("key"))
	if w.Definition != nil {
		saved := feature.Saved{Definition: s.kind.Of}
		if err := saved.UnmarshalJSON(w.Definition); err != nil {
			return nil, err
		}
		d, revision = saved.Definition, w.Revision
	}
	answer, err := s.reply(r, status, d, revision)
	answer.warnings = w.Warnings
	return answer, err
}

func (s section) remove(r *request) (any, error) {
	w, err := s.write(r, "world remove", object{}, nil)
	return reply{status: http.StatusNoContent, warnings: w.Warnings}, err
}

// write gives a command that changes the request's definition. Seen is the revision that its body names.
func (s section) write(r *request, command string, args object, seen *int) (w written, err error) {
	if _, err := s.open(r); err != nil {
		return w, err
	}
	asked := actors.Request{Command: command, Args: args}
	if asked.Key, err = r.key(); err != nil {
		return w, err
	}
	condition, err := r.condition()
	if err != nil {
		return w, err
	}
	args["kind"], args["key"], args["revision"] = s.kind.Section, r.PathValue("key"), cmp.Or(condition, seen)
	w, err = call[written](s.server, r, asked)
	if refusal, ok := errors.AsType[*feature.Refusal](err); ok && refusal.Reason == staleRevision && condition != nil {
		p := refused(refusal)
		p.Status = http.StatusPreconditionFailed
		return w, p
	}
	return w, err
}

// condition returns the revision that the request's header names, or nil.
func (r *request) condition() (*int, error) {
	match, none := r.Header.Values("If-Match"), r.Header.Values("If-None-Match")
	switch {
	case none != nil && (match != nil || strings.Join(none, ",") != "*"):
		return nil, badParameter("If-None-Match", "it can only be *, and without If-Match.")
	case none != nil:
		return new(0), nil
	case match == nil:
		return nil, nil
	}
	// A proxy that compresses may have marked the tag as weak.
	revision, err := strconv.ParseUint(strings.Trim(strings.TrimPrefix(strings.Join(match, ","), "W/"), `"`), 10, 31)
	if err != nil {
		return nil, badParameter("If-Match", `it must be one revision, such as "3".`)
	}
	return new(int(revision)), nil
}

// read returns the body as the world file has it, and the revision that it names.
func (s section) read(r *request) (definition json.RawMessage, seen *int, err error) {
	if definition, err = r.body(); err != nil {
		return nil, nil, err
	} else if s.kind.Single {
		_, err = s.decode(definition)
		return definition, nil, err
	}
	members, err := membersIn(definition)
	if err != nil {
		return nil, nil, err
	}
	if revision := members["revision"]; revision != nil && json.Unmarshal(revision, &seen) != nil {
		return nil, nil, malformed("revision: it must be a whole number.").With("parameter", "revision")
	}
	delete(members, "revision")
	if f, ok := forms[s.kind.Section]; ok {
		if err := f.convert(members); err != nil {
			return nil, nil, err
		}
	}
	if d, err := s.decode(jsonOf(members)); err != nil {
		return nil, nil, err
	} else if key := keyOf(d); key != "" && key != r.PathValue("key") {
		return nil, nil, badField("key", "it differs from the one in the path.")
	}
	members["key"] = jsonOf(r.PathValue("key"))
	return jsonOf(members), seen, nil
}

// decode refuses a member that the kind lacks, since a misspelt one would be lost unnoticed.
func (s section) decode(text json.RawMessage) (feature.Definition, error) {
	d, decoder := reflect.New(reflect.TypeOf(s.kind.Of)), json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(d.Interface())
	if err == nil && string(text) != "null" {
		return d.Elem().Interface().(feature.Definition), nil
	} else if err == nil {
		return nil, malformed("The body is null.")
	}
	path := jsonplace.OfMistake(text, d.Elem().Type())
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, malformed("%s: it can't be a JSON %s.", cmp.Or(wrong.Field, "The body"), wrong.Value).With("parameter", wrong.Field).With("path", path)
	} else if name, ok := strings.CutPrefix(err.Error(), "json: unknown field "); ok {
		return nil, malformed("There is no field %.40s.", name).With("parameter", strings.Trim(name, `"`)).With("path", path)
	}
	return nil, feature.At(path, feature.Mistakef("That is no %s: %v", s.noun(), err))
}
