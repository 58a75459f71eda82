package bcsim

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/veratown-bot/veratown/bc"
)

// A value is valid JSON, or nil for JavaScript's undefined. It is read one
// level at a time, so that what is only relayed stays as it was written.
type value []byte

// An object is a JSON object. Unlike a struct, it matches keys exactly.
type object map[string]value

// dict is an object under construction. Undefined values are left out of it.
type dict map[string]any

func (v *value) UnmarshalJSON(b []byte) error {
	*v = bytes.Clone(b)
	return nil
}

// encode writes the package's own values. It copies a value without checking
// it again, so wrapping a deeply nested payload can't fail.
func encode(x any) value {
	switch x := x.(type) {
	case value:
		return choose(x == nil, value("null"), x)
	case object:
		return encodeFields(x)
	case dict:
		return encodeFields(x)
	case []value:
		return encodeItems(x)
	case []dict:
		return encodeItems(x)
	}
	v, err := marshal(x)
	if err != nil {
		panic("bcsim: " + err.Error())
	}
	return v
}

func encodeFields[T any](fields map[string]T) value {
	var parts [][]byte
	for _, k := range slices.Sorted(maps.Keys(fields)) {
		if v, raw := any(fields[k]).(value); !raw || v != nil {
			parts = append(parts, slices.Concat(encode(k), value(":"), encode(fields[k])))
		}
	}
	return fmt.Appendf(nil, "{%s}", bytes.Join(parts, []byte(",")))
}

func encodeItems[T any](items []T) value {
	parts := make([][]byte, len(items))
	for i, item := range items {
		parts[i] = encode(item)
	}
	return fmt.Appendf(nil, "[%s]", bytes.Join(parts, []byte(",")))
}

// marshal leaves "<" and its kin unescaped, as JavaScript does.
func marshal(x any) (value, error) {
	var b bytes.Buffer
	e := json.NewEncoder(&b)
	e.SetEscapeHTML(false)
	if err := e.Encode(x); err != nil {
		return nil, err
	}
	return bytes.TrimSpace(b.Bytes()), nil
}

func packet(event string, payload any) bc.Packet {
	return bc.Packet{Event: event, Payload: json.RawMessage(encode(payload))}
}

func payload(p bc.Packet) value { return bytes.TrimSpace(p.Payload) }

func (v value) startsWith(c byte) bool { return len(v) > 0 && v[0] == c }
func (v value) isNull() bool           { return len(v) == 0 || v[0] == 'n' }
func (v value) isString() bool         { return v.startsWith('"') }
func (v value) isArray() bool          { return v.startsWith('[') }
func (v value) isObject() bool         { return v.startsWith('{') }
func (v value) isTrue() bool           { return v.startsWith('t') }
func (v value) isBool() bool           { return v.isTrue() || v.startsWith('f') }

// isComposite is JavaScript's test for an object, which arrays pass too.
func (v value) isComposite() bool { return v.isObject() || v.isArray() }

func (v value) truthy() bool {
	if f, ok := v.number(); ok {
		return f != 0
	}
	return !v.isNull() && !v.startsWith('f') && string(v) != `""`
}

// object returns no fields if v is of another kind; so do array and str.
func (v value) object() object {
	o := object{}
	if v.isObject() && json.Unmarshal(v, &o) != nil {
		return object{}
	}
	return o
}

func (v value) array() []value {
	var a []value
	if !v.isArray() || json.Unmarshal(v, &a) != nil {
		return nil
	}
	return a
}

func (v value) str() string {
	var s string
	if !v.isString() || json.Unmarshal(v, &s) != nil {
		return ""
	}
	return s
}

func (v value) number() (float64, bool) {
	f, err := strconv.ParseFloat(string(v), 64)
	return f, err == nil
}

func (v value) integer() (int, bool) {
	f, ok := v.number()
	if !ok || f != math.Trunc(f) || math.Abs(f) > 1<<53 {
		return 0, false
	}
	return int(f), true
}

func (v value) member() (bc.MemberNumber, bool) {
	n, ok := v.integer()
	return bc.MemberNumber(n), ok
}

// members returns the integers in an array, and whether it held nothing else.
func (v value) members() (list []bc.MemberNumber, clean bool) {
	list, clean = []bc.MemberNumber{}, v.isArray()
	for _, item := range v.array() {
		if n, ok := item.member(); ok {
			list = append(list, n)
		} else {
			clean = false
		}
	}
	return list, clean
}

func (v value) hasMember(n bc.MemberNumber) bool {
	list, _ := v.members()
	return slices.Contains(list, n)
}

func (v value) strings() []string {
	list := []string{}
	for _, item := range v.array() {
		if item.isString() {
			list = append(list, item.str())
		}
	}
	return list
}

func (v value) hasString(s string) bool { return slices.Contains(v.strings(), s) }

// isStringUpTo reports whether v is a string of at most n UTF-16 units.
func (v value) isStringUpTo(n int) bool {
	return v.isString() && len(utf16.Encode([]rune(v.str()))) <= n
}

// trimmed returns the string v without the space around it. It cuts the JSON
// text itself, because decoding would lose lone surrogates.
func (v value) trimmed() value {
	body := v[1 : len(v)-1]
	start, end := -1, 0
	for i := 0; i < len(body); {
		r, size := utf8.DecodeRune(body[i:])
		if r == '\\' {
			size = 2
			if body[i+1] == 'u' {
				size = 6
			}
			r, _ = utf8.DecodeRuneInString(value(fmt.Appendf(nil, `"%s"`, body[i:i+size])).str())
		}
		if !isSpace(r) {
			if start < 0 {
				start = i
			}
			end = i + size
		}
		i += size
	}
	return fmt.Appendf(nil, `"%s"`, body[max(start, 0):end])
}

// isSpace is JavaScript's idea of white space, which differs from Go's in two characters.
func isSpace(r rune) bool { return r == '\ufeff' || r != '\u0085' && unicode.IsSpace(r) }
