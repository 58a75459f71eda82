package welcome

import (
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/internal/textcut"
)

// guide returns the default description: the owner's help text, how to use the bot, and
// as many of the guests' commands as the game keeps.
func guide(ctx feature.Context) string {
	text := ctx.RenderFor(0, feature.Lines(
		feature.Textf("I am the bot of %s.", ctx.Room().Settings.Name),
		world.VoiceOf(ctx.Definitions()).Help.Text(),
		feature.Textf("Type a command in the chat, or unseen as /bot help, which works from anywhere in the room."),
		otherLanguage(ctx.Language(0)),
		ctx.GuestCommands(),
	))
	return textcut.Parts(text, world.MaxDescription)[0]
}
