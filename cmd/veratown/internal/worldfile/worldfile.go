// Package worldfile reads and writes a room's world file, which has a section for every kind
// of definition that the town's features have.
package worldfile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/events"
)

// format stays the same when sections are added, since a section that a file lacks is left alone.
const format = 1

// A File is a world file that has been read.
type File struct {
	// Document gives the line of a problem that is found later.
	*config.Document
	Sections world.File
	// Map is nil unless the file has one.
	Map *grid.Map
	// Private is set if a definition has a part that is sealed in the log.
	Private bool
}

// mapText is a map as the game's /mapcopy prints it.
type mapText struct{ m *grid.Map }

func (t *mapText) UnmarshalText(text []byte) (err error) {
	t.m, err = grid.Read(text)
	return err
}

// kindsOf returns every kind, in the order of the file's sections.
func kindsOf(extra []func() feature.Feature) (kinds []feature.Kind) {
	all := actors.Features(extra...)
	// The first feature has the aliases and switches, which read best after what they refer to.
	for _, f := range slices.Concat(all[1:], all[:1]) {
		kinds = append(kinds, f.Kinds...)
	}
	return kinds
}

// newStruct returns a struct with the fields Format, one for each kind, Map and End.
func newStruct(kinds []feature.Kind) reflect.Value {
	fields := []reflect.StructField{{Name: "Format", Type: reflect.TypeFor[int]()}}
	for i, k := range kinds {
		section := reflect.SliceOf(reflect.TypeOf(k.Of))
		if k.Single {
			section = reflect.PointerTo(reflect.TypeOf(k.Of))
		} else if isGame(k) {
			section = reflect.SliceOf(reflect.StructOf(gameFields(kinds)))
		}
		fields = append(fields, reflect.StructField{
			Name: "Section" + strconv.Itoa(i), Type: section, Tag: reflect.StructTag("json:" + strconv.Quote(k.Section)),
		})
	}
	return reflect.New(reflect.StructOf(append(fields,
		reflect.StructField{Name: "Map", Type: reflect.TypeFor[*mapText]()},
		reflect.StructField{Name: "End", Type: reflect.TypeFor[bool]()},
	))).Elem()
}

// Format returns the text of a file with all of a room's sections, and with m unless that is nil.
func Format(sections world.File, m *grid.Map, extra ...func() feature.Feature) ([]byte, error) {
	text := fmt.Appendf(nil, "# For \"veratown world apply\". Door codes are not in this file.\nformat: %d\n", format)
	for _, k := range kindsOf(extra) {
		section, err := formatSection(k, sections[k.Section])
		if err != nil {
			return nil, err
		}
		text = append(text, section...)
	}
	if m != nil {
		text = fmt.Appendf(text, "map: %q\n", m.Export())
	}
	return append(text, "end: true\n"...), nil
}

// formatSection formats a list one definition at a time, since the YAML library takes about
// a kilobyte of memory for each value of a document.
func formatSection(k feature.Kind, data json.RawMessage) (text []byte, err error) {
	var list []json.RawMessage
	if k.Single || json.Unmarshal(data, &list) != nil || len(list) == 0 {
		return config.FormatDocument(world.File{k.Section: data})
	}
	for i := range list {
		part, err := formatItem(k, list[i])
		if err != nil {
			return nil, err
		}
		if i > 0 {
			_, part, _ = bytes.Cut(part, []byte("\n")) // the section's name
		}
		text = append(text, part...)
	}
	return text, nil
}

// formatItem returns a section that has only this definition.
func formatItem(k feature.Kind, data json.RawMessage) ([]byte, error) {
	if isGame(k) {
		return formatGame(k.Section, data)
	}
	return config.FormatDocument(map[string]any{k.Section: []json.RawMessage{data}})
}

