package host

import (
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/actors/internal/wallet"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

// Pay relies on [runtime.Scope.Call]: the feature records nothing while the wallet
// does, so its state takes its events in the order of the log.
func (in *instance) Pay(op feature.Operation, then func(feature.Receipt)) {
	op.Moves, op.Events = slices.Clone(op.Moves), slices.Clone(op.Events)
	for _, d := range op.Events {
		in.mustOwn(d)
	}
	tries := 1
	if slices.ContainsFunc(op.Moves, func(m feature.Move) bool { return m.Reservation != "" }) {
		tries = maxTries
	}
	in.pay(op, in.asker, tries, then)
}

func (in *instance) pay(op feature.Operation, asker bc.MemberNumber, tries int, then func(feature.Receipt)) {
	in.sh.Call(in.host.Wallet, func(r runtime.Reply) any {
		return wallet.Pay{Operation: op, Owner: in.sh.Stream(), Reply: r}
	}, func(answer any) {
		receipt, ok := answer.(feature.Receipt)
		if !ok && tries > 1 {
			in.pay(op, asker, tries-1, then)
			return
		} else if !ok {
			receipt.Err = wallet.ErrRestarted
		}
		if receipt.Err == nil && !receipt.Repeated {
			for _, d := range op.Events {
				in.state.Evolve(events.Event{}, d)
				in.host.tellListeners(d)
			}
		}
		if then != nil {
			defer in.actFor(asker)()
			then(receipt)
		}
	})
}

func (in *instance) Balance(member bc.MemberNumber, then func(events.Balance)) {
	in.look(max(member, 1), func(l events.Ledger) { then(l.Members[member]) })
}

func (in *instance) Ledger(then func(events.Ledger)) { in.look(0, then) }

// look hands then one member's balance, or everyone's if member is 0.
func (in *instance) look(member bc.MemberNumber, then func(events.Ledger)) {
	insist(in.sh, in.host.Wallet, func(r runtime.Reply) any { return wallet.Look{Member: member, Reply: r} }, then)
}

// refund returns all that a feature has reserved, and then calls then.
func (h *core) refund(sh *runtime.Scope, then func()) {
	insist(sh, h.Wallet, func(r runtime.Reply) any {
		return wallet.RefundAll{Owner: sh.Stream(), Reply: r}
	}, func(bool) { then() })
}

// maxTries bounds how often a request is sent to a wallet that panics each time.
const maxTries = 5

// insist calls the wallet until it answers with a T.
func insist[T any](sh *runtime.Scope, to *runtime.Ref, message func(runtime.Reply) any, then func(T)) {
	tries := 0
	var ask func()
	ask = func() {
		sh.Call(to, message, func(answer any) {
			if result, ok := answer.(T); ok {
				then(result)
			} else if tries++; tries < maxTries {
				ask()
			} else {
				panic("the wallet does not answer")
			}
		})
	}
	ask()
}
