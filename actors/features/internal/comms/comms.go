// Package comms lets an admin try each of the bot's ways of speaking.
package comms

import (
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
)

// New returns the feature.
func New() feature.Feature {
	return feature.Feature{
		Name:    "comms",
		Summary: "A test of the bot's channels.",
		Commands: []feature.Command{
			feature.DefineLater("testcomms", "Try each channel, and report how it went.", test, feature.Admin|feature.Personal),
		},
	}
}

func test(ctx feature.Context, by feature.Caller, _ struct{}, done func(feature.Text, error)) error {
	sent, unseen := feature.Textf("sent"), feature.Textf("sent; it shows nothing")
	inSight := feature.Textf("sent; on a map, it shows only if you can see me")
	probes := []struct {
		name string
		note feature.Text
		feature.Message
	}{
		{"whisper", sent, feature.Message{Type: bc.Whisper, To: by.Member, Words: feature.Textf("Test of whisper.")}},
		{"redacted", sent, feature.Message{Type: bc.Whisper, To: by.Member, Words: feature.Textf("Test of a redacted whisper."), Redacted: true}},
		{"chat", sent, feature.Message{Type: bc.Chat, To: feature.Everyone, Words: feature.Textf("Test of chat.")}},
		{"emote", sent, feature.Message{Type: bc.Emote, To: feature.Everyone, Words: feature.Textf("tests an emote.")}},
		{"action", inSight, feature.Message{Type: bc.Action, To: by.Member, Words: feature.Textf("Test of action.")}},
		{"activity", inSight, feature.Message{Type: bc.Activity, To: by.Member, Words: feature.Textf("Test of activity.")}},
		{"status", unseen, feature.Message{Type: bc.Status, To: by.Member, Text: "null"}},
		{"hidden", unseen, feature.Message{Type: bc.Hidden, To: by.Member, Text: "VeratownTest"}},
		{"beep", feature.Textf("sent; it arrives only if you list me as a friend"), feature.Message{Type: feature.Beep, To: by.Member, Words: feature.Textf("Test of beep.")}},
	}
	lines, open := make([]feature.Text, len(probes)), len(probes)
	for i, p := range probes {
		err := feature.Say(ctx, p.Message, func(o feature.Outcome) {
			lines[i] = feature.Textf("%s: %s", p.name, p.note)
			if !o.Sent {
				lines[i] = feature.Textf("%s: not sent, %s", p.name, o.Reason)
			}
			if open--; open == 0 {
				done(feature.Textf("BC confirms no delivery, so compare this with what you saw.\n%s", feature.Lines(lines...)), nil)
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}
