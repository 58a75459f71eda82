package operate

import (
	"context"
	"slices"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/backstage"
	"github.com/veratown-bot/veratown/internal/world"
)

const (
	peerMap      = "the map"
	peerRevision = "imported"
	// chipsPerCommit is within the moves that the wallet takes at once.
	chipsPerCommit = 200
)

// PlanPeer returns what [ImportPeer] would, unless the wallet or the shelf of maps is full.
func (w Worlds) PlanPeer(room string, p world.Peer) world.Report {
	report := w.books(room).Adopt(room, p, w.past, noSeal{}).Report
	if p.Map != nil && w.past.Has(room, peerMap) {
		report.Note(peerMap, world.ErrImported)
	} else if p.Map != nil {
		report.Note(peerMap+", as revision "+peerRevision, nil)
	}
	for _, n := range w.past.Owed(p.Chips, &report) {
		report.Note(world.ChipsOf(n, p.Chips[n]), nil)
	}
	return report
}

// noSeal drops the secrets of a plan, which records nothing.
type noSeal struct{}

func (noSeal) Seal([]byte) events.Sealed          { return events.Sealed{} }
func (noSeal) Open(events.Sealed) ([]byte, error) { return nil, nil }

// ImportPeer adds p to a room, and its chips to the town's wallet, on behalf of by.
// The log remembers each thing in the commit that brings it, and none is brought
// twice, so after an error the cure is to call it again.
func ImportPeer(ctx context.Context, town *actors.Town, by, room string, p world.Peer) (world.Report, error) {
	t := backstage.Of(town)
	// The log is the only memory of imports. So they take turns, and none gives up
	// its turn while a write of its own is under way.
	t.Importing.Lock()
	defer t.Importing.Unlock()
	w, err := ReadWorlds(ctx, t.Log, t.Features...)
	if err != nil {
		return world.Report{}, err
	}
	ctx = context.WithoutCancel(ctx)

	mapErr := world.ErrImported
	if p.Map != nil && !w.past.Has(room, peerMap) {
		var m *grid.Map
		if m, mapErr = grid.ParseMapData(p.Map); mapErr == nil {
			_, mapErr = ImportMap(ctx, town, by, room, peerRevision, m, false) // a repeat stores nothing
		}
	}
	report, err := rework[world.Report](ctx, t, by, room, func(b world.Books) backstage.Decision {
		a := b.Adopt(room, p, w.past, t.Key)
		if mapErr == nil {
			a.Note(peerMap+", as revision "+peerRevision, nil)
			a.Marks = append(a.Marks, world.Imported{Room: room, What: peerMap})
		} else if p.Map != nil {
			a.Note(peerMap, mapErr)
		}
		return backstage.Decision{Events: a.Events, Elsewhere: map[string][]events.Data{world.PeerStream: a.Marks}, Result: a.Report}
	})
	if err != nil {
		return report, err
	}
	for members := range slices.Chunk(w.past.Owed(p.Chips, &report), chipsPerCommit) {
		if err := payChips(ctx, t, by, members, p.Chips, &report); err != nil {
			return report, err
		}
	}
	return report, nil
}

// payChips grants members their chips. If the wallet refuses, it tries them one by one.
func payChips(ctx context.Context, t *backstage.Stage, by string, members []bc.MemberNumber, chips map[bc.MemberNumber]int64, report *world.Report) error {
	op := feature.Operation{Memo: "chips from the previous bot"}
	for _, n := range members {
		op.Moves = append(op.Moves, feature.Grant(n, chips[n], 0))
		op.Events = append(op.Events, world.ChipsImported{Member: n, Amount: chips[n]})
	}
	receipt, err := t.Pay(ctx, by, world.PeerStream, op)
	for i := 0; i < len(members) && err == nil; i++ {
		if n := members[i]; receipt.Err == nil || len(members) == 1 {
			report.Note(world.ChipsOf(n, chips[n]), receipt.Err)
		} else {
			err = payChips(ctx, t, by, members[i:i+1], chips, report)
		}
	}
	return err
}
