package world

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
)

// Meaning has each rule in one form, however it was written.
func (g Game) Meaning() feature.Definition {
	g.Rules = slices.Clone(g.Rules)
	for i, data := range g.Rules {
		var rule any
		if json.Unmarshal(data, &rule) == nil {
			g.Rules[i], _ = json.Marshal(usualForm(rule)) // it was JSON a moment ago
		}
	}
	return g
}

// usualForm leaves out empty fields, and the brackets around a single step.
func usualForm(value any) any {
	switch value := value.(type) {
	case string:
		return strings.TrimSpace(value)
	case map[string]any:
		fields := map[string]any{}
		for name, field := range value {
			if field = usualForm(field); field != nil && field != "" && field != false {
				fields[strings.ToLower(name)] = field
			}
		}
		return fields
	case []any:
		if len(value) == 0 {
			return nil
		}
		for i := range value {
			value[i] = usualForm(value[i])
		}
		if _, nested := value[0].([]any); len(value) == 1 && !nested {
			return value[0]
		}
	}
	return value
}

// Difference says briefly how a field differs from that of an earlier form, so that no code is
// ever shown. It returns "" for a short field. The parts have differences of their own.
func (g Game) Difference(field string, earlier feature.Definition) string {
	old := earlier.(Game)
	switch field {
	case "name", "version", "help", "at", "disabled":
		return ""
	case "set":
		return g.changedValues(old)
	case "files":
		return changes(old.Files, g.Files)
	case "texts":
		return changes(old.allTexts(), g.allTexts())
	case "may":
		return changes(byName(old.May, strings.TrimSpace), byName(g.May, strings.TrimSpace))
	case "inputs":
		key := func(in Input) string { return in.Key }
		return changes(byName(old.Inputs, key), byName(g.Inputs, key))
	}
	return "changed"
}

// changedValues returns such as `prize "10" -> "25"`.
func (g Game) changedValues(old Game) string {
	var all []string
	for _, in := range g.Inputs {
		if was, had := old.Input(in.Key); !had {
			all = append(all, fmt.Sprintf("%s %q", in.Key, g.Value(in)))
		} else if old.Value(was) != g.Value(in) {
			all = append(all, fmt.Sprintf("%s %q -> %q", in.Key, old.Value(was), g.Value(in)))
		}
	}
	return cmp.Or(strings.Join(all, ", "), "no value changes")
}

func byName[T any](list []T, name func(T) string) map[string]T {
	all := map[string]T{}
	for _, one := range list {
		all[name(one)] = one
	}
	return all
}

// allTexts returns the texts by such names as "en/won".
func (g Game) allTexts() map[string]string {
	all := map[string]string{}
	for language, texts := range g.Texts {
		for key, text := range texts {
			all[language+"/"+key] = text
		}
	}
	return all
}

// changes returns such as "added a, b; removed c".
func changes[T any](before, after map[string]T) string {
	var added, changed, removed []string
	for _, name := range slices.Sorted(maps.Keys(after)) {
		if old, had := before[name]; !had {
			added = append(added, name)
		} else if !reflect.DeepEqual(old, after[name]) {
			changed = append(changed, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if _, has := after[name]; !has {
			removed = append(removed, name)
		}
	}
	all := slices.Concat(someOf("added", added), someOf("changed", changed), someOf("removed", removed))
	return cmp.Or(strings.Join(all, "; "), "in another order")
}

func someOf(verb string, names []string) []string {
	const most = 10
	switch {
	case len(names) == 0:
		return nil
	case len(names) > most:
		return []string{fmt.Sprintf("%s %s and %d more", verb, strings.Join(names[:most], ", "), len(names)-most)}
	}
	return []string{verb + " " + strings.Join(names, ", ")}
}
