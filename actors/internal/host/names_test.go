package host_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/memlog"
	"github.com/veratown-bot/veratown/internal/names"
)

// enterAs brings a member into the room under a name. After a restart they are gone.
func enterAs(tn *actortest.Town, n bc.MemberNumber, name, nickname string) {
	tn.Sync("ChatRoomSyncMemberJoin", map[string]any{
		"SourceMemberNumber": n,
		"Character":          map[string]any{"MemberNumber": n, "ID": fmt.Sprint("socket", n), "Name": name, "Nickname": nickname},
	})
}

// namedTown has admin 1 and members 2 and 3, and keeps its names in dir.
func namedTown(t *testing.T, dir string, opts actortest.Options) *actortest.Town {
	opts.Configure = func(cfg *actors.Config) { cfg.Dir = dir }
	tn := actortest.New(t, opts)
	tn.Enter(1)
	enterAs(tn, 2, "Alice", "")
	enterAs(tn, 3, "Marianne", "Mary Ann")
	return tn
}

func TestAMemberIsTakenByName(t *testing.T) {
	tn := namedTown(t, "", actortest.Options{})
	for typed, want := range map[string]string{
		"@Alice": "Alice #2", "@aLICE": "Alice #2", "alice": "Alice #2", "＠Ａlice": "Alice #2", "@2": "Alice #2", "#2": "Alice #2",
		`@"Mary Ann"`: "Mary Ann #3", `@“mary  ann”`: "Mary Ann #3", "@Marianne": "Mary Ann #3", `"Mary Ann #3"`: "Mary Ann #3",
		"me": "Member #1", "@ME": "Member #1", "@77": "#77",
	} {
		tn.Expect(1, "credits grant "+typed+" 5", "Granted 5 credits to "+want+",")
	}
	tn.Expect(1, "credits grant @Ali 5", `"@Ali" is no member that I know`)

	got, err := tn.Actors().Do(t.Context(), actors.Request{Room: actortest.Room, Command: "credits", Args: map[string]any{"member": "mary ann"}})
	if err != nil || !strings.HasPrefix(got.Text, "Mary Ann #3 has") || !strings.Contains(string(got.Value), `"member":3`) {
		t.Errorf("a program got %q, %s, %v", got.Text, got.Value, err)
	}
	if _, err := tn.Actors().Do(t.Context(), actors.Request{Room: actortest.Room, Command: "credits me"}); err == nil {
		t.Error(`"me" stood for a member outside the game`)
	}
}

func TestANameThatFitsTwoDoesNothing(t *testing.T) {
	tn := namedTown(t, "", actortest.Options{})
	enterAs(tn, 4, "Eve", "alice")
	tn.Expect(1, "credits grant @Alice 5", "any of Alice #2, alice #4, so I did nothing")
	tn.Expect(1, "credits top", "Nobody has credits")

	tn.Leave(4)
	tn.Expect(1, "credits @Alice", "any of Alice #2, alice #4")
	tn.JumpClock(9 * 24 * time.Hour)
	tn.Expect(1, "credits @Alice", "Alice #2 has")
}

func TestNoNamePassesForANumber(t *testing.T) {
	tn := namedTown(t, "", actortest.Options{})
	enterAs(tn, 4, "Eve", "2")
	enterAs(tn, 5, "Mallory", "Bob #7")
	enterAs(tn, 6, "Trudy", "me")
	for typed, want := range map[string]string{
		"@2": "Alice #2 has", `@"2"`: "Alice #2 has", "@4": "Eve #4 has",
		"@5": "Bob #5 has", "@7": "#7 has", `@"Bob #7"`: "no member that I know",
		"@me": "You have", "@Trudy": "me #6 has",
	} {
		tn.Expect(1, "credits "+typed, want)
	}
}

func TestWhoListsMembersWithTheirPlaces(t *testing.T) {
	tn := namedTown(t, "", actortest.Options{})
	tn.Command(1, "location add hall xy:3,4")
	tn.Position(2, 3, 4)
	tn.Expect(1, "who", "Member #1, admin\nAlice #2, at 3,4 in hall\nMary Ann #3")

	tn.Sync("ChatRoomSyncCharacter", map[string]any{
		"SourceMemberNumber": 2, "Character": map[string]any{"MemberNumber": 2, "Name": "Alice", "Nickname": "Ally"},
	})
	tn.Expect(1, "who", "Ally #2")
}

