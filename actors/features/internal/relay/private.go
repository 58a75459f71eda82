package relay

import (
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
)

// Privately tells member n how to send line so that no other client receives it. It reports
// false if no such way is open from where they stand. The text then says where to go.
func Privately(room *bc.Room, n bc.MemberNumber, line feature.Text) (how feature.Text, fromThere bool) {
	theirs, placed := room.Tile(n)
	ours, standing := room.Tile(room.Self)
	beside := placed && standing && max(theirs.X-ours.X, ours.X-theirs.X, theirs.Y-ours.Y, ours.Y-theirs.Y) <= 1
	switch {
	case beside || !room.HasMap():
		return feature.Textf("Whisper me !%s.", line), true
	case room.IsFriend(n):
		return feature.Textf("Beep me !%s.", line), true
	case standing:
		return feature.Textf("Come and stand next to me, at %s, and then whisper me !%s.", ours, line), false
	}
	return feature.Textf("Come and stand next to me, and then whisper me !%s.", line), false
}
