package api

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/search"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

const (
	// rowReach is how many positions after its first event a row takes others. So a row is
	// the same in whichever window it is read.
	rowReach = 10_000
	// strideTime is the longest pause between two steps of a member's own walk.
	strideTime = 5 * time.Second
	// probeKind is that of the action by which the bot checks a quiet link.
	probeKind = "session.probe"
)

// isBookkeeping reports whether events of a type only keep track of what others tell.
func isBookkeeping(eventType string) bool {
	switch family, _, _ := strings.Cut(eventType, "."); family {
	case "action", "route", "move", "message", "command", "alarm", "location", "presence", "member":
		return eventType != "location.saved" && eventType != "location.removed" && eventType != "move.replan_set"
	}
	switch eventType {
	case "rule.stepped", "rule.ended", "rule.queued", "rule.scheduled", "game.gave", "game.finished", "game.staged", "world.staged",
		"travel.departed", "travel.sent":
		return true
	}
	return false
}

// A rowBook folds events into the rows that begin from low to high. It must get them in order.
type rowBook struct {
	catalog   *events.Catalog
	low, high uint64
	rows      []*activityRow
	// rowOf has the row of each event by its ID, and of each open reservation by its name.
	// It has nil for an event whose row begins after high.
	rowOf   map[string]*activityRow
	actions map[string]*foldedAction
	routes  map[string]*foldedRoute
	walks   map[bc.MemberNumber]ownStep
}

// An ownStep is the last one that a member took by themselves.
type ownStep struct {
	events.Event
	row *activityRow
}

func newRowBook(catalog *events.Catalog, low, high uint64) *rowBook {
	return &rowBook{
		catalog: catalog, low: low, high: high, rowOf: map[string]*activityRow{},
		actions: map[string]*foldedAction{}, routes: map[string]*foldedRoute{}, walks: map[bc.MemberNumber]ownStep{},
	}
}

// endsBefore reports whether no event from a position on can add to the rows.
func (b *rowBook) endsBefore(position uint64) bool {
	return position > b.high && (len(b.rows) == 0 || position > b.rows[len(b.rows)-1].Position+rowReach)
}

// finish returns the rows that are worth listing, oldest first. Head is the end of the log.
func (b *rowBook) finish(head uint64) []*activityRow {
	rows := slices.DeleteFunc(b.rows, func(row *activityRow) bool { return !row.notable && len(row.Actions)+len(row.routes) == 0 })
	for _, row := range rows {
		if row.conclude(); row.Outcome == rowRunning && head > row.Position+rowReach {
			row.Outcome, row.Reason = "", "too long to follow here"
		}
	}
	return rows
}

func (b *rowBook) add(e events.Event) {
	field := func(name string) string { return gjson.GetBytes(e.Data, name).Str }
	switch {
	case e.Type == coreevent.MemberMoved{}.EventType() && field("source") == string(coreevent.SourceClient):
		b.addStep(e)
	case e.Position < b.low:
	case e.Type == coreevent.ActionRequested{}.EventType() && field("kind") == probeKind:
	case e.ID == e.Correlation || slices.Contains([]string{"command.received", "rule.fired", "member.left", "connection.lost"}, e.Type):
		if row := b.open(e); row != nil {
			b.begin(row, e)
		}
	default:
		row, caused := b.rowOf[e.Causation]
		if !caused {
			row = b.rowOf[e.Correlation]
		}
		b.rowOf[e.ID] = row
		b.close(e)
		if reaches(row, e) {
			b.fold(row, e)
		}
	}
}

func reaches(row *activityRow, e events.Event) bool {
	return row != nil && e.Position <= row.Position+rowReach
}

// open starts a row at e, unless that is outside the window.
func (b *rowBook) open(e events.Event) (row *activityRow) {
	if e.Position >= b.low && e.Position <= b.high {
		row = &activityRow{
			Position: e.Position, Moment: e.Position, Time: e.Time, Room: coreevent.StreamRoom(e.Stream),
			About: aboutOther, Who: whoIs(e.By), notable: true,
		}
		b.rows = append(b.rows, row)
	}
	b.rowOf[e.ID] = row
	b.close(e)
	return row
}

// begin says what a row is about, by its first event.
func (b *rowBook) begin(row *activityRow, e events.Event) {
	row.Title = search.Describe(b.catalog, e)
	row.concern(concernedBy(e)...)
	data, _ := b.catalog.Decode(e) // a type that this version lacks is described as such
	switch d := data.(type) {
	case coreevent.CommandReceived:
		row.About, row.Title = aboutCommand, d.Command
	case coreevent.CommandRefused:
		row.About, row.Title, row.refusal = aboutCommand, cmp.Or(d.Command, "(unknown)"), d.Reason
	case coreevent.MemberJoined:
		row.About, row.Who, row.Title = aboutPresence, d.Member.String(), d.Member.String()+" came in."
	case coreevent.MemberLeft:
		row.About, row.Who = aboutPresence, d.Member.String()
		if d.Expelled != "" {
			row.About, row.Who = aboutKick, d.Admin.String()
			row.concern(d.Admin)
		}
	case coreevent.ConnectionLost:
		if row.About = aboutRoom; d.Reason == "kicked" {
			row.About, row.Who, row.Title = aboutKick, "an admin", "The bot was kicked."
		}
	case coreevent.ActionRequested:
		row.Title = sentence(d.Summary)
		b.fold(row, e)
	case events.RouteStarted:
		row.About, row.Title = aboutMove, "" // the route's own words take its place
		b.fold(row, e)
	default:
		switch family, _, _ := strings.Cut(e.Type, "."); {
		case e.Type == "rule.fired":
			row.About = aboutRule
		case family == "room" && e.By == events.BySystem && strings.HasPrefix(e.Stream, "room/"):
			row.About, row.Who = aboutRoom, "the game"
		case family != "wallet" && e.Type != "game.failed" && e.Type != "rule.suspended":
			row.notable = e.By != events.BySystem && !isBookkeeping(e.Type)
		}
	}
}

