package rules_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/features/internal/rules"
	"github.com/veratown-bot/veratown/actors/world"
)

func TestLiveFactsAreNotLogged(t *testing.T) {
	tn := actortest.New(t, actortest.Options{})
	tn.Join(1, 0, 0)
	tn.Join(2, 4, 5)
	tn.Command(1, "location add hall xy:5,5")
	tn.Command(1, "rule add hall whisper:Hello unless:title:Maid unless:pose:Yoked if:wears:Hat if:lock if:arousal>1")
	tn.Sync("ChatRoomSyncCharacter", map[string]any{"Character": map[string]any{
		"MemberNumber": 2, "Title": "Duchess", "ActivePose": []string{"Kneel"}, "ArousalSettings": map[string]any{"Progress": 40},
		"Appearance": []any{map[string]any{"Group": "Hat", "Name": "Beret1", "Property": map[string]any{"LockedBy": "MetalPadlock"}}},
	}})
	tn.Position(2, 5, 5)
	tn.Command(1, "rule show hall @2")
	tn.Wait(time.Second)
	if got := tn.Replies(2); !slices.Equal(got, []string{"Hello"}) {
		t.Fatalf("the member heard %q", got)
	}
	written := tn.Output()
	for _, e := range tn.Events() {
		written = append(written, string(e.Data))
	}
	for _, fact := range []string{"Duchess", "Kneel", "Beret1", "Padlock", "Progress"} {
		if strings.Contains(strings.Join(written, "\n"), fact) {
			t.Errorf("%s is in the log", fact)
		}
	}
}

// The wallet's answer comes turns later, and must not let a second entry past the cooldown.
func TestQuickEntriesFireOnce(t *testing.T) {
	for seed := range uint64(8) {
		tn := actortest.New(t, actortest.Options{Seed: seed})
		tn.Join(1, 0, 0)
		tn.Command(1, "location add hall xy:5,5")
		tn.Command(1, "rule add hall whisper:Hello if:credits=0 cooldown:1h")
		tn.Pause(true)
		tn.Enter(2)
		for _, x := range []int{4, 5, 4, 5, 4, 5} {
			tn.Position(2, x, 5)
		}
		tn.Pause(false)
		tn.Wait(time.Second)
		if fired := actortest.Recorded[rules.Fired](tn); len(fired) != 1 {
			t.Errorf("seed %d: fired %v", seed, fired)
		}
	}
}

func TestAnAppliedWorldWorksAtOnce(t *testing.T) {
	tn := actortest.New(t, actortest.Options{})
	tn.Join(2, 5, 5)
	diff := apply(t, tn, `{
		"locations": [{"key": "hall", "name": "Hall", "region": "rect:5,5,6,5"}],
		"rules": [{"key": "hello", "location": "hall", "whisper": "Hello"}]}`)
	for _, x := range []int{6, 7, 6} {
		tn.Position(2, x, 5)
	}
	entries := actortest.Recorded[world.Entered](tn)
	if len(entries) != 2 || entries[0].Cause != world.Edit || !slices.Equal(tn.Replies(2), []string{"Hello"}) {
		t.Errorf("want an entry by edit, then one greeted; got %v after %v", entries, diff)
	}
}

func apply(t *testing.T, tn *actortest.Town, file string) string {
	t.Helper()
	result, err := tn.Actors().Do(t.Context(), actors.Request{Room: actortest.Room, Command: "world apply", Args: map[string]any{"world": json.RawMessage(file)}, Wait: time.Minute})
	if err != nil {
		t.Fatal(err)
	}
	return result.Text
}

// newHall has the admin 1, and the member 2 beside the location "hall".
func newHall(t *testing.T) *actortest.Town {
	tn := actortest.New(t, actortest.Options{})
	tn.Join(1, 0, 0)
	tn.Join(2, 4, 5)
	tn.Command(1, "location add hall xy:5,5")
	return tn
}

// visit has member 2 step in and out, and checks all that they are told.
func visit(t *testing.T, tn *actortest.Town, want ...string) {
	t.Helper()
	tn.Position(2, 5, 5)
	tn.Position(2, 4, 5)
	tn.Wait(time.Second)
	if got := tn.Replies(2); !slices.Equal(got, want) {
		t.Errorf("the member heard %q, want %q", got, want)
	}
}

