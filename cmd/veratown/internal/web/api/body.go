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

// fields maps the names that a body may have to pointers to their values.
type fields map[string]any

// decode reads the body, which must be one JSON object with no other members than
// those of into, and returns the names that it has. A null counts as absent.
func (r *request) decode(into fields) (given []string, err error) {
	malformed := func(format string, args ...any) *problem.Problem {
		return problem.New(http.StatusBadRequest, "bad_json", format, args...)
	}
	body, err := io.ReadAll(r.Body)
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return nil, problem.New(http.StatusRequestEntityTooLarge, "too_large", "A body can have %d bytes.", tooLarge.Limit)
	} else if err != nil {
		return nil, malformed("The body cannot be read: %v.", err)
	}
	var object json.RawMessage
	err = json.Unmarshal(bytes.TrimPrefix(body, []byte("\ufeff")), &object)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, malformed("The body is not JSON: %v, at byte %d.", syntax, syntax.Offset)
	}
	d := json.NewDecoder(bytes.NewReader(object))
	if open, _ := d.Token(); open != json.Delim('{') {
		return nil, malformed("The body must be a JSON object.")
	}
	seen := map[string]bool{}
	for d.More() {
		var value json.RawMessage
		key, err := d.Token()
		if err := errors.Join(err, d.Decode(&value)); err != nil {
			return nil, err
		}
		name, _ := key.(string)
		switch target := into[name]; {
		case target == nil:
			return nil, malformed("There is no field %.40q. There are: %s.", name, strings.Join(slices.Sorted(maps.Keys(into)), ", ")).With("parameter", name)
		case seen[name]:
			return nil, malformed("%s: it is given twice.", name).With("parameter", name)
		case json.Unmarshal(value, target) != nil:
			return nil, malformed("%s: it must be %s.", name, form(reflect.TypeOf(target))).With("parameter", name)
		case string(value) != "null":
			given = append(given, name)
		}
		seen[name] = true
	}
	return given, nil
}

// form says in words what JSON a field takes.
func form(t reflect.Type) string {
	switch {
	case t == reflect.TypeFor[tile]():
		return "a tile, [x,y]"
	case t == reflect.TypeFor[place]():
		return `a tile, [x,y], or text such as "key:dock"`
	case t.Kind() == reflect.Pointer:
		return form(t.Elem())
	case t.Kind() == reflect.Slice:
		return "a list, each item " + form(t.Elem())
	case t.Kind() == reflect.String:
		return "a string"
	case t.Kind() == reflect.Bool:
		return "true or false"
	}
	return "a whole number"
}

// A tile is a point that refuses null, which would otherwise read as 0,0.
type tile grid.Point

func (t *tile) UnmarshalJSON(data []byte) error {
	if bytes.Contains(data, []byte("null")) {
		return errors.New("null is no tile")
	}
	return (*grid.Point)(t).UnmarshalJSON(data)
}

func points(tiles []tile) []grid.Point {
	if tiles == nil {
		return nil
	}
	return each(tiles, func(t tile) grid.Point { return grid.Point(t) })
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
