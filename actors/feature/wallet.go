package feature

import (
	"strconv"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

// An Operation is one request to the town's wallet. Its moves and its events are
// committed together, or none of them is.
type Operation struct {
	// ID makes it happen only once: for 30 days, repeating it returns the first
	// result. See [OperationID]. If it is empty, the operation gets a fresh one.
	ID    string
	Moves []Move
	// Memo says what it is for. Members see it in their history.
	Memo string
	// Events are the feature's own, such as a game's result.
	Events []events.Data
}

// OperationID returns the ID of the operation called key that was due at a
// time, such as the start of a day. An ID carries its time so that the wallet can
// refuse one that it has forgotten.
func OperationID(due time.Time, key string) string {
	return strconv.FormatInt(due.UnixMilli(), 36) + "-" + key
}

// A Move is one change of balances. The functions below make them.
type Move struct {
	Kind           events.MoveKind
	Member, Target bc.MemberNumber
	Amount         int64
	Ceiling        int64
	// Reservation is a name of the feature's choosing, unique among its open ones.
	Reservation string
}

// Grant gives a member new credits. With a ceiling other than 0, it gives only as
// many as bring their available and reserved credits up to that.
func Grant(member bc.MemberNumber, amount, ceiling int64) Move {
	return Move{Kind: events.Grant, Member: member, Amount: amount, Ceiling: ceiling}
}

// Reserve sets some of a member's available credits aside, under a name.
func Reserve(name string, member bc.MemberNumber, amount int64) Move {
	return Move{Kind: events.Reserve, Member: member, Amount: amount, Reservation: name}
}

// Settle keeps what was reserved, and pays the member payout, which may be 0.
func Settle(name string, payout int64) Move {
	return Move{Kind: events.Settle, Amount: payout, Reservation: name}
}

// Refund returns what was reserved.
func Refund(name string) Move { return Move{Kind: events.Refund, Reservation: name} }

// Forfeit takes a member's available credits: at most limit, or all if that is 0.
func Forfeit(member bc.MemberNumber, limit int64) Move {
	return Move{Kind: events.Forfeit, Member: member, Amount: limit}
}

// Transfer moves available credits from one member to another.
func Transfer(from, to bc.MemberNumber, amount int64) Move {
	return Move{Kind: events.Transfer, Member: from, Target: to, Amount: amount}
}

// A Receipt is the result of an [Operation].
type Receipt struct {
	// Err is a [Refusal] if nothing moved, with one of the reasons below.
	Err error
	// Repeated is set if this is the result of an earlier operation with the same
	// ID. Nothing has happened this time, and no event was recorded.
	Repeated bool
	// Amount is what the first move moved, and Balance its member's right after it.
	// On a refusal, Balance is that of the member whose move was refused.
	Amount  int64
	Balance events.Balance
}

// The reasons for which the wallet refuses. It may also give [Restarted].
const (
	Insufficient   = "insufficient"    // the member has too few available credits
	AtCeiling      = "at_ceiling"      // the member already has the grant's ceiling
	Overflow       = "overflow"        // the town would hold more than [events.MaxCredits]
	BadReservation = "bad_reservation" // the name is not open, or is open already
	BadOperation   = "bad_operation"   // an amount, a member or the ID makes no sense
	StaleID        = "stale_id"        // the ID is over 30 days old
	ReusedID       = "reused_id"       // the ID was used with other arguments
)
