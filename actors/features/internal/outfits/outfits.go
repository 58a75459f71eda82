// Package outfits lets members consent to outfit changes, and admins make them,
// one at a time or from an item set.
package outfits

import (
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
	told := notices{}
	return feature.Feature{
		Name:     "outfits",
		Summary:  "Changes to what members wear, with their consent.",
		AlwaysOn: true,
		Kinds:    []feature.Kind{kind},
		Commands: slices.Concat([]feature.Command{
			ifInUse(feature.DefineLater("outfit allow", "Let me change your outfit, in all my rooms.", allow, feature.Personal)),
			ifInUse(feature.DefineLater("outfit deny", "Stop me from changing it, at once.", deny, feature.Personal, feature.Urgent)),
			ifInUse(feature.DefineLater("outfit release", "Take off what I have put on you.", releases{}.start, feature.Personal)),
			ifInUse(feature.Define("outfit status", "Show whether I may change your outfit.", status, feature.Personal, feature.ReadOnly)),
			feature.DefineLater("outfit add", "Put an item on.", changeItem[addArgs](told), dressing),
			feature.DefineLater("outfit remove", "Take one off.", changeItem[removeArgs](told), dressing),
			feature.DefineLater("outfit recolor", "Colour it.", changeItem[recolorArgs](told), dressing),
			feature.DefineLater("outfit configure", "Set its options.", changeItem[configureArgs](told), dressing),
			feature.DefineLater("outfit lock", "Lock it.", told.lock, feature.Admin, feature.Secret),
			feature.Define("itemset save", "Save what you wear as an item set.", save, feature.Admin, feature.Personal),
			inEitherOrder(feature.DefineLater("itemset apply", "Put it on a member.", told.apply, dressing)),
			inEitherOrder(feature.DefineLater("itemset takeoff", "Take it off a member, and give back what it replaced.", told.takeOff, dressing)),
			// It is not ReadOnly, because it opens the private details, which a read-only token may not see.
			feature.Define("itemset show", "Show its pieces.", show, feature.Admin),
			onlyDeletes(kind.Commands("remove")[0]),
		}, codeCommands(), kind.Commands("list", "enable", "disable")),
	}
}

// ifInUse keeps c from the help of a guest whom nothing here would dress, and who has
// neither allowed that nor been dressed.
func ifInUse(c feature.Command) feature.Command {
	c.Relevant = func(ctx feature.Context, by feature.Caller) bool {
		for _, name := range []string{"itemset", "shower"} {
			for range ctx.Definitions().List(name) {
				return true
			}
		}
		allows, dressed := ctx.Consent(by.Member)
		return by.Admin || allows || dressed
	}
	return c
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
			done(withReleaseHint(ctx, by.Member, feature.Textf("I won't change your outfit, in any of my rooms.")), nil)
		} else {
			done(feature.Text{}, nil) // the town has answered, ahead of the log
		}
	})
	return nil
}

func status(ctx feature.Context, by feature.Caller, _ struct{}) (feature.Text, error) {
	if allows, _ := ctx.Consent(by.Member); allows {
		return withReleaseHint(ctx, by.Member, feature.Textf("I may change your outfit. /bot outfit deny stops me.")), nil
	}
	return withReleaseHint(ctx, by.Member, feature.Textf("I may not change your outfit. !outfit allow lets me.")), nil
}

func withReleaseHint(ctx feature.Context, n bc.MemberNumber, text feature.Text) feature.Text {
	if _, dressed := ctx.Consent(n); dressed {
		return text.Add(" /bot outfit release takes off what I have put on.")
	}
	return text
}

// releases holds the members whose release is under way.
type releases map[bc.MemberNumber]bool

func (busy releases) start(ctx feature.Context, by feature.Caller, args remark, done func(feature.Text, error)) error {
	if strings.HasPrefix(typing.Fold(args.Words), "@") {
		return feature.Mistakef("Members release only themselves. An admin can use !outfit remove.")
	}
	if busy[by.Member] {
		return feature.Refuse("busy", "I am at it already.")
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
