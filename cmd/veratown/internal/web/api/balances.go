package api

import (
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/query/folds"
)

type balance struct {
	Member    bc.MemberNumber `json:"member"`
	Available int64           `json:"available"`
	Reserved  int64           `json:"reserved"`
}

func balanceIn(m *folds.Moment, n bc.MemberNumber) balance {
	return balance{n, m.Ledger.Members[n].Available, m.Ledger.Members[n].Reserved}
}

type balances struct {
	Position uint64 `json:"position"`
	page[balance]
}

type account struct {
	balance
	Position uint64       `json:"position"`
	History  page[credit] `json:"history"`
}

// A credit is one move, and the balance that it left.
type credit struct {
	Position        uint64          `json:"position"`
	Time            time.Time       `json:"time"`
	Kind            events.MoveKind `json:"kind"`
	By              string          `json:"by"`
	Text            string          `json:"text"`
	AvailableChange int64           `json:"available_change"`
	ReservedChange  int64           `json:"reserved_change"`
	Available       int64           `json:"available"`
	Reserved        int64           `json:"reserved"`
	Memo            string          `json:"memo,omitempty" help:"What it was for."`
	Reservation     string          `json:"reservation,omitempty" help:"The same for a reserve, and for the settlement or refund that ends it."`
}

// moment returns the town at the parameter "at", or else now.
func (s *server) moment(r *request) (*folds.Moment, error) {
	head, err := s.Log.Head(r.Context())
	if err == nil && r.query.Has("at") {
		head.Position, err = s.positionOf(r.Context(), "at", r.query.Get("at"))
	}
	if err != nil {
		return nil, err
	}
	return s.momentFor(r, head.Position)
}

func (s *server) listBalances(r *request) (any, error) {
	m, err := s.moment(r)
	if err != nil {
		return nil, err
	}
	all := each(slices.Collect(maps.Keys(m.Ledger.Members)), func(n bc.MemberNumber) balance { return balanceIn(m, n) })
	return balances{m.Head.Position, pageOf(r, all, func(b balance) string { return memberKey(b.Member) })}, nil
}

// getAccount's cursor is the position of the newest move that is yet to be shown.
func (s *server) getAccount(r *request) (any, error) {
	var cursor uint64
	if err := param(r, "cursor", &cursor, parsePosition); err != nil {
		return nil, err
	}
	m, err := s.moment(r)
	if err != nil {
		return nil, err
	}
	out := account{balanceIn(m, r.member), m.Head.Position, page[credit]{Items: []credit{}}}
	if cursor > 0 && cursor < m.Head.Position {
		if m, err = s.momentFor(r, cursor); err != nil {
			return nil, err
		}
	}
	moves, err := s.movesFor(r, m.Head.Position, r.limit+1)
	if err != nil {
		return nil, err
	}
	if len(moves) > r.limit {
		out.History.Next, moves = strconv.FormatUint(moves[0].Position, 10), moves[1:]
	}
	left := balanceIn(m, r.member)
	for _, e := range slices.Backward(moves) {
		data, err := s.Catalog.Decode(e)
		if err != nil {
			return nil, err
		}
		moved, _ := data.(events.CreditsMoved)
		var alone events.Ledger
		alone.Post(moved.Entries)
		change := alone.Members[r.member]
		out.History.Items = append(out.History.Items, credit{
			e.Position, e.Time, moved.Kind, e.By, moved.Describe(), change.Available, change.Reserved, left.Available, left.Reserved,
			moved.Memo, reservationOf(moved),
		})
		left.Available, left.Reserved = left.Available-change.Available, left.Reserved-change.Reserved
	}
	return out, nil
}

// reservationOf names a move's reservation town-wide, if it has one.
func reservationOf(m events.CreditsMoved) string {
	if m.Reservation == "" {
		return ""
	}
	return m.Owner + "/" + m.Reservation
}
