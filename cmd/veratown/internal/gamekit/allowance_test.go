package gamekit

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/gamefile"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/sqlitelog"
)

// A guest's allowance, as the manual gives it, and the most that a day may add.
const (
	allowedAtOnce, allowedPerDay = 24e6, 18e6
	mostPerDay                   = 50e6
	limited                      = "a great many commands"
)

type ballast struct{ Text string }

func (ballast) EventType() string { return "x-ballast.added" }
func (ballast) Describe() string  { return "Added ballast." }

// newBallast has a command that uses up an allowance in a few goes.
func newBallast() feature.Feature {
	add := func(ctx feature.Context, _ feature.Call) error {
		ctx.Record(ballast{strings.Repeat("x", 250_000)})
		return nil
	}
	return feature.Feature{Name: "x-ballast", Events: []events.Data{ballast{}}, Commands: []feature.Command{{Name: "ballast", Run: add}}}
}

// newArcade returns a town in which Ann and Bea can play all that there is.
func newArcade(t testing.TB, ruleSteps int) *actortest.Town {
	tn := actortest.New(t, actortest.Options{Features: []func() feature.Feature{newBallast}})
	cards, err := gamefile.Read("cards")
	if err != nil {
		t.Fatal(err)
	}
	do := func(command string, args map[string]any) {
		if _, err := tn.Actors().Do(t.Context(), actors.Request{Room: actortest.Room, Command: command, Args: args, Wait: time.Minute}); err != nil {
			t.Fatalf("%.40s: %v", command, err)
		}
	}
	tn.Join(1, 0, 0)
	tn.Join(ann, 20, 22)
	tn.Join(bea, 21, 22)
	tn.Obey(100 * time.Millisecond)
	do("game add", map[string]any{"game": cards.Definition})
	for _, line := range []string{
		"feature enable casino", "feature enable whisperer", "credits grant @2 1000000", "credits grant @3 1000000",
		`rule add dear on:"command dear" do:"wait 1s"` + strings.Repeat(` do:"credits grant {member} 1"`, ruleSteps-1),
	} {
		do(line, nil)
	}
	tn.Wait(time.Minute)
	return tn
}

// floods are what Ann may send again and again. Those that begin with "!" are said in chat,
// and those with "(" are whispered.
var floods = map[string][]string{
	"help":      {"help", "help casino", "who"},
	"casino":    {"roulette red 1", "spin", "blackjack 1", "deal", "stand"},
	"credits":   {"credits give @3 1"},
	"refused":   {"!map teleport @3 to xy:1,1", "!credits give nobody", "hotseat join"},
	"unknown":   {"(credits", "nonsense", "!outfit"},
	"rule":      {"dear"},
	"game":      {"join", "score", "leave"},
	"anonymous": {"whisperer join", "whisperer say hello", "whisperer leave"},
	"stops":     {"!stop", "outfit deny", "(stop", "map cancel @3"},
	"consent":   {"outfit allow", "outfit deny"},
}

func flood(tn *actortest.Town, lines []string, every, span time.Duration) {
	for i, end := 0, tn.Now().Add(span); tn.Now().Before(end); i++ {
		switch line := lines[i%len(lines)]; line[0] {
		case '!':
			tn.Say(ann, bc.Chat, line)
		case '(':
			tn.Say(ann, bc.Whisper, line+")")
		default:
			tn.Command(ann, line)
		}
		tn.Wait(every)
	}
}

// A scale weighs a town's events by the growth of an SQLite log.
type scale struct {
	t      testing.TB
	dir    string
	head   events.Head
	bytes  int64
	passed int // how many of the town's events it has seen
}

func newScale(t testing.TB, tn *actortest.Town) *scale {
	s := &scale{t: t, dir: t.TempDir(), passed: len(tn.Events())}
	s.weigh(tn)
	return s
}

// weigh returns the bytes of the events since the last call.
func (s *scale) weigh(tn *actortest.Town) float64 {
	must := func(err error) {
		if err != nil {
			s.t.Fatal(err)
		}
	}
	log, err := sqlitelog.Open(s.t.Context(), s.dir)
	must(err)
	commit, first := tn.Events()[s.passed:], s.head.Position+1
	for i := range commit {
		e := &commit[i]
		e.Position, e.Commit = s.head.Position+1, first
		e.Hash = e.Sum(s.head.Hash)
		s.head = events.Head{Position: e.Position, Hash: e.Hash}
	}
	if s.passed += len(commit); len(commit) > 0 {
		must(log.Append(s.t.Context(), commit))
	}
	must(log.Close())
	info, err := os.Stat(filepath.Join(s.dir, "events.db"))
	must(err)
	grown := info.Size() - s.bytes
	s.bytes = info.Size()
	return float64(grown)
}

