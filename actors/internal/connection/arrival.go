package connection

import (
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/arrival"
)

// arrivals are the members whose clients may still be loading the room.
type arrivals map[bc.MemberNumber]*runtime.Timer

// noteArrival holds back a joiner's packets, until there is a sign that they listen.
func (c *core) noteArrival(sync bc.Sync) {
	switch s := sync.(type) {
	case bc.ChatRoomSyncMemberJoin:
		n := s.Character.MemberNumber
		c.admit(n)
		c.forgetTold(n)
		if !arrival.Loads(&s.Character) || c.Directory.Ours(n) {
			return
		}
		c.loading[n] = &runtime.Timer{}
		c.loading[n].Set(c.sh, arrival.LoadTime, func() {
			c.admit(n)
			c.pump()
		})
	case bc.ChatRoomSyncMemberLeave:
		c.admit(s.SourceMemberNumber)
	default:
		c.admit(arrival.Loaded(sync))
	}
}

func (c *core) admit(n bc.MemberNumber) {
	if timer := c.loading[n]; timer != nil {
		timer.Stop()
		delete(c.loading, n)
	}
}
