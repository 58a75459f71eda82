package folds

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/projections"
)

const (
	// snapshotInterval is the longest tail that a past moment has to fold.
	// Snapshots are taken at its multiples, so that every fold takes the same.
	snapshotInterval = 5000
	snapshotKey      = "snapshot"
)

var (
	routeStarted = events.RouteStarted{}.EventType()
	routeStopped = events.RouteStopped{}.EventType()
)

// Rooms returns the projection that keeps a snapshot of all rooms every few
// thousand events, and notes under each member's stream where their routes
// began and ended. It also notes where the clock was set back.
func Rooms(log events.Reader, store projections.RecordStore) projections.Projection {
	return &recorded{
		kept: kept{RoomsName, store}, store: store, fold: foldRooms,
		resume: func(ctx context.Context, position uint64) (*Moment, error) {
			m, err := baseMoment(ctx, log, position)
			if err != nil {
				return nil, err
			}
			if err := m.loadRooms(ctx, store, position); err != nil {
				return nil, err
			}
			return m, m.advance(ctx, log, position)
		},
	}
}

func foldRooms(records []projections.Record, m *Moment, e *events.Event) ([]projections.Record, error) {
	if err := m.applyToRooms(e); err != nil {
		return nil, err
	}
	if boundsRoute(e) {
		records = append(records, projections.Record{Position: e.Position, Key: e.Stream})
	}
	if e.Type == clockSetBack {
		records = append(records, projections.Record{Position: e.Position, Key: setBackKey})
	}
	if e.Position%snapshotInterval != 0 {
		return records, nil
	}
	snapshot, err := json.Marshal(Moment{Head: m.Head, Time: m.Time, Rooms: m.Rooms})
	return append(records, projections.Record{Position: e.Position, Key: snapshotKey, Value: string(snapshot)}), err
}

func boundsRoute(e *events.Event) bool { return e.Type == routeStarted || e.Type == routeStopped }

// loadRooms moves all but m's ledger on to the last snapshot up to a position,
// if that is later than m.
func (m *Moment) loadRooms(ctx context.Context, store projections.RecordStore, through uint64) error {
	last, err := store.LastRecords(ctx, RoomsName, snapshotKey, through, 1)
	if err != nil || len(last) == 0 || last[0].Position <= m.Head.Position {
		return err
	}
	var snapshot Moment
	if err := snapshot.decode([]byte(last[0].Value), last[0].Position); err != nil {
		return fmt.Errorf("%w: the snapshot at position %d: %w", projections.ErrDamaged, last[0].Position, err)
	}
	m.Head, m.Time, m.Rooms = snapshot.Head, snapshot.Time, snapshot.Rooms
	return nil
}
