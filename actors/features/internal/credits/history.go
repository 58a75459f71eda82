package credits

import (
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/events"
)

// describeMove is the move's description, for a member.
func describeMove(e events.CreditsMoved) (text feature.Text) {
	switch amount := feature.Credits(e.Amount); {
	case e.Kind == events.Grant:
		text = feature.Textf("%s was granted %s", e.Member, amount)
	case e.Kind == events.Reserve:
		text = feature.Textf("%s set aside %s", e.Member, amount)
	case e.Kind == events.Settle && e.Payout > 0:
		text = feature.Textf("%s paid %s and got %d", e.Member, amount, e.Payout)
	case e.Kind == events.Settle:
		text = feature.Textf("%s paid %s", e.Member, amount)
	case e.Kind == events.Refund:
		text = feature.Textf("%s was refunded %s", e.Member, amount)
	case e.Kind == events.Forfeit:
		text = feature.Textf("%s forfeited %s", e.Member, amount)
	case e.Kind == events.Transfer:
		text = feature.Textf("%s gave %s to %s", e.Member, amount, e.Target)
	}
	if e.Memo != "" {
		text = text.Add(": %s", describeMemo(e.Memo))
	}
	return text.Add(".")
}

// describeMemo finds the text for a memo, which the log holds in English. One that no built-in
// feature writes stays as it is.
func describeMemo(memo string) feature.Text {
	if rest, found := strings.CutSuffix(memo, ", interrupted"); found {
		return feature.Textf("%s, interrupted", describeMemo(rest))
	}
	last := memo[strings.LastIndex(memo, " ")+1:]
	for _, known := range []feature.Text{
		feature.Textf("daily credits"), feature.Textf("hot seat answer"), feature.Textf("interrupted"),
		feature.Textf("roulette round %s", last), feature.Textf("blackjack round %s", last), feature.Textf("whisperer round %s", last),
		feature.Textf("travel to %s", last), feature.Textf("refund of travel to %s", last),
		feature.Textf("rule %s", last), feature.Textf("game %s", last), feature.Textf("by admin %s", last), feature.Textf("by %s", last),
	} {
		if known.String() == memo {
			return known
		}
	}
	return feature.Textf("%s", memo)
}
