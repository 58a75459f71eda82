// Package wallet is the one actor of a town that moves credits.
//
// It answers every message, and without waiting for the disk: whatever the
// asker does next is logged after the wallet's events, and so can't outlive them.
package wallet

import (
	"maps"
	"strconv"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// Stream is the name of the state into which all members' wallet streams fold.
const Stream = "wallet"

// Messages for the wallet. After a panic, the answer is [ErrRestarted].
type (
	// Pay is answered with a [feature.Receipt].
	Pay struct {
		feature.Operation
		// Owner is the stream of the attached events and of the reservations.
		Owner string
		// By is set for an asker outside the town, who is answered once it is durable.
		By    string
		Reply runtime.Reply
	}
	// RefundAll refunds every reservation of one owner.
	RefundAll struct {
		Owner string
		Reply runtime.Reply
	}
	// Look is answered with an [events.Ledger]: of one member, or of all if that is 0. It must not be changed.
	Look struct {
		Member bc.MemberNumber
		Reply  runtime.Reply
	}
)

// ErrRestarted means that the wallet panicked over a message, and did nothing.
var ErrRestarted = feature.Refuse(feature.Restarted, "Something went wrong inside the bot, and no credits moved. Try again.")

type core struct {
	sh    *runtime.Scope
	state *State
	// asker outlives a panic. Only the first answer to a Reply counts, so one that
	// was answered already comes to no harm.
	asker *runtime.Reply
	// balances, unless nil, is a copy of the ledger's. All who look share it, until credits move.
	balances map[bc.MemberNumber]events.Balance
}

// New returns the builder of the wallet's core.
func New() runtime.Builder {
	asker := new(runtime.Reply)
	return func(sh *runtime.Scope) (runtime.Core, runtime.State) {
		w := &core{sh: sh, state: &State{}, asker: asker}
		return w, w.state
	}
}

func (w *core) Receive(msg any) {
	switch msg := msg.(type) {
	case runtime.Started:
		w.sh.Answer(*w.asker, ErrRestarted)
	case Pay:
		*w.asker = msg.Reply
		w.pay(msg)
	case RefundAll:
		*w.asker = msg.Reply
		w.state.refunds(func(r reservation) bool { return r.Owner == msg.Owner }, func(_ string, cause runtime.Cause, d events.Data) {
			w.sh.SetCause(cause)
			w.record(d)
		})
		w.sh.Answer(msg.Reply, true)
	case Look:
		*w.asker = msg.Reply
		ledger := w.state.Ledger
		if msg.Member == 0 {
			if w.balances == nil {
				w.balances = maps.Clone(ledger.Members)
			}
			ledger.Members = w.balances
		} else {
			ledger.Members = map[bc.MemberNumber]events.Balance{msg.Member: ledger.Members[msg.Member]}
		}
		w.sh.Answer(msg.Reply, ledger)
	}
}

func (w *core) pay(p Pay) {
	fresh := p.ID == ""
	if fresh {
		p.ID = feature.OperationID(w.sh.Now(), strconv.FormatUint(w.sh.Env.Random(), 36))
	}
	if p.By != "" {
		w.sh.SetCause(runtime.Cause{By: p.By})
	}
	decided, receipt := w.state.decide(p.Operation, fresh, p.Owner, w.sh.Now())
	for _, d := range decided {
		w.record(d)
	}
	if receipt.Err == nil && !receipt.Repeated {
		for _, d := range p.Events {
			w.sh.RecordIn(p.Owner, d)
		}
	}
	if p.By != "" {
		w.sh.AnswerDurably(p.Reply, receipt)
	} else {
		w.sh.Answer(p.Reply, receipt)
	}
}

func (w *core) record(d events.Data) {
	w.balances = nil
	w.sh.RecordShared(streamOf(d), d)
}

func streamOf(d events.Data) string {
	if refused, ok := d.(coreevent.CreditsRefused); ok {
		return coreevent.WalletStream(refused.Member)
	}
	moved, _ := d.(events.CreditsMoved)
	return coreevent.WalletStream(moved.Member)
}
