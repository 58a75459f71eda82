// Package comms lets an admin try each of the bot's ways of speaking.
package comms

import (
	"strings"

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
	const inSight = "; on a map, it shows only if you can see me"
	probes := []struct {
		name, note string
		feature.Message
	}{
		{"whisper", "", feature.Message{Type: bc.Whisper, To: by.Member, Text: "Test of whisper."}},
		{"redacted", "", feature.Message{Type: bc.Whisper, To: by.Member, Text: "Test of a redacted whisper.", Redacted: true}},
		{"chat", "", feature.Message{Type: bc.Chat, To: feature.Everyone, Text: "Test of chat."}},
		{"emote", "", feature.Message{Type: bc.Emote, To: feature.Everyone, Text: "tests an emote."}},
		{"action", inSight, feature.Message{Type: bc.Action, To: by.Member, Text: "Test of action."}},
		{"activity", inSight, feature.Message{Type: bc.Activity, To: by.Member, Text: "Test of activity."}},
		{"status", "; it shows nothing", feature.Message{Type: bc.Status, To: by.Member, Text: "null"}},
		{"hidden", "; it shows nothing", feature.Message{Type: bc.Hidden, To: by.Member, Text: "VeratownTest"}},
		{"beep", "; it arrives only if you list me as a friend", feature.Message{Type: feature.Beep, To: by.Member, Text: "Test of beep."}},
	}
	lines, open := make([]string, len(probes)), len(probes)
	for i, p := range probes {
		err := feature.Say(ctx, p.Message, func(o feature.Outcome) {
			lines[i] = p.name + ": sent" + p.note
			if !o.Sent {
				lines[i] = p.name + ": not sent, " + o.Reason
			}
			if open--; open == 0 {
				done(feature.Textf("BC confirms no delivery, so compare this with what you saw.\n%s", strings.Join(lines, "\n")), nil)
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}
