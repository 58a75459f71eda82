package config

import (
	"cmp"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
)

// maxDocumentSize has room for the 16 MiB of a room's definitions, with YAML's indentation.
const maxDocumentSize = 128 << 20

// A Document is a YAML file other than the configuration, read by the same rules.
type Document struct {
	d     draft
	lines lines        // by path
	top   []*yaml.Node // its keys and their values, in turn
	// lastText holds the characters of the line that was last looked at, which is lastLine.
	lastLine int
	lastText []rune
}

// Verbatim is a text that keeps the spaces and line breaks around it, as code must.
type Verbatim string

// ReadDocument fills the struct that dst points to from the file at path, whose
// keys are the json names of its fields. Errors call the file a kind, and give
// the line of each problem. A list or a pointer at the top that has no value is an
// error, since it could mean "none" as well as "leave it alone".
func ReadDocument(kind, path string, dst any) (*Document, error) {
	text, err := ReadText(path, maxDocumentSize)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	doc := ParseSections(kind, path, text, dst)
	return doc, doc.Err()
}

// ParseSections is [ReadDocument] for the text of a file with that name. The problems are in [Document.Err].
func ParseSections(kind, name, text string, dst any) *Document {
	doc := ParseDocument(kind, name, text, dst, nil)
	for pair := range slices.Chunk(doc.top, 2) {
		key := strings.ToLower(pair[0].Value)
		switch kind := members(reflect.ValueOf(dst).Elem())[key].Kind(); {
		case !isNull(follow(pair[1])):
		case kind == reflect.Slice:
			doc.d.problemf(pair[0].Line, `nothing follows %q; write "%[1]s: []" to have none, or remove the line to leave them alone`, key)
		case kind == reflect.Pointer:
			doc.d.problemf(pair[0].Line, "nothing follows %q; give it a value, or remove the line to leave it alone", key)
		}
	}
	return doc
}

// ParseDocument is [ReadDocument] for the text of a file with that name, in which a key with no
// value is one that is left out. Refused has keys that may not stand at the top, each with the
// reason. The problems are in [Document.Err].
func ParseDocument(kind, name, text string, dst any, refused map[string]string) *Document {
	doc := &Document{d: draft{file: name, kind: kind}, lines: lines{}}
	root, ok := doc.d.parse(text)
	if !ok {
		return doc
	}
	for pair := range slices.Chunk(root.Content, 2) {
		if key := strings.ToLower(pair[0].Value); refused[key] != "" {
			doc.d.problemf(pair[0].Line, "%s: %s", key, refused[key])
		} else {
			doc.top = append(doc.top, pair...)
		}
	}
	root.Content = doc.top
	doc.findCutOff(root)
	doc.d.readMapping(root, doc.fields(reflect.ValueOf(dst).Elem(), ""))
	return doc
}

// Problemf notes a problem with the value at a path such as "doors/2". For the
// path "" it is the file's as a whole. A value that the file lacks has the line of what would hold it.
func (doc *Document) Problemf(path, format string, args ...any) {
	path = "/" + path
	for path != "" && doc.lines[path] == 0 {
		path = path[:strings.LastIndex(path, "/")]
	}
	doc.d.problemf(doc.lines[path], format, args...)
}

// Problems yields the line and the text of each problem so far, in the order of the file.
func (doc *Document) Problems(yield func(line int, text string) bool) {
	for _, p := range slices.SortedStableFunc(slices.Values(doc.d.problems), func(a, b problem) int { return a.line - b.line }) {
		if !yield(p.line, p.text) {
			return
		}
	}
}

// Err lists the problems so far, or is nil.
func (doc *Document) Err() error {
	if len(doc.d.problems) == 0 {
		return nil
	}
	return doc.d.report()
}

// members returns the fields of a struct by their json names.
func members(v reflect.Value) map[string]reflect.Value {
	all := map[string]reflect.Value{}
	for f, value := range v.Fields() {
		switch name, _, _ := strings.Cut(f.Tag.Get("json"), ","); {
		case f.Anonymous && name == "" && value.Kind() == reflect.Struct:
			maps.Copy(all, members(value))
		case name != "-" && f.IsExported():
			all[strings.ToLower(cmp.Or(name, f.Name))] = value
		}
	}
	return all
}

