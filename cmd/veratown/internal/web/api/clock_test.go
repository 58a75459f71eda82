package api

import (
	"fmt"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/events/memlog"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/testkit/logtest"
)

func TestSearchesByTimeAfterAClockThatWasAhead(t *testing.T) {
	log, noon := memlog.New(), time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	w, request := logtest.Writer{Now: noon}, logtest.Entry{Data: coreevent.ActionRequested{Kind: "reply"}}
	w.Append(t, log, request)
	w.Now = noon.AddDate(1, 0, 0)
	ahead := w.Append(t, log, request, request, request, request)[3]
	w.Now = noon.Add(time.Hour)
	w.Append(t, log, logtest.Entry{Data: coreevent.ClockSetBack{From: ahead.Time}})
	request.Correlation = ahead.ID
	last := w.Append(t, log, request)[0]

	c := newClient(t, Config{Log: log})
	c.get(prefix+"/events?until=2026-01-02T00:00:00Z").want("items.#.position", "[1,6,7]")
	c.get(prefix+"/events?until=2026-01-02T00:00:00Z&order=desc&limit=2&cursor=7").want("items.#.position", "[6,1]")
	c.get(prefix+"/events?correlation="+ahead.ID).want("items.#.position", "[5,7]")
	c.get(prefix+"/journal").want("items.#.requested.position", "[1,2,3,4,5,7]")
	c.get(prefix+"/journal?since=2026-01-01T12:30:00Z&until=2026-01-02T00:00:00Z").want("items.#.requested.position", "[7]")
	for at, position := range map[string]int{"2026-01-01T12:30:00Z": 1, "2026-01-01T14:00:00Z": 7} {
		c.get(plaza+"/at/"+at).want("position", fmt.Sprint(position))
	}
	c.get(prefix+"/explain/"+last.ID).want("nodes.#.event.position", "[5,7]")
}
