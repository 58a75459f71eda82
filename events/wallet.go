package events

import (
	"fmt"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/phrase"
)

// MaxCredits bounds the credits of all members together, so that every amount
// is exact in JSON and no sum overflows.
const MaxCredits = 1<<53 - 1

// A MoveKind is one of the ways in which credits move.
type MoveKind string

// The kinds of move.
const (
	Grant    MoveKind = "grant"    // from the house to a member
	Reserve  MoveKind = "reserve"  // from a member's available credits to their reserved ones
	Settle   MoveKind = "settle"   // a reservation to the house, and any payout from it
	Refund   MoveKind = "refund"   // a reservation back to the member
	Forfeit  MoveKind = "forfeit"  // available credits to the house
	Transfer MoveKind = "transfer" // from one member to another
)

// An Entry is one side of a move.
type Entry struct {
	// Member is 0 for the house, from which all credits come.
	Member   bc.MemberNumber `json:"member,omitempty"`
	Reserved bool            `json:"reserved,omitempty"`
	Amount   int64           `json:"amount"`
}

// CreditsMoved records one move of an operation. All of an operation's moves
// are in one commit, with the events of the feature that asked for it.
type CreditsMoved struct {
	// Operation is the ID that makes it happen only once, and Digest a hash of its
	// arguments. Both are set on an operation's first move alone.
	Operation string `json:"operation,omitempty"`
	Digest    string `json:"digest,omitempty"`

	Kind   MoveKind        `json:"kind"`
	Member bc.MemberNumber `json:"member"`
	// Target receives a transfer.
	Target bc.MemberNumber `json:"target,omitempty"`
	// Amount is what moved; for a settlement, the stake, and Payout what came back.
	Amount int64 `json:"amount"`
	Payout int64 `json:"payout,omitempty"`
	// Reservation names what is reserved, settled or refunded, within the stream
	// of its Owner.
	Reservation string `json:"reservation,omitempty"`
	Owner       string `json:"owner,omitempty"`
	// Memo says what it was for, in our words and never a player's.
	Memo string `json:"memo,omitempty"`
	// Entries sum to zero.
	Entries []Entry `json:"entries"`
}

func (CreditsMoved) EventType() string { return "wallet.moved" }

func (e CreditsMoved) Describe() string {
	amount, text := phrase.Count(int(e.Amount), "credit"), ""
	switch e.Kind {
	case Grant:
		text = fmt.Sprintf("%s was granted %s", e.Member, amount)
	case Reserve:
		text = fmt.Sprintf("%s set aside %s", e.Member, amount)
	case Settle:
		text = fmt.Sprintf("%s paid %s", e.Member, amount)
		if e.Payout > 0 {
			text += fmt.Sprintf(" and got %d", e.Payout)
		}
	case Refund:
		text = fmt.Sprintf("%s was refunded %s", e.Member, amount)
	case Forfeit:
		text = fmt.Sprintf("%s forfeited %s", e.Member, amount)
	case Transfer:
		text = fmt.Sprintf("%s gave %s to %s", e.Member, amount, e.Target)
	}
	if e.Memo != "" {
		text += ": " + e.Memo
	}
	return text + "."
}

// A Balance is one member's credits.
type Balance struct {
	Available int64 `json:"available"`
	Reserved  int64 `json:"reserved"`
}

// A Ledger is the entries of every move, folded. The zero Ledger is a new town's.
type Ledger struct {
	// House is never positive: it and all the Members sum to zero.
	House int64 `json:"house"`
	// Members has everyone who has ever had an entry.
	Members map[bc.MemberNumber]Balance `json:"members,omitempty"`
}

// Post applies a move's entries.
func (l *Ledger) Post(entries []Entry) {
	if l.Members == nil {
		l.Members = map[bc.MemberNumber]Balance{}
	}
	for _, e := range entries {
		if e.Member == 0 {
			l.House += e.Amount
			continue
		}
		b := l.Members[e.Member]
		if e.Reserved {
			b.Reserved += e.Amount
		} else {
			b.Available += e.Amount
		}
		l.Members[e.Member] = b
	}
}
