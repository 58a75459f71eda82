package credits

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

const listLength = 10

type whose struct {
	Member bc.MemberNumber `arg:"member,optional" help:"Yourself, unless you are an admin."`
}

// member returns the caller, or the member that an admin names.
func (w whose) member(by feature.Caller) (bc.MemberNumber, error) {
	switch n := cmp.Or(w.Member, by.Member); {
	case n == 0:
		return 0, feature.Mistakef("The member is missing.")
	case n != by.Member && !by.Admin:
		return 0, feature.Refuse(string(events.Unauthorized), "Only a room admin can see another member's credits.")
	default:
		return n, nil
	}
}

func balance(ctx feature.Context, by feature.Caller, args whose, done func(account, error)) error {
	n, err := args.member(by)
	if err != nil {
		return err
	}
	ctx.Balance(n, func(b events.Balance) {
		text := feature.Textf("%s has %s.", n, describe(b))
		if n == by.Member {
			text = feature.Textf("You have %s.", describe(b))
		}
		done(account{Member: n, Balance: b, text: text}, nil)
	})
	return nil
}

type place struct {
	Rank    int             `json:"rank"`
	Member  bc.MemberNumber `json:"member"`
	Credits int64           `json:"credits"`
}

type ranking struct {
	Places []place `json:"places"`
}

func (r ranking) Text() feature.Text {
	if len(r.Places) == 0 {
		return feature.Textf("Nobody has credits yet. !credits daily gives some.")
	}
	text := feature.Textf("The most credits:")
	for _, p := range r.Places {
		text = text.Add("\n%d. %s: %d", p.Rank, p.Member, p.Credits)
	}
	return text
}

// top counts reserved credits too, so that it gives no open stake away.
func top(ctx feature.Context, by feature.Caller, _ struct{}, done func(ranking, error)) error {
	ctx.Ledger(func(ledger events.Ledger) {
		total := func(n bc.MemberNumber) int64 { return ledger.Members[n].Available + ledger.Members[n].Reserved }
		ranked := slices.SortedFunc(maps.Keys(ledger.Members), func(a, b bc.MemberNumber) int {
			return cmp.Or(cmp.Compare(total(b), total(a)), cmp.Compare(a, b))
		})
		r := ranking{Places: []place{}}
		for i, n := range ranked {
			if total(n) > 0 && (i < listLength || n == by.Member) {
				r.Places = append(r.Places, place{i + 1, n, total(n)})
			}
		}
		done(r, nil)
	})
	return nil
}

func history(ctx feature.Context, by feature.Caller, args whose, done func(feature.Text, error)) error {
	n, err := args.member(by)
	if err != nil {
		return err
	}
	ctx.History(feature.Query{Member: n, Own: n == by.Member, Limit: listLength}, func(found []events.Event, err error) {
		text := feature.Textf("The last changes to the credits of %s, newest first:", n)
		if len(found) == 0 {
			text = feature.Textf("The log holds no change to the credits of %s.", n)
		}
		for _, e := range slices.Backward(found) {
			var moved events.CreditsMoved
			if json.Unmarshal(e.Data, &moved) == nil {
				text = text.Add("\n%s: %s", feature.When(e.Time, ctx.Now()), describeMove(moved))
			}
		}
		done(text, err)
	})
	return nil
}
