package welcome

import (
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
)

// guide returns the default description: the owner's help text, and how to use the bot.
func guide(ctx feature.Context) feature.Text {
	var commands []feature.Text
	for _, f := range ctx.Definitions().Features() {
		for _, c := range f.Commands {
			if ctx.Enabled(f.Name) && !c.Admin && strings.HasPrefix(c.Name, "") {
				commands = append(commands, feature.Textf("!%s — %s", c.Name, feature.Listed(c.Summary)))
			}
		}
	}
	return feature.Lines(
		feature.Textf("I am the bot of %s.", ctx.Room().Settings.Name),
		world.VoiceOf(ctx.Definitions()).Help.Text(),
		feature.Textf("Type a command in the chat, or unseen as /bot help, which works from anywhere in the room."),
		otherLanguage(ctx.Language(0)),
		feature.Lines(commands...),
	)
}
