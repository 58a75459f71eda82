package host

import (
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
)

// A Topic lists one of the things that rules are made of, for help and the manual.
type Topic struct {
	// Name is the word that follows "!help".
	Name  string
	Intro feature.Text
	Terms []Term
}

// A Term is one trigger, condition or step.
type Term struct {
	Usage   string
	Summary feature.Text
}

// Topics returns the triggers, the conditions and the steps of a town with these features.
func Topics(features []feature.Feature) []Topic {
	triggers := Topic{Name: "triggers", Intro: feature.Textf("A rule's on: is one of these. It fires when a member:")}
	conditions := Topic{Name: "conditions", Intro: feature.Textf("A rule's if: and while: take these. In chat, unless: asks for the opposite.")}
	steps := Topic{Name: "steps", Intro: feature.Textf("A rule's do:, else: and finally: take these. A value can hold {member}, {text} and a variable's {key}.")}
	for _, f := range features {
		for _, t := range f.Triggers {
			triggers.Terms = append(triggers.Terms, Term{strings.TrimSpace(t.Name + " " + t.Usage), feature.Listed(t.Summary)})
		}
		for _, c := range f.Commands {
			if c.Traits&feature.Scriptable != 0 {
				steps.Terms = append(steps.Terms, Term{strings.TrimSpace(c.Name + " " + c.Usage), feature.Listed(c.Summary)})
			}
		}
	}
	for _, c := range world.ConditionForms() {
		conditions.Terms = append(conditions.Terms, Term{c.Usage, feature.Listed(c.Summary)})
	}
	steps.Terms = append(steps.Terms,
		Term{"wait <time>", feature.Textf("Go on after that long, even if the bot restarts meanwhile.")},
		Term{"one_of: [<step>, …]", feature.Textf("In a world file: take one of these steps, or lists of steps, at random.")},
		Term{"{each: <location>, do: [<step>, …]}", feature.Textf("In a world file: take these steps for each member in that location.")},
	)
	return []Topic{triggers, conditions, steps}
}

// topicLines returns the help on the topic of that name, or nothing if there is none.
func topicLines(features []feature.Feature, name string) []feature.Text {
	topics := Topics(features)
	i := slices.IndexFunc(topics, func(t Topic) bool { return t.Name == name })
	if i < 0 {
		return nil
	}
	lines := []feature.Text{topics[i].Intro}
	for _, t := range topics[i].Terms {
		lines = append(lines, feature.Textf("%s — %s", t.Usage, t.Summary))
	}
	return lines
}
