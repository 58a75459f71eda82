package actortest

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// rules watches the log and the wire side by side. It reads packets with code
// of its own, so that it doesn't share the bot's mistakes.
type rules struct {
	t tester
	// foreign is set while the events are of a run whose wire was not seen.
	foreign bool

	actions map[string]*action
	open    []*action
	routes  map[string]bool // whether each is open
	reports map[report]bool
	// unspent counts the requests of this process that no packet has used.
	unspent int
	// A sealed message has one request for all its parts. Once there is one, long holds
	// whether each member's last message was long enough to have a further part.
	long   map[bc.MemberNumber]bool
	recent []time.Time
	locks  locks
}

type action struct {
	coreevent.ActionRequested
	written    bool
	dispatched *coreevent.ActionDispatched
	finished   bool
}

type report struct {
	reader bc.MemberNumber // 0 stands for any of the town's accounts
	seq    uint64
	shows  string
}

func newRules(t tester) rules {
	return rules{t: t, actions: map[string]*action{}, routes: map[string]bool{}, reports: map[report]bool{}}
}

// broken fails the test. The rules have the numbers of docs/developers/reliability.md.
func (r *rules) broken(rule int, format string, args ...any) {
	r.t.Errorf("actortest: rule %d: %s", rule, fmt.Sprintf(format, args...))
}

func (a *action) moves() bool { return a.Kind == "map.step" || a.Kind == "map.teleport" }

func (r *rules) kindOf(id string) string {
	if a := r.actions[id]; a != nil {
		return a.Kind
	}
	return ""
}

// restarted forgets the requests of the last process: none may be sent any more.
func (r *rules) restarted() {
	r.unspent, r.locks.unlogged = 0, 0
	for _, a := range r.open {
		a.written = true
	}
}

func (r *rules) received(reader bc.MemberNumber, seq uint64, p bc.Packet) {
	r.locks.received(reader, p)
	if p.Event == "ChatRoomSyncMapData" {
		s := gjson.ParseBytes(p.Payload)
		at := s.Get("MapData.Pos")
		shows := fmt.Sprintf("#%s at %s,%s", s.Get("MemberNumber").Raw, at.Get("X").Raw, at.Get("Y").Raw)
		r.reports[report{0, seq, shows}], r.reports[report{reader, seq, shows}] = true, true
	}
}

func (r *rules) paced(sent []time.Time) {
	n := len(sent) - 1
	for most, window := range map[int]time.Duration{14: 1200 * time.Millisecond, 20: 1700 * time.Millisecond} {
		if n >= most && sent[n].Sub(sent[n-most]) < window {
			r.broken(9, "more than %d packets in %v", most, window)
		}
	}
}

func (r *rules) written(s Sent) {
	r.recent = append(r.recent, s.Time)
	if text, ok := s.Whisper(); s.Event == "ChatRoomLeave" || ok && isNotice(text) {
		return
	}
	if r.locks.written(s) || r.continues(s) {
		return
	}
	if r.unspent--; r.unspent < 0 {
		r.unspent = 0
		r.broken(2, "%v was written with no request in the log", s)
	}
	if s.Event == "ChatRoomCharacterMapDataUpdate" {
		r.ownMove(s)
	}
	if at, ok := s.Teleport(); ok {
		i := slices.IndexFunc(r.open, func(a *action) bool {
			return !a.written && a.Target == s.Target() && a.Kind != "reply" && (!a.moves() || strings.HasSuffix(a.Summary, " to "+at.String()))
		})
		if i < 0 {
			r.broken(3, "%v was written again, or before its request was in the log", s)
			return
		}
		r.open[i].written = true
	}
}

// isNotice reports whether a whisper is one of those that go out without a record.
func isNotice(text string) bool {
	return slices.ContainsFunc(noticeOpenings(), func(opening string) bool { return strings.HasPrefix(text, opening) })
}

// noticeOpenings returns how those begin, in each built-in language.
var noticeOpenings = sync.OnceValue(func() []string {
	english := []string{"I can't write my log", "Careful: /bot goes to everyone"}
	all := slices.Clone(english)
	for _, l := range world.BuiltInLanguages() {
		for source, text := range l.Texts {
			if slices.ContainsFunc(english, func(opening string) bool { return strings.HasPrefix(source, opening) }) {
				opening, _, _ := strings.Cut(text, "{")
				all = append(all, opening)
			}
		}
	}
	return all
})

// continues reports whether s may be a later part of a sealed message.
func (r *rules) continues(s Sent) bool {
	const shortestCut = 900
	if r.long == nil || s.Target() == 0 || s.get("Type").Str == "Hidden" {
		return false
	}
	was := r.long[s.Target()]
	r.long[s.Target()] = len(s.get("Content").Str) > shortestCut
	return was
}

