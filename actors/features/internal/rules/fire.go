package rules

import (
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
)

// entered fires a location's rules in the order of their keys. A rule that does
// not fire leaves no event, since that would tell a fact about the member.
func (r *rules) entered(ctx feature.Context, e world.Entered) {
	if !e.Arrival() {
		return
	}
	var due []rule
	for def := range feature.All[rule](ctx.Definitions()) {
		if !def.Disabled && def.Location == e.Location && r.state.Cooldowns.Left(def.Key, e.Member, ctx.Now()) == 0 {
			due = append(due, def)
		}
	}
	credits := slices.ContainsFunc(due, func(def rule) bool { return def.If.NeedsCredits() })
	world.Examine(ctx, e.Member, credits, func(s world.Subject) {
		for _, def := range due {
			if s.Room.Member(e.Member) != nil && def.If.Decide(s) == world.Yes {
				cause := ctx.Record(Fired{Rule: def.Key, Member: e.Member, At: ctx.Now().UTC()})
				ctx.Under(cause, func() { r.fire(ctx, def, e.Member) })
			}
		}
	})
}

func (r *rules) fire(ctx feature.Context, def rule, n bc.MemberNumber) {
	ctx.Whisper(n, string(def.Whisper))
	if def.Grant|def.Take != 0 {
		ctx.ChangeKeys(n, def.Grant, def.Take)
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
	if allows, _ := ctx.Consent(f.member); !allows || r.dressing[f] {
		return
	}
	r.dressing[f] = true
	_, err := ctx.Dress(feature.Dressing{Member: f.member, ItemSet: f.set}, func(pieces feature.Fittings) {
		delete(r.dressing, f)
		if allows, _ := ctx.Consent(f.member); allows && len(pieces.Failed()) > 0 && ctx.Room().Member(f.member) != nil {
			ctx.Tell(f.member, "Item set %s: %s", f.set, pieces.Text())
		}
	})
	if err != nil {
		ctx.Logger().Warn("a rule can't apply its item set", "itemset", f.set, "error", err)
		delete(r.dressing, f)
	}
}
