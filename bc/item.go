package bc

import (
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/bc/internal/wire"
)

// maxItems bounds what item updates can add to one appearance. The game has
// about a hundred groups, but the server relays any name.
const maxItems = 256

// An Item is what a character wears in one group. Left unchanged, it encodes to
// the very bytes that it was decoded from.
type Item struct {
	Group string `bc:",required"`
	Name  string `bc:",omitempty"`
	// Color is one string, or an array with one for each layer.
	Color      json.RawMessage `bc:",omitempty"`
	Difficulty int             `bc:",omitempty"`
	Property   json.RawMessage `bc:",omitempty"`
	Craft      json.RawMessage `bc:",omitempty"`
	Raw        json.RawMessage
}

// Expression returns the expression that the item shows, or "" for its default.
func (i Item) Expression() string { return gjson.GetBytes(i.Property, "Expression").Str }

// Item returns what c wears in group, or false if that is empty.
func (c *Character) Item(group string) (Item, bool) {
	if i := c.slot(group); i >= 0 {
		return c.Appearance[i], true
	}
	return Item{}, false
}

// Expression returns what a group such as "Eyes" shows, or "" for its default.
func (c *Character) Expression(group string) string {
	item, _ := c.Item(group)
	return item.Expression()
}

func (c *Character) slot(group string) int {
	return slices.IndexFunc(c.Appearance, func(i Item) bool { return i.Group == group })
}

// wear puts item on, or empties its group if it has no name. It leaves the old
// list alone, which earlier rooms share.
func (c *Character) wear(item Item) {
	i, worn := c.slot(item.Group), slices.Clone(c.Appearance)
	switch {
	case i >= 0 && item.Name == "":
		worn = slices.Delete(worn, i, i+1)
	case i >= 0:
		worn[i] = item
	case item.Name != "" && len(worn) < maxItems:
		worn = append(worn, item)
	}
	c.Appearance = worn
}

// express sets a group's expression. As in a client, an empty group has none.
func (c *Character) express(group, name string) {
	item, ok := c.Item(group)
	if !ok || item.Expression() == name {
		return
	}
	property := struct {
		Expression string `bc:",omitempty"`
		Raw        json.RawMessage
	}{name, wire.Without(item.Property, "Expression")}
	item.Property, _ = wire.Encode(property) // a string always encodes
	c.wear(item)
}
