package coreevent

import (
	"fmt"
	"strconv"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/phrase"
)

// WalletStream holds the operations on one member's credits, town-wide.
func WalletStream(n bc.MemberNumber) string { return "wallet/" + strconv.Itoa(int(n)) }

// CreditsRefused records an operation that moved nothing, so that repeating it
// gives the same answer.
type CreditsRefused struct {
	Operation string          `json:"operation"`
	Digest    string          `json:"digest"`
	Kind      events.MoveKind `json:"kind"`
	Member    bc.MemberNumber `json:"member"`
	Amount    int64           `json:"amount"`
	Memo      string          `json:"memo,omitempty"`
	// Reason is a short code, such as "insufficient".
	Reason string `json:"reason"`
}

func (CreditsRefused) EventType() string { return "wallet.refused" }

func (e CreditsRefused) Describe() string {
	return fmt.Sprintf("Refused to %s %s of %s: %s.", e.Kind, phrase.Count(int(e.Amount), "credit"), e.Member, phrase.Words(e.Reason))
}
