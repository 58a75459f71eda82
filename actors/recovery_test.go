package actors_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/memlog"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// A watchedLog notes how it is used.
type watchedLog struct {
	*memlog.Log
	read, largest int
	// unsure is how many appends are yet to be stored and reported as failed.
	unsure int
}

func (l *watchedLog) Append(ctx context.Context, commit []events.Event) error {
	size := 0
	for _, e := range commit {
		size += len(e.Data)
	}
	l.largest = max(l.largest, size)
	err := l.Log.Append(ctx, commit)
	if l.unsure--; err == nil && l.unsure >= 0 {
		return errors.New("the answer was lost")
	}
	return err
}

func (l *watchedLog) Read(ctx context.Context, from uint64) iter.Seq2[events.Event, error] {
	return func(yield func(events.Event, error) bool) {
		for e, err := range l.Log.Read(ctx, from) {
			l.read++
			if !yield(e, err) {
				return
			}
		}
	}
}

// orderWalk has member 1 order a walk of three steps for member 2.
func orderWalk(tn *actortest.Town) {
	tn.Obey(500 * time.Millisecond)
	tn.Join(1, 0, 0)
	tn.Join(2, 3, 5)
	tn.Command(1, "map walk @2 to xy:6,5")
}

func routeEnds(tn *actortest.Town) []events.StopReason {
	var reasons []events.StopReason
	for _, stopped := range actortest.Recorded[events.RouteStopped](tn) {
		reasons = append(reasons, stopped.Reason)
	}
	return reasons
}

// wantWorking checks that a new walk runs to its end.
func wantWorking(t *testing.T, tn *actortest.Town) {
	t.Helper()
	before := len(routeEnds(tn))
	orderWalk(tn)
	tn.Wait(5 * time.Second)
	if ends := routeEnds(tn)[before:]; !slices.Equal(ends, []events.StopReason{events.Completed}) {
		t.Errorf("a new walk ended %v; the admin heard %q", ends, tn.Replies(1))
	}
}

func TestTurnsShareACommit(t *testing.T) {
	tn := actortest.New(t, actortest.Options{})
	tn.Join(2, 0, 0)
	before := len(tn.Events())
	tn.Pause(true)
	for x := range 30 {
		tn.Position(2, x, 1)
	}
	tn.Pause(false)
	if moves := tn.Events()[before:]; len(moves) != 30 || moves[0].Commit != moves[29].Commit {
		t.Errorf("%d events, in commits %d to %d", len(moves), moves[0].Commit, moves[len(moves)-1].Commit)
	}
}

func TestLargeTurnsDoNotShareACommit(t *testing.T) {
	log := &watchedLog{Log: memlog.New()}
	tn, p := newPuppetTown(t, actortest.Options{Log: log})
	tn.LogDown(true)
	for _, kib := range []int{1, 200, 900} {
		p.run(tn, func(ctx feature.Context) { ctx.Record(counted{strings.Repeat("x", kib<<10)}) })
	}
	tn.LogDown(false)
	tn.Wait(2 * time.Second)
	if len(actortest.Recorded[counted](tn)) != 3 || log.largest > 1<<20 {
		t.Errorf("%d events; the largest commit has %d bytes", len(actortest.Recorded[counted](tn)), log.largest)
	}
}

func TestNothingIsSentWhileTheLogIsDown(t *testing.T) {
	tn, p := newPuppetTown(t, actortest.Options{})
	tn.Join(1, 0, 0)
	tn.LogDown(true)
	p.run(tn, func(ctx feature.Context) { p.fill(ctx, "stale", feature.Prompt, 0, 1) })
	tn.Wait(5 * time.Minute)
	p.run(tn, func(ctx feature.Context) { p.fill(ctx, "fresh", feature.Prompt, 0, 1) })
	tn.Position(1, 9, 9)
	tn.Wait(time.Second)
	if told := tn.Replies(1); len(notesSent(tn)) > 0 || len(told) != 1 || !strings.Contains(told[0], "can't write my log") {
		t.Errorf("sent %v, and told the admin %q", notesSent(tn), told)
	}

	tn.Pause(false)
	tn.LogDown(false)
	p.want(t, "stale0", events.Failed, feature.Expired, false)
	p.want(t, "fresh0", events.DispatchedUnconfirmed, "", true)
	if moves := actortest.Recorded[coreevent.MemberMoved](tn); moves[len(moves)-1].At.X != 9 {
		t.Error("the log did not catch up with the room")
	}
	wantOutput(t, tn, "the log is back")
	wantLosses(t, tn)
	wantWorking(t, tn)
}

