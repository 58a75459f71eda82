package audit_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/query/audit"
	"github.com/veratown-bot/veratown/internal/query/folds"
	"github.com/veratown-bot/veratown/projections"
	"github.com/veratown-bot/veratown/projections/sqlitestore"
)

func explain(t *testing.T, log events.Reader, ref audit.Ref) *audit.Explanation {
	t.Helper()
	x, err := audit.Explain(t.Context(), log, &audit.Timeline{Log: log}, catalog, ref)
	if err != nil {
		t.Fatal(err)
	}
	return x
}

func text(lines []audit.Line) string {
	var b strings.Builder
	for _, l := range lines {
		fmt.Fprintf(&b, "%s%s\n", strings.Repeat("  ", l.Depth), l.Text)
	}
	return b.String()
}

// chatter adds an event a minute that has nothing to do with the story.
func (s *story) chatter(minutes int) {
	correlation, causation := s.correlation, s.causation
	s.correlation, s.causation = "", ""
	for range minutes {
		s.now = s.now.Add(time.Minute)
		s.add(coreevent.MemberJoined{Member: 9})
	}
	s.correlation, s.causation = correlation, causation
}

// cancelledWalk has five good steps and one that is sighted nine minutes late.
func cancelledWalk(s *story) (order, cancel string) {
	order = s.add(coreevent.CommandReceived{Command: "map walk", Channel: "chat", Admin: true})
	s.correlation, s.causation = order, order
	route := s.add(events.RouteStarted{Member: 2, Requester: 1, Mode: events.Walk, Goal: grid.Point{X: 9}})
	for x := 1; x <= 5; x++ {
		at := grid.Point{X: x}
		s.causation = route
		s.causation = s.step()
		s.sent(s.causation)
		s.now = s.now.Add(time.Duration(490+x) * time.Millisecond)
		s.end(s.causation, events.Observed, &events.Evidence{Shows: "#2 at " + at.String()})
		s.causation = route
		s.add(coreevent.MemberMoved{Member: 2, At: &at, Source: coreevent.SourceCommand})
		s.add(coreevent.RouteStepped{Route: route, At: at})
	}
	last := s.step()
	s.causation = last
	s.end(s.sent(last), events.TimedOutUnobserved, nil)
	s.correlation, s.causation, s.by = "", "", "member:2"
	cancel = s.add(coreevent.CommandReceived{Command: "stop", Channel: "whisper"})
	s.correlation, s.causation = order, cancel
	s.add(events.RouteStopped{Route: route, Member: 2, Reason: events.Cancelled, Steps: 5, At: grid.Point{X: 5}})
	s.chatter(9)
	s.causation = last
	s.add(coreevent.ActionSightedLate{Action: last, Evidence: events.Evidence{Shows: "#2 at 6,0"}})
	return order, cancel
}

func TestExplainACancelledWalk(t *testing.T) {
	s := newStory()
	order, cancel := cancelledWalk(s)
	for id, want := range map[string]string{
		order: `#1, a room admin, asked for !map walk by chat.
  Began to walk #2 from 0,0 to 9,0, having checked that #1 and the bot are admins.
    Decided to step #2. Sent ChatRoomChat after 10 ms. 501 ms later, BC showed #2 at 1,0 (observed).
    3 more steps, each of which BC showed after 502 ms to 504 ms.
    Decided to step #2. Sent ChatRoomChat after 10 ms. 505 ms later, BC showed #2 at 5,0 (observed).
    Decided to step #2. Sent ChatRoomChat after 10 ms. 10 ms later, the wait ended without proof, so it may still have taken effect (timed_out_unobserved). 9m0s after that, BC showed #2 at 6,0.
    The route of #2 ended after 5 steps, last seen at 5,0: cancelled. The cause was !stop from #2, at position 31.
`,
		cancel: `#2, not a room admin, asked for !stop by whisper.
  The route of #2 ended after 5 steps, last seen at 5,0: cancelled. It was a walk to 9,0 that #1 had ordered 2.8 s before, at position 2.
`,
	} {
		x := explain(t, s, audit.Ref{ID: id})
		if got := text(x.Summary()); got != want || x.Open || x.Partial {
			t.Errorf("got (open %v, partial %v)\n%swant\n%s", x.Open, x.Partial, got, want)
		}
	}
}

