package person

import (
	"slices"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

// maxSwaps bounds one member's swaps. The oldest make way.
const maxSwaps = 160

// A Trace is what an item set left in one group of a member's outfit.
type Trace struct {
	Set   string `json:"set"`
	Group string `json:"group"`
	// Asset and Look are as in a [Mark]. Without an Asset, the set emptied the group.
	Asset string `json:"asset,omitempty"`
	Look  string `json:"look"`
}

// A Swap is a trace, with what the group held before. A member has one for each trace.
type Swap struct {
	Trace
	// Was is the item that the set replaced, if any. Ours is set if the bot had put that on too.
	Was  *events.Sealed `json:"was,omitempty"`
	Ours bool           `json:"ours,omitempty"`
}

func without(swaps []Swap, t Trace) []Swap {
	return slices.DeleteFunc(slices.Clone(swaps), func(s Swap) bool { return s.Trace == t })
}

type (
	// Swapped keeps the item that an item set is about to replace. It comes before the change is sent, so
	// that no crash loses the item.
	Swapped struct {
		Member bc.MemberNumber `json:"member"`
		Swap
	}
	// Unswapped records that a replaced item is no longer owed. There is nothing more to undo of the swap.
	Unswapped struct {
		Member bc.MemberNumber `json:"member"`
		Trace
	}
)

func (Swapped) EventType() string   { return "outfit.swapped" }
func (Unswapped) EventType() string { return "outfit.unswapped" }

func (e Swapped) Describe() string {
	return "Kept what item set " + e.Set + " replaces in " + e.Group + " of " + e.Member.String() + "."
}

func (e Unswapped) Describe() string {
	return "Let go of what item set " + e.Set + " replaced in " + e.Group + " of " + e.Member.String() + "."
}
