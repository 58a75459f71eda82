package events

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
)

var (
	// ErrUnknownType means that a catalog has no type of an event's name.
	// Readers skip such events.
	ErrUnknownType = errors.New("unknown event type")
	// ErrNewerSchema means that a later version of the program wrote the event.
	ErrNewerSchema = errors.New("written by a newer version of Veratown")
)

// Versioned is implemented by a type whose shape has changed since its release.
// Every other type has schema 1.
type Versioned interface {
	Data
	// Schema returns the number of the current shape.
	Schema() int
	// Upcast turns data of the older schema from into data of schema from+1.
	// It must not modify its argument.
	Upcast(from int, data json.RawMessage) (json.RawMessage, error)
}

// A Catalog decodes the events of a fixed set of types. It is safe for
// concurrent use.
type Catalog struct {
	types map[string]Data
}

// NewCatalog returns a catalog of the types of the given values, which must be
// structs. A type may be listed twice, but two types may not share a name. An event
// is decoded into a copy of its type's value, which should be as empty as it can be.
func NewCatalog(types ...Data) (*Catalog, error) {
	c := &Catalog{types: make(map[string]Data, len(types))}
	for _, d := range types {
		t := reflect.TypeOf(d)
		if t == nil || t.Kind() != reflect.Struct {
			return nil, fmt.Errorf("event type %T is not a struct", d)
		}
		name := d.EventType()
		if name == "" {
			return nil, fmt.Errorf("event type %T has no name", d)
		}
		if other, ok := c.types[name]; ok && reflect.TypeOf(other) != t {
			return nil, fmt.Errorf("event types %T and %T are both named %q", other, d, name)
		}
		c.types[name] = d
	}
	return c, nil
}

// Types returns the value of each type, ordered by name.
func (c *Catalog) Types() []Data {
	types := make([]Data, 0, len(c.types))
	for _, name := range slices.Sorted(maps.Keys(c.types)) {
		types = append(types, c.types[name])
	}
	return types
}

// Decode returns e's data in its current shape, as a struct value. The error
// wraps [ErrUnknownType] or [ErrNewerSchema] if the catalog can't know the shape.
func (c *Catalog) Decode(e Event) (Data, error) {
	d, err := c.decode(e)
	if err != nil {
		return nil, fmt.Errorf("event %d (%q, schema %d): %w", e.Position, e.Type, e.Schema, err)
	}
	return d, nil
}

func (c *Catalog) decode(e Event) (Data, error) {
	zero, ok := c.types[e.Type]
	if !ok {
		return nil, ErrUnknownType
	}
	current := schemaOf(zero)
	if e.Schema > current {
		return nil, ErrNewerSchema
	}
	if e.Schema < 1 {
		return nil, errors.New("schemas count from 1")
	}
	data := e.Data
	for from := e.Schema; from < current; from++ {
		var err error
		if data, err = zero.(Versioned).Upcast(from, data); err != nil {
			return nil, fmt.Errorf("upcast from schema %d: %w", from, err)
		}
	}
	value := reflect.New(reflect.TypeOf(zero))
	value.Elem().Set(reflect.ValueOf(zero))
	if err := json.Unmarshal(data, value.Interface()); err != nil {
		return nil, err
	}
	return value.Elem().Interface().(Data), nil
}

// Encode returns the Schema and Data of an event that holds d. The data is
// compact and HTML-escaped already, so no encoder of package json changes it.
func Encode(d Data) (schema int, data json.RawMessage, err error) {
	if data, err = json.Marshal(d); err != nil {
		return 0, nil, fmt.Errorf("encode %T: %w", d, err)
	}
	if data[0] != '{' {
		return 0, nil, fmt.Errorf("encode %T: not a JSON object", d)
	}
	return schemaOf(d), data, nil
}

func schemaOf(d Data) int {
	if v, ok := d.(Versioned); ok {
		return v.Schema()
	}
	return 1
}
