package wardrobe

import (
	"errors"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/member"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

// A result is the outcome of one piece.
type result struct {
	feature.Fitting
	piece Piece
	// shutOut says that the member's permissions refused the account that was to write it.
	shutOut bool
}

// endsJob reports whether the reason holds for every later piece too.
func (r result) endsJob() bool {
	switch r.Reason {
	case feature.NoConsent, feature.Cancelled, feature.Disconnected, feature.TargetLeft, feature.Restarted, feature.Expired,
		feature.TimedOut, string(events.Unauthorized):
		return true
	}
	return false
}

// tell hands then, which may be nil, the results as a feature sees them.
func tell(then func(feature.Fittings), results []result) {
	if then == nil {
		return
	}
	all := make(feature.Fittings, len(results))
	for i, r := range results {
		all[i] = r.Fitting
		all[i].Piece, all[i].Name, all[i].Group = r.piece.String(), r.piece.Text(), r.piece.Group
	}
	then(all)
}

func failure(fate feature.Fate, reason, format string, args ...any) feature.Fitting {
	return feature.Fitting{Fate: fate, Reason: reason, Why: feature.Textf(format, args...)}
}

func refused(err error) feature.Fitting {
	if refusal, ok := errors.AsType[*feature.Refusal](err); ok {
		return failure(feature.Unsent, refusal.Reason, "%v", refusal)
	}
	return failure(feature.Unsent, feature.Unsendable, "I could not build the change.")
}

// outcomeOf reads the answer of the actor of member n, which is nil if none came.
func outcomeOf(n bc.MemberNumber, answer any) feature.Fitting {
	c, answered := answer.(member.Changed)
	switch {
	case !answered:
		return failure(feature.Unconfirmed, feature.Restarted, "I had to restart, and it may have landed.")
	case c.Corrected:
		return failure(feature.Corrected, string(feature.Corrected), "%s's client did not keep it, and I won't repeat it.", n)
	case c.Status == events.Observed:
		return feature.Fitting{Fate: feature.Fitted}
	case c.Status == events.AlreadySatisfied:
		return feature.Fitting{Fate: feature.Already}
	case c.Sent:
		return failure(feature.Unconfirmed, c.Reason, "I sent it, and no sync showed it. It may have landed, and I won't repeat it.")
	case c.Err != nil:
		return refused(c.Err)
	}
	return failure(feature.Unsent, c.Reason, "Nothing was sent.")
}