// concernedBy goes by the names of fields, which every feature's events share.
func concernedBy(e events.Event) []bc.MemberNumber {
	var by bc.MemberNumber
	if strings.HasPrefix(e.By, "member:") {
		by, _ = search.ParseMember(e.By) // the town wrote it
	}
	return []bc.MemberNumber{by, bc.MemberNumber(gjson.GetBytes(e.Data, "member").Int()), bc.MemberNumber(gjson.GetBytes(e.Data, "target").Int())}
}

// fold adds what e tells to the row that led to it.
func (b *rowBook) fold(row *activityRow, e events.Event) {
	row.Room = cmp.Or(row.Room, coreevent.StreamRoom(e.Stream))
	var data events.Data
	if !isBookkeeping(e.Type) || slices.Contains([]string{"action.requested", "route.started", "route.stopped", "command.refused"}, e.Type) {
		data, _ = b.catalog.Decode(e) // what this version can't read is left to /explain
	}
	switch d := data.(type) {
	case nil:
		return
	case coreevent.CommandRefused:
		row.refusal = d.Reason
	case coreevent.ActionRequested:
		b.actions[e.ID] = &foldedAction{Position: e.Position, Time: e.Time, Text: d.Summary, Status: events.Requested, kind: d.Kind}
		row.Actions = append(row.Actions, b.actions[e.ID])
	case events.RouteStarted:
		b.routes[e.ID] = &foldedRoute{RouteStarted: d}
		row.routes = append(row.routes, b.routes[e.ID])
	case events.RouteStopped:
		if b.rowOf[d.Route] != row && d.Reason == events.Cancelled {
			row.Results = append(row.Results, fmt.Sprintf("Stopped %s at %s.", d.Member, d.At))
		}
	case events.CreditsMoved:
		switch d.Kind {
		case events.Reserve:
			b.rowOf[reservationOf(d)] = row
			row.held++
		case events.Settle, events.Refund:
			return // it is told in the row that reserved it
		default:
			row.Results = append(row.Results, d.Describe())
		}
	default:
		row.Results, row.Moment = append(row.Results, d.Describe()), e.Position
	}
	row.concern(concernedBy(e)...)
}

// close notes the end of an action, a route or a reservation in the row that began it, whatever caused that end.
func (b *rowBook) close(e events.Event) {
	if len(b.rows) == 0 || e.Type != "action.finished" && e.Type != "route.stopped" && e.Type != "wallet.moved" {
		return
	}
	data, _ := b.catalog.Decode(e) // what can't be read ends nothing
	switch d := data.(type) {
	case coreevent.ActionFinished:
		if a, row := b.actions[d.Action], b.rowOf[d.Action]; a != nil && reaches(row, e) {
			if a.Status, a.Reason = d.Status, d.Reason; isDeed(a) {
				row.Moment = e.Position
			}
		}
	case events.RouteStopped:
		if r, row := b.routes[d.Route], b.rowOf[d.Route]; r != nil && reaches(row, e) {
			r.end, row.Moment = d, e.Position
		}
	case events.CreditsMoved:
		if row := b.rowOf[reservationOf(d)]; d.Kind != events.Reserve && d.Reservation != "" && reaches(row, e) {
			row.Results = append(row.Results, d.Describe())
			row.held--
			delete(b.rowOf, reservationOf(d))
		}
	}
}

// addStep folds the steps that a member takes without a pause into one row for each minute.
func (b *rowBook) addStep(e events.Event) {
	data, _ := b.catalog.Decode(e)
	moved, _ := data.(coreevent.MemberMoved)
	if moved.At == nil {
		return
	}
	last := b.walks[moved.Member]
	row := last.row
	if last.Stream != e.Stream || e.Position-last.Position > lookBack || e.Time.Sub(last.Time) > strideTime ||
		!e.Time.Truncate(time.Minute).Equal(last.Time.Truncate(time.Minute)) {
		row = b.open(e)
	}
	b.walks[moved.Member], b.rowOf[e.ID] = ownStep{e, row}, row
	if reaches(row, e) {
		row.About, row.Who, row.Title, row.Moment = aboutMove, moved.Member.String(), moved.Describe(), e.Position
		row.Actions = append(row.Actions, &foldedAction{Position: e.Position, Time: e.Time, Text: "to " + moved.At.String()})
		row.concern(moved.Member)
	}
}
