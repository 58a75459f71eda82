package host

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/command"
)

// isOutside reports whether name is that of a feature or an event type which is
// not built in.
func isOutside(name string) bool { return strings.HasPrefix(name, feature.Prefix) }

var validName = regexp.MustCompile(`^[a-z][a-z0-9-]*$`)

// reserved are the first words of commands that no outside feature may have: those
// by which an admin undoes a clash, and a member halts the bot. The list never grows.
var reserved = []string{"alias", "feature", "stop"}

// Check returns an error unless the features can share a room. The last outside
// of them are not built in. No built-in that a later version adds makes it fail.
func Check(features []func() feature.Feature, outside int) error {
	var registry command.Registry
	var names []string
	kinds := map[string]bool{}
	for i, f := range Describe(features) {
		if f.AlwaysOn && f.OffByDefault {
			return fmt.Errorf("feature %s can't be both AlwaysOn and OffByDefault", f.Name)
		}
		if !validName.MatchString(f.Name) || slices.Contains(names, f.Name) {
			return fmt.Errorf("feature name %q must be one lower-case word that no other feature has", f.Name)
		}
		names = append(names, f.Name)
		if err := checkNamespace(f, i > len(features)-outside); err != nil {
			return err
		}
		for _, k := range f.Kinds {
			if err := checkKind(k, kinds); err != nil {
				return fmt.Errorf("feature %s: %w", f.Name, err)
			}
		}
		if err := register(&registry, f); err != nil {
			return err
		}
	}
	return nil
}

// checkKind adds a kind's name and section to taken.
func checkKind(k feature.Kind, taken map[string]bool) error {
	name, t := k.Of.Kind(), reflect.TypeOf(k.Of)
	switch {
	case taken[name] || taken[k.Section] || k.Section == "":
		return fmt.Errorf("the kind %s needs a name and a Section that no other has", name)
	case !validName.MatchString(strings.ReplaceAll(k.Section, "_", "-")):
		return fmt.Errorf("the Section %q must be one lower-case word, since it is part of an HTTP path", k.Section)
	case k.Single:
	case t.Kind() != reflect.Struct || !reflect.Zero(t).FieldByName("Key").IsValid() || k.Limit <= 0:
		return fmt.Errorf("the kind %s needs a struct with a Key, and a Limit", name)
	}
	taken[name], taken[k.Section] = true, true
	return nil
}

func checkNamespace(f feature.Feature, outside bool) error {
	names := []string{f.Name}
	for _, d := range eventsOf(f) {
		names = append(names, d.EventType())
	}
	for _, k := range f.Kinds {
		names = append(names, k.Section)
	}
	for _, name := range names {
		if outside && !isOutside(name) {
			return fmt.Errorf("feature %s: rename %q to %q; other names are kept for built-in features and events", f.Name, name, feature.Prefix+name)
		} else if !outside && isOutside(name) {
			return fmt.Errorf("built-in feature %s can't use the name %q", f.Name, name)
		}
	}
	for _, c := range f.Commands {
		if word, _, _ := strings.Cut(c.Name, " "); outside && slices.Contains(reserved, word) {
			return fmt.Errorf("feature %s: a command can't begin with %q", f.Name, word)
		}
	}
	return nil
}

// register adds f's commands. An outside feature's command displaces each built-in
// one that would take a line from it: those whose names begin with its words.
func register(r *command.Registry, f feature.Feature) error {
	if isOutside(f.Name) {
		for _, c := range f.Commands {
			*r = r.Filter(func(e command.Entry) bool { return isOutside(e.Feature) || !strings.HasPrefix(e.Name+" ", c.Name+" ") })
		}
	}
	return r.Add(f)
}
