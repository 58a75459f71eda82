package host

import (
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

// maxReported bounds the members in one line of a report.
const maxReported = 30

// reportChanges tells the admins what the town gives up by taking room for its own.
// It changed while the bot was away, so a stranger may have made it.
func reportChanges(ctx feature.Context, kept *bc.Settings, room *bc.Room) {
	var changes []feature.Text
	note := func(what feature.Text, these, notThese []bc.MemberNumber) {
		left := slices.DeleteFunc(slices.Clone(these), func(n bc.MemberNumber) bool { return slices.Contains(notThese, n) })
		if more := len(left) - maxReported; more > 0 {
			changes = append(changes, feature.Textf("%s: %s, and %d more.", what, left[:maxReported], more))
		} else if len(left) > 0 {
			changes = append(changes, feature.Textf("%s: %s.", what, left))
		}
	}
	now := room.Settings
	note(feature.Textf("No longer admins"), kept.Admin, now.Admin)
	note(feature.Textf("No longer banned"), kept.Ban, now.Ban)
	note(feature.Textf("Newly banned"), now.Ban, kept.Ban)
	note(feature.Textf("Newly on the whitelist"), now.Whitelist, kept.Whitelist)
	m, _ := grid.ParseMapData(kept.MapData) // an unreadable map is no map
	if cells, other := grid.Diff(m, room.Map); len(cells) > 0 || other {
		changes = append(changes, feature.Textf("The map is another. !map list has the old one."))
	}
	for _, member := range room.Members {
		if len(changes) > 0 && room.IsAdmin(member.Number) && !ctx.Ours(member.Number) {
			ctx.Tell(member.Number, "This room changed while I was away. Now that you are here, I keep it as it is.\n%s", feature.Lines(changes...))
		}
	}
}
