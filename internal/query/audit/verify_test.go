package audit_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/query/audit"
)

func verify(t *testing.T, log []events.Event, head string) (audit.Report, error) {
	t.Helper()
	return audit.Verify(t.Context(), &rawLog{events: log}, catalog, audit.Options{Head: head})
}

func TestTamperingIsFoundWhereItBegins(t *testing.T) {
	const at = 1500
	edits := map[string]func(*events.Event){
		"commit": func(e *events.Event) { e.Commit += 7 }, "stream": func(e *events.Event) { e.Stream += "x" },
		"version": func(e *events.Event) { e.Version++ }, "type": func(e *events.Event) { e.Type += "x" },
		"schema": func(e *events.Event) { e.Schema++ }, "time": func(e *events.Event) { e.Time = e.Time.Add(-time.Hour) },
		"id": func(e *events.Event) { e.ID += "x" }, "correlation": func(e *events.Event) { e.Correlation += "x" },
		"causation": func(e *events.Event) { e.Causation += "x" }, "by": func(e *events.Event) { e.By = "cli" },
		"data": func(e *events.Event) { e.Data = []byte("[1]") }, "hash": func(e *events.Event) { e.Hash = "00" },
	}
	edited := func(field string) []events.Event {
		log := slices.Clone(sample())
		edits[field](&log[at-1])
		return log
	}
	for field := range edits {
		t.Run(field, func(t *testing.T) {
			report, err := verify(t, edited(field), "")
			wantFault(t, err, audit.Chain, at)
			if report.Head.Position != at-1 {
				t.Errorf("sound up to %d", report.Head.Position)
			}
		})
	}
	for field, rule := range map[string]audit.Rule{"commit": audit.Sequence, "version": audit.Sequence, "time": audit.Sequence, "data": audit.Shape} {
		_, err := verify(t, rehash(edited(field)), "")
		wantFault(t, err, rule, at)
	}
	if _, err := verify(t, rehash(edited("schema")), ""); !errors.Is(err, events.ErrNewerSchema) {
		t.Errorf("a newer schema gave %v", err)
	}

	_, err := verify(t, slices.Delete(slices.Clone(sample()), at-1, at), "")
	wantFault(t, err, audit.Sequence, at)
	_, err = verify(t, sample()[5:], "")
	wantFault(t, err, audit.Sequence, 1)
	_, err = verify(t, slices.Insert(slices.Clone(sample()), at, sample()[at-1]), "")
	wantFault(t, err, audit.Sequence, at+1)

	swapped := slices.Clone(sample())
	swapped[at-1], swapped[at] = swapped[at], swapped[at-1]
	_, err = verify(t, swapped, "")
	wantFault(t, err, audit.Sequence, at)
	swapped[at-1].Position, swapped[at].Position = at, at+1
	_, err = verify(t, swapped, "")
	wantFault(t, err, audit.Chain, at)

	one := edited("by")
	one[at-1].Hash = one[at-1].Sum(one[at-2].Hash)
	_, err = verify(t, one, "")
	wantFault(t, err, audit.Chain, at+1)
}

func TestOnlyAKeptHeadShowsACarefulForgery(t *testing.T) {
	log := sample()
	if report, err := verify(t, log, log[1999].Hash); err != nil || report.Kept != 2000 || report.Head.Hash != log[2999].Hash || report.Open != 0 {
		t.Errorf("an older head gave %+v, %v", report, err)
	}
	rewritten := slices.Clone(log)
	rewritten[1500].By = "member:9"
	for _, forged := range [][]events.Event{rehash(rewritten), log[:1999], nil} {
		if _, err := verify(t, forged, ""); err != nil {
			t.Errorf("the forgery is not careful: %v", err)
		}
		_, err := verify(t, forged, log[1999].Hash)
		wantFault(t, err, audit.KeptHead, 0)
	}
}

