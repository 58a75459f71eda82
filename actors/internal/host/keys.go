package host

import (
	"cmp"
	"maps"
	"slices"

	"github.com/veratown-bot/veratown/internal/command"
	"github.com/veratown-bot/veratown/internal/world/door"
	"github.com/veratown-bot/veratown/internal/world/group"
	"github.com/veratown-bot/veratown/internal/world/itemset"
	"github.com/veratown-bot/veratown/internal/world/place"
	"github.com/veratown-bot/veratown/internal/world/rule"
)

// keys returns the keys of the room's definitions that must be matched exactly.
func (s *Services) keys() command.Keys {
	return command.Keys{
		"location": slices.Collect(maps.Keys(cmp.Or(s.Places, &place.Book{}).Locations)),
		"door":     slices.Collect(maps.Keys(cmp.Or(s.Doors, &door.Book{}).Doors)),
		"group":    slices.Collect(maps.Keys(cmp.Or(s.Groups, &group.Book{}).Groups)),
		"itemset":  slices.Collect(maps.Keys(cmp.Or(s.ItemSets, &itemset.Book{}).Sets)),
		"rule":     slices.Collect(maps.Keys(cmp.Or(s.Rules, &rule.Book{}).Rules)),
	}
}
