package feature

import (
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/mods"
)

// ModsOff is the reason of the [Refusal] that a feature gets for using mod
// envelopes in a room whose admins have not enabled the feature "mods".
const ModsOff = "mods_off"

func modsAllowed(ctx Context) error {
	if !ctx.Enabled("mods") {
		return Refuse(ModsOff, "Mod envelopes are off in this room. An admin can say !feature enable mods.")
	}
	return nil
}

// SendEnvelope sends e to a member or to [Everyone], and later calls then, which
// may be nil, with the outcome. The log gets the operation and the target alone.
// If it returns an error, it has done nothing else.
func SendEnvelope(ctx Context, to bc.MemberNumber, e mods.Envelope, then func(Outcome)) error {
	if err := modsAllowed(ctx); err != nil {
		return err
	} else if to <= 0 && to != Everyone {
		return Refuse(Unsayable, "I can't send that: it is addressed to nobody.")
	}
	chat, err := e.Chat()
	if err != nil {
		return err
	}
	a := chatAction("mod.send", "send "+string(e.Op), to, false, func(*bc.Room) bc.ChatRoomChat { return chat })
	a.Class = Bulk
	ctx.Do(a, then)
	return nil
}

// SubscribeEnvelopes calls f for each envelope from another member in the room,
// until cancel is called or the feature stops. In place of one that is malformed
// or too large, f gets an error; while envelopes are off, it gets a [Refusal], and
// the message stays unread.
func SubscribeEnvelopes(ctx Context, f func(from bc.MemberNumber, e mods.Envelope, err error)) (cancel func()) {
	return Subscribe(ctx, func(m bc.ChatRoomMessage) {
		if room := ctx.Room(); !mods.Is(m) || room.Member(m.Sender) == nil || m.Sender == room.Self {
			return
		}
		var e mods.Envelope
		err := modsAllowed(ctx)
		if err == nil {
			e, err = mods.Open(m)
		}
		f(m.Sender, e, err)
	})
}
