package archive

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/memlog"
	"github.com/veratown-bot/veratown/internal/query/audit"
	"github.com/veratown-bot/veratown/internal/query/folds"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("got the error %v, want %q", err, want)
	}
}

// openWork leaves a route, its step and a reservation open.
func openWork(t *testing.T, tn *actortest.Town, reservation string) {
	t.Helper()
	receipt, err := tn.Actors().Pay(t.Context(), events.ByCLI, feature.Operation{Moves: []feature.Move{
		feature.Grant(2, 50, 0), feature.Reserve(reservation, 2, 15),
	}})
	must(t, errors.Join(err, receipt.Err))
	tn.Obey(0)
	tn.Position(2, 3, 5)
	tn.Command(1, "map walk @2 to xy:9,5")
	tn.Wait(time.Second)
}

// busyTown has locations, a finished route, credits and a crash behind it.
func busyTown(t *testing.T, opts actortest.Options) *actortest.Town {
	t.Helper()
	tn := actortest.New(t, opts)
	tn.Join(1, 0, 0)
	tn.Join(2, 3, 5)
	tn.Join(3, 7, 7)
	tn.Command(1, "location add east rect:12,0,15,2")
	tn.Obey(300 * time.Millisecond)
	tn.Command(1, "map walk @3 to xy:9,9")
	tn.Command(2, "credits daily")
	tn.Command(2, "credits give @3 5")
	tn.Command(3, "credits give @2 500")
	tn.Wait(time.Minute)
	openWork(t, tn, "first")
	tn.Crash()
	tn.Start()
	tn.Wait(time.Minute)
	return tn
}

// results are all that pruning must leave as it was.
type results struct {
	Streams json.RawMessage
	Moment  *folds.Moment
	Report  audit.Report
}

func resultsOf(t *testing.T, log events.Reader, extra ...func() feature.Feature) string {
	t.Helper()
	var r results
	base, err := events.BaseOf(t.Context(), log)
	must(t, err)
	r.Streams, err = actors.Fold(t.Context(), log, extra...)
	must(t, err)
	r.Moment, err = folds.MomentFrom(base)
	must(t, err)
	for e, err := range log.Read(t.Context(), 1) {
		must(t, err)
		must(t, r.Moment.Apply(e))
	}
	catalog, err := events.NewCatalog(actors.EventTypes(extra...)...)
	must(t, err)
	r.Report, err = audit.Verify(t.Context(), log, catalog, audit.Options{})
	must(t, err)
	r.Report.Pruned = 0
	text, err := json.MarshalIndent(r, "", " ")
	must(t, err)
	return string(text) + "\n"
}

func unpruned(t *testing.T, all []events.Event) *memlog.Log {
	t.Helper()
	log := memlog.New()
	for len(all) > 0 {
		n := 1
		for n < len(all) && all[n].Commit == all[0].Commit {
			n++
		}
		must(t, log.Append(t.Context(), all[:n]))
		all = all[n:]
	}
	return log
}

func exported(t *testing.T, log events.Reader) string {
	t.Helper()
	all, err := Whole(t.Context(), log)
	must(t, err)
	var text strings.Builder
	must(t, all.Write(t.Context(), &text, false))
	return text.String()
}

func opened(t *testing.T, name string, stdin io.Reader) *File {
	t.Helper()
	f, err := Open(name, stdin)
	must(t, err)
	t.Cleanup(f.Close)
	return f
}

func TestPruningChangesNothingAtAnyCut(t *testing.T) {
	log := memlog.New()
	tn := busyTown(t, actortest.Options{Log: log})
	p := &Pruner{Log: log, Town: tn.Actors(), Dir: t.TempDir()}
	openWork(t, tn, "second")
	var joined bytes.Buffer
	for _, e := range append(tn.Events(), events.Event{Time: tn.Now().Add(time.Millisecond)}) {
		pruned, err := p.Prune(t.Context(), events.ByCLI, Cut{Before: e.Time})
		must(t, err)
		if pruned.Archive == "" {
			continue
		}
		if got, want := resultsOf(t, log), resultsOf(t, unpruned(t, tn.Events())); got != want {
			t.Fatalf("after pruning %s:\n%s\nwant:\n%s", pruned, got, want)
		}
		content, err := os.ReadFile(pruned.Archive)
		must(t, err)
		joined.Write(content)
	}

	// The next start closes what only the base knows to be open.
	tn.Crash()
	must(t, log.SaveSnapshot(t.Context(), events.Snapshot{Head: events.Head{Position: 1 << 20}, State: []byte("torn")}))
	tn.Start()
	tn.Wait(time.Minute)
	if !slices.ContainsFunc(tn.Output(), func(s string) bool { return strings.Contains(s, "ignoring the snapshot") }) {
		t.Errorf("no warning of the damaged snapshot in %q", tn.Output())
	}
	ledger, err := tn.Actors().Ledger(t.Context())
	must(t, err)
	if ledger.Members[2] != (events.Balance{Available: 115}) {
		t.Errorf("the member has %+v, want 115 available", ledger.Members[2])
	}
	whole := unpruned(t, tn.Events())
	if got, want := resultsOf(t, log), resultsOf(t, whole); got != want || !strings.Contains(got, `"open": 0`) {
		t.Errorf("after a restart:\n%s\nwant:\n%s", got, want)
	}

	// The archives and the log, joined, are the whole history.
	rest, err := Whole(t.Context(), log)
	must(t, err)
	must(t, rest.Write(t.Context(), &joined, true))
	history, err := Check(t.Context(), opened(t, "-", &joined))
	must(t, err)
	if exported(t, history) != exported(t, whole) {
		t.Error("the joined files are not the whole log")
	}
}

