//go:build unix

package systemtest

import (
	"cmp"
	"os"
	"slices"
	"testing"
	"time"
)

// TestFaultEndurance keeps a room full and busy for half an hour. The first
// sixth lets caches fill, and the last must cost little more than the second.
func TestFaultEndurance(t *testing.T) {
	const samples, sixth = 60, 10
	r := newRig(t)
	length, err := time.ParseDuration(cmp.Or(os.Getenv("VERATOWN_TEST_ENDURANCE"), "30m"))
	r.must(err)
	r.fill()
	stop := r.load()

	var taken []map[string]float64
	begun := time.Now()
	for tick := time.Tick(length / samples); len(taken) < samples; {
		<-tick
		m := r.metrics()
		taken = append(taken, m)
		t.Logf("%6v: %5.2f MB live, %5.1f MB resident, %3.0f goroutines, %2.0f files, %2.0f members, %6.0f events",
			time.Since(begun).Round(time.Second), m["go_gc_heap_live_bytes"]/1e6, m["process_resident_memory_bytes"]/1e6,
			m["go_goroutines"], m["process_open_fds"], m["veratown_room_members"], m["veratown_events_total"])
	}
	stop()

	for _, metric := range []string{"go_gc_heap_live_bytes", "process_resident_memory_bytes", "go_goroutines", "process_open_fds"} {
		median := func(part []map[string]float64) float64 {
			var values []float64
			for _, m := range part {
				values = append(values, m[metric])
			}
			slices.Sort(values)
			return values[len(values)/2]
		}
		early, late := median(taken[sixth:2*sixth]), median(taken[samples-sixth:])
		t.Logf("%s: %.0f early, %.0f late", metric, early, late)
		if early == 0 || late > 1.15*early {
			t.Errorf("%s is not flat within 15%%", metric)
		}
	}
	if n := taken[samples-1]["veratown_reconnects_total"]; n != 0 {
		t.Errorf("the bot reconnected %v times", n)
	}
	r.serves()
	r.wantSome(r.closeBooks(), "member.moved", "member.joined", "member.left", "route.stopped completed", "door.opened", "wallet.moved reserve")
}
