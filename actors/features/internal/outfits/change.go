package outfits

import (
	"fmt"
	"math"
	"strings"

	"github.com/veratown-bot/veratown/internal/typing"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/wardrobe"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/appearance"
	"github.com/veratown-bot/veratown/internal/command"
)

func (o *outfits) change(op appearance.Op) func(feature.Context, feature.Call) error {
	return func(ctx feature.Context, call feature.Call) error {
		n, err := command.Target(call.Args)
		if err != nil {
			return err
		}
		c, err := parseChange(op, call.Args[1:])
		if err != nil {
			return err
		}
		return o.send(ctx, call, n, c)
	}
}

// parseChange reads the arguments after the member.
func parseChange(op appearance.Op, args []string) (appearance.Change, error) {
	c := appearance.Change{Op: op, Options: map[string]string{}, Text: map[string]string{}}
	var names []string
	for _, arg := range args {
		option, value := typing.Option(arg)
		setting, choice, isSetting := strings.Cut(arg, "=")
		into := c.Options
		switch labelled := strings.Contains(arg, ":") && !strings.Contains(option, "="); {
		case labelled && (option == "color" || option == "colour"):
			c.Colors = append(c.Colors, splitList(value)...)
			continue
		case labelled && strings.HasPrefix(option, "text"):
			into, setting, choice = c.Text, option, value
		case labelled:
			return c, feature.Mistakef("I did not expect %s.", typing.Quote(arg))
		case isSetting:
		case strings.HasPrefix(arg, "#") || op == appearance.OpRecolor && len(names) > 0:
			c.Colors = append(c.Colors, splitList(arg)...)
			continue
		default:
			names = append(names, arg)
			continue
		}
		if _, twice := into[setting]; twice {
			return c, feature.Mistakef("%s is given twice.", typing.Quote(setting))
		}
		into[setting] = choice
	}
	switch add := op == appearance.OpAdd; {
	case len(names) == 0 && add:
		return c, feature.Mistakef("The item is missing.")
	case len(names) == 0:
		return c, feature.Mistakef("The group, such as Hat, is missing.")
	case len(names) > 2:
		return c, command.NoMore(names[2:])
	case len(names) == 2:
		c.Group, c.Asset = names[0], names[1]
	case add:
		c.Asset = names[0]
	default:
		c.Group = names[0]
	}
	return c, nil
}

func splitList(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' })
}

// lock quotes no argument that it has not recognised, since a misplaced one may be the secret.
func (o *outfits) lock(ctx feature.Context, call feature.Call) error {
	n, err := command.Target(call.Args)
	if err != nil {
		return err
	}
	if len(call.Args) < 3 {
		return feature.Mistakef("Name the group and the lock.")
	}
	group, err := o.Wardrobe.Facts.Group(call.Args[1])
	if err != nil {
		return wardrobe.Refusal(appearance.Check{Status: appearance.Unsupported, Reason: appearance.ReasonNoAsset, Detail: "the game has no such group"})
	}
	l := &appearance.Lock{Type: call.Args[2]}
	c := appearance.Change{Op: appearance.OpLock, Group: group.Name, Lock: l}
	if _, check := o.Wardrobe.Facts.Resolve(c); !check.OK() {
		locks := strings.ReplaceAll(strings.Join(appearance.LockTypes(), ", "), "Padlock", "")
		return wardrobe.Refusal(appearance.Check{Status: appearance.Unsupported, Reason: check.Reason, Detail: "the locks are " + locks})
	}
	for _, arg := range call.Args[3:] {
		switch option, value := typing.Option(arg); {
		case (option == "time" || option == "timer") && l.Seconds == 0:
			if l.Seconds = seconds(value); l.Seconds == 0 {
				return feature.Refuse("bad_time", "A time is written like 90s, 5m, 1h30m or 2d.")
			}
		case option == "remove-on-expiry" && value == "":
			l.RemoveItem = true
		case (option == "password" || option == "combination") && l.Secret.Reveal() == "":
			l.Secret = appearance.NewSecret(value)
		default:
			return feature.Mistakef("I did not expect all that follows the lock.")
		}
	}
	if l.Secret.Reveal() != "" && (call.Channel == feature.ByChat || call.Channel == feature.ByEmote) {
		call.Reply("Warning: others could read that secret. Use /bot or a whisper.")
	}
	return o.send(ctx, call, n, c)
}

// seconds reads a time, and returns 0 unless it is above zero.
func seconds(text string) int {
	d, _ := typing.Duration(text) // 0 if it is none
	return int(math.Ceil(d.Seconds()))
}

func (o *outfits) send(ctx feature.Context, call feature.Call, n bc.MemberNumber, c appearance.Change) error {
	c, check := o.Wardrobe.Facts.Resolve(c)
	if !check.OK() {
		group, ok := o.ownGroup(ctx.Room(), n, c)
		if !ok || check.Reason != appearance.ReasonNoAsset {
			return wardrobe.Refusal(check)
		}
		c = appearance.Change{Op: appearance.OpRemove, Group: group}
	}
	if err := o.ready(ctx, n); err != nil {
		return err
	}
	job := wardrobe.Job{Member: n, Requester: call.From, Pieces: []wardrobe.Piece{{Change: c}}}
	o.Wardrobe.Apply(ctx, job, func(r wardrobe.Report) {
		call.Reply(fmt.Sprintf("%s: %s", n, r[0]))
		o.notify(ctx, job, r)
	})
	return nil
}

// ownGroup finds the group that c is to empty among those that one of our accounts
// wears. The catalog need not list it: a guest may have put on an item of a mod.
func (o *outfits) ownGroup(room *bc.Room, n bc.MemberNumber, c appearance.Change) (string, bool) {
	if m := room.Member(n); m != nil && o.Directory.Ours(n) && c.Op == appearance.OpRemove && c.Asset == "" {
		for _, item := range m.Character.Appearance {
			if strings.EqualFold(item.Group, c.Group) {
				return item.Group, true
			}
		}
	}
	return "", false
}

// notify tells a member who has changed their outfit.
func (o *outfits) notify(ctx feature.Context, job wardrobe.Job, report wardrobe.Report) {
	for _, r := range report {
		if r.Fate == wardrobe.Changed && job.Member != job.Requester && !o.Directory.Ours(job.Member) {
			ctx.Whisper(job.Member, fmt.Sprintf("%s had me change your outfit. /bot outfit release takes off what I put on.", job.Requester))
			return
		}
	}
}
