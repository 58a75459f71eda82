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
	Text string `arg:"text,rest" help:"What to narrate."`
}

// Check refuses a text that is too long.
func (s story) Check(feature.Definitions) error {
	if n := utf8.RuneCountInString(s.Text); n > maxLength {
		return feature.Mistakef("The text has %d characters, and can have at most %d.", n, maxLength)
	}
	return nil
}

type aside struct {
	Member bc.MemberNumber `arg:"member" help:"Who reads it."`
	Text   string          `arg:"text,rest" help:"What to narrate."`
}

// Check refuses a text that is too long.
func (a aside) Check(in feature.Definitions) error { return story{a.Text}.Check(in) }

func say(ctx feature.Context, by feature.Caller, s story, done func(feature.Text, error)) error {
	return narrate(ctx, by, feature.Everyone, s.Text, func(err error) { done(feature.Textf("Said."), err) })
}

func tell(ctx feature.Context, by feature.Caller, a aside, done func(feature.Text, error)) error {
	return narrate(ctx, by, a.Member, a.Text, func(err error) { done(feature.Textf("Sent to %s.", a.Member), err) })
}

func narrate(ctx feature.Context, by feature.Caller, to bc.MemberNumber, text string, then func(error)) error {
	m := feature.Message{Type: feature.Narration, To: to, Text: text}
	if by.Member == 0 {
		// Rules and programs can talk without pause, so replies and doors go first.
		m.Class = feature.Bulk
	}
	return feature.Say(ctx, m, func(o feature.Outcome) { then(o.Failure()) })
}
