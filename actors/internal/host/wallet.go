package host

import (
	"errors"
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/shell"
	"github.com/veratown-bot/veratown/actors/internal/wallet"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

// Pay relies on [shell.Shell.Call]: the feature records nothing while the wallet
// does, so its state takes its events in the order of the log.
func (in *instance) Pay(op feature.Operation, then func(feature.Receipt)) {
	op.Moves, op.Events = slices.Clone(op.Moves), slices.Clone(op.Events)
	for _, d := range op.Events {
		in.mustOwn(d)
	}
	asker := in.asker
	in.sh.Call(in.host.services.Wallet, func(r shell.Reply) any {
		return wallet.Pay{Operation: op, Owner: in.sh.Stream(), Reply: r}
	}, func(answer any) {
		receipt, ok := answer.(feature.Receipt)
		if !ok {
			receipt.Err = wallet.ErrRestarted
		}
		if receipt.Err == nil && !receipt.Repeated && in.State != nil {
			for _, d := range op.Events {
				in.State.Evolve(d)
			}
		}
		if then != nil {
			defer in.actFor(asker)()
			then(receipt)
		}
	})
}

// Settle is Pay for a result that is decided, which a panic of the wallet must not undo.
func Settle(ctx feature.Context, op feature.Operation, then func(feature.Receipt)) {
	tries := 0
	var pay func()
	pay = func() {
		ctx.Pay(op, func(r feature.Receipt) {
			if tries++; errors.Is(r.Err, wallet.ErrRestarted) && tries < maxTries {
				pay()
			} else {
				then(r)
			}
		})
	}
	pay()
}

func (in *instance) Balance(member bc.MemberNumber, then func(events.Balance)) {
	in.host.services.Ledger(in, max(member, 1), func(l events.Ledger) { then(l.Members[member]) })
}

// Ledger hands then one member's balance, or everyone's if member is 0.
func (s *Services) Ledger(ctx feature.Context, member bc.MemberNumber, then func(events.Ledger)) {
	insist(Shell(ctx), s.Wallet, func(r shell.Reply) any { return wallet.Look{Member: member, Reply: r} }, then)
}

// refund returns all that a feature has reserved, and then calls then.
func (h *core) refund(sh *shell.Shell, then func()) {
	insist(sh, h.services.Wallet, func(r shell.Reply) any {
		return wallet.RefundAll{Owner: sh.Stream(), Reply: r}
	}, func(bool) { then() })
}

// maxTries bounds the asks of a wallet that panics over each.
const maxTries = 5

// insist calls the wallet until it answers with a T.
func insist[T any](sh *shell.Shell, to *shell.Ref, message func(shell.Reply) any, then func(T)) {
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
