package actors_test

import (
	"bytes"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/testkit/testsize"
)

var (
	seeds     = flag.Uint64("seeds", testsize.Pick[uint64](2, 40), "how many seeds TestSimulation runs")
	firstSeed = flag.Uint64("seed", 1, "the first of those seeds")
	story     = flag.Bool("story", false, "print each input, packet and event of the simulation")
	soakTime  = flag.Duration("for", 0, "if set, begin no seed after this long")
)

// TestSimulation runs a whole town through random commands and faults, and holds
// it to the rules of docs/developers/reliability.md.
func TestSimulation(t *testing.T) {
	var (
		next, ran, failed atomic.Uint64
		workers           sync.WaitGroup
		mu                sync.Mutex
		reached           = map[string]int{}
		began             = time.Now()
	)
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for *soakTime == 0 || time.Since(began) < *soakTime {
				n := next.Add(1) - 1
				if n >= *seeds || failed.Load() > 0 && flag.Lookup("test.failfast").Value.String() == "true" {
					return
				}
				seed := *firstSeed + n
				ran.Add(1)
				if !t.Run(fmt.Sprint(seed), func(t *testing.T) {
					s := simulate(t, seed)
					mu.Lock()
					defer mu.Unlock()
					for what, count := range s.judge.reached {
						reached[what] += count
					}
				}) {
					failed.Add(1)
				}
			}
		})
	}
	workers.Wait()
	if *seeds >= 100 {
		fmt.Printf("%d seeds from %d in %v: %d failed; %d events, %d packets, %d starts\nnever reached: %s\n",
			ran.Load(), *firstSeed, time.Since(began).Round(time.Second), failed.Load(),
			reached["event"], reached["packet"], reached["start"], strings.Join(unreached(reached), ", "))
	}
}

// unreached lists the types of event never logged, and the commands never carried out.
func unreached(reached map[string]int) []string {
	var all []string
	for _, d := range actors.EventTypes() {
		all = append(all, d.EventType())
	}
	for _, c := range simRegistry() {
		all = append(all, "!"+c.Name)
	}
	return slices.DeleteFunc(all, func(what string) bool { return reached[what] > 0 })
}

// A sealed value's nonce is the one thing that no seed fixes.
var sealedBox = regexp.MustCompile(`"box":"[^"]*"`)

func TestSeedReplaysItsRun(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+max(*seeds/4, 1); seed++ {
		first, second := simulate(t, seed).Events(), simulate(t, seed).Events()
		for i := range min(len(first), len(second)) {
			if a, b := first[i], second[i]; a.ID != b.ID || a.Stream != b.Stream || a.Commit != b.Commit || !a.Time.Equal(b.Time) ||
				!bytes.Equal(sealedBox.ReplaceAll(a.Data, nil), sealedBox.ReplaceAll(b.Data, nil)) {
				t.Fatalf("two runs of seed %d part at event %d:\n%s %s %s\n%s %s %s", seed, a.Position, a.Stream, a.Type, a.Data, b.Stream, b.Type, b.Data)
			}
		}
		if len(first) != len(second) {
			t.Fatalf("two runs of seed %d wrote %d and %d events", seed, len(first), len(second))
		}
	}
}

func TestSimulationDrawsEveryCommand(t *testing.T) {
	registry, drawn := simRegistry(), map[string]bool{}
	d := dice{rand.New(rand.NewPCG(1, 1))}
	for _, from := range []map[string][]string{plots, gamePlots} {
		for _, line := range linesOf(from) {
			for range 1 + 8*strings.Count(line, "|") {
				_, text, _ := strings.Cut(d.choose(line), " ")
				if m, ok := registry.Match(text); ok {
					drawn[m.Name] = true
				}
			}
		}
	}
	for _, c := range registry {
		if !drawn[c.Name] && c.Traits&feature.NoChat == 0 { // those come by request
			t.Errorf("no plot in sim_plots_test.go has !%s", c.Name)
		}
	}
}

func linesOf(from map[string][]string) (lines []string) {
	for _, name := range slices.Sorted(maps.Keys(from)) {
		lines = append(lines, from[name]...)
	}
	return lines
}

// simulate runs one seed to its end.
func simulate(t *testing.T, seed uint64) *simulation {
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("seed %d failed. Replay it: go test ./actors -run TestSimulation$ -seed %d -seeds 1 -story", seed, seed)
		}
	})
	s := newSimulation(t, seed)
	clock := wrongClock{s: s}
	for i := 0; i < turns && !t.Failed(); i++ {
		s.turn()
		clock.turn()
	}
	if !t.Failed() {
		clock.set(0)
		s.calm()
		s.checkTimes()
		s.checkSteps()
	}
	return s
}

// tell prints a line of the story.
func (j *judge) tell(format string, args ...any) {
	if *story {
		fmt.Printf("%s %.400s\n", j.now().Format("04:05.000"), fmt.Sprintf(format, args...))
	}
}

func (j *judge) tellEvent(e events.Event) {
	if *story {
		j.tell("    %d %s %s %s …%s", e.Position, e.Stream, e.Type, e.Data, e.ID[len(e.ID)-6:])
	}
}
