package rules

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
)

// Rules are suspended when one comes round again in a chain of maxRounds. No chain passes maxChain.
const maxRounds, maxChain = 10, 50

// A link is the chain that has led to a rule's steps under one correlation.
type link struct {
	chain []string
	at    time.Time
}

// rounds returns the chain of what a run sets off.
func (u *run) rounds() []string { return append(slices.Clip(u.Chain), u.Rule) }

// noteChain lets a trigger with that cause, such as a step's teleport, find what has led to it.
func (r *rules) noteChain(ctx feature.Context, cause feature.Cause, chain []string) {
	if len(r.links) > 2*maxRuns {
		maps.DeleteFunc(r.links, func(_ [2]string, l link) bool { return ctx.Now().Sub(l.at) > 30*time.Second })
	}
	r.links[[2]string{cause.Correlation, cause.By}] = link{chain, ctx.Now()}
}

func (r *rules) chainOf(cause feature.Cause) []string {
	return r.links[[2]string{cause.Correlation, cause.By}].chain
}

// isRunaway reports whether a rule would make a chain too long. If so, it suspends the rules of the loop.
func (r *rules) isRunaway(ctx feature.Context, key string, chain []string) bool {
	first := slices.Index(chain, key)
	if len(chain) < maxRounds || first < 0 && len(chain) < maxChain {
		return false
	}
	loop := []string{key}
	if first >= 0 {
		loop = slices.Compact(slices.Sorted(slices.Values(chain[first:])))
	}
	// Disabling them ends runs, so it waits until the work at hand is done.
	ctx.After(0, func() { r.suspend(ctx, loop) })
	return true
}

func (r *rules) suspend(ctx feature.Context, keys []string) {
	var edits []feature.Edit
	for _, key := range keys {
		if def, err := feature.Get[rule](ctx.Definitions(), key); err == nil && !def.Disabled {
			def.Disabled = true
			edit := feature.Save(def)
			edit.InPart = true
			edits = append(edits, edit)
		}
	}
	if edits == nil {
		return
	}
	cause := ctx.Record(Suspended{Rules: keys})
	cause.By = "rule:" + keys[0]
	ctx.Under(cause, func() {
		if _, err := ctx.Change(edits...); err != nil {
			ctx.Logger().Error("rules that keep setting each other off could not be disabled", "rules", keys, "error", err)
		}
		feature.TellAdmins(ctx, "I have suspended these rules, which kept setting each other off: %s. Mend them, and then use %s.",
			strings.Join(keys, ", "), revival(ctx.Definitions(), keys[0]))
	})
}

// problems has one for each rule that is suspended.
func (r *rules) problems(ctx feature.Context) (all []feature.Problem) {
	for _, key := range slices.Sorted(maps.Keys(r.state.Suspended)) {
		how := feature.Textf("%s %s", "!rule enable", key)
		if _, isPart := world.GameOf(ctx.Definitions(), key); isPart {
			how = revival(ctx.Definitions(), key)
		}
		all = append(all, feature.Problem{
			Subject: feature.Textf("rule %s", key),
			Detail:  feature.Textf("It is suspended, as these rules kept setting each other off: %s.", strings.Join(r.state.Suspended[key], ", ")),
			Fix:     feature.Textf("Mend it and use %s, or remove it.", how),
		})
	}
	return all
}

// overLimit notes a trigger that a limit has kept from starting a run.
func (r *rules) overLimit(ctx feature.Context, key string, n bc.MemberNumber, why feature.Text) {
	r.miss(ctx, key, n, "%s", why)
	r.report(ctx, key, feature.Textf("a trigger was dropped, as %s", why))
}

// report tells the operator and the admins of what a limit has cost, at most once a minute.
func (r *rules) report(ctx feature.Context, key string, what feature.Text) {
	if r.reported {
		return
	}
	r.reported = true
	ctx.After(time.Minute, func() { r.reported = false })
	ctx.Logger().Warn("a rule has met a limit", "rule", key, "what", what.String())
	feature.TellAdmins(ctx, "Rule %s: %s. !rule why %s has more.", key, what, key)
}
