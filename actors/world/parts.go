package world

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
)

// This file takes a condition apart and puts it together again, for editors.

// AboutRoom reports whether a condition of this form never needs a member.
func (f ConditionForm) AboutRoom() bool { return cmp.Or(kindByWord[f.Name], comparison).aboutRoom }

// Parameters describes the Values of this form's [ConditionParts].
func (f ConditionForm) Parameters() (all []feature.Parameter) {
	k := cmp.Or(kindByWord[f.Name], comparison)
	name := feature.Parameter{Name: "name", Type: "string", Required: k.name != may}
	relation := feature.Parameter{Name: "relation", Type: "string", Required: k != comparison, Choices: []string{">=", ">", "=", "!=", "<", "<="}}
	if k.uses.Kind != "" {
		name.Type = "key:" + k.uses.Kind
	}
	switch {
	case k == comparison:
		return []feature.Parameter{name, relation, {Name: "value", Type: "string"}}
	case k.word == "time":
		return []feature.Parameter{{Name: "from", Type: "clock", Required: true}, {Name: "until", Type: "clock", Required: true}}
	case k.name != never || k.uses.Kind != "":
		all = append(all, name)
	}
	if k.detail != never {
		all = append(all, feature.Parameter{Name: "detail", Type: "string", Required: k.detail == must})
	}
	if k.relation != never {
		all = append(all, relation, feature.Parameter{Name: "number", Type: "integer", Required: true})
	}
	return all
}

// ConditionParts are a [Condition], taken apart.
type ConditionParts struct {
	// Form is the Name of a [ConditionForm]. Values has no empty ones.
	Form   string
	Values map[string]string
	Not    bool
}

// Parts takes c apart. It must be valid.
func (c Condition) Parts() ConditionParts {
	p := ConditionParts{Form: c.kind.word, Values: map[string]string{}, Not: c.not}
	set := func(name, value string) {
		if value != "" {
			p.Values[name] = value
		}
	}
	if c.is("time") {
		p.Values["from"], p.Values["until"], _ = strings.Cut(c.name, "-")
		return p
	}
	set("name", c.name)
	set("relation", c.relation)
	if c.kind == comparison {
		set("value", c.detail)
		return p
	}
	set("detail", c.detail)
	if c.relation != "" {
		set("number", strconv.FormatInt(c.number, 10))
	}
	return p
}

// Condition puts p together. Its error is a mistake.
func (p ConditionParts) Condition() (Condition, error) {
	v := p.Values
	c := Condition{kind: cmp.Or(kindByWord[p.Form], comparison), name: v["name"], detail: v["detail"] + v["value"], not: p.Not}
	switch {
	case c.kind == comparison && c.detail != "":
		c.relation = cmp.Or(v["relation"], "=")
	case c.kind == comparison:
		c.relation = v["relation"]
	case c.is("time"):
		c.name = v["from"] + "-" + v["until"]
	default:
		return parseCondition(c.String() + v["relation"] + v["number"])
	}
	return parseCondition(c.String())
}
