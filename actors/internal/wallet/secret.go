package wallet

import (
	"maps"
	"slices"

	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/secretstake"
)

// undoSecrets returns what members have paid in secret. Others were shown each
// balance without those moves, so this makes the shown balance the true one. To
// lower the shown one instead would give the member away. It must follow the refunds.
func (s *State) undoSecrets(finish func(string, runtime.Cause, events.Data)) {
	for _, n := range slices.Sorted(maps.Keys(s.Secrets.Members)) {
		secret, all := s.Secrets.Members[n], s.Ledger.Members[n]
		undo := events.CreditsMoved{Member: n, Reservation: secretstake.Undone, Memo: "the whisperer's messages are now free"}
		switch net := secret.Available + secret.Reserved; {
		case net < 0:
			undo.Kind, undo.Amount = events.Grant, -net
			undo.Entries = between(house, available(n), undo.Amount)
		case net > 0: // a stake came back after an admin had been shown it as forfeited
			undo.Kind, undo.Amount = events.Forfeit, min(net, all.Available+all.Reserved)
			undo.Entries = between(available(n), house, undo.Amount)
		default:
			continue
		}
		finish(streamOf(undo), runtime.Cause{}, undo)
	}
}
