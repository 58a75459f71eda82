package audit

import (
	"crypto/sha256"
	"encoding/binary"
	"maps"
	"slices"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

const (
	// An operation's ID is remembered for 30 days, and to the end of that hour.
	memoryHours = 30 * 24
	printBytes  = 8
)

// books follows the wallet with arithmetic of its own, so that it does not
// share the wallet's mistakes.
type books struct {
	Ledger       events.Ledger          `json:"ledger"`
	Reservations map[string]reservation `json:"reservations"` // by owner and name
	Operations   []operations           `json:"operations"`   // in the order of the log

	seen  map[uint64]struct{} // the fingerprints in Operations
	swept bool                // no reservation is left of earlier runs
}

type reservation struct {
	Position uint64          `json:"position"`
	Member   bc.MemberNumber `json:"member"`
	Amount   int64           `json:"amount"`
}

// operations holds the first 8 bytes of the SHA-256 of each ID that was used in
// one hour. Among a million IDs, the odds that two agree are 1 in 36 million.
type operations struct {
	Hour   int64  `json:"hour"` // since 1970
	Prints []byte `json:"prints"`
}

func (o operations) each(f func(uint64)) {
	for p := o.Prints; len(p) >= printBytes; p = p[printBytes:] {
		f(binary.BigEndian.Uint64(p))
	}
}

func (b *books) index() {
	b.Reservations, b.seen = made(b.Reservations), map[uint64]struct{}{}
	for _, o := range b.Operations {
		o.each(func(p uint64) { b.seen[p] = struct{}{} })
	}
}

// once checks that an operation is new. Only its first move has its ID.
func (b *books) once(e *events.Event, id string) *Fault {
	if id == "" {
		return nil
	}
	hour := e.Time.Unix() / 3600
	if n := len(b.Operations); n == 0 || b.Operations[n-1].Hour != hour {
		b.forget(hour - memoryHours)
		b.Operations = append(b.Operations, operations{Hour: hour})
	}
	sum := sha256.Sum256([]byte(id))
	p := binary.BigEndian.Uint64(sum[:])
	if _, twice := b.seen[p]; twice {
		return broken(Wallet, "operation %s is carried out a second time", id)
	}
	b.seen[p] = struct{}{}
	last := &b.Operations[len(b.Operations)-1]
	last.Prints = append(last.Prints, sum[:printBytes]...)
	return nil
}

// forget drops the operations from before an hour.
func (b *books) forget(before int64) {
	b.Operations = slices.DeleteFunc(b.Operations, func(o operations) bool {
		if o.Hour < before {
			o.each(func(p uint64) { delete(b.seen, p) })
		}
		return o.Hour < before
	})
}

// noneBefore finds the oldest reservation that was made before a position.
func (b *books) noneBefore(position uint64, when string) *Fault {
	oldest := reservation{Position: position}
	for _, r := range b.Reservations {
		if r.Position < oldest.Position {
			oldest = r
		}
	}
	if oldest.Position == position {
		return nil
	}
	return broken(Wallet, "what %s reserved at position %d is still reserved after %s", oldest.Member, oldest.Position, when)
}

func (b *books) move(e *events.Event, d events.CreditsMoved, started uint64) *Fault {
	// A run refunds what it found reserved before it moves anything else.
	if d.Kind != events.Refund && !b.swept {
		b.swept = true
		if f := b.noneBefore(started, "a new start"); f != nil {
			return f
		}
	}
	if f := b.once(e, d.Operation); f != nil {
		return f
	}
	if f := balanced(d); f != nil {
		return f
	}
	if f := b.reserve(e, d); f != nil {
		return f
	}
	b.Ledger.Post(d.Entries)
	for _, entry := range d.Entries {
		if has := b.Ledger.Members[entry.Member]; has.Available < 0 || has.Reserved < 0 {
			return broken(Wallet, "it leaves %s with %d credits available and %d reserved", entry.Member, has.Available, has.Reserved)
		}
	}
	if b.Ledger.House < -events.MaxCredits {
		return broken(Wallet, "it leaves the members with more than %d credits", int64(events.MaxCredits))
	}
	return nil
}

type account struct {
	member   bc.MemberNumber
	reserved bool
}

// balanced checks that a move's entries sum to zero, and do just what it says.
func balanced(d events.CreditsMoved) *Fault {
	outside := func(n int64) bool { return n < -events.MaxCredits || n > events.MaxCredits }
	if d.Member <= 0 || d.Amount < 0 || d.Payout < 0 || outside(d.Amount) || outside(d.Payout) {
		return broken(Wallet, "its member or its amount is impossible")
	}
	var sum int64
	net := map[account]int64{}
	for _, entry := range d.Entries {
		a := account{entry.Member, entry.Reserved}
		sum += entry.Amount
		if net[a] += entry.Amount; outside(entry.Amount) || outside(net[a]/2) {
			return broken(Wallet, "an entry's amount is impossible")
		}
	}
	if sum != 0 {
		return broken(Wallet, "its entries sum to %d, not to zero", sum)
	}

	undo := func(from, to account, amount int64) { net[from] += amount; net[to] -= amount }
	house, available, reserved := account{}, account{member: d.Member}, account{d.Member, true}
	switch d.Kind {
	case events.Grant:
		undo(house, available, d.Amount)
	case events.Reserve:
		undo(available, reserved, d.Amount)
	case events.Settle:
		undo(reserved, house, d.Amount)
		undo(house, available, d.Payout)
	case events.Refund:
		undo(reserved, available, d.Amount)
	case events.Forfeit:
		undo(available, house, d.Amount)
	case events.Transfer:
		undo(available, account{member: d.Target}, d.Amount)
	default:
		return broken(Wallet, "%q is no kind of move", d.Kind)
	}
	for left := range maps.Values(net) {
		if left != 0 {
			return broken(Wallet, "its entries are not those of what it says: %s", d.Describe())
		}
	}
	return nil
}

// reserve opens or closes the reservation that a move names, if it is of that kind.
func (b *books) reserve(e *events.Event, d events.CreditsMoved) *Fault {
	key := d.Owner + " " + d.Reservation
	r, open := b.Reservations[key]
	switch closes := d.Kind == events.Settle || d.Kind == events.Refund; {
	case d.Kind == events.Reserve && open:
		return broken(Wallet, "reservation %s is made while it is open", d.Reservation)
	case d.Kind == events.Reserve:
		b.Reservations[key] = reservation{Position: e.Position, Member: d.Member, Amount: d.Amount}
	case closes && !open:
		return broken(Wallet, "it would %s reservation %s, which is closed or was never made", d.Kind, d.Reservation)
	case closes && (r.Member != d.Member || r.Amount != d.Amount):
		return broken(Wallet, "it would %s %d of %s, but reservation %s is %d of %s", d.Kind, d.Amount, d.Member, d.Reservation, r.Amount, r.Member)
	case closes:
		delete(b.Reservations, key)
	}
	return nil
}
