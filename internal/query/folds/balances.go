package folds

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/projections"
)

// Balances returns the projection that keeps each member's balance after each
// of their moves, under their number. The last one is their present balance,
// unless it is in the log's base.
func Balances(log events.Reader, store projections.RecordStore) projections.Projection {
	return &recorded{
		kept: kept{BalancesName, store}, store: store, fold: foldBalances,
		resume: func(ctx context.Context, position uint64) (*Moment, error) {
			m, err := baseMoment(ctx, log, position)
			if err != nil {
				return nil, err
			}
			if err := m.reaches(position); err != nil {
				return nil, err
			}
			return m, m.loadLedger(ctx, store, m.Head.Position, position)
		},
	}
}

func balanceKey(n bc.MemberNumber) string { return strconv.Itoa(int(n)) }

func foldBalances(records []projections.Record, m *Moment, e *events.Event) ([]projections.Record, error) {
	if e.Type != creditsMoved {
		return records, nil
	}
	entries, err := entriesOf(e)
	if err != nil {
		return nil, err
	}
	m.Ledger.Post(entries)
	first := len(records)
	for _, entry := range entries {
		if entry.Member == 0 {
			continue
		}
		b := m.Ledger.Members[entry.Member]
		value := fmt.Sprintf(`{"available":%d,"reserved":%d}`, b.Available, b.Reserved)
		if r := (projections.Record{Position: e.Position, Key: balanceKey(entry.Member), Value: value}); !slices.Contains(records[first:], r) {
			records = append(records, r)
		}
	}
	slices.SortFunc(records[first:], func(a, b projections.Record) int { return strings.Compare(a.Key, b.Key) })
	return records, nil
}

// loadLedger moves m's ledger, which is that of the position after, on to the
// position through. Whatever a member gained, the house lost.
func (m *Moment) loadLedger(ctx context.Context, store projections.RecordStore, after, through uint64) error {
	if through <= after {
		return nil
	}
	records, err := store.LastOfEach(ctx, BalancesName, through)
	if err != nil {
		return err
	}
	for _, r := range records {
		if r.Position <= after {
			continue
		}
		var now events.Balance
		n, err := strconv.Atoi(r.Key)
		if err == nil {
			err = json.Unmarshal([]byte(r.Value), &now)
		}
		if err != nil {
			return fmt.Errorf("%w: the balance at position %d: %w", projections.ErrDamaged, r.Position, err)
		}
		member := bc.MemberNumber(n)
		was := m.Ledger.Members[member]
		available, reserved := now.Available-was.Available, now.Reserved-was.Reserved
		m.Ledger.Post([]events.Entry{
			{Member: member, Amount: available},
			{Member: member, Reserved: true, Amount: reserved},
			{Amount: -available - reserved},
		})
	}
	return nil
}