// A brokenLog fails Prune, before or after doing it.
type brokenLog struct {
	*memlog.Log
	after bool
}

func (l brokenLog) Prune(ctx context.Context, b events.Base) (err error) {
	if l.after {
		err = l.Log.Prune(ctx, b)
	}
	return errors.Join(err, errors.New("power cut"))
}

func TestAPruneThatIsCutOffCanBeRepeated(t *testing.T) {
	for _, stage := range []string{"archive", "event", "base"} {
		t.Run(stage, func(t *testing.T) {
			log := memlog.New()
			tn := busyTown(t, actortest.Options{Log: log})
			cut := Cut{Before: tn.Now(), Archive: filepath.Join(t.TempDir(), "old.jsonl")}
			first := &Pruner{Log: brokenLog{log, stage == "base"}, Town: tn.Actors()}
			if stage == "archive" {
				tn.Stop()
			}
			_, err := first.Prune(t.Context(), events.ByCLI, cut)
			wantError(t, err, "safe to prune again")
			if tn.Running() {
				tn.Crash()
			}
			tn.Start()
			p := &Pruner{Log: log, Town: tn.Actors()}
			_, err = p.Prune(t.Context(), events.ByCLI, cut)
			must(t, err)
			base, _ := log.Base(t.Context())
			if head, err := opened(t, cut.Archive, nil).Head(t.Context()); err != nil || head != base.Head {
				t.Errorf("the archive ends at %v and the base at %v: %v", head, base.Head, err)
			}
			if resultsOf(t, log) != resultsOf(t, unpruned(t, tn.Events())) {
				t.Error("the results have changed")
			}
			tn.Wait(time.Second)
			_, err = p.Prune(t.Context(), events.ByCLI, Cut{Before: tn.Now(), Archive: cut.Archive})
			wantError(t, err, "exists already")
		})
	}
}

type tallied struct{ N int }

func (tallied) EventType() string { return "x-tally.added" }
func (tallied) Describe() string  { return "Added." }

type tally struct{ Seen []int }

func (s *tally) Evolve(d events.Data) { s.Seen = append(s.Seen, d.(tallied).N) }

func newTally() feature.Feature {
	state := &tally{}
	return feature.Feature{Name: "x-tally", Events: []events.Data{tallied{}}, State: state, Commands: []feature.Command{{
		Name: "tally", Run: func(ctx feature.Context, call feature.Call) error {
			ctx.Record(tallied{len(state.Seen)})
			call.Reply(fmt.Sprint(state.Seen))
			return nil
		},
	}}}
}

func TestABuildWithoutAFeatureKeepsItsState(t *testing.T) {
	log, with := memlog.New(), []func() feature.Feature{newTally}
	tn := actortest.New(t, actortest.Options{Log: log, Features: with})
	tn.Join(1, 0, 0)
	for _, features := range [][]func() feature.Feature{with, nil, nil, with, nil} {
		tn.Command(1, "tally")
		tn.Wait(time.Minute)
		p := &Pruner{Log: log, Town: tn.Actors(), Features: features, Dir: t.TempDir()}
		_, err := p.Prune(t.Context(), events.ByCLI, Cut{Before: tn.Now()})
		must(t, err)
	}
	tn.Crash()
	tn.Start()
	tn.Replies(1)
	tn.Command(1, "tally")
	if got := tn.Replies(1); !slices.Equal(got, []string{"[0 1 2 3 4 5]"}) {
		t.Errorf("the feature has %q", got)
	}
}
