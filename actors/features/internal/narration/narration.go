// Package narration lets admins and rules tell a story, without the bot's name.
package narration

import (
	"unicode/utf8"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
)

// maxLength bounds a text, in characters, so that one command can't fill the send queue.
const maxLength = 4000

// New returns the feature.
func New() feature.Feature {
	return feature.Feature{
		Name:    "narration",
		Summary: "Text without a name, for the room or one member.",
		Commands: []feature.Command{
			feature.DefineLater("say", "Narrate to the room.", say, feature.Admin|feature.Scriptable),
			feature.DefineLater("tell", "Narrate to one member.", tell, feature.Admin|feature.Scriptable),
		},
	}
}

type story struct {
	Text     string            `arg:"text,rest" help:"What to narrate. In a line, en:\"…\" cn:\"…\" gives each reader theirs."`
	Variants []feature.Variant `arg:"variants,option" usage:"-" help:"The text in other languages, each with its code and a colon before it."`
}

// Check refuses a text that is too long, and a language that is given twice.
func (s story) Check(feature.Definitions) error {
	longest := 0
	for _, text := range feature.VariantsOf(s.Text, s.Variants) {
		longest = max(longest, utf8.RuneCountInString(text))
	}
	if longest > maxLength {
		return feature.Mistakef("The text has %d characters, and can have at most %d.", longest, maxLength)
	}
	return feature.CheckVariants(s.Variants)
}

// CheckWritten finds a language that a step gives twice, whatever its placeholders will hold.
func (s story) CheckWritten(feature.Definitions, map[string]string) error {
	return feature.CheckVariants(s.Variants)
}

type aside struct {
	Member bc.MemberNumber `arg:"member" help:"Who reads it."`
	story
}

func say(ctx feature.Context, by feature.Caller, s story, done func(feature.Text, error)) error {
	return s.narrate(ctx, by, feature.Everyone, func(err error) { done(feature.Textf("Said."), err) })
}

func tell(ctx feature.Context, by feature.Caller, a aside, done func(feature.Text, error)) error {
	return a.narrate(ctx, by, a.Member, func(err error) { done(feature.Textf("Sent to %s.", a.Member), err) })
}

func (s story) narrate(ctx feature.Context, by feature.Caller, to bc.MemberNumber, then func(error)) error {
	m := feature.Message{Type: feature.Narration, To: to, Words: feature.Textf("%s", feature.VariantsOf(s.Text, s.Variants))}
	if by.Member == 0 {
		// Rules and programs can talk without pause, so replies and doors go first.
		m.Class = feature.Bulk
	}
	return feature.Say(ctx, m, func(o feature.Outcome) { then(o.Failure()) })
}
