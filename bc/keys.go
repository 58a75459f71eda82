package bc

import (
	"fmt"

	"github.com/veratown-bot/veratown/bc/grid"
)

// ChangeKeys returns the message that asks target's client to gain some map keys
// and lose others. The client obeys only a room admin, and does not answer: its
// next report of its position shows the keys that it holds.
func ChangeKeys(target MemberNumber, grant, take grid.Keys) ChatRoomChat {
	m := ChatRoomChat{Type: Hidden, Content: "ChatRoomMapViewChangeKey", Target: target}
	for _, key := range []grid.Keys{grid.Bronze, grid.Silver, grid.Gold} {
		if (grant|take)&key != 0 {
			m.Dictionary = append(m.Dictionary, fmt.Appendf(nil, `{"Tag":"MapViewChangeKey","Key":%q,"Bool":%t}`, key, grant&key != 0))
		}
	}
	return m
}
