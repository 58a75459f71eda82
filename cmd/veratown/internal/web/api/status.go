package api

import (
	"context"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/token"
	"github.com/veratown-bot/veratown/events"
)

type session struct {
	Name string `json:"name"`
	Role string `json:"role"`
}

func getSession(r *request) (any, error) {
	id := token.From(r.Context())
	if id.ReadOnly {
		return session{id.Name, "read_only"}, nil
	}
	return session{id.Name, "admin"}, nil
}

type status struct {
	Version       string          `json:"version"`
	Started       time.Time       `json:"started"`
	UptimeSeconds int64           `json:"uptime_seconds"`
	Qualified     bool            `json:"qualified"`
	Problems      []townProblem   `json:"problems" help:"All that is wrong just now. It is empty when all is well."`
	Log           extent          `json:"log"`
	Projections   []progress      `json:"projections"`
	Rooms         []roomSummary   `json:"rooms"`
	Helpers       []helperSummary `json:"helpers"`
}

type townProblem struct {
	Subject string `json:"subject" help:"log, disk, movement, room KEY, helper KEY, rule KEY in room KEY, or game KEY in room KEY."`
	Detail  string `json:"detail"`
	Fix     string `json:"fix"`
}

// outageTime bounds the status's wait for a log that is down.
const outageTime = time.Second

// An extent is the stretch of the log that is kept. If that is none, First is Head+1.
type extent struct {
	Head      uint64    `json:"head"`
	Hash      string    `json:"hash"`
	Time      time.Time `json:"time,omitzero"`
	First     uint64    `json:"first"`
	FirstTime time.Time `json:"first_time,omitzero"`
}

type progress struct {
	Name     string `json:"name"`
	Position uint64 `json:"position"`
	Lag      uint64 `json:"lag"`
	Trouble  string `json:"trouble,omitempty"`
}

type roomSummary struct {
	Key       string `json:"key"`
	Name      string `json:"name"`
	Connected bool   `json:"connected"`
	InRoom    bool   `json:"in_room"`
	Members   int    `json:"members"`
	Queue     int    `json:"queue"`
	Parked    string `json:"parked,omitempty"`
	Absence   string `json:"absence,omitempty"`
}

type helperSummary struct {
	Key       string          `json:"key"`
	Member    bc.MemberNumber `json:"member,omitempty"`
	Home      string          `json:"home"`
	Room      string          `json:"room,omitempty"`
	Connected bool            `json:"connected"`
	Queue     int             `json:"queue"`
	Parked    string          `json:"parked,omitempty"`
}

func summarizeHelper(h actors.HelperLink) helperSummary {
	return helperSummary{h.Key, h.Member, h.Home, h.Room, h.Connected, int(h.Queued), whyParked(h.Link)}
}

func whyParked(l actors.Link) string {
	if l.Parked == nil {
		return ""
	}
	return l.Parked.Error()
}

func (s *server) getStatus(r *request) (any, error) {
	ctx := r.Context()
	// A log that can't be written often can't be read either, and the status must still say so.
	down := s.Town.LogDown()
	if down {
		var cancel func()
		ctx, cancel = context.WithTimeout(ctx, outageTime)
		defer cancel()
	}
	log, err := s.timedExtent(ctx)
	if err == nil {
		s.lastExtent.Store(new(log))
	} else if !down {
		return nil, err
	} else if last := s.lastExtent.Load(); last != nil {
		log = *last
	}
	if r.readOnly() {
		log.Hash = "" // as in the events that it gets
	}
	st := status{
		Version: s.Version, Started: s.Started.UTC(), UptimeSeconds: max(0, int64(time.Since(s.Started).Seconds())),
		Qualified: s.Town.Qualified(), Log: log, Projections: []progress{}, Rooms: each(s.Rooms, s.summary),
		Helpers: each(s.Town.Helpers(), summarizeHelper), Problems: []townProblem{},
	}
	for _, p := range s.Town.Problems() {
		st.Problems = append(st.Problems, townProblem{p.Subject, p.Detail, p.Fix})
	}
	if s.Progress == nil {
		return st, nil
	}
	all, err := s.Progress(ctx)
	for _, p := range all {
		st.Projections = append(st.Projections, progress{p.Projection, p.Position, p.Lag, p.Trouble})
	}
	if down {
		return st, nil
	}
	return st, err
}

func (s *server) timedExtent(ctx context.Context) (extent, error) {
	log, err := s.extent(ctx)
	if err == nil {
		log.Time, err = s.timeAt(ctx, log.Head)
	}
	if err == nil {
		log.FirstTime, err = s.timeAt(ctx, log.First)
	}
	return log, err
}

func (s *server) listRooms(r *request) (any, error) {
	return pageOf(r, each(s.Rooms, s.summary), func(room roomSummary) string { return room.Key }), nil
}

func (s *server) summary(room actors.Room) roomSummary {
	link := s.Town.Link(room.Key)
	sum := roomSummary{Key: room.Key, Name: room.Settings.Name, Connected: link.Connected, Queue: int(link.Queued), Parked: whyParked(link), Absence: link.Absence}
	if live := s.Town.Room(room.Key); live != nil {
		sum.Name, sum.Connected, sum.InRoom, sum.Members = live.Settings.Name, true, true, len(live.Members)
	}
	return sum
}

// extent leaves the times out.
func (s *server) extent(ctx context.Context) (extent, error) {
	base, err := events.BaseOf(ctx, s.Log)
	if err != nil {
		return extent{}, err
	}
	head, err := s.Log.Head(ctx)
	return extent{Head: head.Position, Hash: head.Hash, First: base.Head.Position + 1}, err
}

// timeAt returns the time of the first event kept from a position on, or zero.
func (s *server) timeAt(ctx context.Context, position uint64) (time.Time, error) {
	for e, err := range s.Log.Read(ctx, max(position, 1)) {
		return e.Time, err
	}
	return time.Time{}, nil
}
