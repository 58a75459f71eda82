package wardrobe

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/appearance"
	"github.com/veratown-bot/veratown/internal/world/itemset"
)

// priorityKey is the key of an item's Property that holds its drawing priority.
const priorityKey = "OverridePriority"

var errUnreadable = feature.Refuse("unreadable", "Its text and crafted details are sealed with a town key that I don't have.")

// SetJob returns the job that applies s to member n. The journal gets the key,
// the revision and the number of each piece.
func SetJob(s itemset.Set, n bc.MemberNumber) Job {
	job := Job{Member: n, For: fmt.Sprintf("item set %s, revision %d", s.Key, s.Revision)}
	for _, p := range s.Pieces {
		job.Pieces = append(job.Pieces, Piece{Change: changeOf(p), stored: &p})
	}
	return job
}

// unseal gives a piece of an item set the details that are stored sealed.
func (p *Piece) unseal(key itemset.Sealer) error {
	if p.stored == nil {
		return nil
	}
	open, err := p.stored.Open(key)
	if err != nil {
		return errUnreadable
	}
	p.Change = changeOf(open)
	return nil
}

func changeOf(p itemset.Piece) appearance.Change {
	c := appearance.Change{
		Op: appearance.OpAdd, Group: p.Group, Asset: p.Asset, Colors: p.Colors, Options: p.Options,
		Text: p.Text, Property: map[string]any{},
	}
	if p.Remove {
		c.Op = appearance.OpRemove
	}
	if p.Lock != "" {
		c.Lock = &appearance.Lock{Type: p.Lock, Seconds: int(math.Ceil(p.Duration().Seconds())), RemoveItem: p.RemoveOnExpiry}
	}
	if len(p.Craft) > 0 {
		c.Craft, _ = json.Marshal(p.Craft) // it was read from JSON
	}
	maps.Copy(c.Property, p.Properties)
	if p.Priority != nil {
		c.Property[priorityKey] = p.Priority
	}
	return c
}

// SetPiece returns the piece of an item set for a change that
// [appearance.Facts.Capture] made.
func SetPiece(c appearance.Change) itemset.Piece {
	p := itemset.Piece{Group: c.Group, Asset: c.Asset, Colors: c.Colors, Options: c.Options}
	p.Text, p.Properties = c.Text, maps.Clone(c.Property)
	_ = json.Unmarshal(c.Craft, &p.Craft) // an item that is not crafted has none
	if c.Lock != nil {
		p.Lock = c.Lock.Type
	}
	if priority := c.Property[priorityKey]; itemset.IsPriority(priority) {
		p.Priority = priority
		delete(p.Properties, priorityKey)
	}
	return p
}
