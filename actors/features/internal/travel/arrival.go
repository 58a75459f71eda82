package travel

import (
	"maps"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
)

// reportTime is how long after a teleport the report of another tile may be one
// that was already under way.
const reportTime = 3 * time.Second

// awaitArrival takes over a teleport whose route ended without the member on its
// tile. A client outside map view has moved, and says so only once it is back in it.
func (j *journey) awaitArrival() {
	n := j.member
	sent, waiting := j.state.Unconfirmed[n]
	if len(j.legs) > 1 {
		j.tell(j.ctx, n, feature.Textf("Your journey ends with this teleport, as I can't walk you on until it is confirmed."))
	}
	if !waiting {
		return
	}
	j.ctx.After(min(reportTime, max(0, reportTime-j.ctx.Now().Sub(sent.At))), func() {
		if j.state.Unconfirmed[n].At.Equal(sent.At) && !j.settle(j.ctx, sent) {
			j.tell(j.ctx, n, feature.Textf("Your teleport to %s was sent. Your game confirms it once you are in map view. "+
				"If it shows that you did not arrive, the trip costs you nothing.", sent.Destination))
		}
	})
}

// watchArrivals settles the teleports that have outlived their journeys.
func (t *travel) watchArrivals(ctx feature.Context, o bc.Observation) {
	if report, ok := o.Sync.(bc.ChatRoomSyncMapData); ok && t.state.Unconfirmed[report.MemberNumber].Hop != nil {
		t.reported[report.MemberNumber] = true
	}
	maps.DeleteFunc(t.reported, func(n bc.MemberNumber, _ bool) bool { return t.state.Unconfirmed[n].Hop == nil })
	for _, n := range slices.Sorted(maps.Keys(t.state.Unconfirmed)) {
		if t.journeys[n] == nil {
			t.settle(ctx, t.state.Unconfirmed[n])
		}
	}
}

// settle records how a teleport ended, and reports whether the room shows that yet.
// A member may step aside or walk on before their client reports, so they have
// arrived if they are nearer to its end than to its beginning.
func (t *travel) settle(ctx feature.Context, sent Sent) bool {
	k, room := sent.Ticket, ctx.Room()
	at, placed := room.Tile(k.Member)
	switch {
	case room != nil && room.Member(k.Member) == nil:
		ctx.Record(Unseen{k})
	case !placed || at == sent.Hop.From && !t.reported[k.Member]:
		return false
	case at.Distance(sent.Hop.To) < at.Distance(sent.Hop.From):
		ctx.Record(Arrived{k})
		t.tell(ctx, k.Member, feature.Textf("You have arrived at %s.", k.Destination))
	case ctx.Now().Sub(sent.At).Abs() < reportTime:
		return false
	default:
		t.giveBack(ctx, k, Missed{k}, k.withRefund(feature.Textf("Your game did not take you to %s.", k.Destination)))
	}
	return true
}
