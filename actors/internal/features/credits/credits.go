// Package credits is the chat commands of the town's play money.
package credits

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/command"
	"github.com/veratown-bot/veratown/internal/secretstake"
)

const (
	dailyAmount = 20
	day         = 24 * time.Hour
	listLength  = 10
)

type credits struct{ *host.Services }

// New returns the feature.
func New(s *host.Services) feature.Feature {
	c := credits{s}
	return feature.Feature{
		Name:    "credits",
		Summary: "Play money, shared by the town's rooms.",
		Commands: []feature.Command{
			{Name: "credits", Usage: "[@<member>]", Summary: "Show your credits. Admins may name a member.", Run: c.balance},
			{Name: "credits give", Usage: "@<member> <amount>", Summary: "Give some of yours to a member in the room.", Run: c.give},
			{Name: "credits daily", Summary: fmt.Sprintf("Collect %d, once a day.", dailyAmount), Run: c.daily},
			{Name: "credits top", Summary: "Show who has the most.", Run: c.top},
			{Name: "credits history", Usage: "[@<member>]", Summary: "Show your last changes. Admins may name a member.", Run: c.history},
			{Name: "credits grant", Usage: "@<member> <amount>", Summary: "Give a member new credits.", Admin: true, Run: c.grant},
			{Name: "credits forfeit", Usage: "@<member> [<amount>]", Summary: "Take a member's available credits, or some.", Admin: true, Run: c.forfeit},
		},
	}
}

// whose returns the asker, or the member that an admin names.
func whose(ctx feature.Context, call feature.Call) (bc.MemberNumber, error) {
	if len(call.Args) == 0 {
		return call.From, nil
	}
	n, err := command.OnlyTarget(call.Args)
	if err == nil && n != call.From && !ctx.Room().IsAdmin(call.From) {
		err = feature.Refuse(string(events.Unauthorized), "Only a room admin can see another member's credits.")
	}
	return n, err
}

func memberAndAmount(args []string) (bc.MemberNumber, int64, error) {
	n, err := command.Target(args)
	if err != nil {
		return 0, 0, err
	} else if len(args) < 2 {
		return 0, 0, feature.Mistakef("The amount is missing.")
	}
	amount, err := command.Amount(args[1])
	return n, amount, cmp.Or(err, command.NoMore(args[2:]))
}

func describe(b events.Balance) string {
	if b.Reserved == 0 {
		return command.Credits(b.Available)
	}
	return fmt.Sprintf("%s available and %d reserved", command.Credits(b.Available), b.Reserved)
}

// pay carries out one move, and calls then unless it is refused.
func pay(ctx feature.Context, call feature.Call, op feature.Operation, then func(feature.Receipt)) {
	ctx.Pay(op, func(r feature.Receipt) {
		if r.Err != nil {
			call.Refuse(r.Err)
		} else {
			then(r)
		}
	})
}

// tell lets a member know what someone else did to their credits.
func tell(ctx feature.Context, call feature.Call, n bc.MemberNumber, format string, args ...any) {
	if n != call.From && ctx.Room().Member(n) != nil && n != ctx.Room().Self {
		ctx.Whisper(n, fmt.Sprintf(format, args...))
	}
}

func (c credits) balance(ctx feature.Context, call feature.Call) error {
	if len(call.Args) > 0 && !strings.ContainsAny(call.Args[0], "@#0123456789") {
		return feature.Mistakef("I don't know !credits %s. Say !help credits for what there is.", command.Quote(call.Args[0]))
	}
	n, err := whose(ctx, call)
	if err != nil {
		return err
	}
	ctx.Balance(n, func(b events.Balance) {
		if n == call.From {
			call.Reply("You have " + describe(b) + ".")
		} else {
			call.Reply(n.String() + " has " + describe(b) + ".")
		}
	})
	return nil
}

func (c credits) give(ctx feature.Context, call feature.Call) error {
	to, amount, err := memberAndAmount(call.Args)
	switch {
	case err != nil:
		return err
	case to == call.From || to == ctx.Room().Self:
		return feature.Refuse("bad_target", "Credits can go to another member, not to yourself or to me.")
	case c.Crew.Ours(to):
		return feature.Refuse("bad_target", "%s is one of the town's helpers, who have no use for credits. Nothing was given.", to)
	case ctx.Room().Member(to) == nil: // so that a mistyped number loses nothing
		return feature.Refuse(feature.TargetLeft, "%s is not in this room. Nothing was given.", to)
	}
	pay(ctx, call, feature.Operation{Moves: []feature.Move{feature.Transfer(call.From, to, amount)}}, func(r feature.Receipt) {
		call.Reply(fmt.Sprintf("You gave %s to %s, and have %s.", command.Credits(amount), to, describe(r.Balance)))
		tell(ctx, call, to, "%s gave you %s.", call.From, command.Credits(amount))
	})
	return nil
}

