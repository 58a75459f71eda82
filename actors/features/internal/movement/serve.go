package movement

import (
	"fmt"
	"slices"

	"github.com/veratown-bot/veratown/internal/typing"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/actors/internal/member"
	"github.com/veratown-bot/veratown/actors/internal/room"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/command"
	"github.com/veratown-bot/veratown/internal/errand"
)

// serve takes the requests of package errand. Each error that it gives is an
// [*errand.Rejection].
func (m *movement) serve(ctx feature.Context, r feature.Errand) {
	answer := func(result any, err error) {
		if err != nil {
			r.Answer(nil, command.Rejection(err))
		} else {
			r.Answer(result, nil)
		}
	}
	var err error
	switch body := r.Body.(type) {
	case errand.Submit:
		err = m.submit(ctx, r.By, body, answer)
	case errand.Inspect:
		var e *entry
		if e, err = m.find(ctx, body.ID); err == nil {
			answer(e.view(), nil)
		}
	case errand.Withdraw:
		err = m.withdraw(ctx, body.ID, answer)
	case errand.Halt:
		m.haltFor(ctx, body.Member, answer)
	case errand.Preview:
		m.plan(ctx, body.Move, 0, func(p errand.Plan, err error) { answer(p, err) })
	case errand.Survey:
		m.survey(ctx, answer)
	case errand.Resync:
		err = m.resync(ctx, answer)
	default:
		err = feature.Mistakef("The feature %s takes no %T.", errand.Movement, body)
	}
	if err != nil {
		answer(nil, err)
	}
}

// receive logs a request, makes it the cause of what follows, and returns its ID.
func receive(ctx feature.Context, name string) string {
	return host.Shell(ctx).Begin(events.CommandReceived{Command: name, Channel: events.ChannelAPI})
}

// submit commits the key with the command, and so before anything that it causes.
func (m *movement) submit(ctx feature.Context, by string, s errand.Submit, answer func(any, error)) error {
	if len(s.Key) > errand.MaxKeyBytes {
		return feature.Mistakef("An idempotency key has at most %d bytes.", errand.MaxKeyBytes)
	}
	d := Submitted{Kind: s.Kind, Member: s.Member, Asker: by, At: ctx.Now().UTC()}
	if s.Key != "" {
		d.Key, d.Move = digest([][]byte{[]byte(by), []byte(s.Key)}), digest(s.Move)
		first, err := m.book.byKey(d.Key, d.At)
		if err != nil {
			return err
		}
		if first != nil {
			return m.repeat(first, d.Move, answer)
		}
	}
	o, err := m.resolve(ctx.Room(), s.Move, 0)
	if err != nil && command.Rejection(err).Reason == errand.Invalid {
		return err
	}
	d.Command = receive(ctx, "map "+string(s.Kind))
	ctx.Record(d)
	j := m.adopt(ctx, m.book.byID(d.Command))
	if err == nil {
		err = m.carryOut(j, s.Move, o)
	}
	if err != nil {
		j.reject(err)
	}
	j.await(func() { answer(j.entry.view(), nil) })
	return nil
}

func (m *movement) repeat(first *entry, move string, answer func(any, error)) error {
	if first.Move != move {
		return feature.Refuse(errand.KeyReused, "That idempotency key was used for another move, command %s.", first.Command)
	}
	tell := func() {
		c := first.view()
		c.Repeat = true
		answer(c, nil)
	}
	if j := m.jobs[first.Command]; j != nil {
		j.await(tell)
	} else {
		tell()
	}
	return nil
}

func (m *movement) find(ctx feature.Context, id string) (*entry, error) {
	if e := m.book.byID(id); e != nil && !e.expired(ctx.Now()) {
		return e, nil
	}
	return nil, feature.Refuse(errand.NotFound, "No command %s was submitted to this room, or it is too old.", typing.Quote(id))
}

func (m *movement) withdraw(ctx feature.Context, id string, answer func(any, error)) error {
	e, err := m.find(ctx, id)
	if err != nil {
		return err
	}
	tell := func() {
		if e.State == errand.Withdrawn {
			answer(e.view(), nil)
		} else {
			answer(nil, feature.Refuse(errand.NotQueued, "Command %s is no longer queued. To stop a member, cancel their route.", id))
		}
	}
	if e.State != errand.Queued {
		tell()
		return nil
	}
	j := m.adopt(ctx, e)
	receive(ctx, "withdraw")
	j.withdrawal = host.Shell(ctx).Cause()
	ask(m, ctx, func(r runtime.Reply) any { return member.Withdraw{Member: e.Member, Ref: id, Reply: r} }, func(dropped bool, err error) {
		if dropped {
			j.reject(feature.Refuse(feature.Cancelled, "The order was withdrawn before it began."))
		}
		if j.withdrawal = (runtime.Cause{}); err != nil {
			answer(nil, err)
		} else {
			tell()
		}
	})
	return nil
}

func (m *movement) haltFor(ctx feature.Context, n bc.MemberNumber, answer func(any, error)) {
	switch {
	case n <= 0:
		answer(nil, feature.Mistakef("A member's number is above 0."))
	case ctx.Room() == nil: // every route has ended with the link
		answer(false, nil)
	default:
		receive(ctx, "map cancel")
		m.halt(ctx, n, 0, func(moving, _ bool, err error) { answer(moving, err) })
	}
}

func (m *movement) survey(ctx feature.Context, answer func(any, error)) {
	if ctx.Room() == nil {
		answer(errand.Scene{}, nil)
		return
	}
	ask(m, ctx, func(r runtime.Reply) any { return room.ListRoutes{Reply: r} }, func(all []member.Progress, err error) {
		scene := errand.Scene{Room: ctx.Room(), MapGeneration: m.generation(ctx.Room())}
		for _, p := range all {
			r := p.Route
			scene.Routes = append(scene.Routes, errand.Route{
				ID: r.ID(), Command: r.Cause.Correlation, By: r.Cause.By, RouteStarted: r.RouteStarted, Generation: p.Generation,
				At: r.At, Tiles: slices.Clone(r.Tiles), Steps: r.Steps, InFlight: p.InFlight,
			})
		}
		answer(scene, err)
	})
}

// generation returns that of the room's map, and works it out once for each map.
func (m *movement) generation(room *bc.Room) uint64 {
	if room == nil {
		return 0
	}
	if m.digested != room.Map {
		m.digested, m.digest = room.Map, room.Map.Generation()
	}
	return m.digest
}

// resync asks the server a question that no member sees. The server sends in
// order, so every earlier sync has been applied when the answer comes.
//
// Only entering a room makes BC send all of it, and leaving would end every
// route. An update of the room would be announced in its chat.
func (m *movement) resync(ctx feature.Context, answer func(any, error)) error {
	if ctx.Room() == nil {
		return errAway
	}
	receive(ctx, "resync")
	feature.Ask(ctx, feature.Question[bc.AccountQueryResult]{
		Kind: "resync", Summary: "catch up with the server", Class: feature.Bulk,
		Prepare: func(*bc.Room) (bc.Request, error) { return bc.AccountQuery{Query: bc.OnlineFriends}, nil },
	}, func(_ bc.AccountQueryResult, o feature.Outcome) {
		if o.Status == events.Acknowledged {
			m.survey(ctx, answer)
		} else {
			answer(nil, &errand.Rejection{Reason: o.Reason, Detail: fmt.Sprintf("The server did not answer: %s.", o.Reason)})
		}
	})
	return nil
}
