package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/problem"
)

func malformed(format string, args ...any) *problem.Problem {
	return problem.New(http.StatusBadRequest, "bad_json", format, args...)
}

// body returns the request's body, which must be JSON.
func (r *request) body() (json.RawMessage, error) {
	body, err := io.ReadAll(r.Body)
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return nil, problem.New(http.StatusRequestEntityTooLarge, "too_large", "A body can have %d bytes.", tooLarge.Limit)
	} else if err != nil {
		return nil, malformed("The body cannot be read: %v.", err)
	}
	var value json.RawMessage
	err = json.Unmarshal(bytes.TrimPrefix(body, []byte("\ufeff")), &value)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, malformed("The body is not JSON: %v, at byte %d.", syntax, syntax.Offset)
	}
	return value, err
}

// members are those of a JSON object.
type members map[string]json.RawMessage

// membersIn refuses a body that is no object, or has a name twice.
func membersIn(body json.RawMessage) (members, error) {
	d := json.NewDecoder(bytes.NewReader(body))
	if open, _ := d.Token(); open != json.Delim('{') {
		return nil, malformed("The body must be a JSON object.")
	}
	all := members{}
	for d.More() {
		var value json.RawMessage
		key, err := d.Token()
		if err := errors.Join(err, d.Decode(&value)); err != nil {
			return nil, err
		}
		name, _ := key.(string)
		if all[name] != nil {
			return nil, malformed("%.40s: it is given twice.", name).With("parameter", name)
		}
		all[name] = value
	}
	return all, nil
}

// read stores a member's value, if there is one.
func (m members) read(name string, into any) error {
	if m[name] != nil && json.Unmarshal(m[name], into) != nil {
		return malformed("%s: it must be %s.", name, wordsFor(reflect.TypeOf(into))).With("parameter", name)
	}
	return nil
}

// decode reads the body into a struct, and returns its members. It must be one JSON
// object with no other members than the struct's. A null counts as absent.
func (r *request) decode(into any) (members, error) {
	body, err := r.body()
	if err != nil {
		return nil, err
	}
	given, err := membersIn(body)
	if err != nil {
		return nil, err
	}
	fields := map[string]any{}
	for f, value := range reflect.ValueOf(into).Elem().Fields() {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		fields[name] = value.Addr().Interface()
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if fields[name] == nil {
			return nil, malformed("There is no field %.40q. There are: %s.", name, strings.Join(slices.Sorted(maps.Keys(fields)), ", ")).With("parameter", name)
		}
		if string(given[name]) == "null" {
			delete(given, name)
		}
		if err := given.read(name, fields[name]); err != nil {
			return nil, err
		}
	}
	return given, nil
}

// jsonOf is for values that always have a JSON form.
func jsonOf(v any) json.RawMessage {
	text, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return text
}

// wordsFor says in words what JSON a field takes.
func wordsFor(t reflect.Type) string {
	switch {
	case t == reflect.TypeFor[tile](), t == reflect.TypeFor[grid.Point]():
		return "a tile, [x,y]"
	case t == reflect.TypeFor[place]():
		return `a tile, [x,y], or text such as "key:dock"`
	case t == reflect.TypeFor[[]byte]():
		return "a string in base64"
	case t.Kind() == reflect.Pointer:
		return wordsFor(t.Elem())
	case t.Kind() == reflect.Slice:
		return "a list, each item " + wordsFor(t.Elem())
	case t.Kind() == reflect.String:
		return "a string"
	case t.Kind() == reflect.Map:
		return "an object"
	case t.Kind() == reflect.Float64:
		return "a number"
	case t.Kind() == reflect.Bool:
		return "true or false"
	}
	return "a whole number"
}

// A tile is a point that refuses null, which would otherwise read as 0,0.
type tile grid.Point

func (t tile) MarshalJSON() ([]byte, error) { return grid.Point(t).MarshalJSON() }

func (t *tile) UnmarshalJSON(data []byte) error {
	if bytes.Contains(data, []byte("null")) {
		return errors.New("null is no tile")
	}
	return (*grid.Point)(t).UnmarshalJSON(data)
}

// A place is written as in chat, or as a tile.
type place string

func (p *place) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, (*string)(p))
	}
	var t tile
	err := t.UnmarshalJSON(data)
	*p = place("xy:" + grid.Point(t).String())
	return err
}
