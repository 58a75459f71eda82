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
func Decode(data []byte, v any) error {
	return decode(gjson.ParseBytes(data), reflect.ValueOf(v).Elem())
}

func decode(r gjson.Result, v reflect.Value) error {
	switch kind := v.Kind(); {
	case v.Type() == rawType:
		if r.Exists() {
			v.SetBytes([]byte(r.Raw))
		}
	case reflect.PointerTo(v.Type()).Implements(unmarshalerType):
		return json.Unmarshal([]byte(r.Raw), v.Addr().Interface())
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return decode(r, v.Elem())
	case kind == reflect.String && r.Type == gjson.String:
		v.SetString(strings.Clone(r.Str))
	case kind == reflect.Bool && r.IsBool():
		v.SetBool(r.Bool())
	case kind == reflect.Float64 && r.Type == gjson.Number && !math.IsInf(r.Num, 0):
		v.SetFloat(r.Num)
	case v.CanInt() && r.Type == gjson.Number && r.Num == math.Trunc(r.Num) && math.Abs(r.Num) <= 1<<53:
		v.SetInt(int64(r.Num))
	case kind == reflect.Slice && r.IsArray():
		decodeSlice(r, v)
	case kind == reflect.Struct && r.IsObject():
		return decodeStruct(r, v)
	default:
		return fmt.Errorf("not a valid %s", v.Type())
	}
	return nil
}

// decodeSlice skips bad elements, so that one player's junk can't hide the rest.
func decodeSlice(r gjson.Result, v reflect.Value) {
	v.Set(reflect.MakeSlice(v.Type(), 0, 0))
	for _, item := range r.ForEach {
		elem := reflect.New(v.Type().Elem()).Elem()
		if decode(item, elem) == nil {
			v.Set(reflect.Append(v, elem))
		}
	}
}

func decodeStruct(r gjson.Result, v reflect.Value) error {
	s := shapeOf(v.Type())
	found := s.find(r)
	for i, f := range s.fields {
		if err := decodeField(found[i], v.FieldByIndex(f.index)); err != nil && f.required {
			return fmt.Errorf("%s: %w", f.key, err)
		}
	}
	if s.raw != nil {
		v.FieldByIndex(s.raw).SetBytes([]byte(r.Raw))
	}
	return nil
}

// decodeField leaves v zero if r is missing or bad.
func decodeField(r gjson.Result, v reflect.Value) error {
	if !r.Exists() {
		return errMissing
	}
	err := decode(r, v)
	if err != nil {
		v.SetZero()
	}
	return err
}

// find returns each field's value in object.
func (s *shape) find(object gjson.Result) []gjson.Result {
	found := make([]gjson.Result, len(s.fields))
	for key, value := range object.ForEach {
		if i, ok := s.byKey[key.Str]; ok {
			found[i] = value // the last duplicate wins, as in JavaScript
		}
	}
	return found
}
