package loggen

import (
	"fmt"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// The events in a whisper, and in a step that is confirmed.
const replyEvents, stepEvents = 3, 5

func (t *town) command(stream, name string, from bc.MemberNumber) cause {
	t.seq++
	return t.record(stream, cause{by: events.ByMember(from)}, coreevent.CommandReceived{Command: name, Channel: "chat", Admin: from == admin})
}

func (t *town) dispatch(stream string, action cause, packet string) {
	t.record(stream, action, coreevent.ActionDispatched{Action: action.id, Packet: packet, Epoch: 1, Seq: t.seq})
}

func (t *town) evidence(sync, shows string) *events.Evidence {
	t.seq++
	return &events.Evidence{Sync: sync, Epoch: 1, Seq: t.seq, Shows: shows}
}

func (t *town) reply(stream string, c cause, to bc.MemberNumber) {
	action := t.record(stream, c, coreevent.ActionRequested{Kind: "reply", Target: to, Summary: "whisper to " + to.String()})
	t.after(2, 20, func() {
		t.dispatch(stream, action, "ChatRoomChat")
		t.record(stream, action, coreevent.ActionFinished{Action: action.id, Status: events.DispatchedUnconfirmed})
	})
}

// question is a command that changes nothing: it is answered, or refused.
func (t *town) question() {
	stream, from := events.FeatureStream(Room, "movement"), t.anyone().number
	if refused := from != admin && t.random.IntN(5) == 0; refused && t.claim(2+replyEvents) {
		c := t.command(stream, "map walk", from)
		t.record(stream, c, coreevent.CommandRefused{Reason: "unauthorized"})
		t.reply(stream, c, from)
	} else if t.claim(1 + replyEvents) {
		t.reply(stream, t.command(stream, "map status", from), from)
	}
}

// locationSaved has the stored shape of an event whose type only actors can name.
type locationSaved struct {
	Key    string `json:"key"`
	Name   string `json:"name"`
	Region string `json:"region"`
}

func (locationSaved) EventType() string  { return "location.saved" }
func (e locationSaved) Describe() string { return "Saved " + e.Key + "." }

func (t *town) saveLocation() {
	if t.claim(2 + replyEvents) {
		stream, n := events.FeatureStream(Room, "locations"), t.random.IntN(8)
		c := t.command(stream, "location add", admin)
		t.record(stream, c, locationSaved{fmt.Sprint("stall", n), fmt.Sprint("Stall ", n), fmt.Sprintf("rect:%d,1,%d,3", 4*n, 4*n+2)})
		t.reply(stream, c, admin)
	}
}

// A trip is a route whose end is decided before it begins.
type trip struct {
	*person
	stream string
	route  cause
	mode   events.RouteMode
	tiles  []grid.Point
	reason events.StopReason
	// steps are to be confirmed, and taken have been.
	steps, taken int
}

// route is an admin's order to move someone. Most are completed; some are
// cancelled by the member, and some time out and are sighted late.
func (t *town) route() {
	p, goal := t.anyone(), t.anywhere()
	if p.routed || p.at == goal {
		return
	}
	r := &trip{person: p, stream: coreevent.MemberStream(Room, p.number), mode: events.Teleport, tiles: []grid.Point{goal}, reason: events.Completed}
	if t.random.IntN(4) > 0 {
		r.mode, r.tiles = events.Walk, nil
		for at := p.at; at != goal; r.tiles = append(r.tiles, at) {
			at = toward(at, goal)
		}
	}
	r.steps = len(r.tiles)
	size := 4 + 3*replyEvents
	switch t.random.IntN(12) {
	case 0:
		r.reason, r.steps, size = events.Cancelled, t.random.IntN(r.steps), size+1
	case 1:
		r.reason, r.steps, size = events.TimedOut, t.random.IntN(r.steps), size+4
	}
	if !t.claim(size + r.steps*stepEvents) {
		return
	}
	p.routed = true
	t.plans[p.number]++
	c := t.command(events.FeatureStream(Room, "movement"), "map "+string(r.mode), admin)
	r.route = t.record(r.stream, c, events.RouteStarted{Member: p.number, Requester: admin, Mode: r.mode, From: p.at, Goal: goal})
	t.record(r.stream, r.route, coreevent.RouteChanged{Route: r.route.id, Generation: t.plans[p.number], Tiles: r.tiles})
	t.reply(r.stream, r.route, admin)
	t.reply(r.stream, r.route, p.number)
	t.advance(r)
}

func (t *town) advance(r *trip) {
	switch {
	case r.taken < r.steps:
		action, to, shows := t.step(r)
		t.after(520, 600, func() {
			r.at = to
			r.taken++
			t.record(roomStream, r.route, coreevent.MemberMoved{Member: r.number, At: &to, Source: coreevent.SourceCommand})
			t.record(r.stream, action, coreevent.ActionFinished{Action: action.id, Status: events.Observed, Evidence: t.evidence("ChatRoomSyncMapData", shows)})
			t.record(r.stream, r.route, coreevent.RouteStepped{Route: r.route.id, At: to})
			t.advance(r)
		})
	case r.reason == events.TimedOut:
		action, _, shows := t.step(r)
		t.after(5000, 5020, func() {
			t.record(r.stream, action, coreevent.ActionFinished{Action: action.id, Status: events.TimedOutUnobserved, Reason: string(events.TimedOut)})
			t.stop(r, r.route)
			t.after(1000, 20_000, func() {
				t.record(r.stream, action, coreevent.ActionSightedLate{Action: action.id, Evidence: *t.evidence("ChatRoomSyncMapData", shows)})
			})
		})
	case r.reason == events.Cancelled:
		t.stop(r, t.command(events.FeatureStream(Room, "movement"), "stop", r.number))
	default:
		t.stop(r, r.route)
	}
}

func (t *town) step(r *trip) (action cause, to grid.Point, shows string) {
	verb := "step"
	to = r.tiles[r.taken]
	if r.mode == events.Teleport {
		verb = "teleport"
	}
	action = t.record(r.stream, r.route, coreevent.ActionRequested{
		Kind: "map." + verb, Target: r.number, Summary: fmt.Sprintf("%s %s from %s to %s", verb, r.number, r.at, to), Awaits: true,
	})
	t.after(2, 20, func() { t.dispatch(r.stream, action, "ChatRoomChat") })
	return action, to, fmt.Sprintf("%s at %s", r.number, to)
}

func (t *town) stop(r *trip, by cause) {
	r.routed, by.correlation = false, r.route.correlation
	end := t.record(r.stream, by, events.RouteStopped{
		Route: r.route.id, Member: r.number, Reason: r.reason, Steps: r.taken, At: r.at, Goal: r.tiles[len(r.tiles)-1],
	})
	t.reply(r.stream, end, admin)
}
