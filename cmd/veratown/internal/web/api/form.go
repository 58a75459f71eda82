package api

import (
	"cmp"
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/invopop/jsonschema"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/events"
)

// This file makes the schemas from which the console builds its forms. They refer to nothing, and
// have an x-type wherever a value is more than its JSON type says.

// xTypes has the x-type of each Go type that implies one.
var xTypes = map[reflect.Type]string{
	reflect.TypeFor[bc.MemberNumber]():  "member",
	reflect.TypeFor[grid.Point]():       "point",
	reflect.TypeFor[grid.Region]():      "tiles",
	reflect.TypeFor[grid.Keys]():        "words",
	reflect.TypeFor[feature.Duration](): "duration",
	reflect.TypeFor[feature.Seconds]():  "duration",
	reflect.TypeFor[world.Place]():      "place",
	reflect.TypeFor[world.Condition]():  "condition",
	reflect.TypeFor[world.Access]():     "access",
	reflect.TypeFor[world.Marks]():      "words",
	reflect.TypeFor[events.Sealed]():    "sealed",
	reflect.TypeFor[json.RawMessage]():  "json",
	reflect.TypeFor[any]():              "json",
}

// formOf returns the schema of a definition, or of a field with that tag. Around are the types that hold it.
func (s *server) formOf(t reflect.Type, tag reflect.StructTag, around []reflect.Type) *jsonschema.Schema {
	_, isText := reflect.New(t).Interface().(encoding.TextMarshaler)
	var schema *jsonschema.Schema
	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.Pointer:
		return s.formOf(t.Elem(), tag, around)
	case config.IsStep(t):
		return &jsonschema.Schema{Extras: object{"x-type": "step"}}
	case xTypes[t] == "json", slices.Contains(around, t):
		return &jsonschema.Schema{Extras: object{"x-type": "json"}}
	case xTypes[t] == "sealed":
		schema = &jsonschema.Schema{Type: "object", ReadOnly: true}
	case xTypes[t] == "point":
		schema = tileSchema()
	case isText, t.Kind() == reflect.String, t == reflect.TypeFor[[]byte]():
		schema = typed("string", "")
	case t.Kind() == reflect.Slice, t.Kind() == reflect.Array:
		return listLike(s.formOf(t.Elem(), tag, append(around, t)))
	case t.Kind() == reflect.Map:
		return &jsonschema.Schema{Type: "object", AdditionalProperties: s.formOf(t.Elem(), tag, append(around, t))}
	case t.Kind() == reflect.Struct:
		schema = &jsonschema.Schema{Type: "object", Properties: jsonschema.NewProperties()}
		s.addFields(schema, t, append(around, t))
	case t.Kind() == reflect.Bool:
		schema = typed("boolean", "")
	case zero.CanFloat():
		schema = typed("number", "")
	default:
		schema = typed("integer", "")
	}
	s.refine(schema, t, tag, cmp.Or(tag.Get("form"), xTypes[t]))
	return schema
}

// listLike returns a list that has the x-type of its items.
func listLike(item *jsonschema.Schema) *jsonschema.Schema {
	schema := listOf(item)
	schema.Extras = item.Extras
	return schema
}

func (s *server) addFields(schema *jsonschema.Schema, t reflect.Type, around []reflect.Type) {
	for f := range t.Fields() {
		name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		if f.Anonymous && name == "" && f.Type.Kind() == reflect.Struct {
			s.addFields(schema, f.Type, around)
			continue
		} else if name == "-" || !f.IsExported() {
			continue
		}
		name, field := cmp.Or(name, f.Name), s.formOf(f.Type, f.Tag, around)
		label(field, name, f.Tag)
		if f.Name == "Key" && field.Extras == nil && field.Enum == nil {
			field.Extras = object{"x-type": "key"}
		}
		schema.Properties.Set(name, field)
		// A field that chat lets one leave out has a default, even if it is always written.
		if !strings.Contains(options, "omit") && !strings.Contains(f.Tag.Get("arg"), ",option") && field.Type != "boolean" {
			schema.Required = append(schema.Required, name)
		}
	}
}

// usualHelp is for the fields that many have, and that mean the same in all.
var usualHelp = map[string]string{
	"key":      "One word that commands and rules know it by.",
	"disabled": "It is kept, but does nothing.",
	"member":   "Which member.",
	"members":  "Which members.",
	"helper":   "Which helper.",
	"page":     "Which page of the list.",
	"replan":   "Whether to look for another way if this one is blocked.",
}

