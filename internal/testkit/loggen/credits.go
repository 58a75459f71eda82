package loggen

import (
	"fmt"
	"strconv"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

var creditStream = events.FeatureStream(Room, "credits")

// credits is a command that asks the wallet for something.
func (t *town) credits() {
	n, other, amount := t.anyone().number, t.anyone().number, 1+t.random.Int64N(40)
	has, luck := t.ledger.Members[n].Available, t.random.IntN(20)
	if !t.claim(2 + replyEvents) {
		return
	}
	var c cause
	from, move := n, events.CreditsMoved{Member: n, Amount: amount}
	switch {
	case has < amount && luck < 2:
		c = t.command(creditStream, "credits give", n)
		id, digest := t.operation()
		t.record(coreevent.WalletStream(n), c, coreevent.CreditsRefused{
			Operation: id, Digest: digest, Kind: events.Transfer, Member: n, Amount: amount, Reason: "insufficient",
		})
		t.reply(creditStream, c, n)
		return
	case has >= amount && luck == 0:
		c, from = t.command(creditStream, "credits forfeit", admin), admin
		move.Kind, move.Amount, move.Entries = events.Forfeit, has, []events.Entry{{Member: n, Amount: -has}, {Amount: has}}
	case has >= amount && luck < 8 && other != n:
		c = t.command(creditStream, "credits give", n)
		move.Kind, move.Target, move.Entries = events.Transfer, other, []events.Entry{{Member: n, Amount: -amount}, {Member: other, Amount: amount}}
	case has >= amount && t.claim(1):
		c = t.command(creditStream, "bet", n)
		move.Kind, move.Owner, move.Reservation, move.Memo = events.Reserve, creditStream, c.id, "a bet"
		move.Entries = []events.Entry{{Member: n, Amount: -amount}, {Member: n, Reserved: true, Amount: amount}}
		t.after(2000, 30_000, func() { t.resolve(c, move) })
	default:
		c = t.command(creditStream, "credits daily", n)
		move.Kind, move.Amount, move.Memo, move.Entries = events.Grant, 100, "daily credits", []events.Entry{{Amount: -100}, {Member: n, Amount: 100}}
	}
	t.move(c, move)
	t.reply(creditStream, c, from)
}

// resolve settles or refunds a reservation.
func (t *town) resolve(c cause, move events.CreditsMoved) {
	n, stake := move.Member, move.Amount
	move.Kind, move.Entries = events.Settle, []events.Entry{{Member: n, Reserved: true, Amount: -stake}}
	switch luck := t.random.IntN(10); {
	case luck == 0:
		move.Kind, move.Entries = events.Refund, append(move.Entries, events.Entry{Member: n, Amount: stake})
	case luck < 5:
		move.Payout, move.Entries = 2*stake, append(move.Entries, events.Entry{Amount: -stake}, events.Entry{Member: n, Amount: 2 * stake})
	default:
		move.Entries = append(move.Entries, events.Entry{Amount: stake})
	}
	t.move(c, move)
}

func (t *town) move(c cause, move events.CreditsMoved) {
	move.Operation, move.Digest = t.operation()
	t.ledger.Post(move.Entries)
	t.record(coreevent.WalletStream(move.Member), c, move)
}

func (t *town) operation() (id, digest string) {
	made := t.start.Add(t.now).UnixMilli()
	return fmt.Sprintf("%s-%x", strconv.FormatInt(made, 36), t.random.Uint32()), fmt.Sprintf("%016x", t.random.Uint64())
}
