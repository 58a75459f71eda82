package doors

import "github.com/veratown-bot/veratown/actors/feature"

var trigger = feature.Trigger{Name: "door", Of: "door", Usage: "<door>", Summary: "opens that door, by a command, a code or stepping up to it."}

// fireOpened fires the trigger if a member has opened the door. They have not if the bot
// only opens it again, as it locked too early or while they stood in it.
func fireOpened(ctx feature.Context, e Opened) {
	if e.Member != 0 && !ctx.Ours(e.Member) && e.Way != "again" && e.Way != "doorway" {
		ctx.Fire(feature.Firing{Trigger: trigger.Name, Key: e.Door, Member: e.Member})
	}
}
