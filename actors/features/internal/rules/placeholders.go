package rules

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/typing"
)

// placeholder matches "{key}". A doubled bracket before it, as in "{{key}", keeps it as text.
var placeholder = regexp.MustCompile(`\{\{|\{[\pL\pN._-]+\}`)

// expand replaces each placeholder in one pass, so that what it puts in is never read again.
func expand(value string, of func(name string) string) string {
	return placeholder.ReplaceAllStringFunc(value, func(found string) string {
		if found == "{{" {
			return "{"
		}
		name := found[1 : len(found)-1]
		if lower := strings.ToLower(name); lower == "member" || lower == "text" {
			name = lower
		}
		return of(name)
	})
}

// checkLine checks a step's placeholders, and each value that is known without them.
func checkLine(in feature.Definitions, line feature.Line, hasMember, hasText bool) error {
	var wrong error
	err := line.Check(in, func(p feature.Parameter, value string) (string, bool) {
		known := true
		value = expand(value, func(name string) string {
			if text, isInput := inputIn(in, name); isInput {
				return text
			}
			isNumber, err := checkPlaceholder(in, p, name, hasMember, hasText)
			wrong = cmp.Or(wrong, err)
			known = known && isNumber && (p.Type == "member" || p.Type == "integer")
			return "1"
		})
		return value, known
	})
	return cmp.Or(wrong, err)
}

func checkPlaceholder(in feature.Definitions, p feature.Parameter, name string, hasMember, hasText bool) (isNumber bool, err error) {
	needsMember := name == "member"
	switch name {
	case "member":
		isNumber = p.Type == "member"
		if p.Type == "integer" {
			return false, feature.Mistakef("{member} can't be the %s.", p.Name)
		}
	case "text":
		if !hasText {
			return false, feature.Mistakef("This rule's trigger has no {text}.")
		}
	default:
		v, err := feature.Get[world.Variable](in, name)
		if err != nil {
			return false, unknownPlaceholder(in, name)
		}
		needsMember, isNumber = v.Per == "member", v.Type != "text"
	}
	switch {
	case needsMember && !hasMember:
		return false, feature.Mistakef("{%s} needs a member, and this rule's trigger has none. Put the step under each:.", name)
	case p.Logged && !isNumber:
		return false, feature.Mistakef("The log would show {%s} here, and it keeps no member's words or name.", name)
	}
	return isNumber, nil
}

func unknownPlaceholder(in feature.Definitions, name string) error {
	all := []string{"member", "text"}
	for v := range feature.All[world.Variable](in) {
		all = append(all, strings.TrimPrefix(v.Key, feature.SeenBy(in)+"."))
	}
	g, _ := gameIn(in)
	for _, input := range g.Inputs {
		if input.IsKey() && input.Key == name {
			return feature.Mistakef("Input %s is a key, so write it without braces.", name)
		}
		all = append(all, input.Key)
	}
	if meant := typing.Closest(name, all); meant != "" {
		return feature.Mistakef("There is no {%s}. Did you mean {%s}?", name, meant)
	}
	return feature.Mistakef("There is no {%s}. Add a variable with that key, or write {{%[1]s} for the text itself.", name)
}

// arguments returns those of a step of the rule with that key, with the values of this moment. The member is n.
func arguments(ctx feature.Context, key string, line feature.Line, n bc.MemberNumber, said events.Sealed) (args map[string]any, err error) {
	args = line.Args(func(p feature.Parameter, value string) string {
		return expand(value, func(name string) string {
			switch name {
			case "member":
				return memberAs(ctx, p, n)
			case "text":
				text, unsealErr := unseal(ctx, said)
				err = cmp.Or(err, unsealErr)
				return text
			}
			value, known := valueOf(ctx, key, name, n)
			if !known {
				err = feature.Refuse("unknown_variable", "The value of %s is not known.", name)
			}
			return value
		})
	})
	return args, err
}

// valueOf returns the value of the variable, or the game's input, that a rule's placeholder names.
func valueOf(ctx feature.Context, key, name string, n bc.MemberNumber) (value string, known bool) {
	scope := scopeOf(ctx.Definitions(), key)
	if value, isInput := inputIn(scope, name); isInput {
		return value, true
	}
	v, err := feature.Get[world.Variable](scope, name)
	if err != nil {
		return "", false
	}
	return ctx.Variable(v.Key, n)
}

// memberAs returns a member's number where a member is taken, and in a text their bare name.
func memberAs(ctx feature.Context, p feature.Parameter, n bc.MemberNumber) string {
	if p.Type == "member" {
		return strconv.Itoa(int(n))
	}
	return feature.BareName(ctx.Render, n)
}

func unseal(ctx feature.Context, said events.Sealed) (string, error) {
	if len(said.Box) == 0 {
		return "", nil
	}
	text, err := ctx.Open(said)
	return string(text), err
}
