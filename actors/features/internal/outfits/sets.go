package outfits

import (
	"fmt"
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/internal/typing"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/wardrobe"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/appearance"
	"github.com/veratown-bot/veratown/internal/command"
	"github.com/veratown-bot/veratown/internal/world/itemset"
)

const pageSize = 20

func key(args []string) (string, error) {
	if len(args) == 0 {
		return "", feature.Mistakef("The key is missing.")
	}
	if name, value := typing.Option(args[0]); name == "key" && value != "" {
		return value, nil
	}
	return args[0], nil
}

func (o *outfits) find(args []string) (itemset.Set, error) {
	k, err := key(args)
	if err != nil {
		return itemset.Set{}, err
	}
	return o.book.ByKey(k)
}

func (o *outfits) save(ctx feature.Context, call feature.Call) error {
	k, err := key(call.Args)
	if err != nil {
		return err
	}
	old, exists := o.book.Sets[k]
	if !exists && len(o.book.Sets) >= itemset.MaxSets {
		return feature.Refuse("too_many", "A room can have %d item sets. Remove one first.", itemset.MaxSets)
	}
	pieces, notes, err := o.capture(ctx.Room().Member(call.From).Character, call.Args[1:])
	if err != nil {
		return err
	}
	if len(pieces) == 0 {
		return feature.Refuse("nothing_worn", "You wear nothing that I can save.%s", notes)
	}
	set := itemset.Set{Key: k, Pieces: pieces}
	if err := set.Validate(); err != nil {
		return feature.Mistakef("I can't save that: %v.", err)
	}
	if old, _ = old.Open(ctx); old.Same(set) { // what stays sealed differs
		call.Reply("Item set " + old.Line() + ", is like that already." + notes)
		return nil
	}
	saved := o.book.Save(set, ctx)
	ctx.Record(saved)
	call.Reply(saved.Describe() + notes)
	return nil
}

// capture returns what c wears in the named groups, in their order, where an
// empty one becomes a piece that empties it. With no names it returns all
// clothes and items. The notes say what was left out, a line each.
func (o *outfits) capture(c *bc.Character, names []string) (pieces []itemset.Piece, notes string, err error) {
	facts := o.Wardrobe.Facts
	var groups []appearance.Group
	for _, name := range splitList(strings.Join(names, ",")) {
		g, err := facts.Group(name)
		if err != nil {
			return nil, "", feature.Mistakef("Bad group: %v.", err)
		}
		if !slices.Contains(groups, g) {
			groups = append(groups, g)
		}
	}
	if len(names) == 0 {
		all := facts.Groups()
		for _, kind := range []appearance.Kind{appearance.KindItem, appearance.KindClothing} {
			for _, g := range slices.Backward(all) {
				if _, worn := c.Item(g.Name); worn && g.Kind == kind {
					groups = append(groups, g)
				}
			}
		}
	}
	for _, g := range groups {
		item, worn := c.Item(g.Name)
		if !worn {
			pieces = append(pieces, itemset.Piece{Group: g.Name, Remove: true})
			continue
		}
		change, check := facts.Capture(item)
		if !check.OK() {
			notes += fmt.Sprintf("\nLeft out %s [%s]: %s.", g.Name, check.Status, check)
			continue
		}
		if change.Lock == nil && wardrobe.Locked(item) {
			notes += fmt.Sprintf("\nSaved %s without its lock.", g.Name)
		}
		pieces = append(pieces, wardrobe.SetPiece(change))
	}
	return pieces, notes, nil
}

func (o *outfits) apply(ctx feature.Context, call feature.Call) error {
	args := call.Args
	if len(args) == 2 && strings.HasPrefix(args[1], "@") {
		args = []string{args[1], args[0]}
	}
	n, err := command.Target(args)
	if err != nil {
		return err
	}
	set, err := o.find(args[1:])
	if err != nil {
		return err
	}
	if err := command.NoMore(args[2:]); err != nil {
		return err
	}
	if err := o.ready(ctx, n); err != nil {
		return err
	}
	job := wardrobe.SetJob(set, n)
	job.Requester = call.From
	call.Reply(fmt.Sprintf("Applying item set %s, to %s.", set.Line(), n))
	o.Wardrobe.Apply(ctx, job, func(r wardrobe.Report) {
		call.Reply(fmt.Sprintf("Item set %s, revision %d, on %s: %s", set.Key, set.Revision, n, r))
		o.notify(ctx, job, r)
	})
	return nil
}

func (o *outfits) list(_ feature.Context, call feature.Call) error {
	var lines []string
	for _, set := range o.book.All() {
		lines = append(lines, set.Line())
	}
	if len(lines) == 0 {
		call.Reply("There are no item sets yet. Dress up, and try !itemset save uniform")
		return nil
	}
	return command.ReplyPage(call, "Item sets", lines, pageSize, call.Args)
}

func (o *outfits) show(ctx feature.Context, call feature.Call) error {
	set, err := o.find(call.Args)
	if err != nil {
		return err
	}
	set, _ = set.Open(ctx) // a piece's line says if it stays sealed
	lines := make([]string, len(set.Pieces))
	for i, p := range set.Pieces {
		lines[i] = fmt.Sprintf("%d. %s", i+1, p.Line())
	}
	return command.ReplyPage(call, fmt.Sprintf("Item set %s, revision %d", set.Key, set.Revision), lines, pageSize, call.Args[1:])
}

func (o *outfits) remove(ctx feature.Context, call feature.Call) error {
	set, err := o.find(call.Args)
	if err != nil {
		return err
	}
	if err := command.NoMore(call.Args[1:]); err != nil {
		return err
	}
	ctx.Record(itemset.Removed{Key: set.Key})
	call.Reply("Removed item set " + set.Line() + ".")
	return nil
}
