// Package outfits lets members consent to outfit changes, and admins make them,
// one at a time or from an item set.
package outfits

import (
	"fmt"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/actors/internal/person"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/actors/internal/wardrobe"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/appearance"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/command"
	"github.com/veratown-bot/veratown/internal/world/itemset"
)

type outfits struct {
	*host.Services
	book *itemset.Book
	// releasing holds the members whose release is under way.
	releasing map[bc.MemberNumber]bool
}

// New returns the feature. It is always on, so that no admin can take away a
// member's means to deny and to release.
func New(s *host.Services) feature.Feature {
	o := &outfits{Services: s, book: &itemset.Book{}, releasing: map[bc.MemberNumber]bool{}}
	const colors, settings = "<#rrggbb>[,…]", `[<setting>=<option>…] [text:"<text>"]`
	return feature.Feature{
		Name:     "outfits",
		Summary:  "Changes to what members wear, with their consent.",
		AlwaysOn: true,
		Events:   []events.Data{itemset.Saved{}, itemset.Removed{}},
		State:    o.book,
		Start: func(feature.Context) error {
			s.ItemSets = o.book
			return nil
		},
		Observe: func(ctx feature.Context, seen bc.Observation) { s.Wardrobe.Observe(ctx, seen) },
		Commands: []feature.Command{
			{Name: "outfit allow", Summary: "Let me change your outfit, in all my rooms.", Run: o.allow},
			{Name: "outfit deny", Summary: "Stop me from changing it, at once.", Urgent: true, Run: o.deny},
			{Name: "outfit release", Summary: "Take off what I have put on you.", Run: o.release},
			{Name: "outfit status", Summary: "Show whether I may change your outfit.", Run: o.status},
			{
				Name: "outfit add", Usage: "@<member> [<group>] <item> [color:" + colors + "] " + settings,
				Summary: "Put an item on.", Admin: true, Run: o.change(appearance.OpAdd),
			},
			{Name: "outfit remove", Usage: "@<member> <group>", Summary: "Take one off.", Admin: true, Run: o.change(appearance.OpRemove)},
			{Name: "outfit recolor", Usage: "@<member> <group> " + colors, Summary: "Colour it.", Admin: true, Run: o.change(appearance.OpRecolor)},
			{Name: "outfit configure", Usage: "@<member> <group> " + settings, Summary: "Set its options.", Admin: true, Run: o.change(appearance.OpConfigure)},
			{
				Name: "outfit lock", Usage: "@<member> <group> <lock> [time:<time>] [remove-on-expiry] [password:<secret>]",
				Summary: "Lock it.", Admin: true, Secret: true, Run: o.lock,
			},
			{Name: "itemset save", Usage: "<key> [<group>…]", Summary: "Save what you wear as an item set.", Admin: true, Run: o.save},
			{Name: "itemset apply", Usage: "@<member> <key>", Summary: "Put it on a member.", Admin: true, Run: o.apply},
			{Name: "itemset list", Usage: "[<page>]", Summary: "List the item sets.", Admin: true, Run: o.list},
			{Name: "itemset show", Usage: "<key> [<page>]", Summary: "Show its pieces.", Admin: true, Run: o.show},
			{Name: "itemset remove", Usage: "<key>", Summary: "Delete it.", Admin: true, Run: o.remove},
		},
	}
}

func (o *outfits) allow(ctx feature.Context, call feature.Call) error {
	if len(call.Args) > 0 {
		return feature.Mistakef("Members allow changes only for themselves.")
	}
	o.Wardrobe.People.Record(host.Shell(ctx), person.Allowed{Member: call.From}, func(ok bool) {
		if ok {
			call.Reply("I may now change your outfit, in all my rooms. /bot outfit deny stops that, and /bot outfit release takes off what I put on.")
		} else {
			call.Refuse(feature.Refuse(feature.Restarted, "Something went wrong inside the bot, and I may not remember that. Say it again."))
		}
	})
	return nil
}

// deny ignores its arguments: "!outfit deny please" must work.
func (o *outfits) deny(ctx feature.Context, call feature.Call) error {
	const denied = "I won't change your outfit, in any of my rooms."
	sh := host.Shell(ctx)
	answerAheadOfLog := func(outlook string) {
		for _, a := range runtime.Whispers(call.From, "I can't write my log just now, but "+denied+" "+outlook) {
			sh.DoThrough(runtime.Path{Safeguard: true}, a, nil)
		}
	}
	o.Wardrobe.People.Deny(sh, call.From, func(kept person.Storage) {
		switch {
		case kept == person.InMemory:
			answerAheadOfLog("I could not store that anywhere yet. If I restart, say it again: /bot outfit deny")
		case kept == person.InFile:
			answerAheadOfLog("That holds even if I restart.")
		case len(o.Wardrobe.People.Of(call.From).Marks) > 0:
			call.Reply(denied + " /bot outfit release takes off what I have put on.")
		default:
			call.Reply(denied)
		}
	})
	return nil
}

func (o *outfits) status(_ feature.Context, call feature.Call) error {
	if err := command.NoMore(call.Args); err != nil {
		return err
	}
	p := o.Wardrobe.People.Of(call.From)
	text := "I may not change your outfit. !outfit allow lets me."
	if p.Allows {
		text = "I may change your outfit. /bot outfit deny stops me."
	}
	if len(p.Marks) > 0 {
		text += " /bot outfit release takes off what I have put on."
	}
	call.Reply(text)
	return nil
}

func (o *outfits) release(ctx feature.Context, call feature.Call) error {
	if len(call.Args) > 0 && call.Args[0] != "" && call.Args[0][0] == '@' {
		return feature.Mistakef("Members release only themselves. An admin can use !outfit remove.")
	}
	if o.releasing[call.From] {
		return feature.Refuse("busy", "I am at it already. Each piece takes two seconds.")
	}
	o.releasing[call.From] = true
	o.Wardrobe.Release(ctx, call.From, func(r wardrobe.Report) {
		delete(o.releasing, call.From)
		if len(r) == 0 {
			call.Reply("You wear nothing that I put on.")
		} else {
			call.Reply(fmt.Sprintf("Release: %s", r))
		}
	})
	return nil
}

// ready refuses an order that can't begin, so that it is logged as a refused command.
func (o *outfits) ready(ctx feature.Context, n bc.MemberNumber) error {
	if ctx.Room().Member(n) == nil {
		return feature.Refuse(feature.TargetLeft, "%s is not in this room.", n)
	}
	return o.Wardrobe.Consent(n)
}
