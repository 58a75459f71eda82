package host

import (
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/command"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

// sealed is the cause of a member's command that must not lead back to them.
var sealed = runtime.Cause{By: events.BySealed, Sealed: true}

func isAnonymous(e command.Entry) bool { return e.Traits&feature.Anonymous != 0 }

// errSeen refuses an anonymous command that was said openly. It names the ways that are open to the member.
func errSeen(room *bc.Room, n bc.MemberNumber, name string) error {
	secret := feature.Textf("whisper it from beside me")
	if canWhisper(room, n) {
		secret = feature.Textf("whisper it to me")
	}
	if room.IsFriend(n) {
		secret = secret.Add(", or beep it to me")
	}
	return feature.Refuse("not_private", "Others could read that, so I did nothing. To keep it secret, %s. "+
		"/bot %s works too, but a mod can show that to others.", secret, name)
}

// errNotPrivate refuses a private command that other clients have received. It names a way that works from where the member is.
func errNotPrivate(room *bc.Room, n bc.MemberNumber, name feature.Variants) error {
	switch {
	case canWhisper(room, n):
		return feature.Refuse("not_private", "Others could read that, so I did nothing. Send !%s by whisper or beep.", name)
	case room.IsFriend(n):
		return feature.Refuse("not_private", "Others could read that, so I did nothing. Send !%s by beep, or stand beside me and whisper it.", name)
	}
	return feature.Refuse("not_private", "Others could read that, so I did nothing. Stand beside me and send !%s by whisper, or add me as a friend and beep it.", name)
}

// canWhisper reports whether a member's whisper reaches the bot. On a map they must be beside it.
func canWhisper(room *bc.Room, n bc.MemberNumber) bool {
	theirs, placed := room.Tile(n)
	ours, standing := room.Tile(room.Self)
	return !room.HasMap() || placed && standing && max(theirs.X-ours.X, ours.X-theirs.X, theirs.Y-ours.Y, ours.Y-theirs.Y) <= 1
}
