package actors

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/crew"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/actors/internal/shell"
	"github.com/veratown-bot/veratown/actors/internal/wallet"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/backstage"
)

// Ask hands body to the Serve hook of a room's feature, on behalf of by, and
// returns its answer once that is durable. Give ctx a deadline.
//
// A room that the town does not run gets its features for the purpose, with the
// state that the log has for them. They are in no room, and their actions fail.
func (t *Town) Ask(ctx context.Context, by, room, featureName string, body any) (any, error) {
	return t.askHost(ctx, room, func(r shell.Reply) any {
		return host.Ask{Feature: featureName, By: by, Body: body, Reply: r}
	})
}

func (t *Town) rework(ctx context.Context, by, room string, decide func([]feature.State) backstage.Decision) (any, error) {
	return t.askHost(ctx, room, func(r shell.Reply) any { return host.Rework{By: by, Decide: decide, Reply: r} })
}

func (t *Town) askHost(ctx context.Context, room string, message func(shell.Reply) any) (any, error) {
	h, err := t.hostOf(room)
	if err != nil {
		return nil, err
	}
	answer, err := t.ask(ctx, h, message)
	result, _ := answer.(host.Answer)
	return result.Result, err
}

func (t *Town) hostOf(key string) (*shell.Ref, error) {
	if key == "" || strings.Contains(key, "/") {
		return nil, fmt.Errorf("%q is not a room's key", key)
	}
	if i := slices.IndexFunc(t.rooms, func(a *roomActors) bool { return a.key == key }); i >= 0 {
		return t.rooms[i].host, nil
	}
	ref, running := t.offline.LoadOrStore(key, t.env.NewRef())
	h := ref.(*shell.Ref)
	if running {
		return h, nil
	}
	nowhere := t.env.NewRef()
	nowhere.Serve(func(msg any) {
		if s, ok := msg.(shell.Submit); ok {
			end := events.ActionFinished{Action: s.Ticket.ID, Status: events.Failed, Reason: feature.Disconnected}
			shell.Report{Ticket: s.Ticket, Events: []events.Data{end}, Outcome: &feature.Outcome{Status: end.Status, Reason: end.Reason}}.Send(h)
		}
	})
	t.runHost(Room{Key: key}, &roomActors{key: key, connection: nowhere, room: nowhere, host: h, gauges: &crew.Gauges{}, park: t.fail})
	return h, nil
}

// Qualify records a run of the movement checks, on behalf of by, and returns
// once it is durable. It takes effect at once.
func (t *Town) Qualify(ctx context.Context, by string, result events.MovementQualified) error {
	return t.record(ctx, by, result)
}

func (t *Town) record(ctx context.Context, by string, d events.Data) error {
	return t.recordIn(ctx, by, events.TownStream, d)
}

// recordIn adds an event to the town's stream, or to one that no running actor owns.
func (t *Town) recordIn(ctx context.Context, by, stream string, d events.Data) error {
	_, err := t.ask(ctx, t.steward, func(r shell.Reply) any { return record{by, stream, d, r} })
	return err
}

// Pay has the wallet carry out op on behalf of by, and returns once the result is
// durable. A refusal is in the receipt; after an error, repeat op with the same ID.
// Events can't be attached, and a reservation lasts until the town stops.
func (t *Town) Pay(ctx context.Context, by string, op feature.Operation) (feature.Receipt, error) {
	if len(op.Events) > 0 {
		return feature.Receipt{}, errors.New("only a feature can attach events to an operation")
	}
	return t.pay(ctx, by, events.TownStream, op)
}

// pay never leaves By empty: the wallet would take it for an actor, and answer before the disk has.
func (t *Town) pay(ctx context.Context, by, owner string, op feature.Operation) (feature.Receipt, error) {
	answer, err := t.ask(ctx, t.wallet, func(r shell.Reply) any {
		return wallet.Pay{Operation: op, Owner: owner, By: cmp.Or(by, events.BySystem), Reply: r}
	})
	receipt, _ := answer.(feature.Receipt)
	return receipt, err
}

// Ledger returns the wallet's own view of all balances.
func (t *Town) Ledger(ctx context.Context) (events.Ledger, error) {
	answer, err := t.ask(ctx, t.wallet, func(r shell.Reply) any { return wallet.Look{Reply: r} })
	ledger, _ := answer.(events.Ledger)
	return ledger, err
}

// ask sends an actor a message, and waits for its answer.
func (t *Town) ask(ctx context.Context, to *shell.Ref, message func(shell.Reply) any) (any, error) {
	answers := make(chan any, 1)
	to.Tell(message(shell.ReplyTo(func(answer any) {
		select {
		case answers <- answer:
		default:
		}
	})))
	answer, err := t.env.Await(ctx, answers, t.done)
	if err != nil {
		return nil, err
	} else if answer == nil {
		return nil, ErrStopped
	} else if err, ok := answer.(error); ok {
		return nil, err
	}
	return answer, nil
}