func TestFoldSeesWholeCommitsAndYieldsToTheLog(t *testing.T) {
	var seen []events.Event
	o := audit.Options{Fold: func(_ context.Context, batch []events.Event) error {
		if batch[0].Commit != batch[0].Position {
			t.Errorf("a batch begins within commit %d", batch[0].Commit)
		}
		seen = append(seen, batch...)
		return nil
	}}
	if _, err := audit.Verify(t.Context(), &rawLog{events: sample()}, catalog, o); err != nil || len(seen) != len(sample()) {
		t.Errorf("folded %d events, with error %v", len(seen), err)
	}
	differs := errors.New("differs")
	o.Fold = func(context.Context, []events.Event) error { return differs }
	if _, err := audit.Verify(t.Context(), &rawLog{events: sample()}, catalog, o); !errors.Is(err, differs) {
		t.Errorf("got %v", err)
	}
	_, err := audit.Verify(t.Context(), &rawLog{events: slices.Delete(slices.Clone(sample()), 2900, 2901)}, catalog, o)
	wantFault(t, err, audit.Sequence, 2901)
}

func (s *story) step() string {
	return s.add(coreevent.ActionRequested{Kind: "map.step", Target: 2, Summary: "step #2", Awaits: true})
}

func (s *story) sent(id string) string {
	s.add(coreevent.ActionDispatched{Action: id, Packet: "ChatRoomChat", Epoch: 2, Seq: 10})
	return id
}

func (s *story) watched(id string, witness bc.MemberNumber) string {
	s.add(coreevent.ActionDispatched{Action: id, Packet: "ChatRoomCharacterMapDataUpdate", Epoch: 2, Seq: 10, Writer: 2, Witness: witness})
	return id
}

func (s *story) end(id string, status events.Status, proof *events.Evidence) string {
	s.add(coreevent.ActionFinished{Action: id, Status: status, Evidence: proof})
	return id
}

func (s *story) route() string { return s.add(events.RouteStarted{Member: 2}) }

// move records a move of member 2's with the entries of house, available and reserved.
func (s *story) move(kind events.MoveKind, operation string, amount, house, available, reserved int64) {
	s.add(events.CreditsMoved{
		Operation: operation, Kind: kind, Member: 2, Amount: amount, Reservation: "bet", Owner: "feature/plaza/dice",
		Entries: []events.Entry{{Amount: house}, {Member: 2, Amount: available}, {Member: 2, Reserved: true, Amount: reserved}},
	})
}

func (s *story) grant(operation string) { s.move(events.Grant, operation, 10, -10, 10, 0) }
func (s *story) bet()                   { s.grant(""); s.move(events.Reserve, "", 4, 0, -4, 4) }
func (s *story) refund()                { s.move(events.Refund, "", 4, 0, 4, -4) }