// label gives a field its title, its help and its default.
func label(field *jsonschema.Schema, name string, tag reflect.StructTag) {
	field.Title, field.Description = cmp.Or(tag.Get("title"), titleOf(name)), cmp.Or(tag.Get("help"), usualHelp[name])
	if text := tag.Get("default"); text != "" && (field.Type == "string" || json.Unmarshal([]byte(text), &field.Default) != nil) {
		field.Default = text
	}
}

// titleOf turns such as "auto_open" into "Auto open".
func titleOf(name string) string {
	words := []rune(strings.NewReplacer("_", " ", "-", " ").Replace(strings.TrimPrefix(name, feature.Prefix)))
	first := min(len(words), 1)
	return strings.ToUpper(string(words[:first])) + string(words[first:])
}

// refine adds to the schema of one value of type t what its x-type and its tag say.
func (s *server) refine(schema *jsonschema.Schema, t reflect.Type, tag reflect.StructTag, xType string) {
	if words := strings.Fields(cmp.Or(tag.Get("oneof"), tag.Get("choices"))); len(words) > 0 {
		schema.Enum = each(words, func(word string) any { return word })
	}
	if schema.Type == "integer" || schema.Type == "number" {
		schema.Minimum, schema.Maximum = json.Number(tag.Get("min")), json.Number(tag.Get("max"))
	}
	if xType == "" {
		return
	}
	schema.Extras, schema.Examples = object{"x-type": xType}, s.examplesOf(xType)
	switch name, detail, _ := strings.Cut(xType, ":"); name {
	case "key":
		schema.Extras["x-section"] = s.sectionOf(detail)
	case "place":
		schema.Extras["x-section"] = "locations"
	case "access":
		schema.Extras["x-section"] = "groups"
	case "object":
		schema.Extras["x-type"] = name
	case "words": // each is a bit, so a value with all bits names them all
		every := reflect.ValueOf(^uint8(0)).Convert(t).Interface().(interface{ String() string })
		schema.Extras["x-choices"] = strings.Split(every.String(), ",")
	case "duration":
		for _, bound := range []string{"min", "max"} {
			if text := tag.Get(bound); text != "" {
				schema.Extras["x-"+bound] = text
			}
		}
	case "secret":
		schema.WriteOnly = true
	case "fixed":
		schema.ReadOnly, schema.Extras = true, nil
	}
}

// argumentSchema returns the schema of a typed command's arguments.
func (s *server) argumentSchema(parameters []feature.Parameter) *jsonschema.Schema {
	all := &jsonschema.Schema{Type: "object", Properties: jsonschema.NewProperties(), AdditionalProperties: jsonschema.FalseSchema}
	for _, p := range parameters {
		t, tag, xType := p.Field.Type, p.Field.Tag, p.Type
		for t != nil && xTypes[t] == "" && (t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice) {
			t = t.Elem()
		}
		if xType == "string" {
			xType = cmp.Or(xTypes[t], xType)
		}
		xType = cmp.Or(tag.Get("form"), xType)
		schema := valueSchema(p.Type, xType)
		s.refine(schema, t, tag, xType)
		if len(p.Choices) > 0 {
			schema.Enum = each(p.Choices, func(word string) any { return word })
		}
		if p.List {
			schema = listLike(schema)
		}
		label(schema, p.Name, tag)
		if kind, isKey := strings.CutPrefix(xType, "key:"); isKey && p.Name == "key" {
			schema.Title, schema.Description = cmp.Or(tag.Get("title"), titleOf(kind)), "Which one."
		}
		schema.Description = cmp.Or(p.Help, schema.Description)
		all.Properties.Set(p.Name, schema)
		if p.Required {
			all.Required = append(all.Required, p.Name)
		}
	}
	return all
}

// valueSchema returns the schema for the Type of a [feature.Parameter] with that x-type.
func valueSchema(name, xType string) *jsonschema.Schema {
	switch {
	case name == "integer", name == "boolean":
		return typed(name, "")
	case name == "member", xType == "member":
		return anyOf(typed("integer", ""), typed("string", "A name."))
	case name == "tile", name == "tiles":
		return ownSchema(reflect.TypeFor[place]())
	case name == "json":
		return typed("", "")
	}
	return typed("string", "")
}
