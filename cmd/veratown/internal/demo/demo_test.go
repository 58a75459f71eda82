package demo

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/sqlitelog"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

func TestOnlyAnObservedWalkIsConfirmed(t *testing.T) {
	seen := coreevent.ActionFinished{Status: events.Observed, Evidence: &events.Evidence{}}
	done := events.RouteStopped{Reason: events.Completed, Steps: 2}
	for name, tc := range map[string]struct {
		rest []events.Data
		want bool
	}{
		"observed":    {[]events.Data{seen, seen, done}, true},
		"under way":   {[]events.Data{seen, seen}, false},
		"timed out":   {[]events.Data{seen, events.RouteStopped{Reason: events.TimedOut, Steps: 1}}, false},
		"unconfirmed": {[]events.Data{seen, coreevent.ActionFinished{Status: events.DispatchedUnconfirmed}, done}, false},
		"no evidence": {[]events.Data{seen, coreevent.ActionFinished{Status: events.Observed}, done}, false},
	} {
		l := &ledger{routes: map[string]route{}}
		for _, d := range append([]events.Data{events.RouteStarted{}, coreevent.RouteChanged{Tiles: make([]grid.Point, 2)}}, tc.rest...) {
			data, err := json.Marshal(d)
			if err == nil {
				err = l.apply(events.Event{Stream: coreevent.MemberStream(roomKey, 3), Type: d.EventType(), Correlation: "walk", Data: data})
			}
			if err != nil {
				t.Fatal(err)
			}
		}
		if err := l.routeOf(roomKey, 3).confirmed(); (err == nil) != tc.want {
			t.Errorf("%s: confirmed() = %v", name, err)
		}
	}
}

func TestLastPort(t *testing.T) {
	for server, want := range map[string]string{"": "0", "http://127.0.0.1:4000": "4000", "https://game.example": "another town"} {
		dir := t.TempDir()
		if server != "" {
			qualifyFor(t, dir, server)
		}
		port, err := lastPort(t.Context(), dir)
		if err == nil && port != want || err != nil && !strings.Contains(err.Error(), "another town") || err != nil && want != "another town" {
			t.Errorf("after a pass on %q: got %q, %v; want %q", server, port, err, want)
		}
	}
}

func qualifyFor(t *testing.T, dir, server string) {
	t.Helper()
	log, err := sqlitelog.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	town, err := actors.Start(t.Context(), actors.Config{Log: log, Server: server})
	if err != nil {
		t.Fatal(err)
	}
	err = town.Qualify(t.Context(), events.ByCLI, events.MovementQualified{Server: server, Passed: true})
	town.Stop()
	<-town.Done()
	if err != nil {
		t.Fatal(err)
	}
}

func townView(t *testing.T, chat ...entry) view {
	t.Helper()
	m, err := grid.ParseSketch(sketch)
	if err != nil {
		t.Fatal(err)
	}
	return view{picture: picture{m: m, members: []member{{number: 3, name: "Gardener", remark: "22 to go"}}}, chat: chat}
}

func TestLayoutFitsAnyTerminal(t *testing.T) {
	v := townView(t, entry{whisper, "Bot", strings.Repeat("word ", 90) + "\x1b[2J"}, entry{speech, "Mayor", "the last line"})
	for _, size := range [][2]int{{1, -1}, {1, 1}, {20, 5}, {80, 22}, {120, 22}, {200, 60}} {
		width, height := size[0], size[1]
		rows := v.layout(width, height)
		if len(rows) != max(height, 0) {
			t.Errorf("%v: got %d rows", size, len(rows))
		}
		all := strings.Join(rows, "\n")
		if strings.Contains(all, "\x1b") || width >= 80 && !strings.Contains(all, "Mayor: the last line") {
			t.Errorf("%v: got\n%s", size, all)
		}
		for _, row := range rows {
			if width >= 80 && columns(row) > width {
				t.Errorf("%v: too wide: %q", size, row)
			}
		}
	}
}

func TestLongReplyCoversTheMapUntilRead(t *testing.T) {
	var text strings.Builder
	for i := range 15 {
		fmt.Fprintf(&text, "line %d.\n", i)
	}
	v := townView(t, entry{whisper, "Bot", text.String()})
	if got := strings.Join(v.layout(80, 22), "\n"); !strings.Contains(got, "line 0.") {
		t.Errorf("the reply is cut:\n%s", got)
	}
	v.read = 1
	if got := strings.Join(v.layout(80, 22), "\n"); !strings.Contains(got, "\n12 ██") {
		t.Errorf("the map is cut:\n%s", got)
	}
}
