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
	Group  string          `arg:"group" help:"The game's name of a group, such as Hat." form:"slot"`
}

// A changer is the arguments of a command that changes one item.
type changer interface {
	change() (bc.MemberNumber, appearance.Change, error)
}

type addArgs struct {
	Member bc.MemberNumber `arg:"member"`
	Group  string          `arg:"group,optional" help:"It may be left out if only one group has an item of that name." form:"slot"`
	Item   string          `arg:"item" help:"The game's name for it, such as Beret1."`
	Colors []color         `arg:"color,option,commas" also:"colour" usage:"<#rrggbb>[,…]" help:"One for the whole item, or one for each layer."`
	Looks  variant         `arg:",inline"`
}

type removeArgs struct {
	Slot slot   `arg:",inline"`
	Item string `arg:"item,optional" usage:"-" help:"If it is given, any other item stays on."`
}

type recolorArgs struct {
	Slot   slot     `arg:",inline"`
	Colors []string `arg:"color,commas" usage:"<#rrggbb>[,…]" help:"One for the whole item, or one for each layer."`
}

type configureArgs struct {
	Slot  slot    `arg:",inline"`
	Looks variant `arg:",inline"`
}

func (a addArgs) change() (bc.MemberNumber, appearance.Change, error) {
	c := appearance.Change{Op: appearance.OpAdd, Group: a.Group, Asset: a.Item}
	for _, one := range a.Colors {
		c.Colors = append(c.Colors, string(one))
	}
	err := a.Looks.addTo(&c)
	return a.Member, c, err
}

func (a removeArgs) change() (bc.MemberNumber, appearance.Change, error) {
	return a.Slot.Member, appearance.Change{Op: appearance.OpRemove, Group: a.Slot.Group, Asset: a.Item}, nil
}

func (a recolorArgs) change() (bc.MemberNumber, appearance.Change, error) {
	return a.Slot.Member, appearance.Change{Op: appearance.OpRecolor, Group: a.Slot.Group, Colors: a.Colors}, nil
}

func (a configureArgs) change() (bc.MemberNumber, appearance.Change, error) {
	c := appearance.Change{Op: appearance.OpConfigure, Group: a.Slot.Group}
	err := a.Looks.addTo(&c)
	return a.Slot.Member, c, err
}

func (a addArgs) CheckStep(in feature.Definitions) error       { return inCatalog(in, a) }
func (a removeArgs) CheckStep(in feature.Definitions) error    { return inCatalog(in, a) }
func (a recolorArgs) CheckStep(in feature.Definitions) error   { return inCatalog(in, a) }
func (a configureArgs) CheckStep(in feature.Definitions) error { return inCatalog(in, a) }

// inCatalog refuses a change that names a group, an item or an option that the game lacks.
func inCatalog(in feature.Definitions, args changer) error {
	_, c, err := args.change()
	if err != nil {
		return err
	}
	if _, check := in.Assets().Resolve(c); !check.OK() {
		return refusal(check)
	}
	return nil
}

func changeItem[A changer](told notices) func(feature.Context, feature.Caller, A, func(changed, error)) error {
	return func(ctx feature.Context, by feature.Caller, args A, done func(changed, error)) error {
		n, c, err := args.change()
		if err != nil {
			return err
		}
		return told.change(ctx, by, n, c, done)
	}
}

// lock quotes no argument that it has not recognised, since a misplaced one may be the secret.
func (told notices) lock(ctx feature.Context, by feature.Caller, args struct {
	Slot           slot   `arg:",inline"`
	Lock           string `arg:"lock" help:"Such as TimerPadlock."`
	Time           timer  `arg:"time,option" also:"timer" form:"duration" help:"How long the lock holds."`
	RemoveOnExpiry bool   `arg:"remove-on-expiry,flag" help:"Take the item off when the time is up."`
	Password       string `arg:"password,option" also:"combination" usage:"<secret>" form:"secret" help:"For a lock that takes a password or a combination."`
}, done func(changed, error)) error {
	facts := ctx.Definitions().Assets()
	group, err := facts.Group(args.Slot.Group)
	if err != nil {
		return refusal(appearance.NewCheck(appearance.Unsupported, appearance.ReasonNoAsset, "the game has no such group"))
	}
	c := appearance.Change{Op: appearance.OpLock, Group: group.Name, Lock: &appearance.Lock{Type: args.Lock}}
	if _, check := facts.Resolve(c); !check.OK() {
		locks := strings.ReplaceAll(strings.Join(appearance.LockTypes(), ", "), "Padlock", "")
		return refusal(appearance.NewCheck(appearance.Unsupported, check.Reason, "the locks are %s", locks))
	}
	c.Lock.Seconds, c.Lock.RemoveItem, c.Lock.Secret = int(args.Time), args.RemoveOnExpiry, appearance.NewSecret(args.Password)
	if args.Password != "" && by.Overheard {
		ctx.Tell(by.Member, "Warning: others could read that secret. Next time, whisper it from beside me, or beep it if we are friends.")
	}
	return told.change(ctx, by, args.Slot.Member, c, done)
}

func refusal(c appearance.Check) error {
	return feature.Refuse(string(c.Status), "The check is %s [%s]: %s.", c.Status, c.Reason, c.Why())
}

func (told notices) change(ctx feature.Context, by feature.Caller, n bc.MemberNumber, c appearance.Change, done func(changed, error)) error {
	c, check := ctx.Definitions().Assets().Resolve(c)
	if !check.OK() {
		group, ok := ownGroup(ctx, n, c)
		if !ok || check.Reason != appearance.ReasonNoAsset {
			return refusal(check)
		}
		c = appearance.Change{Op: appearance.OpRemove, Group: group}
	}
	return told.dress(ctx, by, feature.Dressing{Member: n, Changes: []appearance.Change{c}}, func(pieces feature.Fittings) {
		done(changed{n, pieces[0]}, failure(by, pieces))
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
