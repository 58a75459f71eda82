package events_test

import (
	"math"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/events"
)

func TestIDsSortByTimeAndTellIt(t *testing.T) {
	previous := ""
	for millis := int64(1); millis < 1<<45; millis += millis/7 + 1 {
		now := time.UnixMilli(millis).UTC()
		low, high := events.NewID(now, 0), events.NewID(now, math.MaxUint64)
		if previous >= low || low >= high || len(low) != 18 {
			t.Fatalf("%q, %q and %q are out of order", previous, low, high)
		}
		if got, ok := events.IDTime(high); !ok || !got.Equal(now) {
			t.Fatalf("IDTime(%q) = %v, %v; want %v", high, got, ok, now)
		}
		previous = high
	}
}

func TestIDTimeRefusesOtherText(t *testing.T) {
	for _, id := range []string{"", "1m3x0c5k2", "1m3x0c5k200000000u", "1M3X0C5K2000000000", "1m3x0c5k20000000000"} {
		if got, ok := events.IDTime(id); ok {
			t.Errorf("IDTime(%q) = %v", id, got)
		}
	}
}
