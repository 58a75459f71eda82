package progress_test

import (
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/veratown-bot/veratown/events/memlog"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/progress"
	"github.com/veratown-bot/veratown/internal/testkit/logtest"
)

type screen struct {
	mu   sync.Mutex
	text strings.Builder
}

func (s *screen) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(p)
}

// after returns what was written since the last call, once d has passed.
func (s *screen) after(d time.Duration) string {
	time.Sleep(d)
	synctest.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.text.Reset()
	return s.text.String()
}

func (s *screen) shows(t *testing.T, d time.Duration, want string) {
	t.Helper()
	if got := s.after(d); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPlainLinesAreFew(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		out := new(screen)
		ctx, display := progress.Show(t.Context(), out, false)
		defer display.Close()
		out.shows(t, time.Minute, "")
		ctx, end := progress.Step(ctx, "Waiting")
		out.shows(t, 1999*time.Millisecond, "")
		out.shows(t, time.Millisecond, "Waiting: 2s\n")

		log := memlog.New()
		for w, i := new(logtest.Writer), 0; i < 5; i++ {
			w.Append(t, log, logtest.Entry{Data: coreevent.ActionRequested{}})
		}
		ctx, endReading := progress.Step(ctx, "Reading")
		for range progress.Reading(ctx, log, log.Read(ctx, 2)) {
			time.Sleep(6 * time.Second)
		}
		endReading()
		out.shows(t, 6*time.Second, "Reading: 50%, 12s\nReading: 100%, 22s\nWaiting: 32s\n")
		end()
		out.shows(t, time.Minute, "")
	})
}

func TestTheBarGivesWayToOutput(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		out := new(screen)
		ctx, display := progress.Show(t.Context(), out, true)
		other := progress.Writer{To: out, Display: display}
		ctx, _ = progress.Step(ctx, "Checking")
		progress.Measure(ctx, func() (_, _ uint64) { return 1, 4 })
		const bar = "Checking: [=====               ] 25%, 2s"
		erased := "\r" + strings.Repeat(" ", len(bar)) + "\r"
		out.shows(t, 2*time.Second, "\r"+bar)
		fmt.Fprint(other, "Go on? ")
		out.shows(t, 4*time.Second, erased+"Go on? ")
		progress.Answered(ctx)
		out.shows(t, 2*time.Second, "\r"+strings.Replace(bar, "2s", "8s", 1))
		display.Close()
		out.shows(t, time.Minute, erased)
	})
}

func TestAJSONLogStaysJSON(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		out := new(screen)
		ctx, display := progress.Show(t.Context(), out, true)
		defer display.Close()
		progress.LogTo(ctx, slog.New(slog.NewJSONHandler(progress.Writer{To: out, Display: display}, nil)), true)
		progress.Step(ctx, "Starting")
		if got := out.after(5 * time.Second); !strings.HasPrefix(got, "{") || !strings.HasSuffix(got, `"on":"Starting: 2s"}`+"\n") {
			t.Errorf("got %q", got)
		}
	})
}
