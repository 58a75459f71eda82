package outfits

import (
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
)

// takenOff is the result of taking an item set off a member.
type takenOff struct {
	Member bc.MemberNumber  `json:"member"`
	Key    string           `json:"key"`
	Pieces feature.Fittings `json:"pieces"`
}

func (t takenOff) Text() feature.Text {
	if len(t.Pieces) == 0 {
		return feature.Textf("%s wears nothing that I put on from item set %s.", t.Member, t.Key)
	}
	return feature.Textf("Item set %s, off %s: %s", t.Key, t.Member, t.Pieces.Text())
}

func (told notices) takeOff(ctx feature.Context, by feature.Caller, args struct {
	Member bc.MemberNumber `arg:"member"`
	Set    world.ItemSet   `arg:"key"`
}, done func(takenOff, error)) error {
	return told.dress(ctx, by, feature.Dressing{Member: args.Member, TakeOff: args.Set.Key}, func(pieces feature.Fittings) {
		// To leave alone what the member has changed is the command's promise, and so fails no rule.
		owed := slices.DeleteFunc(slices.Clone(pieces), func(p feature.Fitting) bool { return p.Reason == feature.ChangedSince })
		done(takenOff{args.Member, args.Set.Key, pieces}, failure(by, owed))
	})
}

// onlyDeletes keeps "itemset remove" from deleting a set that was meant to come off a member.
func onlyDeletes(c feature.Command) feature.Command {
	run := c.Run
	c.Run = func(ctx feature.Context, call feature.Call) error {
		if slices.ContainsFunc(call.Args, func(word string) bool { return strings.HasPrefix(word, "@") }) ||
			len(call.Args) > 1 && !slices.ContainsFunc(call.Args[1:], func(word string) bool { return strings.Contains(word, ":") }) {
			return feature.Refuse("not_deleted", "Nothing was deleted. !itemset remove <key> deletes a set. To take one off a member, use !itemset takeoff @<member> <key>.")
		}
		return run(ctx, call)
	}
	return c
}