func TestEveryEventLeadsToItsWholeStory(t *testing.T) {
	log := &rawLog{events: sample()[:1200]}
	sizes := map[string]int{}
	for _, e := range log.events {
		sizes[e.Correlation]++
	}
	for i := 0; i < len(log.events); i += 7 {
		e := log.events[i]
		x := explain(t, log, []audit.Ref{{ID: e.ID}, {Position: e.Position}}[i%2])
		own, marked := 0, 0
		for _, n := range x.Nodes {
			if n.Event.Correlation == e.Correlation {
				own++
			}
		}
		for _, l := range x.Summary() {
			if l.Subject {
				marked++
			}
		}
		if own != sizes[e.Correlation] || marked != 1 || x.Nodes[0].Event.ID != e.Correlation {
			t.Fatalf("event %d: %d of %d events, %d marked:\n%s", e.Position, own, sizes[e.Correlation], marked, text(x.Lines()))
		}
	}
}

func TestExplainReadsLittleOfALongLog(t *testing.T) {
	s := newStory()
	s.chatter(3000)
	order, _ := cancelledWalk(s)
	s.chatter(3000)
	store := sqlitestore.New(t.TempDir())
	defer store.Close()
	if err := projections.NewRunner(s, folds.Rooms(s, store), nil).CatchUp(t.Context()); err != nil {
		t.Fatal(err)
	}
	s.read = 0
	if _, err := audit.Explain(t.Context(), s, &audit.Timeline{Log: s, Store: store}, catalog, audit.Ref{ID: order}); err != nil || s.read > 150 {
		t.Errorf("read %d events, and got %v", s.read, err)
	}
	s.read = 0
	if _, err := audit.Explain(t.Context(), s, &audit.Timeline{Log: s, Store: store}, catalog, audit.Ref{ID: events.NewID(noon, 12345)}); !errors.Is(err, audit.ErrNotFound) || s.read > 150 {
		t.Errorf("read %d events, and got %v", s.read, err)
	}
}

func TestExplainWaitsForWhatIsOpen(t *testing.T) {
	s := newStory()
	s.correlation = s.add(coreevent.CommandReceived{Command: "bet"})
	s.bet()
	if !explain(t, s, audit.Ref{Position: 1}).Open {
		t.Error("a reservation is open")
	}
	s.chatter(120)
	s.refund()
	if x := explain(t, s, audit.Ref{Position: 1}); x.Open || len(x.Nodes) != 4 {
		t.Errorf("got\n%s", text(x.Lines()))
	}

	s.chatter(120)
	prize := s.add(coreevent.MemberLeft{Member: 2})
	if x := explain(t, s, audit.Ref{ID: prize}); !x.Partial || x.Nodes[len(x.Nodes)-1].Event.ID != prize {
		t.Errorf("an event long after the rest gave\n%s", text(x.Lines()))
	}
}

func TestExplainAPrunedLog(t *testing.T) {
	s := newStory()
	order, _ := cancelledWalk(s)
	log := &rawLog{events: s.events[10:], base: events.Base{Head: events.Head{Position: 10}, Time: s.events[9].Time}}
	for ref, pruned := range map[audit.Ref]bool{{ID: order}: true, {Position: 10}: true, {Position: 999}: false} {
		_, err := audit.Explain(t.Context(), log, &audit.Timeline{Log: log}, catalog, ref)
		if !errors.Is(err, audit.ErrNotFound) || strings.Contains(err.Error(), "pruned") != pruned {
			t.Errorf("%v: got %v", ref, err)
		}
	}
	if !explain(t, log, audit.Ref{Position: 20}).Partial {
		t.Error("its start is gone")
	}
}

func TestParseRef(t *testing.T) {
	id := audit.Ref{ID: "1maphn200resaxhhgh"}
	for typed, want := range map[string]audit.Ref{
		"1maphn200resaxhhgh": id, " “1MAPHN200RESAXHHGH”.\r\n": id, `"id":"1maphn200resaxhhgh",`: id,
		"(correlation 1maphn200resaxhhgh)": id, "\ufefflmaphn2OOresaxhhgh": id,
		"812": {Position: 812}, "Position 1,812.": {Position: 1812}, "> 812": {Position: 812},
		"": {}, "0": {}, "-3": {}, "#812": {}, "8 12": {}, "1maphn200": {}, "99999999999999999999": {},
	} {
		if got, err := audit.ParseRef(typed); got != want || (err != nil) != (want == audit.Ref{}) {
			t.Errorf("%q: got %v, %v", typed, got, err)
		}
	}
}
