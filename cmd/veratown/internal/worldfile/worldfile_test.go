package worldfile

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/memlog"
	"github.com/veratown-bot/veratown/internal/testkit/testsize"
)

const (
	gate  = `locations: [{key: gate, region: "rect:5,5,6,6"}]`
	whole = gate + `
rules: [{key: hi, location: gate, whisper: Welcome.}]
groups: [{key: staff, members: [2]}]
doors: [{key: vault, tile: "xy:10,10", access: ["group:staff"]}]`
)

// A sign is a kind from outside, with fields of shapes that no built-in kind has.
type sign struct {
	Key    string `json:"key"`
	Words  string
	Size   [2]int    `json:"size"`
	Seal   []byte    `json:"seal"`
	Hung   time.Time `json:"hung"`
	Weight float64   `json:"weight"`
	// Painter is 0 if that is unknown.
	Painter bc.MemberNumber `json:"painter"`
}

func (sign) Kind() string     { return "x-sign" }
func (s sign) String() string { return s.Key }

func signs() feature.Feature {
	return feature.Feature{Name: "x-signs", Kinds: []feature.Kind{{Of: sign{}, Section: "x-signs", Limit: 5}}}
}

type town struct {
	*actortest.Town
	t   *testing.T
	log events.Log
}

func newTown(t *testing.T, seed uint64) town {
	log := memlog.New()
	tn := town{actortest.New(t, actortest.Options{Log: log, Seed: seed, Features: []func() feature.Feature{signs}}), t, log}
	tn.Join(1, 1, 1)
	return tn
}

func (tn town) must(err error) {
	tn.t.Helper()
	if err != nil {
		tn.t.Fatalf("%.2000v", err)
	}
}

func (tn town) read(text string) (*File, error) {
	path := filepath.Join(tn.t.TempDir(), "world.yaml")
	tn.must(os.WriteFile(path, []byte(text), 0o600))
	return Read(path, signs)
}

func (tn town) request(text string) actors.Request {
	tn.t.Helper()
	file, err := tn.read(text)
	tn.must(err)
	return actors.Request{Room: actortest.Room, Command: "world apply", Args: map[string]any{"world": file.Sections}, Wait: time.Minute}
}

func (tn town) apply(text string) (diff world.Diff) {
	tn.t.Helper()
	result, err := tn.Actors().Do(tn.t.Context(), tn.request(text))
	tn.must(err)
	tn.must(json.Unmarshal(result.Value, &diff))
	tn.Wait(time.Second)
	return diff
}

func (tn town) export() string {
	tn.t.Helper()
	worlds, err := actors.ReadWorlds(tn.t.Context(), tn.log, actors.Config{Features: []func() feature.Feature{signs}})
	tn.must(err)
	sections, err := worlds.Export(actortest.Room)
	tn.must(err)
	text, err := Format(sections, nil, signs)
	tn.must(err)
	return string(text)
}

// roundTrip checks that the room's export changes nothing in it, and makes the same of an empty room.
func (tn town) roundTrip(want ...string) {
	tn.t.Helper()
	text := tn.export()
	for _, part := range want {
		if !strings.Contains(text, part) {
			tn.t.Errorf("no %q in\n%.3000s", part, text)
		}
	}
	if diff := tn.apply(text); diff.Changes != nil {
		tn.t.Errorf("applying the export did %.2000s", fmt.Sprint(diff))
	}
	empty := newTown(tn.t, 0)
	empty.apply(text)
	if got := empty.export(); got != text {
		tn.t.Errorf("%.3000s\ncame back as\n%.3000s", text, got)
	}
}

func (tn town) count(eventType string) (n int) {
	for _, e := range tn.Events() {
		if e.Type == eventType {
			n++
		}
	}
	return n
}

func TestApplyTakesEffectAtOnce(t *testing.T) {
	tn := newTown(t, 0)
	tn.Join(2, 4, 5)
	tn.Join(3, 6, 6)
	tn.apply(whole + "\naliases: [{key: cash, for: credits}]\nfeatures: [{key: motd, enabled: false}]")
	if tn.count("location.entered") != 1 {
		t.Error("the member who stood in the new location is not in it")
	}
	tn.Position(2, 5, 5)
	tn.Wait(3 * time.Second)
	tn.Hears(2, "Welcome.")
	if got := tn.Replies(3); len(got) > 0 {
		t.Errorf("an edit greeted someone: %q", got)
	}
	tn.Expect(2, "!cash", "You have")
	tn.Expect(1, "!motd set Hello", "is off in this room")
}

func TestApplyToDisabledFeature(t *testing.T) {
	tn := newTown(t, 0)
	tn.Expect(1, "!feature disable locations", "is off")
	tn.apply(gate)
	tn.Expect(1, "!feature enable locations")
	tn.Expect(1, "!location list", "rect:5,5,6,6")
}

func TestApplyWaitsForFeaturesThatLoad(t *testing.T) {
	for seed := range uint64(8) {
		tn := newTown(t, seed)
		tn.Crash()
		tn.Pause(true)
		tn.Start()
		tn.apply(whole)
		tn.Pause(false)
		if tn.count("door.saved") != 1 {
			t.Errorf("seed %d: the door was saved %d times", seed, tn.count("door.saved"))
		}
	}
}

