// Package eventdoc writes the event reference, docs/developers/events.md, from the event
// types and the comments in their source. After adding or changing a type, run
//
//	go test ./internal/testkit/eventdoc -rewrite
package eventdoc

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

const preface = `# Events

<!-- Generated from the Go types by "go test ./internal/testkit/eventdoc -rewrite". Edit those, not this. -->

Every type of event that a town records. ` + "`veratown events --type NAME`" + ` lists those of one type, and
[auditing.md](../operators/auditing.md) shows how to use them. A field marked *optional* is left out when it is
empty, zero or false. Readers should skip types and fields that they don't know.
`

// Reference returns the reference for a catalog's types. Their source must be in
// the module whose root is the directory root.
func Reference(catalog *events.Catalog, root string) ([]byte, error) {
	w := &writer{source: source{root: root, packages: map[string]declarations{}}, queued: map[reflect.Type]bool{}}
	w.WriteString(preface)
	family := ""
	for _, d := range catalog.Types() {
		name := d.EventType()
		if prefix, _, _ := strings.Cut(name, "."); prefix != family {
			family = prefix
			w.WriteString("\n-")
		}
		fmt.Fprintf(w, " [`%s`](#%s)", name, strings.ReplaceAll(name, ".", ""))
	}
	w.WriteString("\n\n## The envelope\n")
	w.describe(reflect.TypeFor[events.Event]())

	w.WriteString("\n## Types\n")
	for _, d := range catalog.Types() {
		fmt.Fprintf(w, "\n### `%s`\n", d.EventType())
		if v, ok := d.(events.Versioned); ok {
			fmt.Fprintf(w, "\nSchema %d.\n", v.Schema())
		}
		switch d := d.(type) {
		case feature.Saved:
			fmt.Fprintf(w, "\nIt records a definition that is new or changed, whole.\n")
			w.describe(reflect.TypeOf(d.Definition))
		default:
			w.describe(reflect.TypeOf(d))
		}
	}
	w.WriteString("\n## Values\n")
	for i := 0; i < len(w.values); i++ { //nolint:intrange // describing one may add others
		fmt.Fprintf(w, "\n### %s\n", w.values[i].Name())
		w.describe(w.values[i])
	}
	return w.Bytes(), w.err
}

type writer struct {
	bytes.Buffer
	source
	values []reflect.Type // the named types that fields have
	queued map[reflect.Type]bool
}

var docLink = regexp.MustCompile(`\[([A-Za-z][\w.]*)\]`)

// prose puts a comment on one line, without Go's brackets around links.
func prose(comment string) string {
	return docLink.ReplaceAllString(strings.Join(strings.Fields(comment), " "), "`$1`")
}

func cell(text string) string { return strings.ReplaceAll(text, "|", `\|`) }

// describe writes a type's comment, and its fields or constants.
func (w *writer) describe(t reflect.Type) {
	decl := w.lookup(t)
	doc := prose(decl.doc)
	if doc == "" && w.err == nil {
		w.err = fmt.Errorf("%v has no doc comment", t)
	}
	if rest, ok := strings.CutPrefix(doc, t.Name()+" "); ok {
		doc = "It " + rest
	}
	fmt.Fprintf(w, "\n%s\n", doc)

	if rows := w.fields(t); len(rows) > 0 {
		w.WriteString("\n| Field | Value | Notes |\n|---|---|---|\n" + strings.Join(rows, ""))
	}
	if len(decl.constants) > 0 {
		w.WriteString("\n| Value | Meaning |\n|---|---|\n")
	}
	for _, c := range decl.constants {
		fmt.Fprintf(w, "| `%s` | %s |\n", c.value, cell(prose(c.doc)))
	}
}

// fields returns a table row for each key of a struct's JSON.
func (w *writer) fields(t reflect.Type) (rows []string) {
	if t.Kind() != reflect.Struct {
		return nil
	}
	var shared, sharer string // the last comment, and its field
	for f := range t.Fields() {
		name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		switch {
		case f.Anonymous && name == "" && f.Type.Kind() == reflect.Struct:
			rows = append(rows, w.fields(f.Type)...)
		case f.IsExported() && name != "-":
			value := w.value(f.Type)
			if strings.Contains(options, "omit") {
				value += ", *optional*"
			}
			name = cmp.Or(name, f.Name)
			note := prose(w.lookup(t).fields[f.Name])
			if note != "" {
				shared, sharer = note, name
			} else if strings.Contains(shared, " "+f.Name) {
				note = "See `" + sharer + "`."
			}
			rows = append(rows, fmt.Sprintf("| `%s` | %s | %s |\n", name, value, cell(note)))
		}
	}
	return rows
}

// special names the types whose JSON does not follow from their kind.
var special = map[reflect.Type]string{
	reflect.TypeFor[bc.MemberNumber]():  "member number",
	reflect.TypeFor[grid.Point]():       "tile, as `[x,y]`",
	reflect.TypeFor[grid.Region]():      "region, such as `rect:1,1,5,5`",
	reflect.TypeFor[json.RawMessage]():  "JSON",
	reflect.TypeFor[[]byte]():           "base 64",
	reflect.TypeFor[feature.Duration](): "length of time, such as `1h30m`",
	reflect.TypeFor[feature.Seconds]():  "length of time, such as `1.8s`",
	reflect.TypeFor[time.Time]():        "timestamp",
	reflect.TypeFor[time.Duration]():    "nanoseconds",
}

// value says what a field of type t holds.
func (w *writer) value(t reflect.Type) string {
	switch kind := t.Kind(); {
	case special[t] != "":
		return special[t]
	case kind == reflect.Pointer:
		return w.value(t.Elem())
	case kind == reflect.Slice || kind == reflect.Array:
		return "list of " + w.value(t.Elem())
	case kind == reflect.Map:
		return w.value(t.Elem()) + " by " + w.value(t.Key())
	case w.lookup(t).doc != "" && (kind == reflect.Struct || len(w.lookup(t).constants) > 0):
		if !w.queued[t] {
			w.queued[t], w.values = true, append(w.values, t)
		}
		return fmt.Sprintf("[%s](#%s)", t.Name(), strings.ToLower(t.Name()))
	case kind == reflect.String:
		return "text"
	case kind == reflect.Bool:
		return "true or false"
	case kind == reflect.Struct || kind == reflect.Interface:
		return "JSON"
	}
	return "number"
}
