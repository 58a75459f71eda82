// Package worldfile reads and writes a room's world file, which has a section for every kind
// of definition that the town's features have.
package worldfile

import (
	"encoding/json"
	"reflect"
	"slices"
	"strconv"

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

func (t mapText) MarshalText() ([]byte, error) { return []byte(t.m.Export()), nil }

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

// newStruct returns a struct with the fields Format, one for each kind, Map and End. The
// field of a kind has the type that typeOf gives.
func newStruct(kinds []feature.Kind, typeOf func(feature.Kind) reflect.Type) reflect.Value {
	fields := []reflect.StructField{{Name: "Format", Type: reflect.TypeFor[int](), Tag: `json:"format"`}}
	for i, k := range kinds {
		fields = append(fields, reflect.StructField{
			Name: "Section" + strconv.Itoa(i), Type: typeOf(k), Tag: reflect.StructTag("json:" + strconv.Quote(k.Section)),
		})
	}
	return reflect.New(reflect.StructOf(append(fields,
		reflect.StructField{Name: "Map", Type: reflect.TypeFor[*mapText](), Tag: `json:"map,omitempty"`},
		reflect.StructField{Name: "End", Type: reflect.TypeFor[bool](), Tag: `json:"end"`},
	))).Elem()
}

// Format returns the text of a file with all of a room's sections, and with m unless that is nil.
func Format(sections world.File, m *grid.Map, extra ...func() feature.Feature) ([]byte, error) {
	kinds := kindsOf(extra)
	v := newStruct(kinds, func(feature.Kind) reflect.Type { return reflect.TypeFor[json.RawMessage]() })
	v.FieldByName("Format").SetInt(format)
	v.FieldByName("End").SetBool(true)
	for i, k := range kinds {
		v.Field(1 + i).SetBytes(sections[k.Section])
	}
	if m != nil {
		v.FieldByName("Map").Set(reflect.ValueOf(&mapText{m}))
	}
	text, err := config.FormatDocument(v.Interface())
	return append([]byte("# For \"veratown world apply\". Door codes are not in this file.\n"), text...), err
}

// Read reads the file at path, for a town with these extra features. Its error lists every
// mistake of form, with its line.
func Read(path string, extra ...func() feature.Feature) (*File, error) {
	kinds := kindsOf(extra)
	v := newStruct(kinds, func(k feature.Kind) reflect.Type {
		if k.Single {
			return reflect.PointerTo(reflect.TypeOf(k.Of))
		}
		return reflect.SliceOf(reflect.TypeOf(k.Of))
	})
	doc, err := config.ReadDocument("world file, so nothing was changed", path, v.Addr().Interface())
	if err != nil {
		return nil, err
	}
	f := &File{Document: doc, Sections: world.File{}}
	for i, k := range kinds {
		if section := v.Field(1 + i); !section.IsNil() {
			f.Private = f.Private || hasPrivateParts(section)
			if f.Sections[k.Section], err = json.Marshal(section.Interface()); err != nil {
				f.Problemf(k.Section, "%v", err)
			}
		}
	}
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
	return f, f.Err()
}

// hasPrivateParts reports whether sealing would change a definition of a section.
func hasPrivateParts(section reflect.Value) bool {
	key, _ := events.ParseKey(events.NewKeyText()) // it reads its own form
	changes := func(v reflect.Value) bool {
		d, sealable := v.Interface().(interface {
			Seal(*events.Key) feature.Definition
		})
		return sealable && !reflect.DeepEqual(d.Seal(key), v.Interface())
	}
	if section.Kind() == reflect.Pointer {
		return changes(section.Elem())
	}
	for _, v := range section.Seq2() {
		if changes(v) {
			return true
		}
	}
	return false
}
