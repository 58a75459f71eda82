package writer

import (
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/memlog"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// The writer's other tests are scenarios, in package actors. As one, this would
// have to make 64 MiB of events.
func TestWhatWaitsForTheLogIsBounded(t *testing.T) {
	catalog, err := events.NewCatalog(coreevent.Types()...)
	if err != nil {
		t.Fatal(err)
	}
	var failure error
	env := runtime.NewEnv(t.Context(), slog.New(slog.DiscardHandler))
	env.Fail = func(err error) { failure = err }
	s, err := Recover(t.Context(), env, Config{
		Log: memlog.New(), Schema: Schema{Catalog: catalog, NewState: func(string) runtime.State { return nil }}, OnCommit: func() {},
	}, coreevent.TownClaimed{})
	if err != nil || s.waiting != 0 {
		t.Fatalf("%d bytes wait after the claim; error: %v", s.waiting, err)
	}

	s.self = env.NewRef() // it never runs, so nothing is flushed
	s.waiting = maxWaitingBytes - 2*envelopeBytes
	for _, full := range []bool{false, true} {
		s.receive(t.Context(), runtime.Append{Events: []events.Event{env.NewEvent(coreevent.TownStream, runtime.Cause{}, coreevent.TownReleased{})}})
		if strings.Contains(fmt.Sprint(failure), "wait for the log") != full || env.LogDown.Load() != full {
			t.Errorf("with %d bytes waiting: %v", s.waiting, failure)
		}
	}
}

func TestEventsThatNobodyWaitsForLinger(t *testing.T) {
	catalog, err := events.NewCatalog(coreevent.Types()...)
	if err != nil {
		t.Fatal(err)
	}
	const linger = 250 * time.Millisecond
	moved, left, awaited := coreevent.MemberMoved{Member: 1}, coreevent.MemberLeft{Member: 1}, runtime.Append{Then: []func(){func() {}}}
	for name, test := range map[string]struct {
		first, second events.Data   // a millisecond apart
		next          any           // what follows them at once, if anything
		wait          time.Duration // from then to their commit
	}{
		"positions, until their time is up":  {moved, moved, nil, linger - time.Millisecond},
		"positions, until somebody waits":    {moved, moved, awaited, 0},
		"positions, until a snapshot is due": {moved, moved, Snapshot{}, 0},
		"positions, until the town stops":    {moved, moved, Release{}, 0},
		"a position, until another event":    {moved, left, nil, followUp},
		"others, for a moment":               {left, moved, nil, followUp - time.Millisecond},
		"others, until somebody waits":       {left, left, awaited, 0},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				env, log := runtime.NewEnv(t.Context(), slog.New(slog.DiscardHandler)), memlog.New()
				env.Fail, env.Linger = func(err error) { t.Error(err) }, linger
				s, err := Recover(t.Context(), env, Config{
					Log: log, Schema: Schema{Catalog: catalog, NewState: func(string) runtime.State { return nil }}, OnCommit: func() {},
				}, coreevent.TownClaimed{})
				if err != nil {
					t.Fatal(err)
				}
				s.Serve(t.Context())
				defer env.Halt()
				commits := func() (of []uint64) {
					synctest.Wait()
					for e, err := range log.Read(t.Context(), 1) {
						if err == nil && e.Stream != coreevent.TownStream {
							of = append(of, e.Commit)
						}
					}
					return of
				}

				env.Writer.Tell(turn(env, test.first))
				time.Sleep(time.Millisecond)
				env.Writer.Tell(turn(env, test.second))
				time.Sleep(test.wait - time.Nanosecond)
				if got := commits(); got != nil {
					t.Fatalf("events were committed early, in %v", got)
				}
				if test.next == nil {
					time.Sleep(time.Nanosecond)
				} else {
					env.Writer.Tell(test.next)
				}
				if got := commits(); !slices.Equal(got, []uint64{2, 2}) {
					t.Errorf("the events are in commits %v, want both in 2", got)
				}
			})
		})
	}
}

func turn(env *runtime.Env, d events.Data) runtime.Append {
	return runtime.Append{Events: []events.Event{env.NewEvent(events.RoomStream("plaza"), runtime.Cause{}, d)}}
}
