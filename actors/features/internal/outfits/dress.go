package outfits

import (
	"cmp"
	"maps"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
)

// quietTime is how long after a change the next, by the same caller, counts as a repeat.
const quietTime = time.Minute

// notices holds when each caller last had a wearer's outfit changed.
type notices map[notice]time.Time

type notice struct {
	wearer bc.MemberNumber
	by     string
}

// dress starts an admin's order, and tells the wearer who had their outfit changed.
func (told notices) dress(ctx feature.Context, by feature.Caller, d feature.Dressing, then func(feature.Fittings)) error {
	d.Requester = by.Member
	_, err := ctx.Dress(d, func(pieces feature.Fittings) {
		then(pieces)
		if pieces.Changed() && d.Member != by.Member && !ctx.Ours(d.Member) && told.add(notice{d.Member, by.By}, ctx.Now()) {
			ctx.Tell(d.Member, "%s had me change your outfit. /bot outfit release takes off what I put on.", by)
		}
	})
	return err
}

// add notes a change, and reports whether it is no repeat.
func (told notices) add(n notice, now time.Time) bool {
	maps.DeleteFunc(told, func(_ notice, at time.Time) bool { return now.Sub(at).Abs() >= quietTime })
	_, repeat := told[n]
	told[n] = now
	return !repeat
}

// failure returns an error for a rule or a game, unless every piece is done. Other callers read the result.
func failure(by feature.Caller, pieces feature.Fittings) error {
	if failed := pieces.Failed(); len(failed) > 0 && by.Automated() {
		return feature.Refuse(cmp.Or(failed[0].Reason, string(failed[0].Fate)), "%s", failed[0].Text())
	}
	return nil
}
