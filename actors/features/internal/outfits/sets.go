package outfits

import (
	"slices"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/appearance"
	"github.com/veratown-bot/veratown/internal/typing"
)

const pageSize = 20

var kind = feature.Kind{
	Of: world.ItemSet{}, Section: "itemsets", Limit: 200, Noun: "item set",
	Title: "Item sets", About: "Clothes and items that are put on together.",
}

func save(ctx feature.Context, by feature.Caller, args struct {
	Key    string   `arg:"key"`
	Groups []string `arg:"groups,optional,commas" usage:"<group>…" help:"The slots to take it from."`
}) (feature.Text, error) {
	facts, wearer := ctx.Definitions().Assets(), ctx.Room().Member(by.Member).Character
	groups, err := groupsOf(facts, wearer, args.Groups)
	if err != nil {
		return feature.Text{}, err
	}
	pieces, notes := capture(facts, wearer, groups)
	if len(pieces) == 0 {
		return feature.Text{}, feature.Refuse("nothing_worn", "You wear nothing that I can save.%s", notes)
	}
	if label, key := typing.Option(args.Key); label == "key" && key != "" {
		args.Key = key
	}
	old, _ := feature.Get[world.ItemSet](ctx.Definitions(), args.Key) // there may be none
	stored, err := kind.Save(ctx, world.ItemSet{Key: args.Key, Pieces: pieces, Disabled: old.Disabled}, nil)
	if stored.Revision == old.Revision {
		return feature.Textf("Item set %s, is like that already.%s", old, notes), err
	}
	return feature.Textf("Saved item set %s.%s", stored.Definition, notes), err
}

// groupsOf returns the named groups in their order, or with no names those of all the
// clothes and items that c wears.
func groupsOf(facts *appearance.Facts, c *bc.Character, names []string) (groups []appearance.Group, err error) {
	for _, name := range names {
		g, err := facts.Group(name)
		if err != nil {
			return nil, feature.Mistakef("Bad group: %v.", err)
		}
		if !slices.Contains(groups, g) {
			groups = append(groups, g)
		}
	}
	if len(names) > 0 {
		return groups, nil
	}
	for _, kind := range []appearance.Kind{appearance.KindItem, appearance.KindClothing} {
		for _, g := range slices.Backward(facts.Groups()) {
			if _, worn := c.Item(g.Name); worn && g.Kind == kind {
				groups = append(groups, g)
			}
		}
	}
	return groups, nil
}

// capture returns what c wears in groups, where an empty one becomes a piece that
// empties it. The notes say what was left out, a line each.
func capture(facts *appearance.Facts, c *bc.Character, groups []appearance.Group) (pieces []world.Piece, notes feature.Text) {
	for _, g := range groups {
		item, worn := c.Item(g.Name)
		if !worn {
			pieces = append(pieces, world.Piece{Group: g.Name, Remove: true})
			continue
		}
		change, check := facts.Capture(item)
		if !check.OK() {
			notes = notes.Add("\nLeft out %s [%s]: %s.", g.Name, check.Status, check.Why())
			continue
		}
		if change.Lock == nil && gjson.GetBytes(item.Property, "LockedBy").Str != "" {
			notes = notes.Add("\nSaved %s without its lock.", g.Name)
		}
		pieces = append(pieces, world.PieceOf(change))
	}
	return pieces, notes
}

// applied is the result of putting an item set on a member.
type applied struct {
	Member   bc.MemberNumber  `json:"member"`
	Key      string           `json:"key"`
	Revision int              `json:"revision"`
	Pieces   feature.Fittings `json:"pieces"`
}

func (a applied) Text() feature.Text {
	return feature.Textf("Item set %s, revision %d, on %s: %s", a.Key, a.Revision, a.Member, a.Pieces.Text())
}

func (told notices) apply(ctx feature.Context, by feature.Caller, args struct {
	Member bc.MemberNumber `arg:"member"`
	Set    world.ItemSet   `arg:"key"`
}, done func(applied, error)) error {
	err := told.dress(ctx, by, feature.Dressing{Member: args.Member, ItemSet: args.Set.Key}, func(pieces feature.Fittings) {
		done(applied{args.Member, args.Set.Key, args.Set.Revision, pieces}, failure(by, pieces))
	})
	if err == nil && by.Member != 0 {
		ctx.Tell(by.Member, "Applying item set %s, to %s.", args.Set, args.Member)
	}
	return err
}

// shown is an item set with its details in the clear, as far as the town's key opens them.
type shown struct {
	Definition world.ItemSet `json:"definition"`
	Revision   int           `json:"revision"`
	text       feature.Text
}

func (s shown) Text() feature.Text { return s.text }

func show(ctx feature.Context, _ feature.Caller, args struct {
	Set world.ItemSet `arg:"key"`
	feature.Page
}) (shown, error) {
	set := args.Set
	set.Pieces = slices.Clone(set.Pieces)
	lines := make([]feature.Text, len(set.Pieces))
	for i, p := range set.Pieces {
		set.Pieces[i], _ = p.Open(ctx.Open) // a piece's line says if it stays sealed
		lines[i] = feature.Textf("%d. %s", i+1, set.Pieces[i])
	}
	text, err := args.Of(feature.Textf("Item set %s", set), lines, pageSize, feature.Text{})
	return shown{set, set.Revision, text.Add("%s", feature.Warnings(ctx.Definitions(), args.Set))}, err
}