func TestOneGuestAddsAtMost50MBADay(t *testing.T) {
	tn := newArcade(t, 20)
	tn.Expect(ann, "language cn")
	flood(tn, []string{"ballast"}, time.Second, 94*time.Second)
	if heard := tn.Hears(ann); strings.Contains(heard, "几个小时") {
		t.Errorf("within her allowance, Ann heard %q", heard)
	}
	flood(tn, []string{"ballast"}, time.Second, 5*time.Second)
	tn.Hears(ann, "几个小时")
	tn.Wait(20 * time.Minute) // that pays for the last ballast

	// All of her allowance is charged as these bytes are, so they stand for a whole day.
	const span = 20 * time.Minute
	scale := newScale(t, tn)
	for _, name := range slices.Sorted(maps.Keys(floods)) {
		tn.Leave(ann)
		tn.Join(ann, 20, 22)
		flood(tn, floods["help"], time.Second/4, time.Minute) // so that nothing is saved up
		scale.weigh(tn)
		flood(tn, floods[name], 2*time.Second, span)
		day := scale.weigh(tn) * float64(24*time.Hour/span) * (allowedAtOnce + allowedPerDay) / allowedPerDay
		if t.Logf("%s: %.1f MB", name, day/1e6); day > mostPerDay {
			t.Errorf("%s would add %.1f MB in a day", name, day/1e6)
		}
	}
	if heard := tn.Hears(ann); strings.Contains(heard, "几个小时") {
		t.Error("Ann was told again")
	}
	tn.Expect(bea, "credits", "credits")
}

func TestALimitedGuestCanStillStopAndDeny(t *testing.T) {
	tn := newArcade(t, 1)
	tn.Expect(ann, "outfit allow")
	flood(tn, []string{"ballast"}, time.Second, 100*time.Second)
	tn.Hears(ann, limited)
	before := len(tn.Events())
	flood(tn, []string{"stop", "credits"}, time.Millisecond, time.Second/10)
	if added := tn.Events()[before:]; len(added) > 0 {
		t.Errorf("with nothing to stop, the log got %s and %d more", added[0].Type, len(added)-1)
	}

	tn.Expect(1, "map walk @2 to xy:39,22")
	tn.Expect(ann, "stop")
	if ends := actortest.Recorded[events.RouteStopped](tn); len(ends) != 1 || ends[0].Reason != events.Cancelled {
		t.Errorf("the routes ended %+v, want one cancelled", ends)
	}
	tn.Expect(ann, "outfit deny", "I won't change your outfit")
	if heard := tn.Expect(ann, "outfit deny"); heard != "" {
		t.Errorf("a second denial got %q", heard)
	}
	tn.Wait(time.Hour)
	tn.Expect(ann, "outfit status", "I may not change")
}

func TestAnEveningOfFastPlayIsWithinTheAllowance(t *testing.T) {
	const span, evening = 5 * time.Minute, 6 * time.Hour
	for name, play := range map[string]func(*actortest.Town){
		"blackjack": func(tn *actortest.Town) {
			flood(tn, []string{"blackjack 1", "deal", "hit", "stand"}, 3*time.Second, span)
		},
		// All that the table adds is counted here as Ann's.
		"cards": func(tn *actortest.Town) {
			for end := tn.Now().Add(span); tn.Now().Before(end); {
				for _, line := range []string{"join", "start", "draw", "done"} {
					tn.Command(ann, line)
					tn.Wait(3 * time.Second)
					tn.Command(bea, line)
					tn.Wait(3 * time.Second)
				}
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			tn := newArcade(t, 1)
			scale := newScale(t, tn)
			play(tn)
			// The allowance counts up to a quarter more than SQLite takes.
			added := scale.weigh(tn) * float64(evening/span)
			if t.Logf("%.1f MB", added/1e6); added < 1e6 || 1.25*added > allowedAtOnce+allowedPerDay*evening.Hours()/24 {
				t.Errorf("an evening adds %.1f MB", added/1e6)
			}
		})
	}
}

// BenchmarkFloodForADay measures all of a day, with the longest rule that there can be.
func BenchmarkFloodForADay(b *testing.B) {
	for name, lines := range floods {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				tn := newArcade(b, 200)
				scale := newScale(b, tn)
				flood(tn, lines, time.Second/4, time.Hour)
				flood(tn, lines, 2*time.Second, 23*time.Hour)
				b.ReportMetric(scale.weigh(tn)/1e6, "MB/day")
			}
		})
	}
}
