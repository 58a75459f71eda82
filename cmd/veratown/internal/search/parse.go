package search

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

func lowerTrim(s string) string { return strings.ToLower(config.Unquote(s)) }

// ParseMember reads a member number, which may be written as in an event's By.
func ParseMember(s string) (bc.MemberNumber, error) {
	return config.ParseMember(strings.TrimPrefix(lowerTrim(s), "member:"))
}

// ParseBy reads who caused something: a member, a token, a rule, cli or system.
func ParseBy(s string) (string, error) {
	kind, name, _ := strings.Cut(strings.TrimSpace(s), ":")
	switch who := lowerTrim(s); {
	case who == events.BySystem || who == events.ByCLI || who == events.BySealed:
		return who, nil
	case name != "" && slices.Contains([]string{"token", "rule", "game"}, strings.ToLower(kind)):
		return strings.ToLower(kind) + ":" + name, nil
	}
	n, err := ParseMember(s)
	if err != nil {
		return "", fmt.Errorf("%q is not a member number, token:NAME, rule:KEY, game:KEY, sealed, cli or system", s)
	}
	return events.ByMember(n), nil
}

// ParseStatuses reads statuses in any case, with dashes or spaces for underscores.
func ParseStatuses(values []string) (statuses []events.Status, err error) {
	for _, value := range values {
		status := events.Status(strings.NewReplacer("-", "_", " ", "_").Replace(lowerTrim(value)))
		if !slices.Contains(coreevent.Statuses(), status) {
			return nil, fmt.Errorf("%q is not one of %v", value, coreevent.Statuses())
		}
		statuses = append(statuses, status)
	}
	return statuses, nil
}

// Patterns select names whose parts are joined by dots or slashes. They hold
// dots only, so that a wildcard spans parts.
type Patterns []string

func dotted(name string) string { return strings.ReplaceAll(lowerTrim(name), "/", ".") }

// ParsePatterns reads names, in which * is a wildcard. Each also selects all below it.
func ParsePatterns(values []string) (p Patterns, err error) {
	for _, value := range values {
		pattern := strings.TrimRight(dotted(value), ".")
		if _, err := path.Match(pattern, ""); err != nil {
			return nil, fmt.Errorf("%q: %w", value, err)
		}
		p = append(p, pattern, pattern+".*")
	}
	return p, nil
}

// Match reports whether any pattern selects name, or there is none.
func (p Patterns) Match(name string) bool {
	return len(p) == 0 || slices.ContainsFunc(p, func(pattern string) bool {
		ok, _ := path.Match(pattern, dotted(name))
		return ok
	})
}
