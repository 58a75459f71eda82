package api

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/search"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/query/audit"
)

// EventJSON returns e as /events and /stream give it, on one line: as it is
// exported, with its description and its room.
func EventJSON(catalog *events.Catalog, e events.Event) (json.RawMessage, error) {
	exported, err := json.Marshal(e)
	if err != nil {
		return nil, err
	}
	data, _ := catalog.Decode(e) // one that can't be read defines nothing
	_, defines := data.(interface{ Edit() feature.Edit })
	added, err := json.Marshal(struct {
		Text    string `json:"text"`
		Room    string `json:"room,omitempty"`
		Defines bool   `json:"defines,omitempty"`
	}{search.Describe(catalog, e), coreevent.StreamRoom(e.Stream), defines})
	if err != nil {
		return nil, err
	}
	exported[len(exported)-1] = ','
	return append(exported, added[1:]...), nil
}

// An event encodes as EventJSON does.
type event struct {
	catalog *events.Catalog
	stored  events.Event
}

func (e event) MarshalJSON() ([]byte, error) { return EventJSON(e.catalog, e.stored) }

// JSONSchemaAlias gives the OpenAPI document the members that MarshalJSON writes.
func (event) JSONSchemaAlias() any { return logEvent{} }

type logEvent struct {
	Position    uint64    `json:"position"`
	Commit      uint64    `json:"commit"`
	Stream      string    `json:"stream"`
	Version     uint64    `json:"version"`
	Type        string    `json:"type"`
	Schema      int       `json:"schema"`
	Time        time.Time `json:"time"`
	ID          string    `json:"id"`
	Correlation string    `json:"correlation"`
	Causation   string    `json:"causation,omitempty"`
	By          string    `json:"by" help:"member:N, token:NAME, rule:KEY, game:KEY, sealed, cli or system."`
	Data        object    `json:"data" help:"By type: see docs/developers/events.md."`
	Hash        string    `json:"hash" help:"Empty for a read-only token."`
	Text        string    `json:"text" help:"What happened, in one sentence. It may quote players."`
	Room        string    `json:"room,omitempty"`
	Defines     bool      `json:"defines,omitempty" help:"It adds, changes or removes a definition."`
}

const (
	// eventReach is what five windows cover.
	eventReach = 31 * firstWindow
	// lookBack is how far before a window a filter by member learns whom the open
	// actions concern. Actions last seconds, and a log grows by some 70 events in one.
	lookBack = 2000
)

func (s *server) listEvents(r *request) (any, error) {
	q, err := s.query(r, "type")
	if err == nil && q.Timed() {
		err = s.narrow(r.Context(), &q)
	}
	if err != nil {
		return nil, err
	}
	return scan(q, firstWindow, eventReach, func(low, high uint64, yield func(uint64, event) bool) error {
		from, matcher := low, q.Matcher()
		if q.Member != 0 {
			from -= min(low-1, lookBack)
		}
		for e, err := range s.logFor(r).Read(r.Context(), from) {
			if err != nil || e.Position > high {
				return err
			}
			if matcher.Matches(e) && e.Position >= low && !yield(e.Position, event{s.Catalog, e}) {
				break
			}
		}
		return nil
	})
}

type explanation struct {
	Subject     uint64 `json:"subject"`
	Correlation string `json:"correlation"`
	Open        bool   `json:"open"`
	Partial     bool   `json:"partial"`
	Summary     []line `json:"summary"`
	Nodes       []node `json:"nodes"`
	// Rows tell the same in short.
	Rows []*activityRow `json:"rows" help:"Its commands and their results as /activity gives them, oldest first."`
}

type line struct {
	Position uint64    `json:"position"`
	Time     time.Time `json:"time"`
	Depth    int       `json:"depth"`
	Text     string    `json:"text"`
	Subject  bool      `json:"subject"`
}

type node struct {
	Depth   int    `json:"depth"`
	Parent  uint64 `json:"parent,omitempty"`
	Text    string `json:"text"`
	Event   event  `json:"event"`
	Related *event `json:"related,omitempty"`
}

func (s *server) explain(r *request) (any, error) {
	ref, err := audit.ParseRef(r.PathValue("ref"))
	if err != nil {
		return nil, badParameter("ref", "%v.", err)
	}
	x, err := audit.Explain(r.Context(), s.logFor(r), s.timeline(), s.Catalog, ref)
	if err != nil {
		return nil, err
	}
	book := newRowBook(s.Catalog, 0, math.MaxInt64)
	for _, n := range slices.SortedFunc(slices.Values(x.Nodes), func(a, b *audit.Node) int { return cmp.Compare(a.Event.Position, b.Event.Position) }) {
		book.add(n.Event)
	}
	return explanation{
		Rows:    list(book.finish(0)),
		Subject: x.Subject, Correlation: x.Correlation, Open: x.Open, Partial: x.Partial,
		Summary: each(x.Summary(), func(l audit.Line) line { return line{l.Position, l.Time, l.Depth, l.Text, l.Subject} }),
		Nodes: each(x.Nodes, func(n *audit.Node) node {
			out := node{Depth: n.Depth, Parent: n.Parent, Text: n.Text, Event: event{s.Catalog, n.Event}}
			if n.Related != nil {
				out.Related = &event{s.Catalog, *n.Related}
			}
			return out
		}),
	}, nil
}
