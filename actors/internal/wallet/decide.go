package wallet

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

const (
	// maxMoves keeps an operation well inside one commit.
	maxMoves = 256
	// clockSlack allows for an ID that was made on another machine.
	clockSlack = time.Hour
)

// decide returns the events of op, and its result. It changes nothing. An ID
// that is fresh, as the wallet has just made it, can't be a forgotten one.
func (s *State) decide(op feature.Operation, fresh bool, owner string, now time.Time) ([]events.Data, feature.Receipt) {
	due, ok := dueTime(op.ID)
	if !ok || !wellFormed(op.Moves) {
		return nil, result{reason: feature.BadOperation}.receipt()
	}
	if !fresh && !s.Memory.covers(due, now) {
		return nil, result{reason: feature.StaleID}.receipt()
	}
	digest := digestOf(op)
	if first, found := s.Memory.find(op.ID); found {
		if first.digest != digest {
			return nil, result{reason: feature.ReusedID}.receipt()
		}
		receipt := first.receipt()
		receipt.Repeated = true
		return nil, receipt
	}
	// Only now, since a clock that was set back makes a repeat look early.
	if due.After(now.Add(clockSlack)) {
		return nil, result{reason: feature.BadOperation}.receipt()
	}

	// The moves are tried in turn on a copy of what they touch.
	draft := s.draft(op.Moves, owner)
	var decided []events.Data
	var outcome result
	for i, m := range op.Moves {
		moved, reason := draft.move(m, owner)
		if reason != "" {
			refused := coreevent.CreditsRefused{
				Operation: op.ID, Digest: digest, Kind: m.Kind, Member: moved.Member, Amount: m.Amount, Memo: op.Memo, Reason: reason,
			}
			return []events.Data{refused}, result{reason: reason, balance: s.Ledger.Members[moved.Member]}.receipt()
		}
		moved.Memo = op.Memo
		draft.post(moved, runtime.Cause{})
		if i == 0 {
			moved.Operation, moved.Digest = op.ID, digest
			outcome = result{amount: moved.Amount, balance: draft.Ledger.Members[moved.Member]}
		}
		decided = append(decided, moved)
	}
	return decided, outcome.receipt()
}

func wellFormed(moves []feature.Move) bool {
	for _, m := range moves {
		ok := false
		switch m.Kind {
		case events.Grant:
			ok = m.Member > 0 && m.Amount > 0 && m.Ceiling >= 0
		case events.Reserve:
			ok = m.Member > 0 && m.Amount > 0 && m.Reservation != ""
		case events.Settle, events.Refund:
			ok = m.Amount >= 0 && m.Reservation != ""
		case events.Forfeit:
			ok = m.Member > 0 && m.Amount >= 0
		case events.Transfer:
			ok = m.Member > 0 && m.Target > 0 && m.Target != m.Member && m.Amount > 0
		}
		if !ok {
			return false
		}
	}
	return len(moves) > 0 && len(moves) <= maxMoves
}

// digestOf is stored, so what it hashes must never change.
func digestOf(op feature.Operation) string {
	text := fmt.Appendf(nil, "%q", op.Memo)
	for _, m := range op.Moves {
		text = fmt.Appendf(text, ";%s %d %d %d %d %q", m.Kind, int(m.Member), int(m.Target), m.Amount, m.Ceiling, m.Reservation)
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:digestBytes])
}

func (s *State) draft(moves []feature.Move, owner string) *State {
	draft := &State{
		Ledger:       events.Ledger{House: s.Ledger.House, Members: map[bc.MemberNumber]events.Balance{}},
		Reservations: map[string]reservation{},
	}
	for _, m := range moves {
		key := reservationKey(owner, m.Reservation)
		r, open := s.Reservations[key]
		if open {
			draft.Reservations[key] = r
		}
		for _, n := range []bc.MemberNumber{m.Member, m.Target, r.Member} {
			draft.Ledger.Members[n] = s.Ledger.Members[n]
		}
	}
	return draft
}

// move works out one move, or gives the reason against it.
func (s *State) move(m feature.Move, owner string) (moved events.CreditsMoved, reason string) {
	moved = events.CreditsMoved{Kind: m.Kind, Member: m.Member, Amount: m.Amount}
	balance := s.Ledger.Members[m.Member]
	r, open := s.Reservations[reservationKey(owner, m.Reservation)]
	// The house holds the negative of all that members hold, so bounding it bounds them.
	mintable := events.MaxCredits + s.Ledger.House

	switch m.Kind {
	case events.Grant:
		if m.Ceiling > 0 {
			moved.Amount = min(m.Amount, m.Ceiling-balance.Available-balance.Reserved)
		}
		if moved.Amount <= 0 {
			return moved, feature.AtCeiling
		} else if moved.Amount > mintable {
			return moved, feature.Overflow
		}
		moved.Entries = between(house, available(m.Member), moved.Amount)
	case events.Reserve:
		if open {
			return moved, feature.BadReservation
		} else if m.Amount > balance.Available {
			return moved, feature.Insufficient
		}
		moved.Reservation, moved.Owner = m.Reservation, owner
		moved.Entries = between(available(m.Member), reserved(m.Member), m.Amount)
	case events.Refund, events.Settle:
		if !open {
			return moved, feature.BadReservation
		}
		moved = r.refund()
		if m.Kind == events.Refund {
			break
		} else if m.Amount-r.Amount > mintable {
			return moved, feature.Overflow
		}
		moved.Kind, moved.Payout, moved.Entries = events.Settle, m.Amount, between(reserved(r.Member), house, r.Amount)
		if m.Amount > 0 {
			moved.Entries = append(moved.Entries, between(house, available(r.Member), m.Amount)...)
		}
	case events.Forfeit:
		if m.Amount == 0 || m.Amount > balance.Available {
			moved.Amount = balance.Available
		}
		moved.Entries = between(available(m.Member), house, moved.Amount)
	case events.Transfer:
		if m.Amount > balance.Available {
			return moved, feature.Insufficient
		}
		moved.Target, moved.Entries = m.Target, between(available(m.Member), available(m.Target), m.Amount)
	}
	return moved, ""
}

func (r result) receipt() feature.Receipt {
	receipt := feature.Receipt{Amount: r.amount, Balance: r.balance}
	switch r.reason {
	case "":
	case feature.Insufficient:
		receipt.Err = feature.Refuse(r.reason, "Not enough credits: %d available.", r.balance.Available)
	default:
		receipt.Err = feature.Refuse(r.reason, "%s", refusals[r.reason])
	}
	return receipt
}

var refusals = map[string]feature.Text{
	feature.AtCeiling:      feature.Textf("That balance is at its ceiling already."),
	feature.Overflow:       feature.Textf("That is more credits than a town can hold."),
	feature.BadReservation: feature.Textf("That stake is not open, or is open already."),
	feature.BadOperation:   feature.Textf("That is not a valid operation on credits."),
	feature.StaleID:        feature.Textf("That operation is over 30 days old, so it can't be told from a repeat."),
	feature.ReusedID:       feature.Textf("That operation's ID was used for another one."),
}
