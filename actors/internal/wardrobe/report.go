package wardrobe

import (
	"errors"
	"fmt"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/member"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

// A Fate is what became of one piece.
type Fate string

// The fates. Only after Changed and Unconfirmed may the outfit differ.
const (
	Changed     Fate = "changed"     // observed, and not taken back
	Already     Fate = "already"     // it held already, and nothing was sent
	Refused     Fate = "refused"     // nothing was sent
	Corrected   Fate = "corrected"   // observed, and then taken back
	Unconfirmed Fate = "unconfirmed" // it may have been sent, and no sync showed it
	Skipped     Fate = "skipped"     // the job had ended before its turn
)

// Reasons of a [Result], besides the verdict of a failed check ("unsatisfied",
// "unknown" or "unsupported") and those of package feature.
const (
	NoConsent    = "no_consent"
	ChangedSince = "changed_since" // the group is not as the piece expects
)

// A Result is the outcome of one piece.
type Result struct {
	Piece Piece
	Fate  Fate
	// Reason is a code and Text a sentence, unless the piece is [Result.Done].
	Reason, Text string

	// shutOut says that the member's permissions refused the account that was to write it.
	shutOut bool
}

// Done reports whether the member was left as the piece wants.
func (r Result) Done() bool { return r.Fate == Changed || r.Fate == Already }

// endsJob reports whether the reason holds for every later piece too.
func (r Result) endsJob() bool {
	switch r.Reason {
	case NoConsent, feature.Cancelled, feature.Disconnected, feature.TargetLeft, feature.Restarted, feature.Expired,
		feature.TimedOut, string(events.Unauthorized):
		return true
	}
	return false
}

// String tells the result in a line, for a reply.
func (r Result) String() string {
	what := r.Piece.String()
	switch r.Fate {
	case Changed:
		return "Done: " + what + "."
	case Already:
		return "Done [already_satisfied]: " + what + ". Nothing was sent."
	case Corrected:
		return "Taken back: " + what + ". " + r.Text
	case Unconfirmed:
		return fmt.Sprintf("Not confirmed [%s]: %s. %s", r.Reason, what, r.Text)
	case Skipped:
		return "Not tried: " + what + "."
	}
	return fmt.Sprintf("Refused [%s]: %s. %s", r.Reason, what, r.Text)
}

// A Report holds the result of each piece of a job, in order.
type Report []Result

// Done returns how many pieces are done.
func (r Report) Done() (n int) {
	for _, result := range r {
		if result.Done() {
			n++
		}
	}
	return n
}

// String counts the pieces that are done and, if some are not, tells every result.
func (r Report) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%d of %d done.", r.Done(), len(r))
	if r.Done() < len(r) {
		for i, result := range r {
			fmt.Fprintf(&b, "\n%d. %s", i+1, result)
		}
	}
	return b.String()
}

func refused(err error) Result {
	r := Result{Fate: Refused, Reason: feature.Unsendable, Text: "I could not build the change."}
	if refusal, ok := errors.AsType[*feature.Refusal](err); ok {
		r.Reason, r.Text = refusal.Reason, refusal.Text
	}
	return r
}

// resultOf reads the answer of the actor of member n, which is nil if none came.
func resultOf(n bc.MemberNumber, answer any) Result {
	c, answered := answer.(member.Changed)
	switch {
	case !answered:
		return Result{Fate: Unconfirmed, Reason: feature.Restarted, Text: "I had to restart, and it may have landed."}
	case c.Corrected:
		return Result{Fate: Corrected, Reason: string(Corrected), Text: fmt.Sprintf("%s's client did not keep it, and I won't repeat it.", n)}
	case c.Status == events.Observed:
		return Result{Fate: Changed}
	case c.Status == events.AlreadySatisfied:
		return Result{Fate: Already}
	case c.Sent:
		return Result{Fate: Unconfirmed, Reason: c.Reason, Text: "I sent it, and no sync showed it. It may have landed, and I won't repeat it."}
	case c.Err != nil:
		return refused(c.Err)
	}
	return Result{Fate: Refused, Reason: c.Reason, Text: "Nothing was sent."}
}
