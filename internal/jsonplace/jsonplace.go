// Package jsonplace finds the path of a value in a definition's JSON, such as "waypoints/2/tile".
package jsonplace

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// maxDepth bounds the work, since each level is read anew.
const maxDepth = 8

// A child is one member of an object, or one item of a list.
type child struct {
	name  string
	value json.RawMessage
	// before and after make a value the only one of its parent.
	before, after string
}

func childrenOf(data json.RawMessage) (all []child) {
	var members map[string]json.RawMessage
	var items []json.RawMessage
	if json.Unmarshal(data, &members) == nil {
		for _, name := range slices.Sorted(maps.Keys(members)) {
			quoted, _ := json.Marshal(name) // it is a string
			all = append(all, child{name, members[name], "{" + string(quoted) + ":", "}"})
		}
	} else if json.Unmarshal(data, &items) == nil {
		for i, item := range items {
			all = append(all, child{strconv.Itoa(i), item, "[", "]"})
		}
	}
	return all
}

// OfMistake returns the path of a value that keeps data from being read as a t, or "" if it is the whole.
// A member that t lacks is a mistake too.
func OfMistake(data json.RawMessage, t reflect.Type) string {
	var path []string
	before, after := "", ""
	fails := func(value string) bool {
		decoder := json.NewDecoder(strings.NewReader(before + value + after))
		decoder.DisallowUnknownFields()
		return decoder.Decode(reflect.New(t).Interface()) != nil
	}
	for range maxDepth {
		children := childrenOf(data)
		if children == nil || fails(string(bytes.TrimSpace(data)[:1])+children[0].after) { // even an empty one is wrong here
			break
		}
		i := slices.IndexFunc(children, func(c child) bool { return fails(c.before + string(c.value) + c.after) })
		if i < 0 {
			break
		}
		c := children[i]
		path, data, before, after = append(path, c.name), c.value, before+c.before, c.after+after
	}
	return strings.Join(path, "/")
}

// OfKey returns the path of a text that is key, or has it as a word, as "group:vip" does.
// Without one it is "key", since a definition may be named after what it uses.
func OfKey(data json.RawMessage, key string) string {
	quoted := regexp.QuoteMeta(key)
	for _, pattern := range []string{`^` + quoted + `$`, `(^|[ :])` + quoted + `($|[ <>=!])`} {
		if path, found := find(data, regexp.MustCompile(pattern), 0); found {
			return path
		}
	}
	return "key"
}

func find(data json.RawMessage, pattern *regexp.Regexp, depth int) (path string, found bool) {
	var text string
	if json.Unmarshal(data, &text) == nil || depth == maxDepth {
		return "", pattern.MatchString(text)
	}
	for _, c := range childrenOf(data) {
		if within, found := find(c.value, pattern, depth+1); found && c.name != "key" {
			return strings.TrimSuffix(c.name+"/"+within, "/"), true
		}
	}
	return "", false
}
