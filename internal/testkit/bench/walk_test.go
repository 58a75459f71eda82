package bench

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

const (
	// packetRate is what the send queue may sustain, in packets a second.
	packetRate = 14 / 1.2

	fullRoom = 19 // and the bot
	// statusEvery is the mean time between two members' questions.
	statusEvery = 3 * time.Second
)

// newRowRig puts n players on the west edge of open floor, each in a row of
// their own. The spawn tile and the bot are south of them all.
func newRowRig(b *testing.B, n int) *rig {
	rows := slices.Repeat([]string{strings.Repeat(".", grid.Size)}, grid.Size)
	rows[grid.Size-1] = "@" + rows[0][1:]
	m, err := grid.ParseSketch(strings.Join(rows, "\n"))
	if err != nil {
		b.Fatal(err)
	}
	tiles := make([]grid.Point, n)
	for y := range tiles {
		tiles[y].Y = y
	}
	return newRig(b, m, tiles)
}

// A walk is the timing of routes that were ordered together.
type walk struct {
	ordered time.Time // just before the admin typed the first order
	// confirmed has the times of each member's steps, by the member's stream.
	confirmed map[string][]time.Time
}

func (r *rig) walkEast() walk { return r.walkTo(grid.Size - 1) }

// walkTo has the admin order every player to column x, and waits until all have
// arrived.
func (r *rig) walkTo(x int) walk {
	w, walking := walk{confirmed: map[string][]time.Time{}}, len(r.players)
	wait := r.follow(func(e events.Event, data events.Data) bool {
		switch data := data.(type) {
		case coreevent.RouteStepped:
			w.confirmed[e.Stream] = append(w.confirmed[e.Stream], e.Time)
		case coreevent.CommandRefused:
			r.b.Fatal(data.Describe())
		case events.RouteStopped:
			walking--
			if data.Reason != events.Completed {
				r.b.Fatal(data.Describe())
			}
		}
		return walking > 0
	})
	w.ordered = time.Now()
	for _, p := range r.players {
		at, _ := p.Position()
		r.must(r.admin().Type(fmt.Sprintf("!map walk @%d to xy:%d,%d", p.Number(), x, at.Y)).Wait(r.ctx))
	}
	wait()
	return w
}

func (w walk) steps() (n int) {
	for _, times := range w.confirmed {
		n += len(times)
	}
	return n
}

func (w walk) last() (t time.Time) {
	for _, times := range w.confirmed {
		if end := times[len(times)-1]; end.After(t) {
			t = end
		}
	}
	return t
}

// steady returns the period in which all had begun and none had arrived.
func (w walk) steady() (from, to time.Time) {
	to = w.last()
	for _, times := range w.confirmed {
		if times[0].After(from) {
			from = times[0]
		}
		if end := times[len(times)-1]; end.Before(to) {
			to = end
		}
	}
	return from, to
}

// rate returns the steps a second that were confirmed after from, and up to to.
func (w walk) rate(from, to time.Time) float64 {
	n := 0
	for _, times := range w.confirmed {
		for _, t := range times {
			if t.After(from) && !t.After(to) {
				n++
			}
		}
	}
	return float64(n) / to.Sub(from).Seconds()
}

// keepAsking has the askers take turns at "!map status" until stop is called,
// which returns how long each answer took. The pauses are random, so that the
// questions fall on every part of the limiter's window.
func (r *rig) keepAsking(askers []*bcsim.Player) (stop func() []time.Duration) {
	asking, cancel := context.WithCancel(r.ctx)
	done := make(chan error, 1)
	var answers []time.Duration
	go func() {
		random := rand.New(rand.NewPCG(1, 1))
		// The first comes amid the orders, when the most replies are waiting.
		for pause := 200 * time.Millisecond; ; pause = time.Duration((0.5 + random.Float64()) * float64(statusEvery)) {
			select {
			case <-asking.Done():
				done <- nil
				return
			case <-time.After(pause):
			}
			took, err := r.askStatus(askers[len(answers)%len(askers)])
			if err != nil {
				done <- err
				return
			}
			answers = append(answers, took)
		}
	}()
	return func() []time.Duration {
		cancel()
		r.must(<-done)
		return answers
	}
}

// askStatus returns the time from p's typing the question to seeing the answer.
func (r *rig) askStatus(p *bcsim.Player) (time.Duration, error) {
	known, asked := len(p.Seen()), time.Now()
	p.Type("!map status")
	var answer bcsim.Line
	err := p.Until(r.ctx, func() bool {
		for _, answer = range p.Seen()[known:] {
			if strings.Contains(answer.Text, "Routes under way") || strings.Contains(answer.Text, "No routes") {
				return true
			}
		}
		return false
	})
	if err != nil {
		return 0, fmt.Errorf("%v got no status: %w", p.Number(), err)
	}
	return answer.Time.Sub(asked), nil
}