func TestCommitWithUnknownOutcomeIsStoredOnce(t *testing.T) {
	log := &watchedLog{Log: memlog.New()}
	tn, p := newPuppetTown(t, actortest.Options{Log: log})
	log.unsure = 3
	for range 5 {
		p.run(tn, func(ctx feature.Context) { ctx.Record(counted{}) })
		tn.Wait(time.Second)
	}
	head, _ := log.Head(t.Context())
	if n := len(actortest.Recorded[counted](tn)); n != 5 || head.Position != uint64(len(tn.Events())) || !tn.Running() {
		t.Errorf("%d of 5 events, in a log of %d; error: %v", n, head.Position, tn.Actors().Err())
	}
}

// usurp claims the town for another process.
func usurp(t *testing.T, log events.Log) {
	t.Helper()
	var e events.Event
	for stored, err := range log.Read(t.Context(), 1) {
		if err != nil {
			t.Fatal(err)
		}
		if stored.Stream == coreevent.TownStream {
			e = stored
		}
	}
	head, _ := log.Head(t.Context())
	e.Position, e.Commit, e.Version, e.ID = head.Position+1, head.Position+1, e.Version+1, events.NewID(e.Time, 7)
	e.Type, e.Data = coreevent.TownClaimed{}.EventType(), []byte(`{"owner":"rival"}`)
	e.Hash = e.Sum(head.Hash)
	if err := log.Append(t.Context(), []events.Event{e}); err != nil {
		t.Fatal(err)
	}
}

func TestConflictStopsTheTownAndClosesTheSocket(t *testing.T) {
	for name, write := range map[string]func(*world){
		"in the room":    func(*world) {},
		"before a login": func(w *world) { w.server.Cut(simBot) },
		"with a panic":   func(w *world) { w.Panic(coreevent.TownStream) },
	} {
		t.Run(name, func(t *testing.T) {
			log := memlog.New()
			w := newWorld(t, worldPlan{town: actortest.Options{Log: log}})
			usurp(t, log)
			sent := len(w.Sent())
			write(w)
			w.Until(time.Minute, func() bool { return w.Actors().Err() != nil })
			w.Wait(0)
			if _, open := w.server.Room(actortest.Room); open || w.Running() || !errors.Is(w.Actors().Err(), events.ErrConflict) {
				t.Errorf("still in the room: %v; running: %v; error: %v", open, w.Running(), w.Actors().Err())
			}
			w.Wait(time.Minute)
			if len(w.Sent()) > sent {
				t.Errorf("sent %v", w.Sent()[sent:])
			}
		})
	}
}

// The kit checks that every action and route ends once, and that nothing is resent.
func TestCrashAfterEveryCommitOfAWalk(t *testing.T) {
	for n, crashed := 1, true; crashed; n++ {
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			crashed = false
			tn := actortest.New(t, actortest.Options{Seed: uint64(n)})
			tn.CrashAfter(n)
			orderWalk(tn)
			tn.Wait(3 * time.Second)
			tn.CrashAfter(0)
			if tn.Running() {
				if n < 10 {
					t.Error("the walk took too few commits")
				}
				return
			}
			crashed = true
			before := len(tn.Sent())
			tn.Start()
			tn.Wait(10 * time.Second)
			started, ends := actortest.Recorded[events.RouteStarted](tn), routeEnds(tn)
			if len(ends) != len(started) || len(ends) > 0 && ends[0] != events.Restarted && ends[0] != events.Completed {
				t.Errorf("%d routes ended %v", len(started), ends)
			}
			told := 0
			for _, p := range tn.Sent()[before:] {
				if _, resumed := p.Teleport(); resumed {
					t.Error("the route was resumed")
				}
				if text, _ := p.Whisper(); strings.Contains(text, "Stopped [restarted]") {
					told++
				}
			}
			if cut := len(ends) > 0 && ends[0] == events.Restarted; cut != (told == 2) {
				t.Errorf("the route ended %v, and %d were told of a restart", ends, told)
			}
			wantWorking(t, tn)
		})
	}
}

