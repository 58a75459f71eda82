package peer

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/peerlog"
)

// chipsPerCommit is within the moves that the wallet takes at once.
const chipsPerCommit = 200

// chips grants credits to the members whom no import has paid yet.
func (im *importer) chips(ctx context.Context, chips map[bc.MemberNumber]int64) error {
	var owed []bc.MemberNumber
	same := 0
	for _, n := range slices.Sorted(maps.Keys(chips)) {
		switch paid, ok := im.past.Chips[n]; {
		case !ok:
			owed = append(owed, n)
		case paid == chips[n]:
			same++
		default:
			im.note(chipsOf(n, chips[n]), fmt.Errorf("%d were imported before, and nobody is paid twice", paid))
		}
	}
	if same > 0 {
		im.note("chips", fmt.Errorf("imported before (members: %d)", same))
	}
	for members := range slices.Chunk(owed, chipsPerCommit) {
		if err := im.pay(ctx, members, chips); err != nil {
			return err
		}
	}
	return nil
}

// pay grants members their chips, and notes that in the same commit. If the wallet
// refuses, it tries them one by one.
func (im *importer) pay(ctx context.Context, members []bc.MemberNumber, chips map[bc.MemberNumber]int64) error {
	op := feature.Operation{Memo: "chips from the previous bot"}
	for _, n := range members {
		op.Moves = append(op.Moves, feature.Grant(n, chips[n], 0))
		op.Events = append(op.Events, peerlog.ChipsImported{Member: n, Amount: chips[n]})
	}
	receipt, err := im.town.Pay(ctx, events.ByCLI, op)
	for i := 0; i < len(members) && err == nil; i++ {
		if receipt.Err == nil || len(members) == 1 {
			im.note(chipsOf(members[i], chips[members[i]]), receipt.Err)
		} else {
			err = im.pay(ctx, members[i:i+1], chips)
		}
	}
	return err
}

func chipsOf(n bc.MemberNumber, amount int64) string {
	return fmt.Sprintf("%d chips of member %d", amount, int(n))
}
