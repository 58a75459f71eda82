package host

import (
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/command"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/typing"
)

// speechTriggers are the host's own, since only it knows which lines are commands.
var speechTriggers = []feature.Trigger{
	{Name: string(feature.ByChat), Usage: "[<word>…]", Parse: parseWords, Summary: "says all of these words in open chat, in any case and order, or with none, anything. The line is {text}."},
	{Name: string(feature.ByEmote), Usage: "[<word>…]", Parse: parseWords, Summary: "emotes all of these words, in any case and order, or with none, anything. \"search\" also matches \"searches\". The line is {text}."},
}

// overhear fires the trigger for a message that is no command, if it is open chat or an emote.
func (h *core) overhear(m bc.ChatRoomMessage) {
	if text, channel := command.Spoken(m); isOpen(channel) && strings.TrimSpace(text) != "" {
		h.self.Fire(feature.Firing{Trigger: string(channel), Member: m.Sender, Text: text})
	}
}

func parseWords(_ feature.Definitions, words []string) (func(feature.Firing) bool, error) {
	var wanted []typing.Phrase
	for _, word := range words {
		if name, bang := typing.Command(word); bang && name != "" {
			return nil, feature.Mistakef("%s is a command. For one of your own, the trigger is: command <word>.", feature.Quote(word))
		}
		// Reading a line joins the words around these signs, so "search, bin" comes as one.
		parts := strings.FieldsFunc(word, func(r rune) bool { return strings.ContainsRune(",;:@", r) })
		if len(parts) == 0 {
			parts = []string{word}
		}
		for _, part := range parts {
			wanted = append(wanted, typing.PhraseOf(part))
		}
	}
	if slices.Contains(wanted, "") {
		return nil, feature.Mistakef("One of the trigger's words is empty.")
	} else if wanted == nil {
		return func(feature.Firing) bool { return true }, nil
	}
	return func(f feature.Firing) bool {
		said := typing.PhraseOf(f.Text)
		isEmote := f.Trigger == string(feature.ByEmote)
		return !slices.ContainsFunc(wanted, func(word typing.Phrase) bool {
			return !said.Has(word) && (!isEmote || !said.Has(thirdPerson(word)))
		})
	}, nil
}

// thirdPerson returns an English verb as an emote has it, such as "searches" for "search".
func thirdPerson(verb typing.Phrase) typing.Phrase {
	endsIn := func(endings ...string) bool {
		return slices.ContainsFunc(endings, func(end string) bool { return strings.HasSuffix(string(verb), end) })
	}
	switch {
	case endsIn("s", "x", "z", "ch", "sh", "o"):
		return verb + "es"
	case len(verb) < 3: // "hi" is no verb, and "his" is another word
		return verb
	case endsIn("y") && !endsIn("ay", "ey", "oy", "uy"):
		return verb[:len(verb)-1] + "ies"
	}
	return verb + "s"
}