func TestCrashBeforeTheDispatchIsRecorded(t *testing.T) {
	tn, p := newPuppetTown(t, actortest.Options{})
	p.run(tn, func(ctx feature.Context) { p.do(ctx, awaitedNote("written")) })
	tn.CrashAfter(1)
	p.run(tn, func(ctx feature.Context) { p.do(ctx, awaitedNote("requested")) })
	before := len(actortest.Recorded[coreevent.ActionFinished](tn))
	tn.Start()
	ends := actortest.Recorded[coreevent.ActionFinished](tn)[before:]
	if len(ends) != 2 || ends[0].Status != events.TimedOutUnobserved || ends[1].Status != events.DispatchUnrecorded {
		t.Errorf("the start recorded %v", ends)
	}
}

func TestSnapshots(t *testing.T) {
	other := memlog.New()
	foreign, p := newPuppetTown(t, actortest.Options{Log: other, Seed: 9})
	p.run(foreign, func(ctx feature.Context) { ctx.Record(counted{}) })
	foreign.Stop()

	for name, spoil := range map[string]func(*events.Snapshot){
		"whole":     nil,
		"none":      func(s *events.Snapshot) { *s = events.Snapshot{} },
		"damaged":   func(s *events.Snapshot) { s.State[len(s.State)/2] ^= 1 },
		"cut short": func(s *events.Snapshot) { s.State = s.State[:9] },
		"foreign":   func(s *events.Snapshot) { *s, _ = other.LoadSnapshot(t.Context()) },
	} {
		t.Run(name, func(t *testing.T) {
			log := &watchedLog{Log: memlog.New()}
			tn, p := newPuppetTown(t, actortest.Options{Log: log})
			tally := func(ctx feature.Context) { ctx.Record(counted{}) }
			wantWorking(t, tn)
			tn.Command(1, "location add well xy:9,9")
			p.run(tn, tally)
			tn.Pause(false)
			tn.Stop()
			covered := len(tn.Events())
			tn.Start()
			p.run(tn, tally)
			tn.Pause(false)
			tn.Crash()
			if spoil != nil {
				s, _ := log.LoadSnapshot(t.Context())
				spoil(&s)
				if err := log.SaveSnapshot(t.Context(), s); err != nil {
					t.Fatal(err)
				}
			}

			log.read = 0
			total := len(tn.Events())
			tn.Start()
			if spoil == nil && log.read > total-covered+1 || spoil != nil && log.read < total {
				t.Errorf("read %d of %d events, with a snapshot of %d", log.read, total, covered)
			}
			tn.Replies(1)
			tn.Command(1, "map status @2")
			tn.Command(1, "location show well")
			told := strings.Join(tn.Replies(1), "\n")
			if p.count.N != 2 || !tn.Actors().Qualified() || !strings.Contains(told, "completed") || !strings.Contains(told, "9,9") {
				t.Errorf("count: %d; qualified: %v; replies: %s", p.count.N, tn.Actors().Qualified(), told)
			}
			versions := map[string]uint64{}
			for _, e := range tn.Events() {
				if versions[e.Stream]++; e.Version != versions[e.Stream] {
					t.Fatalf("event %d has version %d, want %d", e.Position, e.Version, versions[e.Stream])
				}
			}
		})
	}
}

func TestLongRunTakesSnapshotsWithItsOpenWork(t *testing.T) {
	log := &watchedLog{Log: memlog.New()}
	tn, p := newPuppetTown(t, actortest.Options{Log: log})
	orderWalk(tn)
	for range 5 { // one turn can't hold them all
		p.run(tn, func(ctx feature.Context) {
			for range 2_000 {
				ctx.Record(counted{})
			}
		})
	}
	tn.Crash()
	log.read = 0
	tn.Pause(false)
	tn.Start()
	if ends := routeEnds(tn); log.read > 100 || p.count.N != 10_000 || !slices.Equal(ends, []events.StopReason{events.Restarted}) {
		t.Errorf("read %d events, counted %d, and the route ended %v", log.read, p.count.N, ends)
	}
}

