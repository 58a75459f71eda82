package actors

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/actors/internal/wallet"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/peerlog"
)

// Qualify records a run of the movement checks, on behalf of by, and returns
// once it is durable. It takes effect at once.
func (t *Town) Qualify(ctx context.Context, by string, result events.MovementQualified) error {
	return t.recordIn(ctx, by, coreevent.TownStream, result)
}

// Record notes work that was done on the town from outside, on behalf of by, and returns once
// that is durable. It takes [coreevent.LogPruned], and what an import from another bot records.
func (t *Town) Record(ctx context.Context, by string, d events.Data) error {
	switch d.(type) {
	case coreevent.LogPruned:
		return t.recordIn(ctx, by, coreevent.TownStream, d)
	case peerlog.Imported:
		return t.recordIn(ctx, by, peerlog.Stream, d)
	}
	return fmt.Errorf("only the town itself records %s", d.EventType())
}

// recordIn adds an event to the town's stream, or to one that no running actor owns.
func (t *Town) recordIn(ctx context.Context, by, stream string, d events.Data) error {
	_, err := t.ask(ctx, t.lifecycle, func(r runtime.Reply) any { return record{by, stream, d, r} })
	return err
}

// Pay has the wallet carry out op on behalf of by, and returns once the result is
// durable. A refusal is in the receipt; after an error, repeat op with the same ID.
// Only an import from another bot attaches events, and a reservation lasts until the town stops.
func (t *Town) Pay(ctx context.Context, by string, op feature.Operation) (feature.Receipt, error) {
	owner := coreevent.TownStream
	for _, d := range op.Events {
		if _, imported := d.(peerlog.ChipsImported); !imported {
			return feature.Receipt{}, errors.New("only a feature can attach events to an operation")
		}
		owner = peerlog.Stream
	}
	// With an empty By, the wallet would take the caller for an actor, and answer before the disk has.
	answer, err := t.ask(ctx, t.wallet, func(r runtime.Reply) any {
		return wallet.Pay{Operation: op, Owner: owner, By: cmp.Or(by, events.BySystem), Reply: r}
	})
	receipt, _ := answer.(feature.Receipt)
	return receipt, err
}

// Ledger returns the wallet's own view of all balances.
func (t *Town) Ledger(ctx context.Context) (events.Ledger, error) {
	answer, err := t.ask(ctx, t.wallet, func(r runtime.Reply) any { return wallet.Look{Reply: r} })
	ledger, _ := answer.(events.Ledger)
	ledger.Members = maps.Clone(ledger.Members)
	return ledger, err
}

// ask sends an actor a message, and waits for its answer.
func (t *Town) ask(ctx context.Context, to *runtime.Ref, message func(runtime.Reply) any) (any, error) {
	answers := make(chan any, 1)
	to.Tell(message(runtime.ReplyTo(func(answer any) {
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
