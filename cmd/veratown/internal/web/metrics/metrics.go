// Package metrics reports a town to Prometheus. Its labels are room keys and the
// program's own codes: never a member, nor anything that one typed.
package metrics

import (
	"encoding/json"
	"net/http"
	"regexp"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

const stepKind = "map.step"

// buckets are finest around 0.5 s, at which a client reports its position.
var buckets = []float64{.005, .025, .1, .25, .5, .55, .65, .8, 1, 1.5, 2.5, 5, 10, 30}

// Metrics are those of one town, in a registry of their own.
type Metrics struct {
	registry *prometheus.Registry

	wait, step                                 *prometheus.HistogramVec
	actions, routes, commands, refusals, calls *prometheus.CounterVec
	committed                                  prometheus.Counter

	// open holds each action from its request to its one final status.
	open map[string]action
}

type action struct {
	kind                  string
	requested, dispatched time.Time
}

// New returns the metrics of a town, which are read from s at each scrape.
func New(s Sources) *Metrics {
	m := &Metrics{registry: prometheus.NewRegistry(), open: map[string]action{}}
	liveHeap := collectors.WithGoCollectorRuntimeMetrics(collectors.GoRuntimeMetricsRule{Matcher: regexp.MustCompile(`^/gc/heap/live:`)})
	m.registry.MustRegister(collectors.NewGoCollector(liveHeap), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), gauges(s))
	with := promauto.With(m.registry)
	histogram := func(name, help string) *prometheus.HistogramVec {
		h := with.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, []string{"room"})
		for _, room := range s.Rooms {
			h.WithLabelValues(room)
		}
		return h
	}
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return with.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	m.wait = histogram("veratown_queue_wait_seconds", "Time from deciding on an action to writing its packet.")
	m.step = histogram("veratown_step_latency_seconds", "Time from writing a route's step to the sync that confirms it.")
	m.actions = counter("veratown_action_outcomes_total", "Actions that ended, by kind and final status.", "room", "kind", "status")
	m.routes = counter("veratown_route_outcomes_total", "Routes that ended, by reason.", "room", "reason")
	m.commands = counter("veratown_commands_total", "Commands received.", "room")
	m.refusals = counter("veratown_commands_refused_total", "Commands refused, by reason.", "room", "reason")
	m.calls = counter("veratown_http_requests_total", "HTTP requests answered, by status code.", "code")
	m.committed = with.NewCounter(prometheus.CounterOpts{Name: "veratown_events_total", Help: "Events committed to the log."})
	for _, room := range s.Rooms { // a rate needs a series that starts at zero
		m.commands.WithLabelValues(room)
		m.routes.WithLabelValues(room, string(events.Completed))
		m.actions.WithLabelValues(room, stepKind, string(events.Observed))
	}
	return m
}

// Handler serves the metrics.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError})
}

// Answered counts one HTTP response.
func (m *Metrics) Answered(code string) { m.calls.WithLabelValues(code).Inc() }

// Observe counts a committed event. Calls come one at a time, in the log's order.
func (m *Metrics) Observe(e events.Event) {
	m.committed.Inc()
	room := coreevent.StreamRoom(e.Stream)
	if d, ok := as[coreevent.ActionRequested](e); ok {
		m.open[e.ID] = action{kind: d.Kind, requested: e.Time}
	} else if d, ok := as[coreevent.ActionDispatched](e); ok {
		if a, ok := m.open[d.Action]; ok {
			a.dispatched = e.Time
			m.open[d.Action] = a
			observe(m.wait.WithLabelValues(room), e.Time.Sub(a.requested))
		}
	} else if d, ok := as[coreevent.ActionFinished](e); ok {
		m.finish(room, e.Time, d)
	} else if d, ok := as[events.RouteStopped](e); ok {
		m.routes.WithLabelValues(room, string(d.Reason)).Inc()
	} else if _, ok := as[coreevent.CommandReceived](e); ok {
		m.commands.WithLabelValues(room).Inc()
	} else if d, ok := as[coreevent.CommandRefused](e); ok {
		m.refusals.WithLabelValues(room, d.Reason).Inc()
	}
}

// observe leaves out a span that only a jump of the clock can explain, which would
// spoil the histogram's sum until the next start.
func observe(o prometheus.Observer, d time.Duration) {
	if d >= 0 && d < time.Hour {
		o.Observe(d.Seconds())
	}
}

func (m *Metrics) finish(room string, at time.Time, d coreevent.ActionFinished) {
	a, ok := m.open[d.Action]
	if !ok { // it began before the metrics did
		a.kind = "unknown"
	}
	delete(m.open, d.Action)
	m.actions.WithLabelValues(room, a.kind, string(d.Status)).Inc()
	if a.kind == stepKind && d.Status.Confirmed() && !a.dispatched.IsZero() {
		observe(m.step.WithLabelValues(room), at.Sub(a.dispatched))
	}
}

// as needs no upcaster, because only this process's events are observed.
func as[T events.Data](e events.Event) (d T, ok bool) {
	ok = e.Type == d.EventType() && json.Unmarshal(e.Data, &d) == nil
	return d, ok
}
