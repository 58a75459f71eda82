package rules

import (
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/internal/typing"
)

// The triggers that the engine fires by itself, or has to time.
const (
	onEnter   = "enter"
	onStay    = "stay"
	onCommand = "command"
	onEvery   = "every"
	onAt      = "at"
)

// ownTriggers are for help and the manual. triggerOf reads their words.
var ownTriggers = []feature.Trigger{
	{Name: onCommand, Usage: "<word> [<language>:<word>…]", Summary: "gives that command, by any channel. What follows it is {text}."},
	{Name: onEvery, Usage: "<time>", Summary: "(no member) That much time has passed again."},
	{Name: onAt, Usage: "<minute> <hour> <day> <month> <weekday> [<zone>]", Summary: "(no member) The clock shows that time, written as for cron."},
}

// A trigger is a rule's "on", read. That of a "while" rule has no name.
type trigger struct {
	name string
	// key, if set, is that of a definition of the kind of, or a command's word.
	key, of string
	// words are a command's in other languages.
	words []feature.Variant
	// matches, if set, picks among the firings.
	matches func(feature.Firing) bool
	// lasting is how long a stay must be.
	lasting time.Duration
	// next, if set, returns when a schedule is next due.
	next func(after time.Time) time.Time
}

func triggerOf(in feature.Definitions, def rule) (t trigger, err error) {
	if def.On == "" {
		if def.Location != "" {
			t = trigger{name: onEnter, key: def.Location, of: "location"}
		}
		return t, nil
	}
	var words []string
	for _, w := range typing.Split(def.On) {
		words = append(words, w.Text)
	}
	if words == nil {
		return t, feature.Mistakef("The trigger is missing.")
	}
	known, err := findTrigger(in, strings.ToLower(words[0]))
	if err != nil {
		return t, err
	}
	t.name, t.of, words = known.Name, known.Of, words[1:]
	usage := feature.Mistakef("Write that trigger like: %s", strings.TrimSpace(known.Name+" "+known.Usage))
	if known.Of != "" || t.name == onCommand {
		if len(words) == 0 {
			return t, usage
		}
		t.key, words = words[0], words[1:]
	}
	switch {
	case t.name == onCommand:
		t.key, t.words = commandWord(t.key), make([]feature.Variant, len(words))
		for i, word := range words {
			if t.words[i].UnmarshalText([]byte(word)) != nil {
				return t, usage
			}
			t.words[i].Text = commandWord(t.words[i].Text)
		}
		err = feature.CheckVariants(t.words)
	case t.name == onStay:
		t.lasting, err = period(words)
	case t.name == onEvery:
		t.next, err = every(words)
	case t.name == onAt:
		t.next, err = calendar(strings.Fields(typing.Fold(def.On))[1:])
	case t.name == string(feature.ByChat), t.name == string(feature.ByEmote):
		t.matches, err = inAnyLanguage(in, known, words)
	case known.Parse != nil:
		t.matches, err = known.Parse(in, words)
	case len(words) > 0:
		err = usage
	}
	return t, err
}

// inAnyLanguage reads words such as `search bin cn:"翻 垃圾桶"`. A line needs those of only one language.
func inAnyLanguage(in feature.Definitions, speech feature.Trigger, words []string) (func(feature.Firing) bool, error) {
	lists := [][]string{nil}
	for _, word := range words {
		var v feature.Variant
		switch {
		case v.UnmarshalText([]byte(word)) != nil || !v.InGameLanguage():
			lists[len(lists)-1] = append(lists[len(lists)-1], word)
		case strings.TrimSpace(v.Text) == "":
			return nil, feature.Mistakef("One of the trigger's words is empty.")
		default:
			lists = append(lists, strings.Fields(v.Text))
		}
	}
	if lists[0] == nil && len(lists) > 1 {
		lists = lists[1:] // no words would match every line
	}
	matchers := make([]func(feature.Firing) bool, len(lists))
	for i, list := range lists {
		var err error
		if matchers[i], err = speech.Parse(in, list); err != nil {
			return nil, err
		}
	}
	return func(f feature.Firing) bool {
		return slices.ContainsFunc(matchers, func(matches func(feature.Firing) bool) bool { return matches(f) })
	}, nil
}

func commandWord(typed string) string { return strings.ToLower(strings.TrimPrefix(typed, "!")) }

func findTrigger(in feature.Definitions, name string) (feature.Trigger, error) {
	var names []string
	for _, f := range in.Features() {
		for _, t := range f.Triggers {
			if t.Name == name {
				return t, nil
			}
			names = append(names, t.Name)
		}
	}
	if meant := typing.Closest(name, names); meant != "" {
		return feature.Trigger{}, feature.Mistakef("%s is no trigger. Did you mean %s?", feature.Quote(name), meant)
	}
	return feature.Trigger{}, feature.Mistakef("%s is no trigger. There are: %s.", feature.Quote(name), strings.Join(names, ", "))
}

func period(words []string) (time.Duration, error) {
	text := strings.Join(words, " ")
	length, ok := typing.Duration(text)
	if !ok || length < time.Second || length > time.Duration(maxWait) {
		return 0, feature.Mistakef("%s is no length of time from 1s to %s.", feature.Quote(text), maxWait)
	}
	return length, nil
}

// hasMember reports whether a run of def is about a member.
func (t trigger) hasMember(in feature.Definitions, def rule) bool {
	switch {
	case t.name == "":
		return world.Conditions(def.While).NeedsMember(in)
	case t.of == "variable":
		v, _ := feature.Get[world.Variable](in, t.key) // check reports a missing one
		return v.Per != "room"
	}
	return t.next == nil
}

// check lets a game have a word that is taken, since the game's key before it still reaches the rule.
func (t trigger) check(in feature.Definitions, ofGame bool) error {
	if t.of != "" {
		if found, _ := in.Find(t.of, t.key); found == nil {
			var keys []string
			for d := range in.List(t.of) {
				keys = append(keys, feature.Save(d).Key)
			}
			var hint feature.Text
			if meant := typing.Closest(t.key, keys); meant != "" {
				hint = feature.Textf(" Did you mean %s?", meant)
			}
			return feature.Mistakef("Not found: no %s has the key %s.%s", t.of, feature.Quote(t.key), hint)
		}
	}
	if t.name != onCommand {
		return nil
	}
	for _, word := range append([]feature.Variant{{Text: t.key}}, t.words...) {
		if !typing.IsKey(word.Text) {
			return feature.Mistakef("A rule's command is one word of up to 40 letters, digits, dots, dashes and underscores.")
		}
		if owner := world.WordOwner(in, word.Text); !owner.IsZero() && !ofGame {
			return feature.Mistakef("!%s is %s. Choose another word.", word.Text, owner)
		}
	}
	return nil
}
