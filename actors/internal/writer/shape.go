package writer

import (
	"fmt"
	"reflect"
	"strings"
)

// shape describes the fields of a feature's state, and is empty for any other
// stream. Features are also written elsewhere, by authors who can't raise
// foldVersion, and a state that has changed must not be read from a snapshot.
func (s Schema) shape(stream string) string {
	if !strings.HasPrefix(stream, "feature/") {
		return ""
	}
	var text strings.Builder
	seen := map[reflect.Type]bool{}
	var describe func(v reflect.Value)
	describe = func(v reflect.Value) {
		if v.Kind() == reflect.Interface {
			v = v.Elem()
		}
		if !v.IsValid() {
			return
		}
		t := v.Type()
		fmt.Fprintf(&text, "%s %s;", t, t.Kind())
		if seen[t] {
			return
		}
		seen[t] = true
		switch t.Kind() {
		case reflect.Struct:
			for i := range t.NumField() {
				if f := t.Field(i); f.IsExported() || f.Anonymous {
					fmt.Fprintf(&text, "%s %q ", f.Name, f.Tag.Get("json"))
					describe(v.Field(i))
				}
			}
		case reflect.Pointer:
			if v.IsNil() {
				v = reflect.New(t.Elem())
			}
			describe(v.Elem())
		case reflect.Map:
			describe(reflect.Zero(t.Key()))
			describe(reflect.Zero(t.Elem()))
		case reflect.Slice, reflect.Array:
			describe(reflect.Zero(t.Elem()))
		default:
		}
	}
	describe(reflect.ValueOf(s.NewState(stream)))
	return text.String()
}
