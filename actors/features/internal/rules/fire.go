package rules

import (
	"fmt"
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/actors/internal/member"
	"github.com/veratown-bot/veratown/actors/internal/wardrobe"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/world/condition"
	"github.com/veratown-bot/veratown/internal/world/place"
	"github.com/veratown-bot/veratown/internal/world/rule"
)

// crossed fires a location's rules in the order of their keys. A rule that does
// not fire leaves no event, since that would tell a fact about the member.
func (r *rules) crossed(ctx feature.Context, c place.Crossing) {
	if !c.Arrival() {
		return
	}
	due := slices.DeleteFunc(r.state.All(), func(def rule.Rule) bool {
		return def.Disabled || def.Location != c.Location || r.state.cooling(def.Key, c.Member, ctx.Now()) > 0
	})
	credits := slices.ContainsFunc(due, func(def rule.Rule) bool { return def.If.NeedsCredits() })
	r.Subject(ctx, c.Member, credits, func(s condition.Subject) {
		for _, def := range due {
			if s.Room.Member(c.Member) != nil && def.If.Decide(s) == condition.Yes {
				r.fire(ctx, def, c.Member)
			}
		}
	})
}

func (r *rules) fire(ctx feature.Context, def rule.Rule, n bc.MemberNumber) {
	sh := host.Shell(ctx)
	defer sh.SetCause(sh.Cause())
	sh.Begin(Fired{Rule: def.Key, Member: n, At: ctx.Now().UTC()})
	ctx.Whisper(n, def.Whisper)
	if def.Grant|def.Take != 0 {
		sh.Send(r.Room, member.KeyChange{Member: n, Grant: def.Grant, Take: def.Take})
	}
	if def.ItemSet != "" {
		r.dress(ctx, fitting{def.ItemSet, n})
	}
}

// A fitting is one item set for one member.
type fitting struct {
	set    string
	member bc.MemberNumber
}

// dress says nothing to a member who has not consented: they asked for nothing.
func (r *rules) dress(ctx feature.Context, f fitting) {
	set, err := r.ItemSets.ByKey(f.set)
	if err != nil {
		ctx.Logger().Warn("a rule names an item set that does not exist", "itemset", f.set)
		return
	}
	if r.dressing[f] || !r.Wardrobe.Allows(f.member) {
		return
	}
	r.dressing[f] = true
	r.Wardrobe.Apply(ctx, wardrobe.SetJob(set, f.member), func(report wardrobe.Report) {
		delete(r.dressing, f)
		if report.Done() < len(report) && r.Wardrobe.Allows(f.member) && ctx.Room().Member(f.member) != nil {
			ctx.Whisper(f.member, fmt.Sprintf("Item set %s: %s", f.set, report))
		}
	})
}
