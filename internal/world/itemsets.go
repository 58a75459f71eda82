package world

import (
	"fmt"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/world/itemset"
)

// Item sets are compared and exported with their details in the clear, and saved
// with them sealed.
var itemSets = section[itemset.Set]{
	name: "itemsets", noun: "item set", limit: itemset.MaxSets,
	field: func(w *World) *[]itemset.Set { return &w.ItemSets },
	all: func(b Books) []itemset.Set {
		sets := b.itemSets.All()
		for i, s := range sets {
			sets[i], _ = s.Open(b.key) // Readable reports what stays sealed
		}
		return sets
	},
	key: func(s itemset.Set) string { return s.Key },
	tidy: func(s itemset.Set) itemset.Set {
		s.Revision = 0 // the log counts it
		return s
	},
	check:   func(s itemset.Set, _ Books) error { return s.Validate() },
	saved:   func(s itemset.Set, b Books) events.Data { return b.itemSets.Save(s, b.key) },
	removed: func(key string) events.Data { return itemset.Removed{Key: key} },
}

// Readable returns an error if an export of b would lack details that its key can't open.
func (b Books) Readable() error {
	for _, s := range b.itemSets.All() {
		if _, err := s.Open(b.key); err != nil {
			return fmt.Errorf("the text and crafted details of item set %s can't be read: %w", s.Key, err)
		}
	}
	return nil
}