// ownMove checks an account's own position update, if that is a step of a route.
func (r *rules) ownMove(s Sent) {
	to := fmt.Sprintf(" to %d,%d", s.get("Pos.X").Int(), s.get("Pos.Y").Int())
	again := false
	for _, a := range r.open {
		if a.moves() && a.Target == s.From && strings.HasSuffix(a.Summary, to) {
			if !a.written {
				a.written = true
				return
			}
			again = true
		}
	}
	if again {
		r.broken(3, "%v was written again", s)
	}
}

// throttled reports whether actions wait, and the rate limit may be why.
func (r *rules) throttled(now time.Time) bool {
	r.recent = slices.DeleteFunc(r.recent, func(at time.Time) bool { return now.Sub(at) > 1750*time.Millisecond })
	return len(r.recent) >= 8 && slices.ContainsFunc(r.open, func(a *action) bool { return a.dispatched == nil })
}

func (r *rules) logged(e events.Event, d events.Data) {
	r.locks.logged(d)
	switch d := d.(type) {
	case coreevent.ActionRequested:
		a := &action{ActionRequested: d}
		r.actions[e.ID], r.open = a, append(r.open, a)
		r.unspent++
		if d.Summary == coreevent.SealedMessage && r.long == nil {
			r.long = map[bc.MemberNumber]bool{}
		}
	case coreevent.ActionDispatched:
		r.dispatched(r.openAction(e, d.Action), d)
	case coreevent.ActionFinished:
		r.finished(r.openAction(e, d.Action), d)
	case events.RouteStarted:
		r.routes[e.ID] = true
	case coreevent.RouteStepped:
		r.openRoute(e, d.Route)
	case events.RouteStopped:
		r.openRoute(e, d.Route)
		r.routes[d.Route] = false
	}
}

// unseen reports whether d is about an action or a route whose beginning the rules
// were not shown. In a pruned log, that may lie before the cut.
func (r *rules) unseen(d events.Data) bool {
	known := true
	switch d := d.(type) {
	case coreevent.ActionDispatched:
		_, known = r.actions[d.Action]
	case coreevent.ActionFinished:
		_, known = r.actions[d.Action]
	case coreevent.RouteStepped:
		_, known = r.routes[d.Route]
	case events.RouteStopped:
		_, known = r.routes[d.Route]
	}
	return !known
}

func (r *rules) openAction(e events.Event, id string) *action {
	a := r.actions[id]
	if a == nil || a.finished {
		r.broken(5, "event %d (%s) is about an action that is not open", e.Position, e.Type)
		return &action{}
	}
	return a
}

func (r *rules) openRoute(e events.Event, id string) {
	if !r.routes[id] {
		r.broken(5, "event %d (%s) is about a route that is not open", e.Position, e.Type)
	}
}

func (r *rules) dispatched(a *action, d coreevent.ActionDispatched) {
	if a.dispatched != nil {
		r.broken(3, "%q was dispatched twice", a.Summary)
	}
	for _, other := range r.open {
		if a.moves() && other.moves() && other.Target == a.Target && other.dispatched != nil {
			r.broken(5, "%q and %q were in flight together", other.Summary, a.Summary)
		}
	}
	a.dispatched = &d
}

func (r *rules) finished(a *action, d coreevent.ActionFinished) {
	a.finished = true
	r.open = slices.DeleteFunc(r.open, func(other *action) bool { return other == a })
	if d.Status != events.Observed && d.Status != events.Acknowledged && d.Status != events.PersistedObserved {
		return
	}
	proof := d.Evidence
	if proof == nil || a.dispatched == nil || proof.Epoch != a.dispatched.Epoch || proof.Seq <= a.dispatched.Seq {
		r.broken(1, "%q ended %s without fresh evidence", a.Summary, d.Status)
		return
	}
	if sent := a.dispatched; proof.Witness != sent.Witness || a.moves() && sent.Writer == a.Target && sent.Witness == 0 {
		r.broken(1, "%q ended %s without its witness's evidence", a.Summary, d.Status)
	}
	if a.moves() && !r.foreign {
		goal := a.Summary[strings.LastIndexByte(a.Summary, ' ')+1:]
		if !r.reports[report{proof.Witness, proof.Seq, fmt.Sprintf("%s at %s", a.Target, goal)}] {
			r.broken(1, "%q ended observed, but sync %d did not report that", a.Summary, proof.Seq)
		}
	}
}

func (r *rules) closed() {
	if r.locks.unlogged > 0 {
		r.broken(2, "a door was locked, and that was never logged")
	}
	for _, a := range r.open {
		r.broken(5, "%q never got a final status", a.Summary)
	}
	for id, open := range r.routes {
		if open {
			r.broken(5, "route %s never got a final event", id)
		}
	}
}
