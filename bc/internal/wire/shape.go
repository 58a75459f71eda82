package wire

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// A shape is how one struct type maps to a JSON object.
type shape struct {
	fields []field
	byKey  map[string]int
	raw    []int // the index of the Raw field, if there is one
}

type field struct {
	key       string
	index     []int
	required  bool
	omitEmpty bool
}

var shapes sync.Map // reflect.Type → *shape

func shapeOf(t reflect.Type) *shape {
	if s, ok := shapes.Load(t); ok {
		return s.(*shape) //nolint:forcetypeassert // only shapes are stored
	}
	s := &shape{byKey: map[string]int{}}
	for _, f := range reflect.VisibleFields(t) {
		tag := strings.Split(f.Tag.Get("bc"), ",")
		switch {
		case f.Anonymous || !f.IsExported() || tag[0] == "-":
		case f.Name == "Raw":
			s.raw = f.Index
		default:
			key := cmp.Or(tag[0], f.Name)
			s.byKey[key] = len(s.fields)
			s.fields = append(s.fields, field{
				key:       key,
				index:     f.Index,
				required:  slices.Contains(tag[1:], "required"),
				omitEmpty: slices.Contains(tag[1:], "omitempty"),
			})
		}
	}
	shapes.Store(t, s)
	return s
}
