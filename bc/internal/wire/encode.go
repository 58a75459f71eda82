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
	found := make([]gjson.Result, len(s.fields))
	e.WriteByte('{')
	for key, value := range source.ForEach {
		if i, ok := s.byKey[key.Str]; ok {
			found[i] = value
		} else if key.Type == gjson.String {
			e.key(key.Raw)
			e.WriteString(value.Raw)
		}
	}
	for i, f := range s.fields {
		value := v.FieldByIndex(f.index)
		switch {
		case found[i].Exists() && unchanged(found[i], value):
			e.key(`"` + f.key + `"`)
			e.WriteString(found[i].Raw)
		case value.IsZero() && (f.omitEmpty || source.Exists() && !found[i].Exists()):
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
	_ = decodeField(r, was) // junk decodes to zero, and stays while v is zero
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
