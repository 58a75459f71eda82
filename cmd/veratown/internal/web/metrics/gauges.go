package metrics

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/projections"
)

// scrapeTime bounds the wait for a log that is down.
const scrapeTime = 2 * time.Second

// A Town is the part of an [actors.Town] that is measured.
type Town interface {
	Room(key string) *bc.Room
	Link(key string) actors.Link
	Helpers() []actors.HelperLink
}

// Sources hold what the log does not say. All are required.
type Sources struct {
	Town     Town
	Rooms    []string // their keys
	Progress func(context.Context) ([]projections.Progress, error)
	// Streams returns how many event streams are open, and how many were told to resync.
	Streams func() (open, resyncs int64)
}

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc(name, help, labels, nil)
}

var (
	roomUp       = describe("veratown_room_up", "1 while the bot is in the room.", "room")
	members      = describe("veratown_room_members", "Members in the room, the bot included.", "room")
	queueDepth   = describe("veratown_queue_depth", "Actions that wait to be written.", "room")
	reconnects   = describe("veratown_reconnects_total", "Times that the link to the server was made again.", "room")
	shed         = describe("veratown_input_shed_total", "Packets dropped on arrival: chat in a flood, or malformed ones.", "room", "reason")
	parked       = describe("veratown_room_parked", "1 if the room is out of service until the next start.", "room")
	helperUp     = describe("veratown_helper_up", "1 while the helper is in a room.", "helper")
	helperParked = describe("veratown_helper_parked", "1 if the helper is out of service until the next start.", "helper")
	helperQueue  = describe("veratown_helper_queue_depth", "Actions that wait to be written by the helper.", "helper")
	helperLinks  = describe("veratown_helper_reconnects_total", "Times that the helper's link to the server was made again.", "helper")
	lag          = describe("veratown_projection_lag_events", "Events that a projection has yet to fold.", "projection")
	logUp        = describe("veratown_log_up", "1 while the log can be read.")
	streams      = describe("veratown_stream_consumers", "Open event streams.")
	resyncs      = describe("veratown_stream_resyncs_total", "Event streams that ended with stream.resync_required.")
)

type gauges Sources

func (gauges) Describe(out chan<- *prometheus.Desc) {
	for _, d := range []*prometheus.Desc{
		roomUp, members, queueDepth, reconnects, shed, parked, helperUp, helperParked, helperQueue, helperLinks, lag, logUp, streams, resyncs,
	} {
		out <- d
	}
}

func oneIf(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

func (g gauges) Collect(out chan<- prometheus.Metric) {
	gauge := func(d *prometheus.Desc, n int64, labels ...string) {
		out <- prometheus.MustNewConstMetric(d, prometheus.GaugeValue, float64(n), labels...)
	}
	counter := func(d *prometheus.Desc, n int64, labels ...string) {
		out <- prometheus.MustNewConstMetric(d, prometheus.CounterValue, float64(n), labels...)
	}
	for _, key := range g.Rooms {
		var up, present int64
		if room := g.Town.Room(key); room != nil {
			up, present = 1, int64(len(room.Members))
		}
		link := g.Town.Link(key)
		gauge(roomUp, up, key)
		gauge(members, present, key)
		gauge(queueDepth, link.Queued, key)
		counter(reconnects, link.Reconnects, key)
		counter(shed, link.Shed, key, "flood")
		counter(shed, link.Malformed, key, "malformed")
		gauge(parked, oneIf(link.Parked != nil), key)
	}
	for _, h := range g.Town.Helpers() {
		gauge(helperUp, oneIf(h.Room != ""), h.Key)
		gauge(helperParked, oneIf(h.Parked != nil), h.Key)
		gauge(helperQueue, h.Queued, h.Key)
		counter(helperLinks, h.Reconnects, h.Key)
	}
	open, dismissed := g.Streams()
	gauge(streams, open)
	counter(resyncs, dismissed)

	ctx, cancel := context.WithTimeout(context.Background(), scrapeTime)
	defer cancel()
	progress, err := g.Progress(ctx)
	if err != nil {
		gauge(logUp, 0)
		return
	}
	gauge(logUp, 1)
	for _, p := range progress {
		gauge(lag, int64(p.Lag), p.Projection)
	}
}