// Each story is sound up to its last event. That breaks the rule, if one is given,
// wherever a base takes the place of the events before it.
func TestRules(t *testing.T) {
	fresh := &events.Evidence{Epoch: 2, Seq: 11}
	witnessed := &events.Evidence{Epoch: 2, Seq: 11, Witness: 3}
	start, release := coreevent.TownClaimed{}, coreevent.TownReleased{}
	for rule, stories := range map[audit.Rule]map[string]func(*story){
		"": {
			"a walk": func(s *story) {
				r := s.route()
				s.end(s.sent(s.step()), events.Observed, fresh)
				s.add(coreevent.RouteStepped{Route: r})
				s.add(events.RouteStopped{Route: r, Steps: 1})
				s.add(release)
			},
			"a walk of our own, whose witness leaves": func(s *story) {
				r := s.add(events.RouteStarted{Member: 2, Self: true})
				s.end(s.watched(s.step(), 3), events.Observed, witnessed)
				s.add(coreevent.RouteStepped{Route: r})
				s.end(s.watched(s.step(), 3), events.DispatchedUnconfirmed, nil)
				s.add(coreevent.RouteStepped{Route: r, Unseen: true})
				s.add(events.RouteStopped{Route: r, Reason: events.Unwitnessed, Steps: 1})
				s.add(release)
			},
			"a follower who rests, is blocked and plans again": func(s *story) {
				r := s.add(events.RouteStarted{Member: 2, Leader: 3})
				s.add(coreevent.RouteChanged{Route: r, Generation: 1})
				s.add(coreevent.RouteObstructed{Route: r, Direction: "east"})
				s.add(coreevent.RouteChanged{Route: r, Generation: 2})
				s.add(events.RouteStopped{Route: r, Reason: events.Completed})
				s.add(release)
			},
			"crashes, also while closing": func(s *story) {
				r, a := s.route(), s.step()
				s.bet()
				s.add(start)
				s.end(a, events.DispatchUnrecorded, nil)
				s.add(start)
				s.add(events.RouteStopped{Route: r})
				s.refund()
				s.bet()
				s.step()
			},
			"a login within a run":   func(s *story) { a := s.step(); s.add(coreevent.TownClaimed{Room: "inn"}); s.sent(a) },
			"a helper's login":       func(s *story) { a := s.step(); s.add(coreevent.TownClaimed{Helper: "guard"}); s.sent(a) },
			"steps in two rooms":     func(s *story) { s.sent(s.step()); s.stream = "member/inn/2"; s.sent(s.step()) },
			"an ID after its memory": func(s *story) { s.grant("a"); s.now = s.now.AddDate(0, 0, 31); s.grant("a") },
		},
		audit.Lifecycle: {
			"the writer's sync for the witness's": func(s *story) { s.end(s.watched(s.step(), 3), events.Observed, fresh) },
			"another witness's sync":              func(s *story) { s.end(s.watched(s.step(), 4), events.Observed, witnessed) },
			"its own witness":                     func(s *story) { s.watched(s.step(), 2) },
			"an own move seen by nobody": func(s *story) {
				s.add(events.RouteStarted{Member: 2, Self: true})
				s.end(s.sent(s.step()), events.Observed, fresh)
			},
			"a player's step taken on trust": func(s *story) {
				r := s.route()
				s.end(s.sent(s.step()), events.DispatchedUnconfirmed, nil)
				s.add(coreevent.RouteStepped{Route: r, Unseen: true})
			},
			"an arrival that nobody saw": func(s *story) {
				r := s.add(events.RouteStarted{Member: 2, Self: true})
				s.end(s.sent(s.step()), events.DispatchedUnconfirmed, nil)
				s.add(coreevent.RouteStepped{Route: r, Unseen: true})
				s.add(events.RouteStopped{Route: r, Reason: events.Completed})
			},
			"sent unasked":     func(s *story) { s.sent("x") },
			"sent twice":       func(s *story) { s.sent(s.sent(s.step())) },
			"sent after end":   func(s *story) { s.sent(s.end(s.step(), events.Failed, nil)) },
			"ended twice":      func(s *story) { s.end(s.end(s.step(), events.Failed, nil), events.Failed, nil) },
			"ended elsewhere":  func(s *story) { a := s.step(); s.stream = "town"; s.end(a, events.Failed, nil) },
			"no final status":  func(s *story) { s.end(s.sent(s.step()), events.Dispatched, nil) },
			"observed unsent":  func(s *story) { s.end(s.step(), events.Observed, fresh) },
			"no evidence":      func(s *story) { s.end(s.sent(s.step()), events.Acknowledged, nil) },
			"stale evidence":   func(s *story) { s.end(s.sent(s.step()), events.Observed, &events.Evidence{Epoch: 2, Seq: 10}) },
			"another epoch":    func(s *story) { s.end(s.sent(s.step()), events.Observed, &events.Evidence{Epoch: 3, Seq: 11}) },
			"unrecorded, sent": func(s *story) { s.end(s.sent(s.step()), events.DispatchUnrecorded, nil) },
			"late but open":    func(s *story) { s.add(coreevent.ActionSightedLate{Action: s.sent(s.step())}) },
			"two in flight":    func(s *story) { s.sent(s.step()); s.sent(s.step()) },
			"two routes":       func(s *story) { s.route(); s.route() },
			"unproved step":    func(s *story) { s.add(coreevent.RouteStepped{Route: s.route()}) },
			"miscounted":       func(s *story) { s.add(events.RouteStopped{Route: s.route(), Steps: 1}) },
			"stopped twice":    func(s *story) { end := events.RouteStopped{Route: s.route()}; s.add(end); s.add(end) },
			"action survives":  func(s *story) { s.step(); s.add(start); s.step() },
			"route resumed":    func(s *story) { r := s.route(); s.add(start); s.add(coreevent.RouteChanged{Route: r}) },
			"open at release":  func(s *story) { s.route(); s.add(release) },
		},
		audit.Wallet: {
			"minted":          func(s *story) { s.move(events.Grant, "", 10, 0, 10, 0) },
			"misdescribed":    func(s *story) { s.move(events.Grant, "", 1, -10, 10, 0) },
			"negative amount": func(s *story) { s.grant(""); s.move(events.Grant, "", -1, 1, -1, 0) },
			"overdrawn":       func(s *story) { s.grant(""); s.move(events.Forfeit, "", 11, 11, -11, 0) },
			"wrapped":         func(s *story) { s.move(events.Grant, "", 0, -1<<63, -1<<63, 0) },
			"overflow":        func(s *story) { const n = events.MaxCredits; s.move(events.Grant, "", n, -n, n, 0); s.grant("") },
			"unknown kind":    func(s *story) { s.move("steal", "", 0, 0, 0, 0) },
			"paid twice":      func(s *story) { s.grant("a"); s.now = s.now.AddDate(0, 0, 30); s.grant("a") },
			"refused, paid":   func(s *story) { s.add(coreevent.CreditsRefused{Operation: "a"}); s.grant("a") },
			"reserved twice":  func(s *story) { s.bet(); s.bet() },
			"closed twice":    func(s *story) { s.bet(); s.move(events.Settle, "", 4, 4, 0, -4); s.refund() },
			"another amount":  func(s *story) { s.bet(); s.move(events.Refund, "", 3, 0, 3, -3) },
			"survives":        func(s *story) { s.bet(); s.add(start); s.move(events.Settle, "", 4, 4, 0, -4) },
			"kept at release": func(s *story) { s.bet(); s.add(release) },
		},
	} {
		for name, tell := range stories {
			t.Run(fmt.Sprint(rule, " ", name), func(t *testing.T) {
				s := newStory()
				tell(s)
				for cut := range s.events {
					var base events.Base
					var err error
					if cut > 0 {
						base = must(baseAt(t, s.events, cut))
					}
					v := must(audit.NewVerifier(catalog, base))
					for _, e := range s.events[cut:] {
						err = v.Apply(e)
					}
					if rule != "" {
						wantFault(t, err, rule, uint64(len(s.events)))
					} else if err != nil {
						t.Error(err)
					}
				}
			})
		}
	}
}

