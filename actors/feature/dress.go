package feature

import (
	"slices"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/appearance"
)

// A Dresser is the part of a [Context] that changes outfits, with their wearers' consent.
type Dresser interface {
	// Dress starts d, and later calls then, which may be nil, with what became of each piece.
	// An error says why it can't begin, such as [NoConsent], and then nothing is called.
	// Cancel withdraws a piece that is not yet written and skips the rest; then is still called.
	Dress(d Dressing, then func(Fittings)) (cancel func(), err error)
	// Release takes off member n what the bot has put on, and ends the dressings that
	// would put on more. It needs no consent.
	Release(n bc.MemberNumber, then func(Fittings))
	// Consent reports whether member n allows changes to their outfit, and whether the bot has
	// put on anything for Release to take off. The town's own accounts need not allow them.
	Consent(n bc.MemberNumber) (allows, dressed bool)
	// SetConsent records the choice of the member whose command is running, and panics if there
	// is none. A denial holds at once. If the log can't take it, the town itself tells the
	// member so, since no reply could leave. Then hears whether the choice is in the log.
	SetConsent(allow bool, then func(logged bool))
	// Borrow tells the town how to know which groups the feature has emptied as a Loan and
	// will fill again. A Release meanwhile doesn't forget that their items are the bot's.
	Borrow(keeps func(n bc.MemberNumber, group string) bool)
}

// NoConsent is the reason for leaving alone a member who has not said "!outfit allow".
const NoConsent = "no_consent"

// ChangedSince is the reason for leaving alone a group that someone has changed meanwhile.
const ChangedSince = "changed_since"

// A Dressing is a series of changes to one member's outfit. They are made in their order,
// except where the game needs another, four a second, and are reported 2 s after the last. A piece that
// fails is never repeated, and the next is tried unless the cause would stop that too.
type Dressing struct {
	Member bc.MemberNumber
	// ItemSet, if set, is the key of an item set whose pieces follow the Changes.
	ItemSet string
	// TakeOff, if set, is the key of an item set to take off, giving back what it replaced.
	// There are no such pieces if the bot has not put it on the member.
	TakeOff string
	Changes []appearance.Change
	// Requester, unless 0, must be an admin at each write.
	Requester bc.MemberNumber
	// Helper, if set, is the key of the helper that writes the pieces in place of the
	// room's bot, and whose permissions count. It must be in the room.
	Helper string
	// Loan, if set, says what things are taken off for, or given back after, such as "shower".
	// A loan leaves alone the record of what the bot has put on, and a Release doesn't end it.
	Loan string
	// Claimed says that the member has asked for a loan back. Changes that only restore
	// an item to an empty group then need no consent.
	Claimed bool
	// Before, if set, is called at each piece's turn with what its group holds, or an item
	// without a name. What it records is durable before the piece is sent, and the piece is
	// refused if the group has changed by then. An error refuses the piece too.
	Before func(worn bc.Item) error
}

// A Fate is what became of one piece.
type Fate string

// The fates. Only after Fitted and Unconfirmed may the outfit differ.
const (
	Fitted      Fate = "changed"     // observed, and not taken back
	Already     Fate = "already"     // it held already, and nothing was sent
	Unsent      Fate = "refused"     // it was refused, and nothing was sent
	Corrected   Fate = "corrected"   // observed, and then taken back
	Unconfirmed Fate = "unconfirmed" // it may have been sent, and no sync showed it
	Untried     Fate = "skipped"     // the dressing had ended before its turn
)

// A Fitting is the outcome of one piece.
type Fitting struct {
	// Piece names it, without colours, options, text or secrets.
	Piece string `json:"piece"`
	// Name is the same for a member to read, and Group is the group that it changes.
	Name  Text   `json:"-"`
	Group string `json:"-"`
	Fate  Fate   `json:"fate"`
	// Reason is a code and Why a sentence. Both are empty if the member was left as the piece wants.
	Reason string `json:"reason,omitempty"`
	Why    Text   `json:"-"`
}

// Text tells the outcome in a line.
func (f Fitting) Text() Text {
	name := f.Name
	if name.IsZero() {
		name = Textf("%s", f.Piece)
	}
	switch f.Fate {
	case Fitted:
		return Textf("Done: %s.", name)
	case Already:
		return Textf("Done [already_satisfied]: %s. Nothing was sent.", name)
	case Corrected:
		return Textf("Taken back: %s. %s", name, f.Why)
	case Unconfirmed:
		return Textf("Not confirmed [%s]: %s. %s", f.Reason, name, f.Why)
	case Untried:
		return Textf("Not tried: %s.", name)
	}
	return Textf("Refused [%s]: %s. %s", f.Reason, name, f.Why)
}

// Fittings are the outcomes of all pieces of a [Dressing], in the order in which they were made.
type Fittings []Fitting

// Failed returns those that are not done.
func (all Fittings) Failed() Fittings {
	return slices.DeleteFunc(slices.Clone(all), func(f Fitting) bool { return f.Fate == Fitted || f.Fate == Already })
}

// Changed reports whether any piece has changed the outfit.
func (all Fittings) Changed() bool {
	return slices.ContainsFunc(all, func(f Fitting) bool { return f.Fate == Fitted })
}

// Text counts the pieces that are done and, if some are not, tells every outcome.
func (all Fittings) Text() Text {
	failed := len(all.Failed())
	text := Textf("%d of %d done.", len(all)-failed, len(all))
	if failed > 0 {
		for i, f := range all {
			text = text.Add("\n%d. %s", i+1, f.Text())
		}
	}
	return text
}
