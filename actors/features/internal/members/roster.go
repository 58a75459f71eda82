package members

import (
	"maps"
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/arrival"
)

// Came records that a member is in the room. They count as there until [Went], even while the bot is away.
type Came struct {
	Member bc.MemberNumber `json:"member"`
}

// Went records that a member has left the room, or was gone when the bot came back.
type Went struct {
	Member bc.MemberNumber `json:"member"`
}

func (Came) EventType() string  { return "presence.began" }
func (Went) EventType() string  { return "presence.ended" }
func (e Came) Describe() string { return e.Member.String() + " is here." }
func (e Went) Describe() string { return e.Member.String() + " is gone." }

type state struct {
	Here map[bc.MemberNumber]bool `json:"here,omitempty"`
}

func (s *state) Evolve(d events.Data) {
	switch d := d.(type) {
	case Came:
		if s.Here == nil {
			s.Here = map[bc.MemberNumber]bool{}
		}
		s.Here[d.Member] = true
	case Went:
		delete(s.Here, d.Member)
	}
}

// A joiner is a member whose client is loading the room.
type joiner struct {
	cause      feature.Cause
	cancelWait func()
}

// followRoster records the difference between who the log has here and who is. So a gap,
// after a crash, a lost link or an outage of the log, closes by itself.
func (m *members) followRoster(ctx feature.Context, o bc.Observation) {
	if o.Room == nil || ctx.Status().LogDown {
		m.current = false
		return
	}
	var joined bc.MemberNumber
	switch s := o.Sync.(type) {
	case bc.ChatRoomSyncMemberJoin:
		joined = s.Character.MemberNumber
	case bc.ChatRoomSyncMemberLeave, bc.ChatRoomSync:
	default:
		if m.current {
			return
		}
	}
	m.current = true
	for _, n := range slices.Sorted(maps.Keys(m.state.Here)) {
		if !isGuest(ctx, o.Room, n) {
			m.depart(ctx, n)
		}
	}
	for _, member := range o.Room.Members {
		if !m.state.Here[member.Number] && isGuest(ctx, o.Room, member.Number) {
			m.welcome(ctx, member, member.Number == joined)
		}
	}
}

// welcome records that a member is here. Seen says that the bot saw them join.
func (m *members) welcome(ctx feature.Context, member *bc.Member, seen bool) {
	n := member.Number
	cause := ctx.Record(Came{n})
	firing := feature.Firing{Trigger: onArrive, Member: n}
	if !seen {
		firing.Void = feature.Textf("I found them here, and did not see them join").String()
	} else if arrival.Loads(member.Character) {
		m.loading[n] = joiner{cause, ctx.After(arrival.LoadTime, func() { m.arrive(ctx, n) })}
		return
	}
	ctx.Under(cause, func() { ctx.Fire(firing) })
}

// noticeLoad fires the arrival of a joiner whose client a sync shows to have loaded, and reports whether there is one.
func (m *members) noticeLoad(ctx feature.Context, sync bc.Sync) bool {
	n := arrival.Loaded(sync)
	_, waits := m.loading[n]
	if waits {
		m.arrive(ctx, n)
	}
	return waits
}

func (m *members) arrive(ctx feature.Context, n bc.MemberNumber) {
	cause, firing := m.loading[n].cause, feature.Firing{Trigger: onArrive, Member: n}
	m.stopWaiting(n)
	if ctx.Room().Member(n) == nil {
		firing.Void = feature.Textf("I lost sight of them before their client had loaded").String()
	}
	ctx.Under(cause, func() { ctx.Fire(firing) })
}

func (m *members) depart(ctx feature.Context, n bc.MemberNumber) {
	m.stopWaiting(n)
	delete(m.dressed, n)
	cause := ctx.Record(Went{n})
	if !ctx.Ours(n) { // a helper is taken for a member until it has logged in
		ctx.Under(cause, func() { ctx.Fire(feature.Firing{Trigger: onDepart, Member: n}) })
	}
}

func (m *members) stopWaiting(n bc.MemberNumber) {
	if j, waits := m.loading[n]; waits {
		j.cancelWait()
		delete(m.loading, n)
	}
}
