// Package outfits lets members consent to outfit changes, and admins make them,
// one at a time or from an item set.
package outfits

import (
	"cmp"
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/typing"
)

// dressing is the traits of a command that changes an outfit. Rules and games may give
// one, since it does nothing without the wearer's consent.
const dressing = feature.Admin | feature.Scriptable

// New returns the feature. It is always on, so that no admin can take away a
// member's means to deny and to release.
func New() feature.Feature {
	return feature.Feature{
		Name:     "outfits",
		Summary:  "Changes to what members wear, with their consent.",
		AlwaysOn: true,
		Kinds:    []feature.Kind{kind},
		Commands: slices.Concat([]feature.Command{
			feature.DefineLater("outfit allow", "Let me change your outfit, in all my rooms.", allow, feature.Personal),
			feature.DefineLater("outfit deny", "Stop me from changing it, at once.", deny, feature.Personal, feature.Urgent),
			feature.DefineLater("outfit release", "Take off what I have put on you.", releases{}.start, feature.Personal),
			feature.Define("outfit status", "Show whether I may change your outfit.", status, feature.Personal, feature.ReadOnly),
			feature.DefineLater("outfit add", "Put an item on.", changeItem[addArgs], dressing),
			feature.DefineLater("outfit remove", "Take one off.", changeItem[removeArgs], dressing),
			feature.DefineLater("outfit recolor", "Colour it.", changeItem[recolorArgs], dressing),
			feature.DefineLater("outfit configure", "Set its options.", changeItem[configureArgs], dressing),
			feature.DefineLater("outfit lock", "Lock it.", lock, feature.Admin, feature.Secret),
			feature.Define("itemset save", "Save what you wear as an item set.", save, feature.Admin, feature.Personal),
			inEitherOrder(feature.DefineLater("itemset apply", "Put it on a member.", apply, dressing)),
			// It is not ReadOnly, because it opens the private details, which a read-only token may not see.
			feature.Define("itemset show", "Show its pieces.", show, feature.Admin),
		}, kind.Commands("list", "remove", "enable", "disable")),
	}
}

// remark takes whatever follows a command that has no arguments, so that "!outfit deny please" works.
type remark struct {
	Words string `arg:"remark,optional,rest" usage:"-"`
}

func allow(ctx feature.Context, _ feature.Caller, args remark, done func(feature.Text, error)) error {
	if args.Words != "" {
		return feature.Mistakef("Members allow changes only for themselves.")
	}
	ctx.SetConsent(true, func(logged bool) {
		if logged {
			done(feature.Textf("I may now change your outfit, in all my rooms. /bot outfit deny stops that, and /bot outfit release takes off what I put on."), nil)
		} else {
			done(feature.Text{}, feature.Refuse(feature.Restarted, "Something went wrong inside the bot, and I may not remember that. Say it again."))
		}
	})
	return nil
}

func deny(ctx feature.Context, by feature.Caller, _ remark, done func(feature.Text, error)) error {
	ctx.SetConsent(false, func(logged bool) {
		if logged {
			done(feature.Textf("I won't change your outfit, in any of my rooms.%s", releaseHint(ctx, by.Member)), nil)
		} else {
			done(feature.Text{}, nil) // the town has answered, ahead of the log
		}
	})
	return nil
}

func status(ctx feature.Context, by feature.Caller, _ struct{}) (feature.Text, error) {
	if allows, _ := ctx.Consent(by.Member); allows {
		return feature.Textf("I may change your outfit. /bot outfit deny stops me.%s", releaseHint(ctx, by.Member)), nil
	}
	return feature.Textf("I may not change your outfit. !outfit allow lets me.%s", releaseHint(ctx, by.Member)), nil
}

func releaseHint(ctx feature.Context, n bc.MemberNumber) string {
	if _, dressed := ctx.Consent(n); dressed {
		return " /bot outfit release takes off what I have put on."
	}
	return ""
}

// releases holds the members whose release is under way.
type releases map[bc.MemberNumber]bool

func (busy releases) start(ctx feature.Context, by feature.Caller, args remark, done func(feature.Text, error)) error {
	if strings.HasPrefix(typing.Fold(args.Words), "@") {
		return feature.Mistakef("Members release only themselves. An admin can use !outfit remove.")
	}
	if busy[by.Member] {
		return feature.Refuse("busy", "I am at it already. Each piece takes two seconds.")
	}
	busy[by.Member] = true
	ctx.Release(by.Member, func(pieces feature.Fittings) {
		delete(busy, by.Member)
		if len(pieces) == 0 {
			done(feature.Textf("You wear nothing that I put on."), nil)
		} else {
			done(feature.Textf("Release: %s", pieces.Text()), nil)
		}
	})
	return nil
}

// dress starts an admin's order, and tells the wearer who had their outfit changed.
func dress(ctx feature.Context, by feature.Caller, d feature.Dressing, then func(feature.Fittings)) error {
	d.Requester = by.Member
	_, err := ctx.Dress(d, func(pieces feature.Fittings) {
		then(pieces)
		if pieces.Changed() && d.Member != by.Member && !ctx.Ours(d.Member) {
			ctx.Tell(d.Member, "%s had me change your outfit. /bot outfit release takes off what I put on.", by)
		}
	})
	return err
}

// failure returns an error for a rule or a game, unless every piece is done. Other callers read the result.
func failure(by feature.Caller, pieces feature.Fittings) error {
	if failed := pieces.Failed(); len(failed) > 0 && by.Automated() {
		return feature.Refuse(cmp.Or(failed[0].Reason, string(failed[0].Fate)), "%s", failed[0].Text())
	}
	return nil
}
