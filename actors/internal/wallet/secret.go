package wallet

import (
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/shell"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

// secretPrefix is stored in the log, so it never changes.
const secretPrefix = "secret:"

// Secret returns a name for a reservation of which only its member and the
// operator may learn. Its moves are real, but [Shown] leaves them out for good:
// a balance that caught up later would give the member away then.
func Secret(name string) string { return secretPrefix + name }

// IsSecret reports whether a move must be kept from all members but its own.
func IsSecret(m events.CreditsMoved) bool { return strings.HasPrefix(m.Reservation, secretPrefix) }

// Shown hands then the balances as other members may see them: of one member, or
// of all if that is 0. The only error is [ErrRestarted].
func Shown(sh *shell.Shell, wallet *shell.Ref, member bc.MemberNumber, then func(map[bc.MemberNumber]events.Balance, error)) {
	sh.Call(wallet, func(r shell.Reply) any { return Look{Member: member, shown: true, Reply: r} }, func(answer any) {
		if ledger, ok := answer.(events.Ledger); ok {
			then(ledger.Members, nil)
		} else {
			then(nil, ErrRestarted)
		}
	})
}

// shown returns a member's balance without their secret moves.
func (s *State) shown(n bc.MemberNumber) events.Balance {
	all, secret := s.Ledger.Members[n], s.Secrets.Members[n]
	return events.Balance{Available: max(0, all.Available-secret.Available), Reserved: all.Reserved - secret.Reserved}
}

// forfeited returns how much a forfeit of at most limit, or of all, takes from b.
func forfeited(b events.Balance, limit int64) int64 {
	if limit == 0 {
		return b.Available
	}
	return min(limit, b.Available)
}

// cover returns the secret move that must go before m, if m is a forfeit whose
// amount would give a secret away. The forfeit then takes what the member is
// shown to have, and the two together what they really have.
func (s *State) cover(m feature.Move) (cover events.CreditsMoved, needed bool) {
	if m.Kind != events.Forfeit {
		return cover, false
	}
	gap := forfeited(s.shown(m.Member), m.Amount) - forfeited(s.Ledger.Members[m.Member], m.Amount)
	cover = events.CreditsMoved{Member: m.Member, Reservation: Secret("forfeit"), Memo: "to keep a secret stake out of a forfeit"}
	if gap > 0 {
		cover.Kind, cover.Amount, cover.Entries = events.Grant, gap, between(house, available(m.Member), gap)
	} else {
		cover.Kind, cover.Amount, cover.Entries = events.Forfeit, -gap, between(available(m.Member), house, -gap)
	}
	return cover, gap != 0
}
