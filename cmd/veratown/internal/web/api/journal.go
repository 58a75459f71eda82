package api

import (
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/redact"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/query/folds"
	"github.com/veratown-bot/veratown/projections"
)

// journalReach is what eight windows cover. The store's indexes do most of the sifting.
const journalReach = 255 * firstWindow

// expiredReach is for a search that may have to fold the log, which is slower.
const expiredReach = 127 * firstWindow

type action struct {
	ID           string          `json:"id"`
	Room         string          `json:"room,omitempty"`
	Stream       string          `json:"stream"`
	Kind         string          `json:"kind"`
	Target       bc.MemberNumber `json:"target,omitempty"`
	Summary      string          `json:"summary"`
	By           string          `json:"by"`
	Correlation  string          `json:"correlation"`
	Causation    string          `json:"causation,omitempty"`
	Status       events.Status   `json:"status"`
	Reason       string          `json:"reason,omitempty"`
	Packet       string          `json:"packet,omitempty"`
	Evidence     *evidence       `json:"evidence,omitempty"`
	LateEvidence *evidence       `json:"late_evidence,omitempty"`
	Requested    stage           `json:"requested"`
	Dispatched   stage           `json:"dispatched,omitzero"`
	Finished     stage           `json:"finished,omitzero"`
	SightedLate  stage           `json:"sighted_late,omitzero"`
}

type evidence struct {
	Sync    string          `json:"sync"`
	Epoch   uint64          `json:"epoch"`
	Seq     uint64          `json:"seq"`
	Shows   string          `json:"shows,omitempty"`
	Witness bc.MemberNumber `json:"witness,omitempty"`
}

type stage struct {
	Position uint64    `json:"position"`
	Time     time.Time `json:"time"`
}

func actionOf(a projections.Action) action {
	return action{
		ID: a.ID, Room: a.Room, Stream: a.Stream, Kind: a.Kind, Target: a.Target, Summary: a.Summary,
		By: a.By, Correlation: a.Correlation, Causation: a.Causation, Status: a.Status, Reason: a.Reason, Packet: a.Packet,
		Evidence: (*evidence)(a.Evidence), LateEvidence: (*evidence)(a.LateEvidence),
		Requested: stage(a.Requested), Dispatched: stage(a.Dispatched), Finished: stage(a.Finished), SightedLate: stage(a.SightedLate),
	}
}

func (s *server) listActions(r *request) (any, error) {
	ctx := r.Context()
	q, err := s.query(r, "kind")
	if err != nil {
		return nil, err
	}
	// Actions that the journal no longer keeps are folded from the log and its archives.
	start := projections.JournalStart(time.Now()).Add(time.Minute)
	if err := s.narrow(ctx, &q); err != nil {
		return nil, err
	}
	width, reach := uint64(firstWindow), uint64(journalReach)
	if oldest, err := s.timeAt(ctx, q.low); err != nil {
		return nil, err
	} else if oldest.Before(start) {
		reach = expiredReach
	} else if q.Correlation != "" {
		width = q.high // one command's actions are few, however long the log
	}
	return scan(q, width, reach, func(low, high uint64, yield func(uint64, action) bool) (err error) {
		// The journal goes by time, and the window's ends may share theirs with others.
		part := q.JournalQuery
		if part.Since, err = s.timeAt(ctx, low); err != nil {
			return err
		}
		if part.Until, err = s.timeAt(ctx, high); err != nil {
			return err
		}
		part.Until = part.Until.Add(time.Millisecond)
		actions := folds.NewJournalView(s.Log, s.Store, part).All(ctx)
		if part.Since.Before(start) {
			actions = folds.ActionsIn(ctx, s.Log, q.JournalQuery, low, high)
		}
		for a, err := range actions {
			at := a.Requested.Position
			if err != nil || at > high {
				return err
			}
			hidden := r.readOnly() && redact.Hides(a.Stream, a.By)
			if at >= low && !hidden && q.Keeps(a) && !yield(at, actionOf(a)) {
				break
			}
		}
		return nil
	})
}
