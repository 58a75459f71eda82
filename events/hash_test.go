package events_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

func sampleEvent() events.Event {
	return events.Event{
		Position: 812, Commit: 811, Stream: "member/plaza/1234", Version: 17, Type: "route.stopped", Schema: 1,
		Time: time.Date(2026, 12, 25, 10, 0, 0, 120e6, time.UTC),
		ID:   "i", Correlation: "c", Causation: "k", By: "member:5678", Data: []byte(`{"steps":12}`), Hash: "h",
	}
}

// Stored logs depend on this value, which follows from Sum's documentation.
func TestSumIsStable(t *testing.T) {
	const want = "994158b0babefc7466bee8c76543438bb97efc0604da6026dc6c78f2e8b8ea2b"
	if got := sampleEvent().Sum("previous"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestSumCoversEveryField(t *testing.T) {
	base := sampleEvent().Sum("")
	for i := range reflect.TypeFor[events.Event]().NumField() {
		e := sampleEvent()
		reflect.ValueOf(&e).Elem().Field(i).SetZero()
		name := reflect.TypeFor[events.Event]().Field(i).Name
		if changed := e.Sum("") != base; changed == (name == "Hash") {
			t.Errorf("clearing %s changed the sum: %v", name, changed)
		}
	}
	e := sampleEvent()
	e.ID, e.Correlation = "ic", ""
	if e.Sum("") == base {
		t.Error("a byte moved between fields unnoticed")
	}
}

func TestExportForm(t *testing.T) {
	e := sampleEvent()
	e.Time = e.Time.In(time.FixedZone("", 3600))
	e.Data = []byte(`{"b": "<é>","a":1.0}`)
	const want = `{"position":812,"commit":811,"stream":"member/plaza/1234","version":17,"type":"route.stopped","schema":1,` +
		`"time":"2026-12-25T10:00:00.120Z","id":"i","correlation":"c","causation":"k","by":"member:5678",` +
		`"data":{"b": "<é>","a":1.0},"hash":"h"}`
	got, err := e.MarshalJSON()
	if err != nil || string(got) != want {
		t.Fatalf("got %s, %v\nwant %s", got, err, want)
	}
	var back events.Event
	if err := json.Unmarshal(got, &back); err != nil || back.Sum("") != e.Sum("") {
		t.Errorf("read back %+v, %v", back, err)
	}
	e.Data = []byte(`{},"by":"cli"`)
	if got, err := e.MarshalJSON(); err == nil {
		t.Errorf("data that is not JSON gave %s", got)
	}
}

func TestEncodedDataSurvivesAnyEncoder(t *testing.T) {
	e := sampleEvent()
	var err error
	if _, e.Data, err = events.Encode(coreevent.ActionRequested{Summary: "<a & b>\u2028\xff"}); err != nil {
		t.Fatal(err)
	}
	for _, escape := range []bool{true, false} {
		var line strings.Builder
		encoder := json.NewEncoder(&line)
		encoder.SetEscapeHTML(escape)
		if err := encoder.Encode(e); err != nil || !strings.Contains(line.String(), string(e.Data)) {
			t.Errorf("escape=%v: got %s, %v", escape, line.String(), err)
		}
	}
}

func BenchmarkSum(b *testing.B) {
	e := sampleEvent()
	for b.Loop() {
		e.Hash = e.Sum(e.Hash)
	}
}