// daily needs no state: the wallet refuses the day's ID a second time, in any room.
func (c credits) daily(ctx feature.Context, call feature.Call) error {
	if err := command.NoMore(call.Args); err != nil {
		return err
	}
	today := ctx.Now().UTC().Truncate(day)
	pay(ctx, call, feature.Operation{
		ID:    feature.OperationID(today, fmt.Sprintf("daily-%d", call.From)),
		Moves: []feature.Move{feature.Grant(call.From, dailyAmount, 0)},
		Memo:  "daily credits",
	}, func(r feature.Receipt) {
		if !r.Repeated {
			call.Reply(fmt.Sprintf("You collected %s, and have %s.", command.Credits(r.Amount), describe(r.Balance)))
			return
		}
		left := today.Add(day + time.Minute - 1).Sub(ctx.Now())
		call.Refuse(feature.Refuse("already_collected", "You have already collected today's credits. The next come in %d h %d min, at midnight UTC.",
			left/time.Hour, left%time.Hour/time.Minute))
	})
	return nil
}

func (c credits) grant(ctx feature.Context, call feature.Call) error {
	to, amount, err := memberAndAmount(call.Args)
	if err != nil {
		return err
	}
	op := feature.Operation{Moves: []feature.Move{feature.Grant(to, amount, 0)}, Memo: "by admin " + call.From.String()}
	pay(ctx, call, op, func(r feature.Receipt) {
		text := fmt.Sprintf("Granted %s to %s, who has %s.", command.Credits(amount), to, describe(r.Balance))
		if ctx.Room().Member(to) == nil {
			text += " They are not in this room."
		}
		call.Reply(text)
		tell(ctx, call, to, "%s granted you %s.", call.From, command.Credits(amount))
	})
	return nil
}

func (c credits) forfeit(ctx feature.Context, call feature.Call) error {
	from, err := command.Target(call.Args)
	var limit int64
	if len(call.Args) > 1 {
		from, limit, err = memberAndAmount(call.Args)
	}
	if err != nil {
		return err
	}
	op := feature.Operation{Moves: []feature.Move{feature.Forfeit(from, limit)}, Memo: "by admin " + call.From.String()}
	pay(ctx, call, op, func(r feature.Receipt) {
		call.Reply(fmt.Sprintf("%s forfeited %s, and has %s.", from, command.Credits(r.Amount), describe(r.Balance)))
		if r.Amount > 0 {
			tell(ctx, call, from, "%s took %s from you.", call.From, command.Credits(r.Amount))
		}
	})
	return nil
}

// top counts reserved credits too, so that it gives no open stake away.
func (c credits) top(ctx feature.Context, call feature.Call) error {
	if err := command.NoMore(call.Args); err != nil {
		return err
	}
	c.Ledger(ctx, 0, func(ledger events.Ledger) {
		balances := ledger.Members
		total := func(n bc.MemberNumber) int64 { return balances[n].Available + balances[n].Reserved }
		maps.DeleteFunc(balances, func(n bc.MemberNumber, _ events.Balance) bool { return total(n) == 0 })
		ranked := slices.SortedFunc(maps.Keys(balances), func(a, b bc.MemberNumber) int {
			return cmp.Or(cmp.Compare(total(b), total(a)), cmp.Compare(a, b))
		})
		if len(ranked) == 0 {
			call.Reply("Nobody has credits yet. !credits daily gives some.")
			return
		}
		lines := []string{"The most credits:"}
		for i, n := range ranked {
			if i < listLength || n == call.From {
				lines = append(lines, fmt.Sprintf("%d. %s: %d", i+1, n, total(n)))
			}
		}
		call.Reply(strings.Join(lines, "\n"))
	})
	return nil
}

func (c credits) history(ctx feature.Context, call feature.Call) error {
	n, err := whose(ctx, call)
	if err != nil {
		return err
	}
	history := c.History
	host.LookBack(ctx, call, func(ctx context.Context) ([]events.Event, error) {
		if n == call.From {
			return history.Credits(ctx, n, listLength)
		}
		return openMoves(ctx, history, n)
	}, func(found []events.Event) {
		lines := []string{"The last changes to the credits of " + n.String() + ", newest first:"}
		for _, e := range slices.Backward(found) {
			if moved := (events.CreditsMoved{}); json.Unmarshal(e.Data, &moved) == nil {
				lines = append(lines, host.When(e.Time, ctx.Now())+": "+moved.Describe())
			}
		}
		if len(lines) == 1 {
			lines[0] = "The log holds no change to the credits of " + n.String() + "."
		}
		call.Reply(strings.Join(lines, "\n"))
	})
	return nil
}

// openMoves returns n's last moves that are not secret. It looks back until the
// list is full, since a short one would show that something was left out.
func openMoves(ctx context.Context, history host.History, n bc.MemberNumber) ([]events.Event, error) {
	for limit := listLength; ; limit *= 4 {
		found, err := history.Credits(ctx, n, limit)
		if err != nil {
			return nil, err
		}
		all := len(found) < limit
		found = slices.DeleteFunc(found, func(e events.Event) bool {
			var moved events.CreditsMoved
			return json.Unmarshal(e.Data, &moved) == nil && secretstake.Is(moved)
		})
		if all || len(found) >= listLength {
			return found[max(0, len(found)-listLength):], nil
		}
	}
}
