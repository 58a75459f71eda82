package world

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/veratown-bot/veratown/events"
)

// A Diff is the way from a room's definitions to a [World]. If it has problems,
// it has no changes.
type Diff struct {
	Changes  []Change
	Problems []Problem
}

// A Change is what happens to one definition.
type Change struct {
	// Verb is "add", "change" or "remove", and What is such as "door vault".
	Verb, What string
	Details    []string
}

// A Problem is a reason against a [World].
type Problem struct {
	// Path is where it is, such as "doors/2" or "doors", or "" if in no one place.
	Path, Text string
}

// Export returns every section of b, each ordered by key.
func (b Books) Export() World {
	var w World
	for _, s := range sections {
		s.export(b, &w)
	}
	return w
}

// Plan returns the difference between b and want, and the events that remove it.
func (b Books) Plan(want World) (Diff, []events.Data) {
	var diff Diff
	var all []events.Data
	for _, s := range sections {
		all = append(all, s.compare(b, &want, &diff)...)
	}
	if diff.Problems == nil {
		after := b.with(all...)
		for _, s := range sections {
			s.verify(b, after, &want, &diff)
		}
	}
	if diff.Problems != nil {
		return Diff{Problems: diff.Problems}, nil
	}
	return diff, all
}

type anySection interface {
	export(Books, *World)
	rebuild(Books) []events.Data
	compare(now Books, want *World, diff *Diff) []events.Data
	verify(now, after Books, want *World, diff *Diff)
}

// A section is one kind of definition.
type section[T any] struct {
	name, noun string
	limit      int
	// loss says what else goes when one is removed.
	loss  string
	field func(*World) *[]T
	all   func(Books) []T
	key   func(T) string
	// tidy gives the form that is exported and saved. meaning, which may be nil,
	// gives the one that is compared.
	tidy, meaning func(T) T
	// check sees the books as they will be.
	check   func(T, Books) error
	saved   func(T, Books) events.Data
	removed func(key string) events.Data
}

func (s section[T]) export(b Books, w *World) {
	list := []T{}
	for _, v := range s.all(b) {
		list = append(list, s.tidy(v))
	}
	*s.field(w) = list
}

func (s section[T]) rebuild(b Books) (list []events.Data) {
	for _, v := range s.all(b) {
		list = append(list, s.saved(v, b))
	}
	return list
}

func (s section[T]) byKey(b Books) map[string]T {
	all := map[string]T{}
	for _, v := range s.all(b) {
		all[s.key(v)] = v
	}
	return all
}

func (s section[T]) path(i int) string { return s.name + "/" + strconv.Itoa(i) }

func (s section[T]) compare(now Books, want *World, diff *Diff) (list []events.Data) {
	wanted := *s.field(want)
	if wanted == nil {
		return nil
	} else if len(wanted) > s.limit {
		diff.Problems = append(diff.Problems, Problem{s.name, fmt.Sprintf("a room can have %d %ss, not %d", s.limit, s.noun, len(wanted))})
		return nil
	}
	have, seen := s.byKey(now), map[string]bool{}
	for i, v := range wanted {
		key := s.key(v)
		old, exists := have[key]
		change := Change{Verb: "add", What: s.noun + " " + key}
		if exists {
			change.Verb, change.Details = "change", s.differences(old, v)
		}
		switch {
		case key == "":
			diff.Problems = append(diff.Problems, Problem{s.path(i), "this " + s.noun + ` has no "key"`})
		case seen[key]:
			diff.Problems = append(diff.Problems, Problem{s.path(i), change.What + " is listed twice; keep one of the two"})
		case !exists || change.Details != nil:
			diff.Changes, list = append(diff.Changes, change), append(list, s.saved(s.tidy(v), now))
		}
		seen[key] = true
	}
	for _, key := range slices.Sorted(maps.Keys(have)) {
		if !seen[key] {
			change := Change{Verb: "remove", What: s.noun + " " + key}
			if s.loss != "" {
				change.Details = []string{s.loss}
			}
			diff.Changes, list = append(diff.Changes, change), append(list, s.removed(key))
		}
	}
	return list
}

// verify lets pass what was as wrong before, so that an export can always be applied.
func (s section[T]) verify(now, after Books, want *World, diff *Diff) {
	have, wanted := s.byKey(now), *s.field(want)
	for _, v := range s.all(after) {
		err := s.check(v, after)
		if err == nil {
			continue
		}
		key := s.key(v)
		if old, ok := have[key]; ok && s.differences(old, v) == nil && fmt.Sprint(s.check(old, now)) == err.Error() {
			continue
		}
		problem := Problem{Text: fmt.Sprintf("%s %s, which the room has and the file leaves alone, would break: %v", s.noun, key, err)}
		if i := slices.IndexFunc(wanted, func(w T) bool { return s.key(w) == key }); i >= 0 {
			problem = Problem{s.path(i), fmt.Sprintf("%s %.40s: %v", s.noun, key, err)}
		}
		diff.Problems = append(diff.Problems, problem)
	}
}

// differences has a line for each field in which a and b differ.
func (s section[T]) differences(a, b T) (lines []string) {
	before, after := s.fields(a), s.fields(b)
	names := maps.Clone(before)
	maps.Copy(names, after)
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if !bytes.Equal(before[name], after[name]) {
			lines = append(lines, fmt.Sprintf("%s: %s -> %s", name, cmp.Or(string(before[name]), "(none)"), cmp.Or(string(after[name]), "(none)")))
		}
	}
	return lines
}

func (s section[T]) fields(v T) (fields map[string]json.RawMessage) {
	if v = s.tidy(v); s.meaning != nil {
		v = s.meaning(v)
	}
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	if err := cmp.Or(encoder.Encode(v), json.Unmarshal(data.Bytes(), &fields)); err != nil {
		panic(err) // events hold these very values
	}
	return fields
}
