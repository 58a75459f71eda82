package bcsim

import (
	"math/rand/v2"
	"time"

	"github.com/veratown-bot/veratown/bc/socket"
)

type systemClock struct{}

func (systemClock) Now() time.Time { return time.Now() }

func (systemClock) AfterFunc(d time.Duration, f func()) func() bool {
	return time.AfterFunc(d, f).Stop
}

func orSystem(c socket.Clock) socket.Clock {
	if c == nil {
		return systemClock{}
	}
	return c
}

func seeded(seed uint64) *rand.Rand {
	return rand.New(rand.NewPCG(seed, 0)) //nolint:gosec // Runs must replay.
}

// A window remembers the latest events of a sliding rate limit.
type window struct {
	limit int
	times []time.Time
}

// oldest returns when the limit-th latest event happened, if there were that many.
func (w *window) oldest() (time.Time, bool) {
	if len(w.times) < w.limit {
		return time.Time{}, false
	}
	return w.times[0], true
}

func (w *window) add(t time.Time) {
	if len(w.times) == w.limit {
		w.times = w.times[1:]
	}
	w.times = append(w.times, t)
}