func TestABrokenDefinitionExportsAsDisabled(t *testing.T) {
	tn := newTown(t, 0)
	tn.apply(whole)
	tn.Expect(1, "!location remove gate", "rule hi")
	tn.roundTrip("whisper: Welcome.\n    disabled: true")
}

func TestTheFileIsTheWholeRoom(t *testing.T) {
	tn := newTown(t, 0)
	tn.apply(whole)
	for _, line := range []string{
		"!alias add cash credits", "!motd set Mind: the #1 step", "!feature enable casino", "!casino set blackjack min:2 max:50",
		"!feature disable comms", "!shower add gate", "!shower song add Row your boat", "!map replan on",
	} {
		tn.Expect(1, line)
	}
	settings := []string{"for: credits", `motd: "Mind: the #1 step"`, "key: comms\n    enabled: false", "max: 50", "showers:\n  - key: gate", "Row your boat", "replan: true"}
	tn.roundTrip(settings...)

	// This is all that the first release would have exported.
	tn.apply("format: 1\n" + whole + "\nitemsets: []\ndestinations: []\nexits: []\npatrols: []\nend: true")
	tn.roundTrip(settings...)

	if diff := tn.apply(`motd: ""`); fmt.Sprint(diff.Changes) != "[{remove message of the day []}]" {
		t.Error(diff)
	}
}

func TestTheVoiceIsASection(t *testing.T) {
	tn := newTown(t, 0)
	tn.apply(`voice: {greeting: off, help: Find the keys., nickname: Old Vera, label_color: "#ffcc00"}`)
	tn.Expect(1, "!voice show", "greeting: off", "Find the keys.", "Old Vera", "#ffcc00")
	tn.roundTrip("help: Find the keys.")
	tn.apply("voice:\n  help: {en: Find the keys., cn: 找到钥匙。}")
	tn.Expect(1, "!voice show", "greeting: on", "找到钥匙。")
	tn.roundTrip("en: Find the keys.", `cn: "找到钥匙。"`)
}

func TestAKindFromOutsideHasASection(t *testing.T) {
	tn := newTown(t, 0)
	tn.apply(`x-signs: [{key: a, words: "No: entry", size: [3, 4], seal: "AQI=", hung: "2026-01-02T03:04:05Z", weight: 0.5}, {key: b, painter: 7}]`)
	tn.roundTrip("Words: 'No: entry'", "size: [3, 4]", "AQI=", "2026-01-02T03:04:05Z", "weight: 0.5", "painter: 7")
	if _, err := tn.read("x-signs:\n  - key: a\n    wieght: 1"); !strings.Contains(fmt.Sprint(err), `:3: unknown key "wieght"; did you mean "weight"?`) {
		t.Error(err)
	}
}

// large returns a file whose groups are full, and whose other sections have one part in so many of their limits.
func large(prefix string, part int) string {
	members := make([]string, 500)
	for i := range members {
		members[i] = fmt.Sprint(100_000_000 + i)
	}
	list := func(n int, format string) (text string) {
		for i := range n {
			text += strings.NewReplacer("KEY", fmt.Sprint(prefix, i), "TILE", fmt.Sprintf("xy:%d,%d", i%40, 10+i/40)).Replace("\n  - " + format)
		}
		return text + "\n"
	}
	return "locations:" + list(500/part, `{key: KEY, region: "TILE"}`) +
		"groups:" + list(200, `{key: KEY, members: [`+strings.Join(members, ", ")+`]}`) +
		"doors:" + list(200/part, `{key: KEY, tile: "TILE", disabled: true}`) +
		"destinations:" + list(100/part, `{key: KEY, location: KEY}`) +
		"rules:" + list(200/part, `{key: KEY, location: KEY, whisper: `+strings.Repeat("w", 400)+`}`)
}

func TestAFullRoomAppliesAndIsReplaced(t *testing.T) {
	part := testsize.Pick(20, 1)
	tn := newTown(t, 0)
	tn.apply(large("a", part))
	tn.roundTrip()
	if got, want := len(tn.apply(large("b", part)).Changes), 2*(200+1000/part); got != want || tn.count("world.activated") != 2 {
		t.Errorf("%d changes, want %d; %d activations", got, want, tn.count("world.activated"))
	}
}

func TestCrashLeavesAllOrNothing(t *testing.T) {
	// A town that has crashed never answers, so the test does not wait for that.
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for text, crashes := range map[string][]int{whole: {1, 2, 3, 4, 5}, large("a", 100): testsize.Pick([]int{2, 5}, []int{1, 2, 3, 4, 5, 100, 200})} {
		for _, n := range crashes {
			tn := newTown(t, 0)
			tn.CrashAfter(n)
			_, _ = tn.Actors().Do(ctx, tn.request(text))
			tn.Wait(time.Second)
			if tn.Running() {
				tn.Crash()
			}
			tn.Start()
			if got := strings.Count(tn.export(), "key: "); got != strings.Count(text, "key: ") && (got != 0 || n >= 5) {
				t.Errorf("a crash after %d events left %d definitions", n, got)
			}
		}
	}
}
