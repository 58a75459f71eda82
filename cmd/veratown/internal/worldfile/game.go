package worldfile

import (
	"encoding"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
)

// GameFields returns those of a [world.Game], with the types as which a file has them, for a town
// with these extra features. Its rules' steps are read as typed, and its code exactly.
func GameFields(extra ...func() feature.Feature) []reflect.StructField {
	return gameFields(kindsOf(extra))
}

func gameFields(kinds []feature.Kind) []reflect.StructField {
	fields := slices.Collect(reflect.TypeFor[world.Game]().Fields())
	for i, f := range fields {
		switch f.Name {
		case "Rules":
			fields[i].Type = reflect.SliceOf(unparsed(reflect.TypeOf(ruleKind(kinds).Of)))
		case "Files":
			fields[i].Type = reflect.TypeFor[map[string]config.Verbatim]()
		}
	}
	return fields
}

func ruleKind(kinds []feature.Kind) feature.Kind {
	return kinds[slices.IndexFunc(kinds, func(k feature.Kind) bool { return k.Of.Kind() == "rule" })]
}

// unparsed returns a struct like t that keeps as text whatever t would parse. In a game,
// a condition or a cooldown may hold an input, and so can't be read until the game is installed.
func unparsed(t reflect.Type) reflect.Type {
	isParsed := func(t reflect.Type) bool {
		return reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
	}
	fields := slices.Collect(t.Fields())
	for i, f := range fields {
		if isParsed(f.Type) {
			fields[i].Type = reflect.TypeFor[string]()
		} else if f.Type.Kind() == reflect.Slice && isParsed(f.Type.Elem()) {
			fields[i].Type = reflect.TypeFor[[]string]()
		}
	}
	return reflect.StructOf(fields)
}

func isGame(k feature.Kind) bool { return k.Of.Kind() == world.Game{}.Kind() }

// formatGame returns a section with one game, whose code comes last.
func formatGame(section string, data json.RawMessage) ([]byte, error) {
	var g world.Game
	if err := json.Unmarshal(data, &g); err != nil {
		return nil, err
	}
	files := g.Files
	g.Files = nil
	text, err := config.FormatDocument(map[string]any{section: []world.Game{g}})
	if err != nil || len(files) == 0 {
		return text, err
	}
	text = append(text, "    files:\n"...)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		entry, err := formatCode(name, files[name])
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(entry) {
			if line != "\n" {
				line = "      " + line
			}
			text = append(text, line...)
		}
	}
	return text, nil
}

// formatCode returns a file as a block of its lines. The YAML library would put all of it on
// one line for the sake of a single emoji, or a space at the end of a line.
func formatCode(name, code string) (string, error) {
	if strings.TrimSpace(code) == "" || strings.ContainsFunc(code, needsEscape) {
		text, err := config.FormatDocument(map[string]string{name: code})
		return string(text), err
	}
	// The header says how far the lines are indented, and what becomes of the last line breaks.
	header := "|2"
	if !strings.HasSuffix(code, "\n") {
		header, code = "|2-", code+"\n"
	} else if strings.HasSuffix(code, "\n\n") {
		header = "|2+"
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%q: %s\n", name, header)
	for line := range strings.Lines(code) {
		if line != "\n" {
			text.WriteString("  ")
		}
		text.WriteString(line)
	}
	return text.String(), nil
}

// needsEscape reports whether r would be refused or changed if a file had it as it is.
func needsEscape(r rune) bool {
	return r < ' ' && r != '\n' && r != '\t' || r >= 0x7f && r <= 0xa0 || strings.ContainsRune("\u2028\u2029\ufeff\ufffe\uffff", r)
}
