package wallet

import (
	"maps"
	"slices"

	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/secretstake"
)

// State is all members' wallet streams, folded.
type State struct {
	Ledger       events.Ledger          `json:"ledger"`
	Reservations map[string]reservation `json:"reservations,omitempty"`
	Memory       memory                 `json:"memory"`
	// Secrets is the part of the Ledger that comes from moves that [secretstake.Is] knows.
	Secrets events.Ledger `json:"secrets,omitzero"`
}

type reservation struct {
	Owner  string          `json:"owner"`
	Name   string          `json:"name"`
	Member bc.MemberNumber `json:"member"`
	Amount int64           `json:"amount"`
	Memo   string          `json:"memo,omitempty"`
	Cause  runtime.Cause   `json:"cause"`
}

// No stream's name has a space.
func reservationKey(owner, name string) string { return owner + " " + name }

// Evolve implements [runtime.State].
func (s *State) Evolve(e events.Event, d events.Data) {
	switch d := d.(type) {
	case events.CreditsMoved:
		s.post(d, runtime.CausedBy(e))
		s.Memory.add(d.Operation, result{digest: d.Digest, amount: d.Amount, balance: s.Ledger.Members[d.Member]})
	case coreevent.CreditsRefused:
		s.Memory.add(d.Operation, result{digest: d.Digest, reason: d.Reason, balance: s.Ledger.Members[d.Member]})
	}
}

func (s *State) post(d events.CreditsMoved, cause runtime.Cause) {
	s.Ledger.Post(d.Entries)
	if d.Reservation == secretstake.Undone {
		delete(s.Secrets.Members, d.Member)
	} else if secretstake.Is(d) {
		s.Secrets.Post(d.Entries)
	}
	switch key := reservationKey(d.Owner, d.Reservation); d.Kind {
	case events.Reserve:
		if s.Reservations == nil {
			s.Reservations = map[string]reservation{}
		}
		s.Reservations[key] = reservation{Owner: d.Owner, Name: d.Reservation, Member: d.Member, Amount: d.Amount, Memo: d.Memo, Cause: cause}
	case events.Settle, events.Refund:
		delete(s.Reservations, key)
	}
}

// Unfinished refunds what a crash left reserved, and what was paid in secret.
func (s *State) Unfinished(finish func(string, runtime.Cause, events.Data)) {
	s.refunds(func(reservation) bool { return true }, finish)
	s.undoSecrets(finish)
}

// refunds calls finish with the refund of each chosen reservation. They need no
// operation ID: a reservation can end only once.
func (s *State) refunds(chosen func(reservation) bool, finish func(string, runtime.Cause, events.Data)) {
	for _, key := range slices.Sorted(maps.Keys(s.Reservations)) {
		if r := s.Reservations[key]; chosen(r) {
			refund := r.refund()
			refund.Memo = "interrupted"
			if r.Memo != "" {
				refund.Memo = r.Memo + ", interrupted"
			}
			r.Cause.By = events.BySystem
			finish(streamOf(refund), r.Cause, refund)
		}
	}
}

func (r reservation) refund() events.CreditsMoved {
	return events.CreditsMoved{
		Kind: events.Refund, Member: r.Member, Amount: r.Amount, Reservation: r.Name, Owner: r.Owner,
		Entries: between(reserved(r.Member), available(r.Member), r.Amount),
	}
}

var house events.Entry

func available(n bc.MemberNumber) events.Entry { return events.Entry{Member: n} }
func reserved(n bc.MemberNumber) events.Entry  { return events.Entry{Member: n, Reserved: true} }

// between returns the two entries that move amount from one account to another.
func between(from, to events.Entry, amount int64) []events.Entry {
	from.Amount, to.Amount = -amount, amount
	return []events.Entry{from, to}
}
