package audit

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

const (
	// quiet is how long a correlation with nothing open is followed after its last
	// event. A step can be sighted 10 minutes late, and games have timers.
	quiet = 15 * time.Minute
	// maxNodes bounds an explanation, since a timer can keep a correlation going.
	maxNodes = 10_000
)

// An Explanation is the causal tree around one event: all that its command caused.
type Explanation struct {
	// Subject is the position of the event that was asked about.
	Subject     uint64 `json:"subject"`
	Correlation string `json:"correlation"`
	// Open is set if an action, route, reservation or rule's run had not ended when the log did.
	Open bool `json:"open"`
	// Partial is set if events are left out: its start was pruned, or it is too long.
	Partial bool `json:"partial"`
	// Nodes lists the tree depth first, and siblings in the order of the log.
	Nodes []*Node `json:"events"`
}

// A Node is one event of an [Explanation].
type Node struct {
	// Depth counts its ancestors, and Parent is the position of the nearest.
	Depth  int    `json:"depth"`
	Parent uint64 `json:"parent,omitempty"`
	// Text says what happened. It may quote players, and so hold any character.
	Text string `json:"text"`
	// Related is an event outside the tree: the command that cancelled this route,
	// the start of the route that this command stopped, or the saving of the rule or the game that ran.
	Related *events.Event `json:"related,omitempty"`
	Event   events.Event  `json:"event"`

	data     events.Data // nil if the catalog can't decode it
	parent   *Node
	children []*Node
}

// Explain returns the tree that holds the event which ref names. The error
// wraps [ErrNotFound] if there is no such event. The log may show only some of
// the timeline's events.
//
// It reads the log several times, from where the tree begins until it has been
// closed and quiet for 15 minutes, so its cost does not depend on the log's length.
// Only for a tree with a rule or a game does it also look for where that was saved, from the base before it.
func Explain(ctx context.Context, log events.Reader, timeline *Timeline, catalog *events.Catalog, ref Ref) (*Explanation, error) {
	f := finder{log, timeline}
	subject, err := f.find(ctx, ref)
	if err != nil {
		return nil, err
	}
	t := &tree{
		Explanation: &Explanation{Subject: subject.Position, Correlation: subject.Correlation},
		finder:      f, catalog: catalog, byID: map[string]*Node{}, open: map[string]bool{},
	}
	from := subject.Position
	if subject.ID != subject.Correlation {
		if from, err = f.start(ctx, subject.Correlation); err != nil {
			return nil, err
		}
	}
	if err := t.grow(ctx, min(from, subject.Position)); err != nil {
		return nil, err
	}
	if t.byID[subject.ID] == nil { // it came long after the rest
		t.Partial = true
		if err := t.growTo(ctx, subject); err != nil {
			return nil, err
		}
	}
	t.Open = len(t.open) > 0 && !t.Partial
	t.Partial = t.Partial || t.byID[t.Correlation] == nil
	for _, root := range t.roots {
		if err := t.list(ctx, root); err != nil {
			return nil, err
		}
	}
	if err := t.traceRules(ctx); err != nil {
		return nil, err
	}
	return t.Explanation, t.traceGames(ctx)
}

// start returns a position from which a read misses no event of a correlation.
func (f finder) start(ctx context.Context, correlation string) (uint64, error) {
	first, err := f.find(ctx, Ref{ID: correlation})
	if errors.Is(err, ErrNotFound) { // it was pruned, and what is left follows the base
		return 1, nil
	}
	return first.Position, err
}

// A tree is an explanation in the making.
type tree struct {
	*Explanation
	finder
	catalog *events.Catalog

	roots []*Node
	byID  map[string]*Node
	open  map[string]bool
}

// growTo adds an event that the tree has not reached, after those of its causes that the
// tree lacks too. A rule may fire hours after the step into a location that led to it.
func (t *tree) growTo(ctx context.Context, e events.Event) error {
	const mostCauses = 100
	chain := []events.Event{e}
	for e.Causation != "" && t.byID[e.Causation] == nil && len(chain) < mostCauses {
		cause, err := t.find(ctx, Ref{ID: e.Causation})
		if errors.Is(err, ErrNotFound) || err == nil && cause.Correlation != t.Correlation {
			break
		} else if err != nil {
			return err
		}
		e, chain = cause, append(chain, cause)
	}
	for _, e := range slices.Backward(chain) {
		if t.byID[e.ID] != nil {
			continue
		}
		if err := t.grow(ctx, e.Position); err != nil {
			return err
		}
	}
	return nil
}

// grow adds the correlation's events, and those of others that one of them caused.
func (t *tree) grow(ctx context.Context, from uint64) error {
	var last time.Time
	room := maxNodes
	for e, err := range t.log.Read(ctx, from) {
		if e.Type == ruleEnded { // after a crash, a run may end under another correlation
			delete(t.open, runOf(e))
		}
		switch {
		case err != nil:
			return err
		case t.byID[e.ID] != nil:
		case e.Correlation != t.Correlation && (e.Causation == "" || t.byID[e.Causation] == nil):
			if len(t.open) == 0 && !last.IsZero() && e.Time.Sub(last).Abs() > quiet {
				return nil
			}
		case room == 0:
			t.Partial = true
			return nil
		default:
			t.add(e)
			last, room = e.Time, room-1
		}
	}
	return nil
}

func (t *tree) add(e events.Event) {
	n := &Node{Event: e, parent: t.byID[e.Causation]}
	n.data, _ = t.catalog.Decode(e) // what can't be decoded is shown as it is stored
	switch d := n.data.(type) {
	case coreevent.ActionRequested, events.RouteStarted:
		t.open[e.ID] = true
	case coreevent.ActionFinished:
		delete(t.open, d.Action)
	case events.RouteStopped:
		delete(t.open, d.Route)
		if route := t.byID[d.Route]; route != nil {
			n.parent = route
		}
	case events.CreditsMoved:
		key := d.Owner + " " + d.Reservation
		if d.Kind == events.Reserve {
			t.open[key] = true
		} else {
			delete(t.open, key)
		}
	}
	if e.Type == ruleStepped { // a run may wait for much longer than the quiet time
		t.open[runOf(e)] = true
	}
	if n.parent == nil {
		n.parent = t.byID[t.Correlation]
	}
	t.byID[e.ID] = n
	if n.parent == nil {
		t.roots = append(t.roots, n)
		return
	}
	n.Depth, n.Parent = n.parent.Depth+1, n.parent.Event.Position
	n.parent.children = append(n.parent.children, n)
}

// list puts n and its descendants into words.
func (t *tree) list(ctx context.Context, n *Node) error {
	n.Text = describe(n)
	t.Nodes = append(t.Nodes, n)

	outside, tell := n.Event.Causation, t.causedBy
	if stop, ok := n.data.(events.RouteStopped); ok && n.Event.Correlation != t.Correlation {
		outside, tell = stop.Route, t.orderedBy
	}
	if outside != "" && t.byID[outside] == nil && !t.Partial {
		switch related, err := t.find(ctx, Ref{ID: outside}); {
		case err == nil:
			n.Related = &related
			n.Text += " " + tell(related, n.Event.Time.Sub(related.Time))
		case !errors.Is(err, ErrNotFound):
			return err
		}
	}
	for _, child := range n.children {
		if err := t.list(ctx, child); err != nil {
			return err
		}
	}
	return nil
}
