package games

import (
	"bytes"
	"slices"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

// Sealing hides what a value is, but neither its size nor when it is used. In a game with a
// private command, those could tell who has done something, or who was told more than the others.

// sealedBlock is the unit in which the sizes of such a game's sealed values grow.
const sealedBlock = 256

// sealedLane stands for the member of each "tell" in such a game, so that the log doesn't
// show two to be for one member. They go in order, and all later commands for a member wait for them.
const sealedLane bc.MemberNumber = -1

// lane returns the member among whose commands o takes its turn.
func (o *order) lane() bc.MemberNumber {
	if o.Secret && o.Command == "tell" {
		return sealedLane
	}
	return o.Member
}

// seal seals text. In a game with secrets, spaces first fill it up to whole blocks, and at least size bytes.
func (r *runner) seal(text []byte, size int) events.Sealed {
	if r.record().Outline.hasSecrets() {
		blocks := (max(len(text), size) + sealedBlock - 1) / sealedBlock
		text = slices.Concat(text, bytes.Repeat([]byte(" "), blocks*sealedBlock-len(text)))
	}
	return r.ctx.Seal(text)
}

// evenSize returns the size that makes a call's sealed arguments look alike, as far as one event has room.
func evenSize(orders []*order) (size int) {
	for _, o := range orders {
		if o.Secret {
			size = max(size, min(len(encode(o.arguments)), maxOrderBytes/len(orders)))
		}
	}
	return size
}
