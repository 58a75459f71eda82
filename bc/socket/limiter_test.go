package socket_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/bc/socket"
)

const ms = time.Millisecond

// pace sends n packets, each as early as the limiter allows after a pause, and
// returns when each one left.
func pace(t *testing.T, n int, pause func() time.Duration) []time.Duration {
	t.Helper()
	var (
		l          socket.Limiter
		start, now time.Time
		sent       []time.Duration
	)
	for range n {
		now = now.Add(pause())
		now = now.Add(l.Delay(now))
		if d := l.Delay(now); d != 0 {
			t.Fatalf("after waiting out the delay, Delay = %v", d)
		}
		l.Sent(now)
		sent = append(sent, now.Sub(start))
	}
	return sent
}

// crowded reports whether more than count of times lie within one window.
func crowded(times []time.Duration, count int, window time.Duration) bool {
	for i := count; i < len(times); i++ {
		if times[i].Truncate(ms)-times[i-count].Truncate(ms) <= window {
			return true
		}
	}
	return false
}

// stalled returns when packets arrive if the network holds them for a while.
func stalled(sent []time.Duration, from, length time.Duration) []time.Duration {
	arrived := make([]time.Duration, len(sent))
	for i, at := range sent {
		if at >= from {
			at = max(at, from+length)
		}
		arrived[i] = at
	}
	return arrived
}

func TestLimiterKeepsBothWindowsAndSurvivesStalls(t *testing.T) {
	for seed := range uint64(200) {
		rng := rand.New(rand.NewPCG(seed, 0))
		busy := rng.Float64()
		sent := pace(t, 120, func() time.Duration {
			if rng.Float64() < busy {
				return 0
			}
			return time.Duration(rng.Int64N(int64(400 * ms)))
		})
		if crowded(sent, 14, 1200*ms) || crowded(sent, 20, 1700*ms) {
			t.Fatalf("seed %d: too many packets in a window: %v", seed, sent)
		}
		for _, from := range sent {
			if crowded(stalled(sent, from, 700*ms), 20, time.Second) {
				t.Fatalf("seed %d: a 0.7 s stall at %v trips the server's limit", seed, from)
			}
		}
	}
}

func TestLimiterWithAFullQueue(t *testing.T) {
	sent := pace(t, 14*100+1, func() time.Duration { return 0 })
	if rate := 1400 / sent[1400].Seconds(); rate < 11.65 || rate > 11.67 {
		t.Errorf("sustained %.3f packets/s, want 11.65 to 11.67", rate)
	}
	if !crowded(stalled(sent, 0, 702*ms), 20, time.Second) {
		t.Error("a stall over 0.7 s is survived, so the limiter waits longer than it must")
	}
}

func ExampleLimiter() {
	var l socket.Limiter
	var start, now time.Time
	for n := 1; n <= 28; n++ {
		if d := l.Delay(now); d > 0 {
			now = now.Add(d)
			fmt.Printf("packet %d waits until %v\n", n, now.Sub(start))
		}
		l.Sent(now)
	}
	// Output:
	// packet 15 waits until 1.201s
	// packet 21 waits until 1.701s
}
