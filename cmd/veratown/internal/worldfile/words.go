package worldfile

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/invopop/jsonschema"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
)

// A snippet is something that an editor offers to type.
type snippet struct {
	Label       string `json:"label"`
	Description string `json:"description"`
	Body        string `json:"body"`
}

// A vocabulary is the words that a kind of line may begin with.
type vocabulary struct {
	names    []string
	snippets []snippet
}

func (v *vocabulary) add(name, usage, summary string) {
	v.names = append(v.names, name)
	body := name
	if usage != "" {
		body += " $1"
	}
	v.snippets = append(v.snippets, snippet{strings.TrimSpace(name + " " + usage), summary, body})
}

// schema returns that of a line which matches pattern. Its two extra keywords are those of the YAML language server.
func (v *vocabulary) schema(description, pattern string) *jsonschema.Schema {
	return &jsonschema.Schema{Type: "string", Description: description, Pattern: pattern, Extras: map[string]any{
		"defaultSnippets":     v.snippets,
		"patternErrorMessage": description + " It begins with one of: " + strings.Join(v.names, ", ") + ".",
	}}
}

// anyWord returns a pattern for any of names, in any case. A schema's patterns have no flag for that.
func anyWord(names ...string) string {
	var all []string
	for _, name := range names {
		var pattern strings.Builder
		for _, r := range name {
			switch upper := unicode.ToUpper(r); {
			case r == ' ':
				pattern.WriteString(`\s+`)
			case upper != r:
				pattern.WriteString("[" + string(r) + string(upper) + "]")
			default:
				pattern.WriteString(regexp.QuoteMeta(string(r)))
			}
		}
		all = append(all, pattern.String())
	}
	return "(" + strings.Join(all, "|") + ")"
}

func triggerSchema(features []feature.Feature) *jsonschema.Schema {
	var v vocabulary
	for _, f := range features {
		for _, t := range f.Triggers {
			summary, memberless := strings.CutPrefix(t.Summary, "(no member) ")
			if !memberless {
				summary = "Fires when a member " + summary
			}
			v.add(t.Name, t.Usage, summary)
		}
	}
	return v.schema("What sets the rule off.", "^"+anyWord(v.names...)+`(\s|$)`)
}

func commandSchema(features []feature.Feature) *jsonschema.Schema {
	var v vocabulary
	v.add("wait", "<time>", "Go on after that time, even across a restart.")
	for _, f := range features {
		for _, c := range f.Commands {
			if c.Traits&feature.Scriptable != 0 {
				v.add(c.Name, c.Usage, c.Summary)
			}
		}
	}
	return v.schema("A step is a command, or a wait.", `^[!！]?\s*`+anyWord(v.names...)+`(\s|$)`)
}

// conditionSchema can't tell a misspelt bare word from the key of a flag. An apply does.
func conditionSchema() *jsonschema.Schema {
	var v vocabulary
	for _, form := range world.ConditionForms() {
		example := form.Usage[:strings.IndexAny(form.Usage+" ", ", ")]
		v.snippets = append(v.snippets, snippet{example, form.Summary, example})
		if form.Name != "variable" {
			v.names = append(v.names, form.Name)
		}
	}
	const comparison = `[^ :<>=!]+ ?($|:? ?([<>=≤≥≠]|!=))`
	pattern := "^(" + anyWord("not") + "[ :]|!)? ?(" + anyWord(v.names...) + " ?:|" + comparison + ")"
	v.names = append(v.names, "a variable's key")
	return v.schema(`A condition, which "not " negates.`, pattern)
}
