// Package comms lets an admin try each of the bot's ways of speaking.
package comms

import (
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/command"
)

// New returns the feature.
func New(*host.Services) feature.Feature {
	return feature.Feature{
		Name:     "comms",
		Summary:  "A test of the bot's channels.",
		Commands: []feature.Command{{Name: "testcomms", Summary: "Try each channel, and report how it went.", Admin: true, Run: test}},
	}
}

func test(ctx feature.Context, call feature.Call) error {
	if err := command.NoMore(call.Args); err != nil {
		return err
	}
	const inSight = "; on a map, it shows only if you can see me"
	probes := []struct {
		name, note string
		feature.Message
	}{
		{"whisper", "", feature.Message{Type: bc.Whisper, To: call.From, Text: "Test of whisper."}},
		{"redacted", "", feature.Message{Type: bc.Whisper, To: call.From, Text: "Test of a redacted whisper.", Redacted: true}},
		{"chat", "", feature.Message{Type: bc.Chat, To: feature.Everyone, Text: "Test of chat."}},
		{"emote", "", feature.Message{Type: bc.Emote, To: feature.Everyone, Text: "tests an emote."}},
		{"action", inSight, feature.Message{Type: bc.Action, To: call.From, Text: "Test of action."}},
		{"activity", inSight, feature.Message{Type: bc.Activity, To: call.From, Text: "Test of activity."}},
		{"status", "; it shows nothing", feature.Message{Type: bc.Status, To: call.From, Text: "null"}},
		{"hidden", "; it shows nothing", feature.Message{Type: bc.Hidden, To: call.From, Text: "VeratownTest"}},
		{"beep", "; it arrives only if you list me as a friend", feature.Message{Type: feature.Beep, To: call.From, Text: "Test of beep."}},
	}
	lines, open := make([]string, len(probes)), len(probes)
	for i, p := range probes {
		err := feature.Say(ctx, p.Message, func(o feature.Outcome) {
			if lines[i] = p.name + ": sent" + p.note; !o.Sent {
				lines[i] = p.name + ": not sent, " + o.Reason
			}
			if open--; open == 0 {
				call.Reply("BC confirms no delivery, so compare this with what you saw.\n" + strings.Join(lines, "\n"))
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}
