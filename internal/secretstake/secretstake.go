// Package secretstake recognises the moves by which earlier versions took the
// price of the whisperer's message. Each names an author, so only that member and
// the operator may see it. The wallet undoes them all at the next start.
package secretstake

import (
	"path"
	"strings"

	"github.com/veratown-bot/veratown/events"
)

// These are stored in the log as a move's Reservation, so they never change.
const (
	prefix = "secret:"
	// Undone marks the move that brings the sum of a member's secret moves to zero.
	Undone = prefix + "undone"
)

// Is reports whether m is such a move, or the one that undoes them. A feature
// from outside may name its reservations as it likes, so none of its moves is.
func Is(m events.CreditsMoved) bool {
	return strings.HasPrefix(m.Reservation, prefix) && !strings.HasPrefix(path.Base(m.Owner), "x-")
}
