package api

import (
	"encoding"
	"encoding/json"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/invopop/jsonschema"

	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
)

// A schemas turns Go types into JSON schemas, and collects the named ones that those refer to.
type schemas struct {
	reflector jsonschema.Reflector
	named     jsonschema.Definitions
	// types holds the type that has each name.
	types map[string]reflect.Type
}

func newSchemas() *schemas {
	s := &schemas{named: jsonschema.Definitions{}, types: map[string]reflect.Type{}}
	s.reflector = jsonschema.Reflector{Anonymous: true, Mapper: s.mapped, Namer: s.name, LookupComment: helpOf}
	return s
}

// of returns the schema of v's type. V may also be a function that makes a schema.
func (s *schemas) of(v any) *jsonschema.Schema {
	if build, ok := v.(func(*schemas) *jsonschema.Schema); ok {
		return build(s)
	}
	schema := s.reflector.Reflect(v)
	maps.Copy(s.named, schema.Definitions)
	schema.Version, schema.Definitions = "", nil
	return schema
}

// expanded returns a copy of the schema of v's type, never a reference to it.
func (s *schemas) expanded(v any) *jsonschema.Schema {
	schema := s.of(v)
	if named := s.named[path.Base(schema.Ref)]; named != nil {
		*schema = *named
	}
	return schema
}

// whole returns the schema of v's type, with all that it refers to.
func (s *schemas) whole(v any) *jsonschema.Schema {
	schema := s.expanded(v)
	if own := s.name(reflect.TypeOf(v)); !s.refersTo(own) {
		delete(s.named, own)
	}
	schema.Definitions = s.named
	return schema
}

func (s *schemas) refersTo(name string) bool {
	text, _ := json.Marshal(s.named) // schemas are JSON
	return strings.Contains(string(text), `"#/$defs/`+name+`"`)
}

// name returns such as "RoomSummary", "MemberPage" or, for another package's type, "world.Door".
func (s *schemas) name(t reflect.Type) string {
	if t.Name() == "" {
		return ""
	}
	name, parameter, _ := strings.Cut(t.Name(), "[")
	name = exported(parameter[strings.LastIndex(parameter, ".")+1:]) + exported(name)
	if t.PkgPath() != reflect.TypeFor[server]().PkgPath() {
		name = path.Base(t.PkgPath()) + "." + name
	}
	for s.types[name] != nil && s.types[name] != t {
		name += "_"
	}
	s.types[name] = t
	return name
}

// exported joins the words of text, each with a capital.
func exported(text string) (name string) {
	for _, word := range strings.FieldsFunc(text, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		name += strings.ToUpper(word[:1]) + word[1:]
	}
	return name
}

func helpOf(t reflect.Type, field string) string {
	if field == "" {
		return ""
	}
	f, _ := t.FieldByName(field)
	return f.Tag.Get("help")
}

// mapped is [ownSchema], and also describes a rule's steps, which refer to themselves.
func (s *schemas) mapped(t reflect.Type) *jsonschema.Schema {
	if t.Kind() == reflect.Slice && config.IsStep(t.Elem()) {
		return anyOf(listOf(s.mapped(t.Elem())), s.mapped(t.Elem()))
	} else if !config.IsStep(t) {
		return ownSchema(t)
	}
	name := s.name(t)
	if s.named[name] == nil {
		s.named[name] = anyOf(typed("string", `A command as in chat, or such as "wait 5s".`))
		fields := reflect.StructOf(slices.Collect(t.Fields())) // the same struct, without its methods
		s.named[name].AnyOf = append(s.named[name].AnyOf, s.of(reflect.Zero(fields).Interface()))
	}
	return &jsonschema.Schema{Ref: "#/$defs/" + name}
}

// ownSchema returns the schema of a type whose JSON does not follow from its fields, or nil.
func ownSchema(t reflect.Type) *jsonschema.Schema {
	switch t {
	case reflect.TypeFor[grid.Point](), reflect.TypeFor[tile]():
		return tileSchema()
	case reflect.TypeFor[place]():
		return anyOf(tileSchema(), typed("string", "As in chat, such as xy:5,7, rect:1,1,5,5 or key:dock."))
	case reflect.TypeFor[jsonschema.Schema]():
		return typed("object", "A JSON schema.")
	case reflect.TypeFor[time.Time]():
		return nil
	}
	switch reflect.New(t).Interface().(type) {
	case interface{ JSONSchemaAlias() any }:
		return nil
	case json.Marshaler:
		return typed("", "")
	case encoding.TextMarshaler:
		return typed("string", "")
	}
	return nil
}

func typed(name, description string) *jsonschema.Schema {
	return &jsonschema.Schema{Type: name, Description: description}
}

func anyOf(all ...*jsonschema.Schema) *jsonschema.Schema { return &jsonschema.Schema{AnyOf: all} }

func listOf(item *jsonschema.Schema) *jsonschema.Schema {
	return &jsonschema.Schema{Type: "array", Items: item}
}

func tileSchema() *jsonschema.Schema {
	return &jsonschema.Schema{Type: "array", Items: typed("integer", ""), MinItems: new(uint64(2)), MaxItems: new(uint64(2))}
}