func TestStateForgetsOldOperations(t *testing.T) {
	s := newStory()
	for day := range 300 {
		s.now = s.now.AddDate(0, 0, 1)
		s.grant(fmt.Sprint(day))
	}
	early, late := must(baseAt(t, s.events, 100)), must(baseAt(t, s.events, 300))
	if a, b := len(early.Parts[audit.Part]), len(late.Parts[audit.Part]); b > a {
		t.Errorf("the state grew from %d bytes to %d", a, b)
	}
}

func TestAPrunedLogVouchesForItsBase(t *testing.T) {
	s := newStory()
	s.bet()
	s.refund()
	base := must(baseAt(t, s.events, 2))
	s.add(coreevent.LogPruned{Through: 2, Hash: base.Head.Hash, Digest: base.Digest()})
	s.add(coreevent.LogPruned{Through: 3, Hash: s.events[2].Hash, Digest: "of a pruning that a crash cut short"})
	check := func(base events.Base, kept []events.Event, head string) (audit.Report, error) {
		return audit.Verify(t.Context(), &rawLog{events: kept, base: base}, catalog, audit.Options{Head: head})
	}
	if report, err := check(base, s.events[2:], base.Head.Hash); err != nil || report.Pruned != 2 || report.Kept != 2 || report.Credits != 10 {
		t.Errorf("got %+v, %v", report, err)
	}
	_, err := check(base, s.events[2:], s.events[0].Hash)
	wantFault(t, err, audit.KeptHead, 0)
	_, err = check(base, s.events[2:3], "")
	wantFault(t, err, audit.Pruning, 2)

	base.Parts[audit.Part] = bytes.Replace(base.Parts[audit.Part], []byte(`"available":6`), []byte(`"available":600`), 1)
	_, err = check(base, s.events[2:], "")
	wantFault(t, err, audit.Pruning, 2)
	delete(base.Parts, audit.Part)
	_, err = check(base, s.events[2:], "")
	wantFault(t, err, audit.Pruning, 0)
}
