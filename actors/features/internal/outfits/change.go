package outfits

import (
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/appearance"
)

// changed is the result of a command that changes one item.
type changed struct {
	Member bc.MemberNumber `json:"member"`
	feature.Fitting
}

func (c changed) Text() feature.Text { return feature.Textf("%s: %s", c.Member, c.Fitting.Text()) }

// slot is the arguments that name what a member wears in one group.
type slot struct {
	Member bc.MemberNumber `arg:"member"`
	Group  string          `arg:"group" help:"The game's name of a group, such as Hat."`
}

func add(ctx feature.Context, by feature.Caller, args struct {
	Member bc.MemberNumber `arg:"member"`
	Group  string          `arg:"group,optional" help:"It may be left out if only one group has an item of that name."`
	Item   string          `arg:"item"`
	Colors []color         `arg:"color,option,commas" also:"colour" usage:"<#rrggbb>[,…]"`
	Looks  variant         `arg:",inline"`
}, done func(changed, error)) error {
	c := appearance.Change{Op: appearance.OpAdd, Group: args.Group, Asset: args.Item}
	for _, one := range args.Colors {
		c.Colors = append(c.Colors, string(one))
	}
	if err := args.Looks.addTo(&c); err != nil {
		return err
	}
	return change(ctx, by, args.Member, c, done)
}

func remove(ctx feature.Context, by feature.Caller, args struct {
	Slot slot   `arg:",inline"`
	Item string `arg:"item,optional" usage:"-" help:"If it is given, any other item stays on."`
}, done func(changed, error)) error {
	return change(ctx, by, args.Slot.Member, appearance.Change{Op: appearance.OpRemove, Group: args.Slot.Group, Asset: args.Item}, done)
}

func recolor(ctx feature.Context, by feature.Caller, args struct {
	Slot   slot     `arg:",inline"`
	Colors []string `arg:"color,commas" usage:"<#rrggbb>[,…]"`
}, done func(changed, error)) error {
	return change(ctx, by, args.Slot.Member, appearance.Change{Op: appearance.OpRecolor, Group: args.Slot.Group, Colors: args.Colors}, done)
}

func configure(ctx feature.Context, by feature.Caller, args struct {
	Slot  slot    `arg:",inline"`
	Looks variant `arg:",inline"`
}, done func(changed, error)) error {
	c := appearance.Change{Op: appearance.OpConfigure, Group: args.Slot.Group}
	if err := args.Looks.addTo(&c); err != nil {
		return err
	}
	return change(ctx, by, args.Slot.Member, c, done)
}

// lock quotes no argument that it has not recognised, since a misplaced one may be the secret.
func lock(ctx feature.Context, by feature.Caller, args struct {
	Slot           slot   `arg:",inline"`
	Lock           string `arg:"lock"`
	Time           timer  `arg:"time,option" also:"timer"`
	RemoveOnExpiry bool   `arg:"remove-on-expiry,flag"`
	Password       string `arg:"password,option" also:"combination" usage:"<secret>"`
}, done func(changed, error)) error {
	facts := ctx.Definitions().Assets()
	group, err := facts.Group(args.Slot.Group)
	if err != nil {
		return refusal(appearance.Check{Status: appearance.Unsupported, Reason: appearance.ReasonNoAsset, Detail: "the game has no such group"})
	}
	c := appearance.Change{Op: appearance.OpLock, Group: group.Name, Lock: &appearance.Lock{Type: args.Lock}}
	if _, check := facts.Resolve(c); !check.OK() {
		locks := strings.ReplaceAll(strings.Join(appearance.LockTypes(), ", "), "Padlock", "")
		return refusal(appearance.Check{Status: appearance.Unsupported, Reason: check.Reason, Detail: "the locks are " + locks})
	}
	c.Lock.Seconds, c.Lock.RemoveItem, c.Lock.Secret = int(args.Time), args.RemoveOnExpiry, appearance.NewSecret(args.Password)
	if args.Password != "" && by.Overheard {
		ctx.Whisper(by.Member, "Warning: others could read that secret. Use a whisper.")
	}
	return change(ctx, by, args.Slot.Member, c, done)
}

func refusal(c appearance.Check) error {
	return feature.Refuse(string(c.Status), "The check is %s [%s]: %s.", c.Status, c.Reason, c)
}

func change(ctx feature.Context, by feature.Caller, n bc.MemberNumber, c appearance.Change, done func(changed, error)) error {
	c, check := ctx.Definitions().Assets().Resolve(c)
	if !check.OK() {
		group, ok := ownGroup(ctx, n, c)
		if !ok || check.Reason != appearance.ReasonNoAsset {
			return refusal(check)
		}
		c = appearance.Change{Op: appearance.OpRemove, Group: group}
	}
	return dress(ctx, by, feature.Dressing{Member: n, Changes: []appearance.Change{c}}, func(pieces feature.Fittings) {
		done(changed{n, pieces[0]}, nil)
	})
}

// ownGroup finds the group that c is to empty among those that one of our accounts
// wears. The catalog need not list it: a guest may have put on an item of a mod.
func ownGroup(ctx feature.Context, n bc.MemberNumber, c appearance.Change) (string, bool) {
	if m := ctx.Room().Member(n); m != nil && ctx.Ours(n) && c.Op == appearance.OpRemove && c.Asset == "" {
		for _, item := range m.Character.Appearance {
			if strings.EqualFold(item.Group, c.Group) {
				return item.Group, true
			}
		}
	}
	return "", false
}
