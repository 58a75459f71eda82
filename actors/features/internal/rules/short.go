package rules

import (
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
)

// applyShortForm does what an entry rule's whisper, keys and item set ask for. They
// begin together, none waits for another, and the whisper has no placeholders.
func (r *rules) applyShortForm(ctx feature.Context, def rule, n bc.MemberNumber) {
	if def.Whisper != "" {
		ctx.Tell(n, "%s", feature.VariantsOf(string(def.Whisper), def.Whispers))
	}
	if def.Grant|def.Take != 0 {
		ctx.ChangeKeys(n, def.Grant, def.Take)
	}
	outcome := feature.Textf("done")
	if allows, _ := ctx.Consent(n); def.ItemSet != "" && !allows {
		outcome = feature.Textf("done but for the item set, since they have not said !outfit allow")
		r.askConsent(ctx, n)
	} else if def.ItemSet != "" {
		r.dress(ctx, fitting{def.ItemSet, n})
	}
	if !def.hasSteps() {
		r.ran(ctx, def.Key, note{Member: n, State: "done", text: outcome})
	}
}

// A fitting is one item set for one member.
type fitting struct {
	set    string
	member bc.MemberNumber
}

func (r *rules) dress(ctx feature.Context, f fitting) {
	if r.dressing[f] {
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

// askConsent tells a member how to allow outfit changes, but not twice in ten minutes.
func (r *rules) askConsent(ctx feature.Context, n bc.MemberNumber) {
	if r.asked[n] || ctx.Room().Member(n) == nil {
		return
	}
	r.asked[n] = true
	ctx.After(10*time.Minute, func() { delete(r.asked, n) })
	ctx.Tell(n, "Something here would change your outfit, and I do that only if you agree. To agree, say /bot outfit allow.")
}