// The kit's Stop fails the test if the town takes 5 s.
func TestStop(t *testing.T) {
	t.Run("in mid-walk", func(t *testing.T) {
		tn := actortest.New(t, actortest.Options{})
		orderWalk(tn)
		tn.Replies(1)
		tn.Stop()
		sent, log := tn.Sent(), tn.Events()
		if ends := routeEnds(tn); tn.Actors().Err() != nil || !slices.Equal(ends, []events.StopReason{events.Cancelled}) || len(tn.Replies(1)) != 1 {
			t.Errorf("the route ended %v; error: %v", ends, tn.Actors().Err())
		}
		if sent[len(sent)-1].Event != "ChatRoomLeave" || log[len(log)-1].Type != "town.released" {
			t.Errorf("the last packet is %v, and the last event %s", sent[len(sent)-1], log[len(log)-1].Type)
		}
	})
	t.Run("with the log down", func(t *testing.T) {
		tn := actortest.New(t, actortest.Options{})
		orderWalk(tn)
		tn.LogDown(true)
		tn.Stop()
		if !strings.Contains(fmt.Sprint(tn.Actors().Err()), "the next start closes") {
			t.Errorf("error: %v", tn.Actors().Err())
		}
	})
	t.Run("with the queue full", func(t *testing.T) {
		tn, p := newPuppetTown(t, actortest.Options{})
		p.run(tn, func(ctx feature.Context) { p.fill(ctx, "note", feature.Prompt, 0, 200) })
		tn.Stop()
		if tn.Actors().Err() != nil {
			t.Error(tn.Actors().Err())
		}
		p.want(t, "note199", events.Failed, feature.Cancelled, false)
	})
	t.Run("with the server down", func(t *testing.T) {
		w := newWorld(t, worldPlan{})
		w.server.Restart(time.Hour)
		w.Wait(time.Minute)
		w.Stop()
		dials := len(w.dials)
		w.Wait(time.Hour)
		if w.Actors().Err() != nil || len(w.dials) != dials {
			t.Errorf("%d more dials; error: %v", len(w.dials)-dials, w.Actors().Err())
		}
	})
}

var actorStreams = []string{"town", "connection/", "room/", "command/", "member/", "feature/plaza/map", "feature/"}

func TestPanicInEachActor(t *testing.T) {
	for _, stream := range actorStreams[1:] {
		for turn := range 6 {
			t.Run(fmt.Sprint(strings.ReplaceAll(stream, "/", "_"), turn), func(t *testing.T) {
				tn := actortest.New(t, actortest.Options{Seed: uint64(turn)})
				tn.Pause(true)
				orderWalk(tn)
				for i := 0; i < 6*turn && tn.Step(); i++ {
				}
				tn.Panic(stream)
				tn.Wait(10 * time.Second)
				tn.Panic("")
				tn.Pause(false)
				if started, ends := actortest.Recorded[events.RouteStarted](tn), routeEnds(tn); len(started) != len(ends) {
					t.Errorf("%d routes ended %v", len(started), ends)
				}
				wantWorking(t, tn)
			})
		}
	}
}

func TestPanicInEachActorDuringAStop(t *testing.T) {
	for _, stream := range actorStreams {
		t.Run(strings.ReplaceAll(stream, "/", "_"), func(t *testing.T) {
			tn := actortest.New(t, actortest.Options{})
			orderWalk(tn)
			tn.Panic(stream)
			tn.Stop()
			if tn.Actors().Err() != nil || len(routeEnds(tn)) != 1 {
				t.Errorf("the route ended %v; error: %v", routeEnds(tn), tn.Actors().Err())
			}
		})
	}
}

func TestPanicWhileQualifyingIsAnswered(t *testing.T) {
	tn := actortest.New(t, actortest.Options{})
	server := actortest.Recorded[events.MovementQualified](tn)[0].Server
	tn.Panic(coreevent.TownStream)
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
	defer cancel()
	err := tn.Actors().Qualify(ctx, events.ByCLI, events.MovementQualified{Server: server})
	if err == nil || ctx.Err() != nil || !tn.Actors().Qualified() {
		t.Errorf("error: %v; still qualified, as the log says: %v", err, tn.Actors().Qualified())
	}
}

func TestPanicInTheScribeStopsTheTown(t *testing.T) {
	broken := false
	tn := actortest.New(t, actortest.Options{Configure: func(cfg *actors.Config) {
		cfg.OnCommit = func() {
			if broken {
				panic("a broken hook")
			}
		}
	}})
	tn.AllowPanics()
	broken = true
	orderWalk(tn)
	tn.Wait(5 * time.Second)
	if err := tn.Actors().Err(); tn.Running() || !strings.Contains(fmt.Sprint(err), "a broken hook") {
		t.Fatalf("running: %v; error: %v", tn.Running(), err)
	}
	broken = false
	tn.Start()
	wantWorking(t, tn)
}
