package wire

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"

	"github.com/tidwall/gjson"
)

var marshalerType = reflect.TypeFor[json.Marshaler]()

// Encode returns v as JSON. A nil slice becomes [], since BC refuses null.
// Whatever a struct's Raw holds and its fields don't change is kept byte for byte.
func Encode(v any) (json.RawMessage, error) {
	var e encoder
	e.value(reflect.ValueOf(v))
	return e.Bytes(), e.err
}

// Without returns the JSON object with the given keys removed.
func Without(object json.RawMessage, keys ...string) json.RawMessage {
	var e encoder
	e.WriteByte('{')
	for key, value := range gjson.ParseBytes(object).ForEach {
		if key.Type == gjson.String && !slices.Contains(keys, key.Str) {
			e.key(key.Raw)
			e.WriteString(value.Raw)
		}
	}
	e.WriteByte('}')
	return e.Bytes()
}

type encoder struct {
	bytes.Buffer
	err error
}

func (e *encoder) value(v reflect.Value) {
	switch kind := v.Kind(); {
	case v.Type() == rawType && v.Len() > 0:
		e.Write(v.Bytes())
	case v.Type().Implements(marshalerType):
		e.leaf(v.Interface())
	case (kind == reflect.Pointer || kind == reflect.Interface) && !v.IsNil():
		e.value(v.Elem())
	case kind == reflect.Slice:
		e.WriteByte('[')
		for i := range v.Len() {
			e.comma()
			e.value(v.Index(i))
		}
		e.WriteByte(']')
	case kind == reflect.Struct:
		e.object(v)
	default:
		e.leaf(v.Interface())
	}
}

func (e *encoder) object(v reflect.Value) {
	s := shapeOf(v.Type())
	var source gjson.Result
	if s.raw != nil {
		source = gjson.ParseBytes(v.FieldByIndex(s.raw).Bytes())
	}
	found := s.find(nil, source)
	kept := make([]bool, len(s.fields)) // whether the source still speaks for the field
	for i, f := range s.fields {
		kept[i] = source.IsObject() && unchanged(found[i], v.FieldByIndex(f.index))
	}
	if source.IsObject() && !slices.Contains(kept, false) {
		e.WriteString(source.Raw)
		return
	}

	e.WriteByte('{')
	for key, value := range source.ForEach {
		if _, known := s.byKey[key.Str]; !known && key.Type == gjson.String {
			e.key(key.Raw)
			e.WriteString(value.Raw)
		}
	}
	for i, f := range s.fields {
		switch value := v.FieldByIndex(f.index); {
		case kept[i] && found[i].Exists():
			e.key(`"` + f.key + `"`)
			e.WriteString(found[i].Raw)
		case kept[i], f.omitEmpty && value.IsZero():
		default:
			e.key(`"` + f.key + `"`)
			e.value(value)
		}
	}
	e.WriteByte('}')
}

// unchanged reports whether v is still what r decodes to.
func unchanged(r gjson.Result, v reflect.Value) bool {
	was := reflect.New(v.Type()).Elem()
	_ = source(nil).decodeField(r, was) // junk decodes to zero, and stays while v is zero
	return reflect.DeepEqual(was.Interface(), v.Interface())
}

func (e *encoder) leaf(v any) {
	enc := json.NewEncoder(e)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		e.err = err
		return
	}
	e.Truncate(e.Len() - 1) // the encoder's newline
}

func (e *encoder) key(quoted string) {
	e.comma()
	e.WriteString(quoted)
	e.WriteByte(':')
}

func (e *encoder) comma() {
	if last := e.Bytes()[e.Len()-1]; last != '{' && last != '[' {
		e.WriteByte(',')
	}
}
