package travel

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

// book checks the teleport that comes next, reserves its fare and starts the cast.
func (j *journey) book(v view) {
	quoted := j.legs[0].ticket
	d, err := byKey(v.Definitions, quoted.Destination)
	if err == nil {
		err = cmp.Or(j.movable(j.ctx, v), v.mayTeleport(d))
	}
	k := j.state.ticket(d, v.Member)
	if err == nil && k.due() > quoted.due() {
		err = feature.Refuse("changed", "The fare to %s has risen to %s, so your journey ends here.", d.Key, price(k.due()))
	}
	if err != nil {
		j.refuse(err)
		return
	}
	j.legs[0].ticket = k
	pay(j.ctx, k, feature.Reserve(k.reservation(), k.Member, k.Fare), Booked{k}, func(err error) {
		if err != nil {
			j.refuse(err)
			return
		}
		delete(j.luck, j.member)
		j.ctx.Tell(j.member, "Travelling to %s in %s. Fare: %s.", d.Key, d.castTime(), k.price())
		j.cancelCast = j.ctx.After(d.castTime(), j.depart)
	})
}

// abandon ends a cast. Only leaving the room costs the fare.
func (j *journey) abandon(why error) {
	k := j.legs[0].ticket
	if reasonOf(why) == string(events.TargetLeft) && k.due() > 0 {
		mustPay(j.ctx, k, feature.Settle(k.reservation(), 0), Owed{k, reasonOf(why)}, func() { j.repay(j.ctx) })
	} else {
		mustPay(j.ctx, k, feature.Refund(k.reservation()), CalledOff{k, reasonOf(why)}, func() { j.tell(j.ctx, k.Member, k.calledOff(why)) })
	}
	j.end()
}

func (k Ticket) calledOff(why error) feature.Text {
	return k.withRefund(feature.Textf("Your trip to %s is called off. %v", k.Destination, why))
}

// withRefund adds to a reply that the fare is given back, if one was due.
func (k Ticket) withRefund(reply feature.Text) feature.Text {
	if k.due() == 0 {
		return reply
	}
	return reply.Add(" Refunded: %s.", price(k.Fare))
}

// goal returns the tiles to teleport to, as the cast ends. Where the member has
// walked meanwhile makes no difference, unless it is to the destination itself.
func (j *journey) goal() (d Destination, tiles grid.Region, hop Hop, err error) {
	l, room := j.legs[0], j.ctx.Room()
	d, gone := feature.Get[Destination](j.ctx.Definitions(), l.ticket.Destination)
	switch {
	case room == nil || room.Epoch != j.epoch:
		return d, tiles, hop, errDisconnected
	case room.Member(j.member) == nil:
		return d, tiles, hop, errLeft
	case gone != nil || l.ticket.Prepaid && !j.state.ticket(d, j.member).Prepaid:
		return d, tiles, hop, errChanged
	}
	v := j.viewOf(j.ctx, j.member)
	hop.From = v.at
	tiles, hop.To, err = v.land(d, v.at)
	if tile, free := v.terrain.Nearest(v.at, l.goal); free && tiles.Contains(tile) {
		tiles, hop.To = l.goal, tile // the walk that follows was planned from there
	}
	return d, tiles, hop, cmp.Or(running(j.ctx), v.unleashed(), err)
}

// depart takes the fare, and orders the teleport.
func (j *journey) depart() {
	j.cancelCast = nil
	d, tiles, hop, err := j.goal()
	if err != nil {
		j.abandon(err)
		return
	}
	k := j.legs[0].ticket
	dep := Departed{Ticket: k, Ref: j.newRef(), At: j.ctx.Now().UTC(), Hop: &hop}
	mustPay(j.ctx, k, feature.Settle(k.reservation(), 0), dep, func() {
		o := feature.Order{Mode: events.Teleport, Goal: tiles, Location: string(d.Location), Ref: dep.Ref}
		o.Progress = func(stage feature.Stage, _ string) {
			if stage == feature.StepSent {
				j.sent(j.ctx, dep, j.ctx.Now())
			}
		}
		j.order(o, func(end events.RouteStopped, why error) {
			j.conclude(j.ctx, dep, end, why)
			if end.Reason == events.Completed && end.Delivery == events.Sent {
				j.ctx.Record(Arrived{k})
				j.arrive(d.Key)
				return
			}
			if end.Delivery == events.Sent {
				j.awaitArrival()
			}
			j.end()
		})
	})
}