func (doc *Document) fields(v reflect.Value, path string) fields {
	known := fields{}
	for name, field := range members(v) {
		known[name] = func(n *yaml.Node) error { return doc.set(field, n, path+"/"+name) }
	}
	return known
}

func (doc *Document) set(v reflect.Value, n *yaml.Node, path string) error {
	doc.lines[path], n = n.Line, follow(n)
	if v.Kind() == reflect.Pointer {
		v.Set(reflect.New(v.Type().Elem()))
		v = v.Elem()
	}
	switch {
	case IsStep(v.Type()):
		return doc.setStep(v, n, path)
	case v.Kind() == reflect.Slice && IsStep(v.Type().Elem()):
		return doc.setSteps(v, n, path)
	case n.Kind == yaml.ScalarNode && n.Style&yaml.TaggedStyle == 0 && doc.textFrom(n, 1) == "!":
		return errBang // YAML drops a lone !, and "! admin" would come to mean its opposite
	}
	switch dst := v.Addr().Interface().(type) {
	case *bc.MemberNumber:
		if n.Value == "0" { // nobody, as an export may say
			return nil
		}
		return scalar(dst, ParseMember)(n)
	case *Verbatim:
		_, err := textOf(n)
		*dst = Verbatim(n.Value)
		return err
	case *world.HelpText:
		if n.Kind == yaml.MappingNode {
			return doc.setMap(v, n, path)
		}
		s, err := wholeText(n)
		*dst = world.HelpText{world.English: s}
		return err
	case encoding.TextUnmarshaler:
		s, err := wholeText(n)
		if err != nil {
			return err
		}
		return dst.UnmarshalText([]byte(s))
	case json.Unmarshaler, *any:
		if v.Kind() != reflect.String { // a text keeps its spelling: 007 is not 7
			return setFree(dst, n)
		}
	}
	switch v.Kind() {
	case reflect.Struct:
		doc.findCutOff(n)
		return doc.d.section(doc.fields(v, path))(n)
	case reflect.Slice:
		if v.Type().Elem().Kind() == reflect.Uint8 && n.Kind == yaml.ScalarNode { // JSON has bytes as base64
			return setFree(v.Addr().Interface(), n)
		}
		return doc.setList(v, n, path)
	case reflect.Array:
		return setFree(v.Addr().Interface(), n)
	case reflect.Map:
		return doc.setMap(v, n, path)
	}
	s, err := wholeText(n)
	if err != nil {
		return err
	}
	return setScalar(v, s)
}

// findCutOff reports each key of a mapping whose whole value was taken for a comment.
func (doc *Document) findCutOff(n *yaml.Node) {
	for pair := range slices.Chunk(n.Content, 2) {
		if n.Kind == yaml.MappingNode && isNull(pair[1]) && gluedComment.MatchString(pair[0].LineComment) {
			doc.d.problemf(pair[0].Line, "%.40s: %v", pair[0].Value, errCutOff)
		}
	}
}

func (doc *Document) setList(v reflect.Value, n *yaml.Node, path string) error {
	v.Set(reflect.MakeSlice(v.Type(), len(items(n)), len(items(n))))
	var problems itemErrors
	for i, item := range items(n) {
		problems = append(problems, problemsOf(item.Line, doc.set(v.Index(i), item, path+"/"+strconv.Itoa(i)))...)
	}
	if problems != nil {
		return problems
	}
	return nil
}

// setMap keeps the case of the keys, which are the user's and not ours.
func (doc *Document) setMap(v reflect.Value, n *yaml.Node, path string) error {
	if n.Kind != yaml.MappingNode {
		return errors.New(`want indented lines of "name: value"`)
	}
	v.Set(reflect.MakeMap(v.Type()))
	var problems itemErrors
	for pair := range slices.Chunk(n.Content, 2) {
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		err := errors.Join(doc.set(key, pair[0], path+"/"), doc.set(value, pair[1], path+"/"+pair[0].Value))
		if err == nil && v.MapIndex(key).IsValid() {
			err = fmt.Errorf("%.40q is set twice; keep one of the two", pair[0].Value)
		}
		problems = append(problems, problemsOf(pair[0].Line, err)...)
		v.SetMapIndex(key, value)
	}
	if problems != nil {
		return problems
	}
	return nil
}

