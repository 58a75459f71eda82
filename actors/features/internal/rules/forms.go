package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
)

// This file describes the triggers, conditions and steps that a town has, so that an editor can offer them.

func formCommands() []feature.Command {
	const traits = feature.Admin | feature.ReadOnly | feature.NoChat | feature.WhileOff
	return []feature.Command{
		feature.Define("rule forms", "Describe the triggers, conditions and steps, for an editor.", func(ctx feature.Context, _ feature.Caller, _ struct{}) (grammar, error) {
			return grammarOf(ctx.Definitions()), nil
		}, traits),
		feature.Define("rule parse", "Take triggers, conditions and steps apart, for an editor.", parseClauses, traits),
		feature.Define("rule print", "Write a trigger, a condition or a step from its values, for an editor.", printClause, traits),
	}
}

// The three sorts of clause.
const (
	aTrigger   = "trigger"
	aCondition = "condition"
	aStep      = "step"
)

// A grammar has the forms of each sort of clause.
type grammar struct {
	Triggers   []form `json:"trigger"`
	Conditions []form `json:"condition"`
	Steps      []form `json:"step"`
}

func (grammar) Text() feature.Text { return feature.Text{} }

// A form is one trigger, condition or step that can be chosen.
type form struct {
	Name    string `json:"name"`
	Group   string `json:"group"`
	Title   string `json:"title"`
	Reads   string `json:"reads" help:"A sentence, with each field's name in braces where its value goes."`
	Negated string `json:"negated,omitempty" help:"The same for a condition's opposite."`
	Help    string `json:"help,omitempty"`
	// NoMember and HasText say which placeholders a trigger gives.
	NoMember bool    `json:"no_member,omitempty" help:"It is about the room, and no member."`
	HasText  bool    `json:"has_text,omitempty" help:"The trigger fills {text}."`
	Fields   []field `json:"fields"`
}

// A field is a parameter, as an editor shows it. Its Type may also be place, path, clock or variants.
type field struct {
	feature.Parameter
	Label   string `json:"label"`
	Example string `json:"example,omitempty"`
}

func grammarOf(in feature.Definitions) (g grammar) {
	for _, f := range in.Features() {
		for _, t := range f.Triggers {
			g.Triggers = append(g.Triggers, triggerForm(t))
		}
		for _, c := range f.Commands {
			g.Steps = slices.DeleteFunc(g.Steps, func(displaced form) bool { return displaced.Name == c.Name })
			if c.Traits&feature.Scriptable != 0 {
				g.Steps = append(g.Steps, newForm(aStep, c.Name, c.Summary, c.StepParameters()))
			}
		}
	}
	g.Steps = append(g.Steps, newForm(aStep, wait, "Go on after that long, even if the bot restarts meanwhile.", []feature.Parameter{timeParameter}))
	for _, c := range world.ConditionForms() {
		if c.Name != "empty" { // it is read as the opposite of "occupied"
			f := newForm(aCondition, c.Name, c.Summary, c.Parameters())
			f.NoMember = c.AboutRoom()
			g.Conditions = append(g.Conditions, f)
		}
	}
	inOrder(aTrigger, g.Triggers)
	inOrder(aCondition, g.Conditions)
	inOrder(aStep, g.Steps)
	return g
}

func (g grammar) find(sort, name string) (form, bool) {
	all := map[string][]form{aTrigger: g.Triggers, aCondition: g.Conditions, aStep: g.Steps}[sort]
	if i := slices.IndexFunc(all, func(f form) bool { return f.Name == name }); i >= 0 {
		return all[i], true
	}
	return form{}, false
}

var timeParameter = feature.Parameter{Name: "time", Type: "duration", Required: true}

// triggerForm gives each field one word, and the last field all that are left.
func triggerForm(t feature.Trigger) form {
	var all []feature.Parameter
	add := func(required bool, names ...string) {
		for _, name := range names {
			all = append(all, feature.Parameter{Name: name, Type: "string", Required: required})
		}
	}
	if t.Of != "" {
		all = append(all, feature.Parameter{Name: "key", Type: "key:" + t.Of, Required: true})
	}
	switch {
	case t.Name == onStay, t.Name == onEvery:
		all = append(all, timeParameter)
	case t.Name == onCommand:
		add(true, "word")
		add(false, "others")
	case t.Name == onAt:
		add(true, "minute", "hour", "day", "month", "weekday")
		add(false, "zone")
	case t.Parse != nil:
		add(false, "words")
	}
	summary, noMember := strings.CutPrefix(t.Summary, "(no member) ")
	if !noMember {
		summary = "A member " + summary
	}
	f := newForm(aTrigger, t.Name, summary, all)
	f.NoMember, f.HasText = noMember, strings.Contains(summary, "{text}")
	return f
}

// newForm words a form as its wording does. One that has none, as of a feature of your own, goes by its name.
func newForm(sort, name, help string, parameters []feature.Parameter) form {
	f := form{Name: name, Group: "Other", Title: name, Reads: name, Help: help, Fields: []field{}}
	if i := wordingIndex(sort, name); i < len(wordings[sort]) {
		w := wordings[sort][i]
		f.Group, f.Title = w.group, w.title
		f.Reads, f.Negated, _ = strings.Cut(w.reads, " | ")
	}
	for _, p := range parameters {
		word, _, _ := strings.Cut(name, " ")
		hint := cmp.Or(hints[sort+" "+name+"/"+p.Name], hints[sort+" "+word+"/"+p.Name], hints[sort+"/"+p.Name])
		// The other meanings of a form tag, such as an amount, would leave no room for a placeholder.
		if tagged := p.Field.Tag.Get("form"); tagged == "place" || strings.HasPrefix(tagged, "key:") {
			p.Type = tagged
		}
		p.Type = cmp.Or(hint.is, p.Type)
		if choices := cmp.Or(hint.choices, p.Field.Tag.Get("choices")); choices != "" {
			p.Choices = strings.Fields(choices)
		}
		label := p.Name
		if kind, isKey := strings.CutPrefix(p.Type, "key:"); isKey {
			label = kind
		}
		f.Fields = append(f.Fields, field{p, cmp.Or(hint.label, strings.ToUpper(label[:1])+label[1:]), hint.example})
	}
	return f
}

// wordingIndex returns the place of a form's wording, or one past the last.
func wordingIndex(sort, name string) int {
	if i := slices.IndexFunc(wordings[sort], func(w wording) bool { return w.name == name }); i >= 0 {
		return i
	}
	return len(wordings[sort])
}

func inOrder(sort string, forms []form) {
	slices.SortStableFunc(forms, func(a, b form) int { return wordingIndex(sort, a.Name) - wordingIndex(sort, b.Name) })
}
