// Package wire converts between Go structs and the JSON that BC's clients write.
//
// It differs from encoding/json where untrusted, ever-changing payloads need it
// to. Keys match exactly. A field of the wrong type is left at its zero value,
// unless it is required. A struct with a field named Raw keeps the object that
// it came from, and encodes from it again, so that nothing is lost on the way.
//
// A field goes by its Go name. Its `bc` tag may rename it and add options:
// "required" must be present and well-formed, "omitempty" is left out when zero.
package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"

	"github.com/tidwall/gjson"
)

var (
	rawType         = reflect.TypeFor[json.RawMessage]()
	unmarshalerType = reflect.TypeFor[json.Unmarshaler]()
	errMissing      = errors.New("missing")
)

// Decode fills the value that v points to. The result shares no memory with data.
// Its raw fields are parts of one copy, so that nesting them costs nothing.
func Decode(data []byte, v any) error {
	return source(bytes.Clone(data)).decode(gjson.ParseBytes(data), reflect.ValueOf(v).Elem())
}

// A source is the text that is being decoded.
type source []byte

// raw returns r's text, with no room to append to.
func (src source) raw(r gjson.Result) []byte {
	if end := r.Index + len(r.Raw); end <= len(src) && string(src[r.Index:end]) == r.Raw {
		return src[r.Index:end:end]
	}
	return []byte(r.Raw) // src is nil, or malformed JSON has put the index off
}

func (src source) decode(r gjson.Result, v reflect.Value) error {
	switch kind := v.Kind(); {
	case v.Type() == rawType:
		if r.Exists() {
			v.SetBytes(src.raw(r))
		}
	case reflect.PointerTo(v.Type()).Implements(unmarshalerType):
		return json.Unmarshal([]byte(r.Raw), v.Addr().Interface())
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return src.decode(r, v.Elem())
	case kind == reflect.String && r.Type == gjson.String:
		v.SetString(strings.Clone(r.Str))
	case kind == reflect.Bool && r.IsBool():
		v.SetBool(r.Bool())
	case kind == reflect.Float64 && r.Type == gjson.Number && !math.IsInf(r.Num, 0):
		v.SetFloat(r.Num)
	case v.CanInt() && r.Type == gjson.Number && r.Num == math.Trunc(r.Num) && math.Abs(r.Num) <= 1<<53:
		v.SetInt(int64(r.Num))
	case kind == reflect.Slice && r.IsArray():
		src.decodeSlice(r, v)
	case kind == reflect.Struct && r.IsObject():
		return src.decodeStruct(r, v)
	default:
		return fmt.Errorf("not a valid %s", v.Type())
	}
	return nil
}

// decodeSlice skips bad elements, so that one player's junk can't hide the rest.
func (src source) decodeSlice(r gjson.Result, v reflect.Value) {
	elem := reflect.New(v.Type().Elem()).Elem()
	all := reflect.Zero(v.Type())
	for _, item := range r.ForEach {
		elem.SetZero()
		if src.decode(item, elem) == nil {
			all = reflect.Append(all, elem)
		}
	}
	v.Set(reflect.MakeSlice(v.Type(), all.Len(), all.Len())) // rooms keep it, so leave no slack
	reflect.Copy(v, all)
}

func (src source) decodeStruct(r gjson.Result, v reflect.Value) error {
	s := shapeOf(v.Type())
	var room [4]gjson.Result // keeps small objects, such as positions, off the heap
	found := s.find(room[:0], r)
	for i, f := range s.fields {
		if err := src.decodeField(found[i], v.FieldByIndex(f.index)); err != nil && f.required {
			return fmt.Errorf("%s: %w", f.key, err)
		}
	}
	if s.raw != nil {
		v.FieldByIndex(s.raw).SetBytes(src.raw(r))
	}
	return nil
}

// decodeField leaves v zero if r is missing or bad.
func (src source) decodeField(r gjson.Result, v reflect.Value) error {
	if !r.Exists() {
		return errMissing
	}
	err := src.decode(r, v)
	if err != nil {
		v.SetZero()
	}
	return err
}

// find returns each field's value in object, in room if that has the capacity.
func (s *shape) find(room []gjson.Result, object gjson.Result) []gjson.Result {
	found := room[:0]
	found = append(found, make([]gjson.Result, len(s.fields))...)
	for key, value := range object.ForEach {
		if i, ok := s.byKey[key.Str]; ok {
			found[i] = value // the last duplicate wins, as in JavaScript
		}
	}
	return found
}
