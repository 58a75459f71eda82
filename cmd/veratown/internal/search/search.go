// Package search selects and describes a log's events, in the same way for the
// command line and for the HTTP API.
package search

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/query/audit"
	"github.com/veratown-bot/veratown/projections"
)

// A Filter selects the events or actions that pass all of its fields that are set.
type Filter struct {
	projections.JournalQuery
	// Types also selects the kinds of action.
	Streams, Types Patterns
}

// Keeps reports whether an action that passes the JournalQuery passes the rest.
func (f Filter) Keeps(a projections.Action) bool {
	return f.Streams.Match(a.Stream) && f.Types.Match(a.Kind)
}

// Timed reports whether [Filter.Spans] would narrow a search.
func (f Filter) Timed() bool { return !f.Since.IsZero() || !f.Until.IsZero() || f.Correlation != "" }

// Spans returns the parts of a log that have the events of f's period, and are not
// from before its correlation began.
func (f Filter) Spans(ctx context.Context, timeline *audit.Timeline) ([]audit.Span, error) {
	spans, err := timeline.Between(ctx, f.Since, f.Until)
	began, dated := events.IDTime(f.Correlation)
	if err != nil || !dated {
		return spans, err
	}
	// Its later events may have any time, as the clock may have been set back.
	later, err := timeline.Between(ctx, began, time.Time{})
	if len(later) == 0 {
		return nil, err
	}
	for i := range spans {
		spans[i].First = max(spans[i].First, later[0].First)
	}
	return slices.DeleteFunc(spans, func(s audit.Span) bool { return s.First > s.Last }), nil
}

// A Matcher applies a filter to a log's events. It must see them in order, since
// an action's later events concern the member whom its request named.
type Matcher struct {
	filter Filter
	aimed  map[string]bool // the actions that target the filter's member, by ID
}

// Matcher returns a matcher that has seen no event.
func (f Filter) Matcher() *Matcher { return &Matcher{f, make(map[string]bool)} }

// Matches reports whether e passes the filter.
func (m *Matcher) Matches(e events.Event) bool {
	f := &m.filter
	return (f.Member == 0 || m.concernsMember(e)) && // first, as it must see every event
		!e.Time.Before(f.Since) && (f.Until.IsZero() || e.Time.Before(f.Until)) &&
		(f.Room == "" || coreevent.StreamRoom(e.Stream) == f.Room) &&
		(f.By == "" || e.By == f.By) &&
		(f.Correlation == "" || e.Correlation == f.Correlation) &&
		f.Streams.Match(e.Stream) && f.Types.Match(e.Type) &&
		(len(f.Statuses) == 0 || slices.Contains(f.Statuses, statusGiven(e)))
}

// concernsMember goes by the names of fields, which every feature's events
// share, so that it also works for types that this version doesn't know.
func (m *Matcher) concernsMember(e events.Event) bool {
	var about struct {
		Member, Target bc.MemberNumber
		Action         string
	}
	_ = json.Unmarshal(e.Data, &about) // a field of another type is not about a member
	if about.Target == m.filter.Member {
		m.aimed[e.ID] = true
	}
	kind, _, _ := strings.Cut(e.Stream, "/")
	personal := kind == "member" || kind == "person" || kind == "wallet"
	return about.Member == m.filter.Member || about.Target == m.filter.Member || m.aimed[about.Action] ||
		e.By == events.ByMember(m.filter.Member) ||
		personal && strings.HasSuffix(e.Stream, "/"+strconv.Itoa(int(m.filter.Member)))
}

// statusGiven returns the status that e gives an action, if any.
func statusGiven(e events.Event) events.Status {
	var finished coreevent.ActionFinished
	switch e.Type {
	case coreevent.ActionRequested{}.EventType():
		return events.Requested
	case coreevent.ActionDispatched{}.EventType():
		return events.Dispatched
	case finished.EventType():
		_ = json.Unmarshal(e.Data, &finished) // unreadable data has no status
	}
	return finished.Status
}

// Describe says what happened. It falls back on the data itself, so that an audit
// hides nothing that another version wrote.
func Describe(catalog *events.Catalog, e events.Event) string {
	data, err := catalog.Decode(e)
	if err != nil {
		return fmt.Sprintf("Not known to this version: %.200s", e.Data)
	}
	return data.Describe()
}
