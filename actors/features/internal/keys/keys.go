// Package keys is the commands that give and take the game's map keys.
package keys

import (
	"errors"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

// New returns the feature.
func New() feature.Feature {
	commands := []feature.Command{
		feature.DefineLater("key give", "Give a member a map key.", give, feature.Admin|feature.Scriptable),
		feature.DefineLater("key take", "Take a map key from a member.", take, feature.Admin|feature.Scriptable),
	}
	for i := range commands {
		commands[i].Relevant = func(ctx feature.Context, _ feature.Caller) bool { return ctx.Room().HasMap() }
	}
	return feature.Feature{Name: "keys", Summary: "The map's bronze, silver and gold keys.", Commands: commands}
}

// metals names keys, as in "bronze,gold".
func metals(keys grid.Keys) (text feature.Text) {
	for i, name := range []feature.Text{feature.Textf("bronze"), feature.Textf("silver"), feature.Textf("gold")} {
		if keys&(grid.Bronze<<i) == 0 {
			continue
		}
		if !text.IsZero() {
			text = text.Add(",")
		}
		text = text.Add("%s", name)
	}
	return text
}

type arguments struct {
	Member bc.MemberNumber `arg:"member"`
	Key    grid.Keys       `arg:"key" help:"Bronze, silver or gold, or several with commas."`
}

// Check refuses a list of no keys.
func (a arguments) Check(feature.Definitions) error {
	if a.Key == 0 {
		return feature.Mistakef("Name a key: bronze, silver or gold.")
	}
	return nil
}

func give(ctx feature.Context, by feature.Caller, a arguments, done func(feature.Text, error)) error {
	lacked := a.Key
	if m := ctx.Room().Member(a.Member); m != nil {
		lacked &^= m.Keys
	}
	return change(ctx, a.Member, a.Key, 0, func(err error) {
		// A rule refunds its price if this fails, so a key that lands unreported must not stay.
		if refusal, ok := errors.AsType[*feature.Refusal](err); ok && refusal.Reason == feature.TimedOut && by.Automated() && lacked != 0 {
			ctx.ChangeKeys(a.Member, 0, lacked)
		}
		done(feature.Textf("%s has the %s key.", a.Member, metals(a.Key)), err)
	})
}

func take(ctx feature.Context, _ feature.Caller, a arguments, done func(feature.Text, error)) error {
	return change(ctx, a.Member, 0, a.Key, func(err error) { done(feature.Textf("%s has no %s key.", a.Member, metals(a.Key)), err) })
}

func change(ctx feature.Context, n bc.MemberNumber, grant, take grid.Keys, then func(error)) error {
	switch room := ctx.Room(); {
	case room == nil:
		return feature.Refuse(feature.Disconnected, "I am not in the room.")
	case !room.HasMap():
		return feature.Refuse("no_map", "This room has no map, and so no keys.")
	case !room.IsAdmin(room.Self):
		return feature.Refuse("unauthorized", "I am not a room admin, so clients ignore my keys. Promote me, %s, first.", room.Self)
	case room.Member(n) == nil:
		return feature.Refuse(feature.TargetLeft, "%s is not in this room.", n)
	case ctx.Ours(n):
		return feature.Refuse("bad_target", "%s is one of the town's own accounts, which hold no keys.", n)
	}
	ctx.ChangeKeysThen(n, grant, take, func(o feature.Outcome) {
		if o.Reason == feature.TimedOut {
			then(feature.Refuse(o.Reason, "%s did not confirm the change of keys, which may still take effect. Most likely they are not in map view.", n))
		} else {
			then(o.Failure())
		}
	})
	return nil
}