// Read reads the file at path, for a town with these extra features. Its error lists every
// mistake of form, with its line.
func Read(path string, extra ...func() feature.Feature) (*File, error) {
	kinds := kindsOf(extra)
	v := newStruct(kinds)
	doc, err := config.ReadDocument(documentKind, path, v.Addr().Interface())
	if err != nil {
		return nil, err
	}
	f := fileOf(doc, kinds, v)
	return f, f.Err()
}

const documentKind = "world file, so nothing was changed"

// Parse is [Read] for a file's text. The mistakes are the problems of its Document.
func Parse(text string, extra ...func() feature.Feature) *File {
	kinds := kindsOf(extra)
	v := newStruct(kinds)
	doc := config.ParseSections(documentKind, "world.yaml", strings.TrimPrefix(text, "\ufeff"), v.Addr().Interface())
	if doc.Err() != nil {
		return &File{Document: doc}
	}
	return fileOf(doc, kinds, v)
}

// fileOf checks what doc has put into v, which is from [newStruct].
func fileOf(doc *config.Document, kinds []feature.Kind, v reflect.Value) *File {
	f := &File{Document: doc, Sections: world.File{}}
	for i, k := range kinds {
		var err error
		if section := v.Field(1 + i); !section.IsNil() {
			if f.Sections[k.Section], err = json.Marshal(section.Interface()); err != nil {
				f.Problemf(k.Section, "%v", err)
			}
			f.Private = f.Private || hasPrivateParts(k, f.Sections[k.Section])
		}
	}
	RequireTriggers(doc, f.Sections["rules"])
	if text := v.FieldByName("Map").Interface().(*mapText); text != nil {
		f.Map = text.m
	}
	switch given := v.FieldByName("Format").Int(); {
	case given != 0 && given != format:
		f.Problemf("format", "this version of Veratown reads format %d, not %d", format, given)
	case given != 0 && !v.FieldByName("End").Bool(): // a YAML file that was cut short is most often still valid
		f.Problemf("format", `the file seems cut short: with "format", its last line must be "end: true"`)
	case len(f.Sections) == 0 && f.Map == nil:
		f.Problemf("", `the file has no section; "veratown world export" prints one that has them all`)
	}
	return f
}

// SameMap reports whether a file would have the same text for two maps. Either may be nil.
func SameMap(a, b *grid.Map) bool {
	a, _ = grid.Read([]byte(a.Export())) // what can't be exported is no map
	b, _ = grid.Read([]byte(b.Export()))
	cells, other := grid.Diff(a, b)
	return cells == nil && !other
}

// RequireTriggers refuses each of a file's rules that has steps and no trigger. In chat that is
// short for entering the location with the rule's key, but in a file it is likelier a lost line.
func RequireTriggers(doc *config.Document, rules json.RawMessage) {
	for i, rule := range gjson.ParseBytes(rules).Array() {
		has := func(key string) bool { return rule.Get(key).Exists() }
		if has("do") && !slices.ContainsFunc(triggerKeys, has) {
			doc.Problemf("rules/"+strconv.Itoa(i), `rule %.40s has no trigger; give it "on", such as "on: enter hall", or "while"`, rule.Get("key").Str)
		}
	}
}

// triggerKeys are those of which a rule with steps needs one.
var triggerKeys = []string{"on", "while", "location"}

// hasPrivateParts reports whether sealing would change a definition of a section.
func hasPrivateParts(k feature.Kind, section json.RawMessage) bool {
	type sealable interface {
		Seal(*events.Key) feature.Definition
	}
	if _, ok := k.Of.(sealable); !ok {
		return false
	}
	key, _ := events.ParseKey(events.NewKeyText()) // it reads its own form
	// A setting counts as a list of one.
	return slices.ContainsFunc(gjson.ParseBytes(section).Array(), func(item gjson.Result) bool {
		read := feature.Saved{Definition: k.Of}
		return read.UnmarshalJSON([]byte(item.Raw)) == nil && !reflect.DeepEqual(read.Definition.(sealable).Seal(key), read.Definition)
	})
}
