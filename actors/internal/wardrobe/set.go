package wardrobe

import (
	"fmt"
	"math"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/appearance"
	"github.com/veratown-bot/veratown/internal/world/itemset"
)

// SetJob returns the job that applies s to member n. The journal gets the key,
// the revision and the number of each piece.
func SetJob(s itemset.Set, n bc.MemberNumber) Job {
	job := Job{Member: n, For: fmt.Sprintf("item set %s, revision %d", s.Key, s.Revision)}
	for _, p := range s.Pieces {
		c := appearance.Change{Op: appearance.OpAdd, Group: p.Group, Asset: p.Asset, Colors: p.Colors, Options: p.Options}
		if p.Remove {
			c.Op = appearance.OpRemove
		}
		if p.Lock != "" {
			c.Lock = &appearance.Lock{Type: p.Lock, Seconds: int(math.Ceil(p.Duration().Seconds())), RemoveItem: p.RemoveOnExpiry}
		}
		job.Pieces = append(job.Pieces, Piece{Change: c})
	}
	return job
}
