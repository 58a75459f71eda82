package member

import (
	"cmp"
	"fmt"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/directory"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

// ours reports whether the member is one of the town's accounts. Those move
// themselves: each step is their own position update, which BC shows only to others.
func (m *core) ours() bool { return m.Directory.Ours(m.Member) }

// do starts an action that writer writes in this room and another account
// witnesses, or if writer is nil an ordinary one of the room's bot. The bot is the
// witness wherever it can be, so the member's room value shows what was observed.
func (m *core) do(writer *directory.Account, a feature.Action, written runtime.Reply, then func(feature.Outcome)) *runtime.Ticket {
	if writer == nil {
		return m.sh.DoThrough(runtime.Path{Written: written}, a, then)
	}
	return m.sh.DoThrough(runtime.Path{Connection: writer.Connection, Via: m.Room, Room: m.Key, Witnessed: true, Written: written}, a, then)
}

// unseenAt reports whether the room's bot has sent itself to tile, and no other account saw it
// arrive. An order to go there then has nothing to send, but can't report an arrival either.
func (m *core) unseenAt(tile grid.Point) bool {
	last := m.state.Last
	return last != nil && last.Reason == events.Unwitnessed && last.Goal == tile &&
		m.Member == m.room.Self && m.Directory.Witness(m.Key, m.Member) == nil
}

// stride returns the least time between the steps of one of our accounts.
func (o Order) stride() time.Duration { return max(cmp.Or(o.Pace, DefaultPace), MinPace) }

// rest holds the next step back until stride after the last. It spans routes, so
// that a series of short ones is no faster than a long one, but each keeps its own
// pace: a slow route does not delay the one that follows it.
func (m *core) rest(stride time.Duration) {
	m.resting.Stop()
	since := m.sh.Now().Sub(m.trod)
	if since >= stride {
		return
	}
	m.resting.Set(m.sh, stride-since, func() {
		if t := m.trip; t != nil && t.early {
			t.early = false
			m.advance()
		}
	})
}

// views returns the room by which the step is judged, and the member in it as they
// know themselves. A route is planned on what the room's bot sees, whoever writes it.
func (s step) views(writer *bc.Room) (*bc.Room, *bc.Member) {
	if s.account == nil {
		return writer, writer.Member(s.member)
	}
	return s.home.Now(), writer.Member(s.member)
}

// packet returns the request that moves who.
func (s step) packet(who *bc.Member) bc.Request {
	if s.account == nil {
		return bc.Teleport(s.member, s.to)
	}
	// The update replaces the whole placement.
	p := bc.At(s.to)
	p.PrivateState = bc.PrivateState{
		HasKeyBronze: who.Keys&grid.Bronze != 0, HasKeySilver: who.Keys&grid.Silver != 0, HasKeyGold: who.Keys&grid.Gold != 0,
	}
	return bc.ChatRoomCharacterMapDataUpdate(p)
}

// witnessed judges what a witness has read. A report of any other tile is one that
// the account wrote earlier, and so contradicts nothing.
func (s step) witnessed(o bc.Observation) feature.Verdict {
	if report, ok := o.Sync.(bc.ChatRoomSyncMapData); ok && report.MemberNumber == s.member {
		if at, placed := report.MapData.Tile(); placed && at == s.to {
			return feature.Verdict{Status: events.Observed, Shows: fmt.Sprintf("%s at %s", s.member, at)}
		}
	}
	return feature.Verdict{}
}
