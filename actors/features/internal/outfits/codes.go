package outfits

import (
	"errors"
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc/appearance"
	"github.com/veratown-bot/veratown/internal/typing"
)

// A code must arrive in one message. This leaves room for the words before it.
const longestWhispered = 1900

func codeCommands() []feature.Command {
	return []feature.Command{
		// A code may hold a lock's password and a member's own words.
		feature.Define("itemset import", "Save an outfit code as an item set.", importCode, feature.Admin, feature.Secret),
		// It is not ReadOnly, for the same reason as "itemset show".
		feature.Define("itemset export", "Show an item set as an outfit code.", exportCode, feature.Admin),
	}
}

// converted is the result of an import, or with Code of an export.
type converted struct {
	Key      string   `json:"key"`
	Revision int      `json:"revision"`
	Code     string   `json:"code,omitempty"`
	LeftOut  []string `json:"left_out,omitempty"`
	text     feature.Text
}

func (c converted) Text() feature.Text { return c.text }

func resultOf(s world.ItemSet, title feature.Text, leftOut []feature.Text) converted {
	c := converted{Key: s.Key, Revision: s.Revision}
	for _, note := range leftOut {
		c.LeftOut = append(c.LeftOut, note.String())
	}
	c.text = feature.Lines(title, feature.Lines(leftOut...))
	return c
}

func importCode(ctx feature.Context, by feature.Caller, args struct {
	Key  string `arg:"key"`
	Code string `arg:"code,rest" help:"An outfit code, as players share them." form:"text"`
}) (converted, error) {
	if label, key := typing.Option(args.Key); label == "key" && key != "" {
		args.Key = key
	}
	if !typing.IsKey(args.Key) { // it is not repeated, since it may be the code
		return converted{}, feature.Refuse("bad_key", "Give the set's key before the code. A key is one word of up to 40 letters, digits, dots, dashes and underscores.")
	}
	if _, err := appearance.ReadCode(args.Code); errors.Is(err, appearance.ErrCodeCut) && by.Member != 0 {
		return converted{}, feature.Refuse("bad_code", "The code is cut short, as the game does to a long message. The operator can import it with: veratown itemset import %s FILE", args.Key)
	}
	old, _ := feature.Get[world.ItemSet](ctx.Definitions(), args.Key) // there may be none
	set, leftOut, err := world.ItemSet{Key: args.Key, Code: args.Code, Disabled: old.Disabled}.Expand(ctx.Definitions())
	if err != nil {
		return converted{}, err
	}
	stored, err := kind.Save(ctx, set, nil)
	if err != nil {
		return converted{}, err
	}
	return resultOf(stored.Definition.(world.ItemSet), stored.Text(), leftOut), nil
}

func exportCode(ctx feature.Context, by feature.Caller, args struct {
	Set world.ItemSet `arg:"key"`
}) (converted, error) {
	set := args.Set
	set.Pieces = slices.Clone(set.Pieces)
	for i, p := range set.Pieces {
		set.Pieces[i], _ = p.Open(ctx.Open) // AsCode refuses one that stays sealed
	}
	code, leftOut, err := set.AsCode(ctx.Definitions().Assets())
	if err != nil {
		return converted{}, err
	}
	if by.Member != 0 && len(code) > longestWhispered {
		return converted{}, feature.Refuse("too_large", "The code has %d characters, which is too long for one message. The operator can get it with: veratown itemset export %s", len(code), set.Key)
	}
	c := resultOf(set, feature.Textf("Item set %s as a code:\n%s", set.Key, code), leftOut)
	c.Code = code
	return c, nil
}
