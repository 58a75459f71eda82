package unstable

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/backstage"
	"github.com/veratown-bot/veratown/actors/internal/builtin"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/actors/internal/place"
	"github.com/veratown-bot/veratown/actors/internal/scribe"
	"github.com/veratown-bot/veratown/actors/internal/shell"
	"github.com/veratown-bot/veratown/actors/internal/wallet"
	"github.com/veratown-bot/veratown/actors/internal/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

type (
	// A World is a room's definitions, without their secrets. A nil section says
	// nothing; an empty one says that there are none.
	World = world.World
	// A WorldDiff holds the changes that a World makes, or else the problems with it.
	WorldDiff = world.Diff

	// A Peer is the data of a town that the ropeybot fork ran.
	Peer = world.Peer
	// A PeerLocation is one of its locations or regions.
	PeerLocation = place.Location
	// A PeerDoor is one of its doors, with its codes in the clear.
	PeerDoor = world.PeerDoor
	// A PeerReport says what an import brings over, and what it skips and why.
	PeerReport = world.Report
)

const (
	peerMap      = "the map"
	peerRevision = "imported"
	// chipsPerCommit is within the moves that the wallet takes at once.
	chipsPerCommit = 200
)

// Worlds are the definitions of a log's rooms, as they were when it was read. A
// room that the log has not seen has none. The zero Worlds is an empty log's.
type Worlds struct {
	// Rooms holds the keys of those that it has seen, in order.
	Rooms []string
	// Facts are those that plans go by. Nil stands for the built-in ones.
	Facts *grid.Facts

	features map[string][]feature.Feature
	past     world.Past
}

// ReadWorlds reads the definitions in log. It writes nothing.
func ReadWorlds(ctx context.Context, log events.Reader) (Worlds, error) {
	return readWorlds(ctx, log, nil)
}

func readWorlds(ctx context.Context, log events.Reader, extra []func() feature.Feature) (Worlds, error) {
	w := Worlds{features: map[string][]feature.Feature{}}
	schema, err := builtin.Schema(extra)
	if err != nil {
		return w, err
	}
	states, err := scribe.States(ctx, log, schema, func(stream string) bool {
		if key := events.StreamRoom(stream); key != "" && !slices.Contains(w.Rooms, key) {
			w.Rooms = append(w.Rooms, key)
		}
		return stream == world.PeerStream || strings.HasPrefix(stream, "feature/")
	})
	load := func(stream string, state shell.State) {
		if data := states[stream]; err == nil && data != nil && state != nil {
			if err = json.Unmarshal(data, state); err != nil {
				err = fmt.Errorf("state of %s: %w", stream, err)
			}
		}
	}
	slices.Sort(w.Rooms)
	load(world.PeerStream, &w.past)
	for _, key := range w.Rooms {
		for _, factory := range builtin.Factories(nil) {
			f := factory(&host.Services{})
			load(events.FeatureStream(key, f.Name), host.StateOf(f))
			w.features[key] = append(w.features[key], f)
		}
	}
	return w, err
}

func (w Worlds) books(room string) world.Books { return world.BooksOf(w.features[room], w.Facts) }

// Export returns every section of a room's world.
func (w Worlds) Export(room string) World { return w.books(room).Export() }

// Plan returns what [ApplyWorld] would.
func (w Worlds) Plan(room string, want World) WorldDiff {
	diff, _ := w.books(room).Plan(want)
	return diff
}

// PlanPeer returns what [ImportPeer] would, unless the wallet or the shelf of maps is full.
func (w Worlds) PlanPeer(room string, p Peer) PeerReport {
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

// ApplyWorld makes each section that want has the room's, on behalf of by, in one
// commit, and returns once that is durable. If the result has problems, nothing
// has changed. The features need not be on, nor the room one that the town runs.
func ApplyWorld(ctx context.Context, town *actors.Town, by, room string, want World) (WorldDiff, error) {
	return rework[WorldDiff](ctx, backstage.Of(town), by, room, func(b world.Books) host.Decision {
		diff, list := b.Plan(want)
		return host.Decision{Events: list, Result: diff}
	})
}

func rework[T any](ctx context.Context, t *backstage.Stage, by, room string, decide func(world.Books) host.Decision) (result T, err error) {
	h, err := t.Host(room)
	if err != nil {
		return result, err
	}
	answer, err := t.Ask(ctx, h, func(r shell.Reply) any {
		return host.Rework{By: by, Reply: r, Decide: func(features []feature.Feature) (host.Decision, error) {
			return decide(world.BooksOf(features, t.Facts)), nil
		}}
	})
	got, _ := answer.(host.Answer)
	result, _ = got.Result.(T)
	return result, err
}

// ImportPeer adds p to a room, and its chips to the town's wallet, on behalf of by.
// The log remembers each thing in the commit that brings it, and none is brought
// twice, so after an error the cure is to call it again.
func ImportPeer(ctx context.Context, town *actors.Town, by, room string, p Peer) (PeerReport, error) {
	t := backstage.Of(town)
	// The log is the only memory of imports. So they take turns, and none gives up
	// its turn while a write of its own is under way.
	t.Importing.Lock()
	defer t.Importing.Unlock()
	w, err := readWorlds(ctx, t.Log, t.Features)
	if err != nil {
		return PeerReport{}, err
	}
	ctx = context.WithoutCancel(ctx)

	mapErr := world.ErrImported
	if p.Map != nil && !w.past.Has(room, peerMap) {
		var m *grid.Map
		if m, mapErr = grid.ParseMapData(p.Map); mapErr == nil {
			_, mapErr = ImportMap(ctx, town, by, room, peerRevision, m, false) // a repeat stores nothing
		}
	}
	report, err := rework[PeerReport](ctx, t, by, room, func(b world.Books) host.Decision {
		a := b.Adopt(room, p, w.past, t.Key)
		if mapErr == nil {
			a.Note(peerMap+", as revision "+peerRevision, nil)
			a.Marks = append(a.Marks, world.Imported{Room: room, What: peerMap})
		} else if p.Map != nil {
			a.Note(peerMap, mapErr)
		}
		return host.Decision{Events: a.Events, Elsewhere: map[string][]events.Data{world.PeerStream: a.Marks}, Result: a.Report}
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
func payChips(ctx context.Context, t *backstage.Stage, by string, members []bc.MemberNumber, chips map[bc.MemberNumber]int64, report *PeerReport) error {
	op := feature.Operation{Memo: "chips from the previous bot"}
	for _, n := range members {
		op.Moves = append(op.Moves, feature.Grant(n, chips[n], 0))
		op.Events = append(op.Events, world.ChipsImported{Member: n, Amount: chips[n]})
	}
	answer, err := t.Ask(ctx, t.Wallet, func(r shell.Reply) any {
		return wallet.Pay{Operation: op, Owner: world.PeerStream, By: by, Reply: r}
	})
	receipt, _ := answer.(feature.Receipt)
	for i := 0; i < len(members) && err == nil; i++ {
		if n := members[i]; receipt.Err == nil || len(members) == 1 {
			report.Note(world.ChipsOf(n, chips[n]), receipt.Err)
		} else {
			err = payChips(ctx, t, by, members[i:i+1], chips, report)
		}
	}
	return err
}