// sent records that dep's teleport went out, unless its fate is in the log already.
func (t *travel) sent(ctx feature.Context, dep Departed, at time.Time) {
	if t.state.Departed[dep.Member].Ref == dep.Ref {
		delete(t.reported, dep.Member)
		ctx.Record(Sent{dep.Ticket, at.UTC(), dep.Hop})
	}
}

// conclude settles a departure by what the member's actor knows of its order.
func (t *travel) conclude(ctx feature.Context, dep Departed, end events.RouteStopped, why error) {
	k := dep.Ticket
	if end.Reason == events.Completed {
		why = feature.Refuse("already_there", "You are there already.")
	}
	switch {
	case end.Delivery == events.Sent:
		t.sent(ctx, dep, dep.At)
	case end.Delivery != events.Unsent:
		if t.state.Departed[k.Member].Ref == dep.Ref {
			t.owe(ctx, k, "unknown")
		}
	case reasonOf(why) == string(events.TargetLeft):
		t.owe(ctx, k, reasonOf(why))
	default:
		t.giveBack(ctx, k, Refunded{k, reasonOf(why)}, k.calledOff(why))
	}
}

// giveBack commits d with the return of a fare that was taken, and tells the member text.
func (t *travel) giveBack(ctx feature.Context, k Ticket, d events.Data, text feature.Text) {
	pay(ctx, k, feature.Grant(k.Member, k.Fare, 0), d, func(err error) {
		if err != nil {
			t.owe(ctx, k, reasonOf(err))
			return
		}
		t.tell(ctx, k.Member, text)
		t.repay(ctx)
	})
}

// owe makes the member's next trip to k's destination free.
func (t *travel) owe(ctx feature.Context, k Ticket, reason string) {
	ctx.Record(Owed{k, reason})
	if k.Fare > 0 {
		t.tell(ctx, k.Member, feature.Textf("Your teleport may not have happened, so your next trip to %s is free.", k.Destination))
	}
	t.repay(ctx)
}

// reconcile concludes the casts and departures whose journeys are gone. The wallet
// has refunded the casts.
func (t *travel) reconcile(ctx feature.Context) {
	for _, n := range slices.Sorted(maps.Keys(t.state.Casting)) {
		k := t.state.Casting[n]
		ctx.Record(CalledOff{k, reasonOf(errRestarted)})
		t.tell(ctx, n, k.calledOff(errRestarted))
	}
	for _, n := range slices.Sorted(maps.Keys(t.state.Departed)) {
		dep := t.state.Departed[n]
		ctx.AwaitMove(n, dep.Ref, func(end events.RouteStopped) { t.conclude(ctx, dep, end, whyStopped(end.Reason)) })
	}
	t.repay(ctx)
}

// repay gives back, one by one, the fares of owed trips whose destination is gone.
func (t *travel) repay(ctx feature.Context) {
	for _, key := range slices.Sorted(maps.Keys(t.state.Owed)) {
		if d, _ := ctx.Definitions().Find("destination", key); d != nil || t.repaying {
			continue
		}
		n := slices.Min(slices.Collect(maps.Keys(t.state.Owed[key])))
		k := Ticket{Member: n, Destination: key, Fare: t.state.Owed[key][n]}
		t.repaying = true
		pay(ctx, k, feature.Grant(n, k.Fare, 0), Repaid{k}, func(err error) {
			t.repaying = false
			if err == nil {
				t.repay(ctx)
			}
		})
	}
}

// reservation is unique, since a member has one journey at most.
func (k Ticket) reservation() string { return "fare-" + strconv.Itoa(int(k.Member)) }

// pay commits d together with a move of k's fare, or alone if nothing is due.
func pay(ctx feature.Context, k Ticket, m feature.Move, d events.Data, then func(error)) {
	if k.due() == 0 {
		ctx.Record(d)
		then(nil)
		return
	}
	memo := "travel to " + k.Destination
	if m.Kind == events.Grant {
		memo = "refund of " + memo
	}
	ctx.Pay(feature.Operation{Moves: []feature.Move{m}, Memo: memo, Events: []events.Data{d}}, func(r feature.Receipt) { then(r.Err) })
}

// mustPay is pay for the end of a reservation, which only a wallet that panics
// refuses. If it does so twice, the feature's restart refunds the fare.
func mustPay(ctx feature.Context, k Ticket, m feature.Move, d events.Data, then func()) {
	pay(ctx, k, m, d, func(err error) {
		if err == nil {
			then()
			return
		}
		pay(ctx, k, m, d, func(err error) {
			if err != nil {
				panic(err)
			}
			then()
		})
	})
}