// problemsOf returns those of a value on that line, unless its items have lines of their own.
func problemsOf(line int, err error) itemErrors {
	problems, ok := errors.AsType[itemErrors](err)
	if !ok && err != nil {
		return itemErrors{{line, err.Error()}}
	}
	return problems
}

// setFree reads a value whose shape is not ours to check, as YAML types it.
func setFree(dst any, n *yaml.Node) error {
	var value any
	if err := n.Decode(&value); err != nil {
		return err
	}
	data, err := json.Marshal(value)
	if err != nil {
		return errors.New("want only text, numbers, lists and keys that are text")
	}
	return json.Unmarshal(data, dst)
}

func setScalar(v reflect.Value, s string) error {
	switch {
	case v.Kind() == reflect.String:
		v.SetString(s)
	case v.Kind() == reflect.Bool:
		b, err := parseBool(s)
		if err != nil {
			return err
		}
		v.SetBool(b)
	default:
		if err := json.Unmarshal([]byte(s), v.Addr().Interface()); err != nil || s == "null" {
			return fmt.Errorf("want a number in plain digits, not %.40q", s)
		}
	}
	return nil
}

// A comment with no space after its # is likelier a colour, or part of a text.
var (
	gluedComment = regexp.MustCompile(`^#[^\s#]`)
	errBang      = errors.New(`put text that starts with ! in "quotes"`)
	errCutOff    = errors.New(`a # starts a comment, which would cut this value short; put the value in straight "quotes"`)
)

// wholeText is textOf, but keeps text in quotes exactly.
func wholeText(n *yaml.Node) (string, error) {
	if n.Kind == yaml.ScalarNode && n.Style == 0 && n.ShortTag() == "!!str" && gluedComment.MatchString(n.LineComment) {
		return "", errCutOff
	}
	s, err := textOf(n)
	if err == nil && n.Style&(yaml.DoubleQuotedStyle|yaml.SingleQuotedStyle) != 0 {
		s = n.Value
	}
	return s, err
}

// FormatDocument returns v as [ReadDocument] reads it back, in the order of its fields.
func FormatDocument(v any) ([]byte, error) {
	data, err := json.Marshal(v)
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(strings.NewReader(string(data)))
	decoder.UseNumber()
	root, err := nodeOf(decoder)
	if err != nil {
		return nil, err
	}
	out, err := yaml.Dump(root, yaml.WithIndent(2), yaml.WithCompactSeqIndent(false), yaml.WithLineWidth(-1))
	// Only text in double quotes holds a no-break space, which reading would make a plain one.
	return []byte(strings.ReplaceAll(string(out), "\u00a0", `\u00a0`)), err
}

var plainText = regexp.MustCompile(`^\pL([\pL\pN_.,:;/{} -]*[\pL\pN.}])?$`)

func nodeOf(decoder *json.Decoder) (*yaml.Node, error) {
	token, err := decoder.Token()
	if err != nil {
		return nil, err
	}
	n := &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(token)}
	switch token := token.(type) {
	case nil:
		n.Value = "null"
	case string:
		n.Tag = "!!str"
		if !plainText.MatchString(token) {
			n.Style = yaml.DoubleQuotedStyle
		}
	case json.Delim:
		n = &yaml.Node{Kind: yaml.MappingNode}
		if token == '[' {
			n.Kind, n.Style = yaml.SequenceNode, yaml.FlowStyle
		}
		for decoder.More() {
			item, err := nodeOf(decoder)
			if err != nil {
				return nil, err
			}
			n.Content = append(n.Content, item)
			if item.Kind != yaml.ScalarNode || strings.Contains(item.Value, " ") {
				n.Style = 0
			}
		}
		_, err = decoder.Token()
	}
	return n, err
}
