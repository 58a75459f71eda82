package rules

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/events"
)

// The step whose credits a run holds until it knows that they were earned.
const charge = "credits charge"

// command gives a step's command, and calls then once with how it went.
func (r *rules) command(ctx feature.Context, u *run, in instruction, then func(error)) {
	n, name := u.member(), in.line.Command
	args, err := arguments(ctx, u.Rule, in.line, n, u.Origin.Text)
	switch {
	case err != nil:
		then(err)
	case partOf(in.label) == partDo && !u.Absent && ctx.Room().Member(n) == nil && isFor(in.line):
		then(feature.Refuse(feature.TargetLeft, "%s has left.", n))
	case name == charge:
		r.charge(ctx, u, args, then)
	default:
		setsVariable := strings.HasPrefix(name, "var ")
		if setsVariable {
			r.setting++
		} else if dresses(in.line) {
			u.dressing = n
		}
		ctx.Run(name, args, func(_ json.RawMessage, err error) {
			u.dressing = 0
			then(err)
			if setsVariable {
				r.setting--
				r.catchUp(ctx)
			}
		})
	}
}

func dresses(line feature.Line) bool {
	return strings.HasPrefix(line.Command, "outfit ") || strings.HasPrefix(line.Command, "itemset ")
}

// isFor reports whether a step takes {member} as its member, and not only as a name in a text.
func isFor(line feature.Line) (found bool) {
	line.Args(func(p feature.Parameter, value string) string {
		return expand(value, func(name string) string {
			found = found || name == "member" && p.Type == "member"
			return ""
		})
	})
	return found
}

// charge reserves the credits. If the bot stops before they are settled, the wallet refunds them.
func (r *rules) charge(ctx feature.Context, u *run, args map[string]any, then func(error)) {
	n, err := feature.FindMember(ctx, feature.Caller{}, fmt.Sprint(args["member"]))
	amount, amountErr := strconv.ParseInt(strings.NewReplacer(",", "", "_", "").Replace(fmt.Sprint(args["amount"])), 10, 64)
	if amountErr != nil || amount < 1 {
		err = feature.Mistakef("The amount is not a whole number above 0.")
	}
	if err != nil {
		then(err)
		return
	}
	name := fmt.Sprint(u.Run, ".", len(u.charges)+1)
	ctx.Pay(feature.Operation{Moves: []feature.Move{feature.Reserve(name, n, amount)}, Memo: "rule " + u.Rule}, func(receipt feature.Receipt) {
		if receipt.Err == nil {
			u.charges = append(u.charges, name)
		}
		then(receipt.Err)
	})
}

// settle keeps or refunds a run's charges, records e with that unless it is nil, and calls then.
func (r *rules) settle(ctx feature.Context, u *run, keep bool, e events.Data, then func()) {
	r.settleFrom(ctx, u, 0, keep, e, then)
}

// settleFrom is like settle, but leaves the charges before index first as they are.
func (r *rules) settleFrom(ctx feature.Context, u *run, first int, keep bool, e events.Data, then func()) {
	op := feature.Operation{Memo: "rule " + u.Rule}
	for _, name := range u.charges[first:] {
		if keep {
			op.Moves = append(op.Moves, feature.Settle(name, 0))
		} else {
			op.Moves = append(op.Moves, feature.Refund(name))
		}
	}
	u.charges, u.beforeEach = u.charges[:first], first
	if e != nil {
		op.Events = []events.Data{e}
	}
	recordAlone := func() {
		if e != nil {
			ctx.Record(e)
		}
		then()
	}
	if op.Moves == nil {
		recordAlone()
		return
	}
	ctx.Pay(op, func(receipt feature.Receipt) {
		if receipt.Err != nil {
			recordAlone()
		} else {
			then()
		}
	})
}
