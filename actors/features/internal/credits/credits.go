// Package credits is the commands of the town's play money.
package credits

import (
	"fmt"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

const (
	dailyAmount = 20 // the command's summary says so too
	day         = 24 * time.Hour
)

// New returns the feature.
func New() feature.Feature {
	t := teller{}
	return feature.Feature{
		Name:    "credits",
		Summary: "Play money, shared by the town's rooms.",
		Stop:    t.flushAll,
		Commands: []feature.Command{
			feature.DefineLater("credits", "Show your credits. Admins may name a member.", balance, feature.ReadOnly),
			feature.DefineLater("credits give", "Give some of yours to a member in the room.", t.give, feature.Personal),
			feature.DefineLater("credits daily", "Collect 20, once a day.", daily, feature.Personal),
			feature.DefineLater("credits top", "Show who has the most.", top, feature.ReadOnly),
			feature.DefineLater("credits history", "Show your last changes. Admins may name a member.", history, feature.ReadOnly),
			feature.DefineLater("credits grant", "Give a member new credits.", t.grant, feature.Admin|feature.Scriptable),
			feature.DefineLater("credits charge", "Take an amount from a member: all of it, or nothing.", t.charge, feature.Admin|feature.Scriptable),
			feature.DefineLater("credits forfeit", "Take a member's available credits, or some.", t.forfeit, feature.Admin|feature.Scriptable),
		},
	}
}

// account is the result of a command about one member's credits.
type account struct {
	Member bc.MemberNumber `json:"member"`
	events.Balance
	// Moved is how many the command moved.
	Moved int64 `json:"moved,omitempty"`
	text  feature.Text
}

func (a account) Text() feature.Text { return a.text }

type payment struct {
	Member bc.MemberNumber `arg:"member" help:"Who gets them."`
	Amount int64           `arg:"amount" min:"1" form:"amount" help:"How many credits."`
}

func describe(b events.Balance) feature.Text {
	if b.Reserved == 0 {
		return feature.Credits(b.Available).Text()
	}
	return feature.Textf("%s available and %d reserved", feature.Credits(b.Available), b.Reserved)
}

// pay carries out one move for a member, and ends the command with the text that then returns.
func pay(ctx feature.Context, n bc.MemberNumber, op feature.Operation, done func(account, error), then func(feature.Receipt) feature.Text) {
	ctx.Pay(op, func(r feature.Receipt) {
		if r.Err != nil {
			done(account{}, r.Err)
		} else {
			done(account{n, r.Balance, r.Amount, then(r)}, nil)
		}
	})
}

func (t teller) give(ctx feature.Context, by feature.Caller, p payment, done func(account, error)) error {
	switch to := p.Member; {
	case to == by.Member || to == ctx.Room().Self:
		return feature.Refuse("bad_target", "Credits can go to another member, not to yourself or to me.")
	case ctx.Ours(to):
		return feature.Refuse("bad_target", "%s is one of the town's helpers, who have no use for credits. Nothing was given.", to)
	case ctx.Room().Member(to) == nil: // so that a mistyped number loses nothing
		return feature.Refuse(feature.TargetLeft, "%s is not in this room. Nothing was given.", to)
	}
	op := feature.Operation{Moves: []feature.Move{feature.Transfer(by.Member, p.Member, p.Amount)}}
	pay(ctx, by.Member, op, t.tell(ctx, by, p.Member, given, done), func(r feature.Receipt) feature.Text {
		return feature.Textf("You gave %s to %s, and have %s.", feature.Credits(p.Amount), p.Member, describe(r.Balance))
	})
	return nil
}

// daily needs no state: the wallet refuses the day's ID a second time, in any room.
func daily(ctx feature.Context, by feature.Caller, _ struct{}, done func(account, error)) error {
	today := ctx.Now().UTC().Truncate(day)
	ctx.Pay(feature.Operation{
		ID:    feature.OperationID(today, fmt.Sprintf("daily-%d", by.Member)),
		Moves: []feature.Move{feature.Grant(by.Member, dailyAmount, 0)},
		Memo:  "daily credits",
	}, func(r feature.Receipt) {
		if r.Err == nil && r.Repeated {
			left := today.Add(day + time.Minute - 1).Sub(ctx.Now())
			r.Err = feature.Refuse("already_collected", "You have already collected today's credits. The next come in %d h %d min, at midnight UTC.",
				left/time.Hour, left%time.Hour/time.Minute)
		}
		done(account{by.Member, r.Balance, r.Amount, feature.Textf("You collected %s, and have %s.", feature.Credits(r.Amount), describe(r.Balance))}, r.Err)
	})
	return nil
}

func memo(by feature.Caller) string {
	if key := by.Rule(); key != "" {
		return "rule " + key
	} else if key := by.Game(); key != "" {
		return "game " + key
	}
	if by.Member == 0 {
		return "by " + by.By
	}
	return "by admin " + by.Member.String()
}

func (t teller) grant(ctx feature.Context, by feature.Caller, p payment, done func(account, error)) error {
	op := feature.Operation{Moves: []feature.Move{feature.Grant(p.Member, p.Amount, 0)}, Memo: memo(by)}
	pay(ctx, p.Member, op, t.tell(ctx, by, p.Member, granted, done), func(r feature.Receipt) feature.Text {
		text := feature.Textf("Granted %s to %s, who has %s.", feature.Credits(p.Amount), p.Member, describe(r.Balance))
		if ctx.Room().Member(p.Member) == nil {
			return text.Add(" They are not in this room.")
		}
		return text
	})
	return nil
}

// charge reserves and settles in one operation, since only a reservation takes all or nothing.
func (t teller) charge(ctx feature.Context, by feature.Caller, args struct {
	Member bc.MemberNumber `arg:"member" help:"Who pays."`
	Amount int64           `arg:"amount" min:"1" form:"amount" help:"How many credits."`
}, done func(account, error)) error {
	const name = "charge"
	n, price := args.Member, feature.Credits(args.Amount)
	done = t.tell(ctx, by, n, charged, done)
	op := feature.Operation{Moves: []feature.Move{feature.Reserve(name, n, args.Amount), feature.Settle(name, 0)}, Memo: memo(by)}
	ctx.Pay(op, func(r feature.Receipt) {
		if r.Err != nil {
			done(account{}, r.Err)
			return
		}
		r.Balance.Reserved -= r.Amount // the receipt has the balance between the two moves
		done(account{n, r.Balance, r.Amount, feature.Textf("Charged %s to %s, who has %s.", price, n, describe(r.Balance))}, nil)
	})
	return nil
}

func (t teller) forfeit(ctx feature.Context, by feature.Caller, args struct {
	Member bc.MemberNumber `arg:"member"`
	Amount int64           `arg:"amount,optional" min:"1" help:"The most to take. Without it, all that are available." form:"amount"`
}, done func(account, error)) error {
	op := feature.Operation{Moves: []feature.Move{feature.Forfeit(args.Member, args.Amount)}, Memo: memo(by)}
	pay(ctx, args.Member, op, t.tell(ctx, by, args.Member, taken, done), func(r feature.Receipt) feature.Text {
		return feature.Textf("%s forfeited %s, and has %s.", args.Member, feature.Credits(r.Amount), describe(r.Balance))
	})
	return nil
}
