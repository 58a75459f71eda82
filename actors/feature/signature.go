package feature

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

// A Parameter describes one argument of a typed command.
type Parameter struct {
	Name string `json:"name"`
	// Type is string, integer, boolean, member, tile, tiles, duration or json, or "key:"
	// and the name of a kind.
	Type     string   `json:"type"`
	Help     string   `json:"help,omitempty"`
	Required bool     `json:"required,omitempty"`
	List     bool     `json:"list,omitempty"`
	Choices  []string `json:"choices,omitempty"`
	// Logged is set if the log will show its value.
	Logged bool `json:"-"`
	// Field is the one that takes it, whose type and tags say how a form asks for it.
	Field reflect.StructField `json:"-"`
}

// A parameter is a [Parameter], and how it is typed.
type parameter struct {
	Parameter
	index []int
	tag   reflect.StructTag
	// of is the type of one value: the field's, without its pointer or its slice.
	of                                 reflect.Type
	option, spaced, flag, rest, commas bool
	// members is set for an [Argument] that takes members.
	members bool
	// after is the word that leads up to it, and labels are the names of an option.
	after  string
	labels []string
}

func (p *parameter) noun() string { return cmp.Or(p.tag.Get("noun"), p.Name) }

// positional reports whether p is known by its place among the words.
func (p *parameter) positional() bool {
	return !p.option && !p.flag && !p.rest && (p.after == "" || p.Required)
}

// A signature is a struct of arguments, described.
type signature struct {
	all       []*parameter
	described []Parameter
	usage     string
}

// signatures holds each type's, since a feature is made anew for every room and restart.
var signatures sync.Map

func signatureOf(t reflect.Type) signature {
	if s, ok := signatures.Load(t); ok {
		return s.(signature)
	}
	s := newSignature(parametersOf(t, nil))
	signatures.Store(t, s)
	return s
}

func newSignature(all []*parameter) signature {
	s := signature{all: all}
	var words, options, rest []string
	for _, p := range all {
		s.described = append(s.described, p.Parameter)
		switch {
		case p.tag.Get("usage") == "-":
		case p.rest:
			rest = append(rest, p.usage())
		case p.option || p.flag:
			options = append(options, p.usage())
		default:
			words = append(words, p.usage())
		}
	}
	s.usage = strings.Join(slices.Concat(words, options, rest), " ")
	return s
}

func parametersOf(t reflect.Type, index []int) (all []*parameter) {
	for f := range t.Fields() {
		words := strings.Split(f.Tag.Get("arg"), ",")
		is := func(word string) bool { return slices.Contains(words[1:], word) }
		at := slices.Concat(index, f.Index)
		if is("inline") || f.Anonymous && words[0] == "" {
			all = append(all, parametersOf(f.Type, at)...)
			continue
		}
		if words[0] == "" {
			continue
		}
		p := &parameter{
			Parameter: Parameter{Name: words[0], Help: f.Tag.Get("help"), Choices: strings.Fields(f.Tag.Get("oneof")), Field: f},
			index:     at, tag: f.Tag, of: f.Type, after: f.Tag.Get("after"),
			option: is("option"), spaced: is("spaced"), flag: is("flag"), rest: is("rest"), commas: is("commas"),
			labels: append(strings.Fields(f.Tag.Get("also")), words[0]),
		}
		p.Logged, p.members = is("logged"), is("members")
		p.Required = !is("optional") && !p.option && !p.flag
		p.List = p.of.Kind() == reflect.Slice && p.of != reflect.TypeFor[json.RawMessage]()
		if p.of.Kind() == reflect.Pointer || p.List && !implements[Argument](p.of) {
			p.of = p.of.Elem()
		}
		p.Type = typeName(p.of)
		all = append(all, p)
	}
	return all
}

func implements[I any](t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[I]())
}

var typeNames = map[reflect.Type]string{
	reflect.TypeFor[bc.MemberNumber](): "member",
	reflect.TypeFor[grid.Point]():      "tile",
	reflect.TypeFor[grid.Region]():     "tiles",
	reflect.TypeFor[Duration]():        "duration",
	reflect.TypeFor[Seconds]():         "duration",
	reflect.TypeFor[json.RawMessage](): "json",
}

func typeName(t reflect.Type) string {
	switch zero := reflect.Zero(t); {
	case typeNames[t] != "":
		return typeNames[t]
	case implements[Argument](t) || implements[textUnmarshaler](t):
		return "string"
	case implements[Definition](t):
		return "key:" + zero.Interface().(Definition).Kind()
	case t.Kind() == reflect.Bool:
		return "boolean"
	case zero.CanInt() || zero.CanUint():
		return "integer"
	}
	return "string"
}

func (p *parameter) usage() string {
	value := "<" + p.Name + ">"
	switch {
	case p.flag:
		value = p.Name
	case len(p.Choices) > 0:
		value = strings.Join(p.Choices, "|")
	case p.Type == "member":
		value = "@" + value
	case p.Type == "tiles":
		value = "<tiles>"
	case p.Type == "duration":
		value = "<time>"
	}
	value = cmp.Or(p.tag.Get("usage"), value)
	if p.option {
		value = p.Name + ":" + value
	}
	if p.List && p.tag.Get("usage") == "" {
		value += " …"
	}
	if p.after != "" {
		value = p.after + " " + value
	}
	if !p.Required {
		value = "[" + value + "]"
	}
	return value
}