func TestAnAbsentMemberKeepsTheirNameUntilForgotten(t *testing.T) {
	for name, end := range map[string]func(*actortest.Town){
		"stop":  (*actortest.Town).Stop,
		"crash": func(tn *actortest.Town) { tn.Wait(6 * time.Second); tn.Crash() },
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			tn := namedTown(t, dir, actortest.Options{})
			end(tn)
			tn.Start()
			tn.Expect(1, "credits grant @alice 5", "to Alice #2, who has 5 credits. They are not in this room.")

			if known, err := tn.Actors().Forget(2); !known || err != nil {
				t.Fatalf("Forget gave %v, %v", known, err)
			}
			if data, err := os.ReadFile(filepath.Join(dir, names.File)); err != nil || strings.Contains(string(data), "Alice") {
				t.Errorf("the file holds %s, %v", data, err)
			}
			tn.Crash()
			tn.Start()
			tn.Expect(1, "credits @alice", "no member that I know")
			tn.Expect(1, "credits top", "1. #2: 5")
			tn.Expect(1, "credits @3", "Mary Ann #3")
			enterAs(tn, 2, "Alice", "")
			tn.Expect(1, "credits top", "1. Alice #2: 5")
		})
	}
}

func TestNoNameReachesTheLog(t *testing.T) {
	log := memlog.New()
	tn := namedTown(t, "", actortest.Options{Log: log})
	enterAs(tn, 4, "Alice", "")
	tn.Position(3, 1, 1)
	for _, line := range []string{
		`credits grant @"Mary Ann" 5`, "credits grant @Alice 5", "who", "map walk @Marianne to xy:4,1", "feature enable whisperer", "whisperer bar @Marianne",
	} {
		tn.Command(1, line)
	}
	// The answer to a request with a key is kept in the log, sealed.
	for i, line := range []string{"credits grant @Marianne 1", "credits grant @Alice 1"} {
		request := actors.Request{Room: actortest.Room, Command: line, Key: fmt.Sprint(i), Wait: time.Second}
		if got, err := tn.Actors().Do(t.Context(), request); !strings.Contains(fmt.Sprint(got.Text, err), " #") {
			t.Errorf("%s: got %q, %v", line, got.Text, err)
		}
	}
	tn.Crash() // in the middle of the walk
	tn.Start()
	tn.Hears(1, "I had to restart")
	tn.Stop()

	stored, err := actors.Fold(t.Context(), log)
	if err != nil {
		t.Fatal(err)
	}
	snapshot, err := log.LoadSnapshot(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	all, err := json.Marshal([]any{stored, snapshot, tn.Events(), tn.Output(), openAnswers(t, tn)})
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"alice", "mary ann", "marianne"} {
		if strings.Contains(strings.ToLower(string(all)), name) {
			t.Errorf("%q is stored:\n%s", name, all)
		}
	}
}

func openAnswers(t *testing.T, tn *actortest.Town) (answers []string) {
	t.Helper()
	key, err := events.ParseKey(strings.Repeat("5eed", 16)) // that of package actortest
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range actortest.Recorded[host.KeyAnswered](tn) {
		answer, err := key.Open(e.Answer)
		if err != nil {
			t.Fatal(err)
		}
		answers = append(answers, string(answer))
	}
	if len(answers) != 2 {
		t.Errorf("the log keeps the answers %q", answers)
	}
	return answers
}

func TestRepliesAboutThePastHaveNames(t *testing.T) {
	tn := namedTown(t, t.TempDir(), actortest.Options{})
	tn.Wait(6 * time.Second) // until the names are saved
	tn.Command(1, "credits grant @Alice 5")
	tn.Command(2, "credits give @Marianne 2")
	tn.Expect(1, "credits history @Alice", "Alice #2 gave 2 credits to Mary Ann #3.", "Alice #2 was granted 5 credits")

	tn.Position(2, 1, 1)
	tn.Expect(1, "map walk @Alice to xy:4,1", "Walking Alice #2 to 4,1")
	tn.Hears(2, "Member #1 is moving you")
	tn.Crash()
	tn.Start()
	tn.Hears(1, "I had to restart. Alice #2 was last seen at 1,1")
	tn.Expect(1, "audit @Alice", "Alice #2")
}