func TestACooldownOutlastsAChangeOfItsRule(t *testing.T) {
	tn := newHall(t)
	tn.Expect(1, "rule add hall whisper:One cooldown:1h", "Added")
	visit(t, tn, "One")
	tn.Expect(1, "rule edit hall whisper:Two", `whisper "Two", cooldown 1h`)
	visit(t, tn)
	apply(t, tn, `{"rules": [{"key": "hall", "location": "hall", "whisper": "Three", "cooldown": "2h"}]}`)
	tn.Expect(1, "rule disable hall", "now disabled")
	tn.Expect(1, "undo")
	tn.Crash()
	tn.Start()
	tn.Wait(time.Hour)
	visit(t, tn)
	tn.Expect(1, "rule show hall @2", "#2: 59m", "of cooldown left")
	tn.Wait(time.Hour)
	visit(t, tn, "Three")

	tn.Expect(1, "rule remove hall", "Removed")
	tn.Expect(1, "rule add hall whisper:Four cooldown:1h", "Added")
	visit(t, tn, "Four")
}

func TestAnEditChangesOnlyWhatItNames(t *testing.T) {
	tn := newHall(t)
	tn.Expect(1, "RULE add hello AT: hall say:“Hi, there” give:gold unless admin if credits >= 10 cooldown:60M",
		`hello at hall: whisper "Hi, there", grant key gold, if not admin and credits>=10, cooldown 1h.`)
	tn.Expect(1, `rule edit hello if:owner grant:""`, `hello at hall: whisper "Hi, there", if owner, cooldown 1h.`)
	tn.Expect(1, `rule edit hello whisper:"" take:gold if:none cooldown:0`, "hello at hall: take key gold.")
	tn.Expect(1, `rule edit hello take:""`, "does nothing")
}

func TestMistakesSaveNothing(t *testing.T) {
	tn := newHall(t)
	for _, tc := range [][2]string{
		{"hello whisper:Hi", "with at:<key>"},
		{"at:hall whisper:Hi", "is no key"},
		{"hall whisper:Hi admin", `did not expect "admin"`},
		{"hall whisper:Hi, there", "in quotes"},
		{"hall whisper:Hi if:pose:Kneeel", "Kneeel"},
		{"hall whisper:Hi cooldown:10", "no length of time"},
		{"hall whisper:Hi cooldown:366d", "up to 365d"},
		{"hall grant:iron", "bronze, silver, gold"},
		{"hall grant:gold take:gold", "both grant and take"},
	} {
		tn.Expect(1, "rule add "+tc[0], tc[1])
	}
	tn.Expect(1, "rule list", "no rules yet")
}

func TestARuleOutlivesItsLocation(t *testing.T) {
	tn := newHall(t)
	tn.Expect(1, "rule add hall whisper:Hello", "Added")
	tn.Expect(1, "location remove hall", "rule hall uses location hall")
	tn.Expect(1, "rule show hall", "there is no location hall")
	visit(t, tn)
	// This is the form in which it exports.
	apply(t, tn, `{"rules": [{"key": "hall", "location": "hall", "whisper": "Hello", "disabled": true}]}`)
	tn.Expect(1, "undo")
	visit(t, tn, "Hello")
}

func TestAnItemSetNeedsConsentAndGoesOnOnce(t *testing.T) {
	tn := newHall(t)
	tn.Sync("ChatRoomSyncSingle", json.RawMessage(`{"SourceMemberNumber":2,"Character":{"MemberNumber":2,"ID":"id2","ItemPermission":0,"Appearance":[{"Group":"BodyUpper","Name":"Normal"}]}}`))
	apply(t, tn, `{
		"itemsets": [{"key": "uniform", "pieces": [{"group": "Hat", "asset": "Beret1"}]}],
		"rules": [{"key": "hall", "location": "hall", "itemset": "uniform"}]}`)
	visit(t, tn, "Something here would change your outfit, and I do that only if you agree. To agree, say /bot outfit allow.")
	visit(t, tn)
	tn.Expect(2, "outfit allow")
	visit(t, tn)
	visit(t, tn)
	tn.Wait(time.Minute)
	tn.Hears(2, "Item set uniform: 0 of 1 done.")
	hats := slices.DeleteFunc(tn.Sent(), func(s actortest.Sent) bool { return !strings.Contains(string(s.Payload), `"Name":"Beret1"`) })
	if len(hats) != 1 {
		t.Errorf("the hat was sent %d times", len(hats))
	}
}
