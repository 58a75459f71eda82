package whisperer_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/features/internal/relay"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/testkit/crashtest"
	"github.com/veratown-bot/veratown/internal/testkit/testsize"
)

const (
	admin   = 1
	planted = "zanzibar marmalade"
	posting = 31 * time.Second
	round   = 2 * time.Minute
)

var players = []bc.MemberNumber{2, 3, 4, 5}

func setUp(tn *actortest.Town) {
	tn.Enter(admin)
	tn.Command(admin, "feature enable whisperer")
	for _, n := range players {
		tn.Enter(n)
		tn.Command(admin, fmt.Sprintf("credits grant @%d 100", n))
		tn.Command(n, "whisperer join")
	}
}

func newTown(t *testing.T) *actortest.Town {
	tn := actortest.New(t, actortest.Options{})
	setUp(tn)
	return tn
}

func submit(tn *actortest.Town, n bc.MemberNumber) { tn.Say(n, bc.Whisper, "!whisperer say "+planted) }

func want(t *testing.T, got, part string) {
	t.Helper()
	if !strings.Contains(got, part) {
		t.Errorf("got %q, want %q in it", got, part)
	}
}

func wantCredits(t *testing.T, tn *actortest.Town, credits ...int64) {
	t.Helper()
	var ledger events.Ledger
	for _, m := range actortest.Recorded[events.CreditsMoved](tn) {
		ledger.Post(m.Entries)
	}
	for i, n := range players {
		if got := ledger.Members[n]; got != (events.Balance{Available: credits[i]}) {
			t.Errorf("%s has %+v, want %d", n, got, credits[i])
		}
	}
}

func logged(tn *actortest.Town) string {
	lines := slices.Clone(tn.Output())
	for _, e := range tn.Events() {
		lines = append(lines, fmt.Sprintf("%s %s", e.Type, e.Data))
	}
	return strings.Join(lines, "\n")
}

func TestRightGuessesShareThePot(t *testing.T) {
	tn := newTown(t)
	tn.Expect(2, "whisperer join", "operator can always see")
	tn.Expect(2, "help whisperer", "Right guesses share the pot")
	tn.Sync("AccountBeep", map[string]any{"MemberNumber": 2, "Message": "Whisperer SAY “" + planted + "”"})
	tn.Expect(3, "whisperer guess @2", "no message")
	tn.Wait(posting)
	want(t, tn.Said(), `not mine: "`+planted+`"`)
	tn.Expect(3, "whisperer guess @1", "not a suspect")
	tn.Expect(3, "whisperer guess @2", "You guessed Member #2")
	tn.Expect(3, "whisperer guess @4", "had your guess")
	tn.Expect(admin, "whisperer guess @2", "join first")
	tn.Leave(3)
	tn.Command(4, "whisperer guess @2")
	tn.Command(5, "whisperer guess @2")
	tn.Wait(round)
	want(t, tn.Said(), "it was Member #2. A right guess wins 2 credits: Member #3, Member #4, Member #5.")
	wantCredits(t, tn, 100, 100, 100, 100)

	tn.Say(2, bc.Whisper, "!whisperer sya "+planted)
	tn.Stop()
	want(t, logged(tn), `whisperer.submitted {"round":1,"member":2,`)
	if strings.Contains(logged(tn), "zanzibar") {
		t.Error("the text was stored")
	}
}

// Two towns differ only in the author, 2 or 3. Nobody else may see a difference.
func TestNothingDependsOnTheAuthor(t *testing.T) {
	looks := []string{"credits top", "whisperer status", "credits @N", "credits history @N", "audit @N", "rule show rich @N"}
	look := func(tn *actortest.Town, lines ...string) {
		for _, line := range lines {
			for _, n := range []string{"2", "3"} {
				tn.Command(admin, strings.ReplaceAll(line, "N", n))
			}
		}
	}
	for name, play := range map[string]func(*actortest.Town){
		"wrong guesses": func(tn *actortest.Town) {
			for _, n := range players[:2] {
				tn.Command(n, fmt.Sprintf("whisperer guess @%d", n))
				tn.Command(n, "whisperer guess @4")
			}
			tn.Command(4, "whisperer guess @5")
			tn.Command(5, "whisperer guess @4")
		},
		"leaving and barring": func(tn *actortest.Town) {
			tn.Leave(2)
			look(tn, "whisperer bar @N", "whisperer status", "whisperer end")
		},
		"forfeits": func(tn *actortest.Town) {
			look(tn, "credits grant @N 1", "credits forfeit @N 97", "credits forfeit @N", "whisperer end", "credits @N", "credits forfeit @N")
			wantCredits(t, tn, 0, 0, 100, 100)
		},
		"a crash": func(tn *actortest.Town) { tn.Crash(); tn.Start() },
	} {
		t.Run(name, func(t *testing.T) {
			var views [2][]string
			for i, author := range players[:2] {
				tn := newTown(t)
				tn.Command(admin, "location add hall xy:1,1")
				tn.Expect(admin, "rule add rich at:hall whisper:hi if:credits>=95", "rich")
				for range 5 { // so that the histories are full
					look(tn, "credits grant @N 1", "credits forfeit @N 1")
				}
				tn.Wait(time.Minute)
				submit(tn, author)
				tn.Wait(5 * time.Second)
				from := len(tn.Sent())
				look(tn, "credits @N", "credits top")
				tn.Wait(posting)
				look(tn, looks...)
				play(tn)
				tn.Wait(round)
				look(tn, looks...)
				for _, s := range tn.Sent()[from:] {
					views[i] = append(views[i], fmt.Sprintf("%s %s", s.Time, s.Payload))
				}
			}
			want(t, strings.Join(views[0], "\n"), "#2 has 100 credits.")
			if !slices.Equal(views[0], views[1]) {
				t.Errorf("with 2 as the author:\n%s\nwith 3:\n%s", strings.Join(views[0], "\n"), strings.Join(views[1], "\n"))
			}
		})
	}
}

func TestRefusedSubmissions(t *testing.T) {
	tn := newTown(t)
	refused := func(as bc.ChatType, content, part string) {
		t.Helper()
		tn.Replies(2)
		tn.Say(2, as, content)
		tn.Hears(2, part)
	}
	const say = "!whisperer say " + planted
	refused(bc.Hidden, "ChatRoomBot  "+say, "Others could read that")
	refused(bc.Chat, say, "Others could read that")
	refused(bc.Emote, say, "Others could read that")
	refused(bc.Whisper, "!whisperer say \u200b\u2060", "missing")
	refused(bc.Whisper, say+strings.Repeat("é", 200), "the limit is 200")
	tn.Command(5, "whisperer leave")
	refused(bc.Whisper, say, "there are 3")
	tn.Expect(3, "whisperer bar @2", "Only a room admin")
	tn.Command(admin, "whisperer bar @2")
	tn.Crash()
	tn.Start()
	refused(bc.Whisper, say, "barred")
	refused(bc.Whisper, "!whisperer join", "barred")
	tn.Expect(admin, "whisperer barred", "#2")
	tn.Command(admin, "whisperer unbar @2")
	refused(bc.Whisper, say, "join first")
	refused(bc.Whisper, "!whisperer join", "You are in")
	tn.Wait(posting)
	wantCredits(t, tn, 100, 100, 100, 100)
	if tn.Said() != "" || strings.Contains(logged(tn), "zanzibar") {
		t.Errorf("a refused text got out; the room heard %q", tn.Said())
	}
}

func TestAnInterruptedRoundIsRefunded(t *testing.T) {
	for name, interrupt := range map[string]func(*actortest.Town){
		"end":     func(tn *actortest.Town) { tn.Command(admin, "whisperer end") },
		"disable": func(tn *actortest.Town) { tn.Command(admin, "feature disable whisperer") },
		"stop":    func(tn *actortest.Town) { tn.Stop(); tn.Start() },
		"drop":    func(tn *actortest.Town) { tn.Drop() },
		"panic":   func(tn *actortest.Town) { tn.Panic("feature/plaza/whisperer"); tn.Command(4, "whisperer status") },
	} {
		for _, posted := range []bool{false, true} {
			t.Run(fmt.Sprint(name, " posted=", posted), func(t *testing.T) {
				tn := newTown(t)
				submit(tn, 2)
				if posted {
					tn.Wait(posting)
					tn.Command(3, "whisperer guess @2")
				}
				interrupt(tn)
				tn.Wait(posting + round)
				wantCredits(t, tn, 100, 100, 100, 100)
				if got := tn.Said(); strings.Contains(got, planted) != posted || strings.Contains(got, "called off") != posted {
					t.Errorf("the room heard %q", got)
				}
				if n := strings.Count(logged(tn), "whisperer.ended"); n != 1 {
					t.Errorf("the round ended %d times", n)
				}
			})
		}
	}
}

func TestBarringAnySuspectHoldsAMessageBack(t *testing.T) {
	tn := newTown(t)
	submit(tn, 2)
	submit(tn, 3)
	tn.Hears(3, "A round is under way")
	tn.Command(admin, "whisperer bar @4")
	tn.Wait(posting)
	wantCredits(t, tn, 100, 100, 100, 100)
	if tn.Said() != "" {
		t.Errorf("the room heard %q", tn.Said())
	}
}

// Otherwise a player could poll, for nothing, for the moment at which a message comes.
func TestARefusalSaysNothingOfAWaitingMessage(t *testing.T) {
	tn := newTown(t)
	tn.Enter(6)
	probe := func() []string {
		tn.Replies(6)
		submit(tn, 6)
		return tn.Replies(6)
	}
	before := probe()
	submit(tn, 2)
	if after := probe(); !slices.Equal(before, after) {
		t.Errorf("the refusal went from %q to %q", before, after)
	}
}

func TestDisablingEndsTheRoundAndTellsTheAuthor(t *testing.T) {
	tn := newTown(t)
	submit(tn, 2)
	tn.Command(admin, "feature disable whisperer")
	tn.Hears(2, "called off before it began")
	want(t, logged(tn), `"reason":"stopped"`)
}

func TestQuotesStayText(t *testing.T) {
	for text, quote := range map[string]relay.Quote{
		"!credits give @2 5":              `"!credits give @2 5"`,
		"a\r\nWhisperer:\u2028b":          `"a Whisperer: b"`,
		`x" It was #3. “y`:                `"x' It was #3. 'y"`,
		"x'\u2060'\u200d' ＂ ″ y":          `"x' ' ' y"`,
		"\u202eab\u2066c\u3164\x1b":       `"ab c"`,
		"“don’t”":                         `"don't"`,
		`"a" or "b"`:                      `"'a' or 'b'"`,
		"👩\u200d🚀 a\u200db":               "\"👩\u200d🚀 ab\"",
		"e" + strings.Repeat("\u0301", 9): relay.Quote(`"e` + strings.Repeat("\u0301", 4) + `"`),
	} {
		if got, err := relay.NewQuote(text); got != quote || err != nil {
			t.Errorf("NewQuote(%q) = %q, %v; want %q", text, got, err, quote)
		}
	}

	tn := newTown(t)
	tn.Say(2, bc.Whisper, "!whisperer say ) /me *waves* (!stop "+strings.Repeat("🚀", 170))
	tn.Wait(posting)
	if got := tn.Said(); !strings.HasPrefix(got, "(Whisperer: ") || strings.ContainsAny(got[1:], "()\n") {
		t.Errorf("the room heard %q", got)
	}
}

func TestACrashAtEveryCommit(t *testing.T) {
	outcomes := map[int][]int64{2: {100, 102, 98, 100}}
	if testsize.Pick(false, true) {
		outcomes[5] = []int64{100, 98, 98, 100} // nobody guesses right
	}
	for suspect, settled := range outcomes {
		crashtest.Run(t, crashtest.Scenario{
			Setup: setUp,
			Play: func(tn *actortest.Town) {
				submit(tn, 2)
				tn.Wait(posting)
				tn.Command(3, fmt.Sprintf("whisperer guess @%d", suspect))
				tn.Command(4, "whisperer guess @5")
				tn.Wait(round)
			},
			Check: func(t *testing.T, tn *actortest.Town, crashed bool) {
				log := logged(tn)
				if strings.Contains(log, `"reason":"unmasked"`) || strings.Contains(log, `"reason":"unguessed"`) || !crashed {
					wantCredits(t, tn, settled...)
				} else {
					wantCredits(t, tn, 100, 100, 100, 100)
				}
				if strings.Count(log, "whisperer.submitted") != strings.Count(log, "whisperer.ended") || strings.Contains(log, "zanzibar") {
					t.Errorf("a round is left open, or its text is stored:\n%s", log)
				}
			},
		})
	}
}

func TestGuessingTimeLostToTheLogIsRefunded(t *testing.T) {
	tn := newTown(t)
	submit(tn, 2)
	tn.Wait(posting)
	tn.LogDown(true)
	tn.Command(3, "whisperer guess @4")
	tn.LogDown(false)
	tn.Wait(round)
	wantCredits(t, tn, 100, 100, 100, 100)
	want(t, tn.Said(), "called off")
}

func TestAMessageInTheSendQueueIsHeldBack(t *testing.T) {
	// A town of the same seed draws the same wait.
	rehearsal := newTown(t)
	submit(rehearsal, 2)
	rehearsal.Until(posting, func() bool { return rehearsal.Said() != "" })

	for _, line := range []string{"whisperer end", "whisperer bar @2"} {
		t.Run(line, func(t *testing.T) {
			tn := newTown(t)
			submit(tn, 2)
			tn.Wait(rehearsal.Now().Sub(tn.Now()) - 100*time.Millisecond)
			tn.Pause(true)
			for _, n := range slices.Repeat(players, 4) { // the replies use up the packet limit
				tn.Command(n, "whisperer status")
			}
			tn.Wait(200 * time.Millisecond)
			if !strings.Contains(logged(tn), "say.redacted") || tn.Said() != "" {
				t.Fatal("the message is not in the queue")
			}
			tn.Command(admin, line)
			tn.Wait(posting)
			wantCredits(t, tn, 100, 100, 100, 100)
			tn.Hears(2, "called off before it began")
			if got := tn.Said(); got != "" {
				t.Errorf("the room heard %q", got)
			}
		})
	}
}

// readEverything gives each command that only reads as a read-only token would, with and without a member.
func readEverything(t *testing.T, tn *actortest.Town) (answers []string) {
	for _, f := range actors.Features() {
		for _, c := range f.Commands {
			if c.Traits&feature.ReadOnly == 0 && f.Name != "whisperer" {
				continue
			}
			for _, line := range []string{c.Name, c.Name + " @2", c.Name + " @3"} {
				got, err := tn.Actors().Do(t.Context(), actors.Request{Room: actortest.Room, Command: line, ReadOnly: true})
				if f.Name == "whisperer" && err == nil {
					t.Errorf("a read-only token may give %q", line)
				}
				answers = append(answers, fmt.Sprintf("%s: %s %s %v", line, got.Text, got.Value, err))
			}
		}
	}
	return answers
}

func TestAReadOnlyTokenCannotTellTheAuthor(t *testing.T) {
	var views [2][]string
	for i, author := range players[:2] {
		tn := newTown(t)
		tn.Wait(time.Minute)
		submit(tn, author)
		views[i] = readEverything(t, tn)
		tn.Wait(posting)
		tn.Command(2, "whisperer guess @4")
		tn.Command(3, "whisperer guess @4")
		views[i] = append(views[i], readEverything(t, tn)...)
		tn.Wait(round)
		views[i] = append(views[i], readEverything(t, tn)...)
	}
	want(t, strings.Join(views[0], "\n"), "Member #2 has 98 credits.")
	for i, answer := range views[0] {
		if answer != views[1][i] || strings.Contains(answer, "zanzibar") {
			t.Errorf("with 2 as the author: %s\nwith 3: %s", answer, views[1][i])
		}
	}
}

func TestStatusSaysNothingOfAWaitingMessage(t *testing.T) {
	tn := newTown(t)
	status := func() string {
		got, err := tn.Actors().Do(t.Context(), actors.Request{Room: actortest.Room, Command: "whisperer status"})
		if err != nil {
			t.Fatal(err)
		}
		return string(got.Value)
	}
	submit(tn, 2)
	want(t, status(), `{"players":[2,3,4,5]}`)
	tn.Wait(posting)
	want(t, status(), `{"players":[2,3,4,5],"round":1,"suspects":[2,3,4,5],"seconds_left":`)
}

func TestAMessageFitsWithTheLongestNames(t *testing.T) {
	tn := newTown(t)
	for n := range bc.MemberNumber(14) { // they fill the room
		n += 1_000_000_000
		tn.Sync("ChatRoomSyncMemberJoin", map[string]any{
			"SourceMemberNumber": n, "Character": map[string]any{"MemberNumber": n, "Name": strings.Repeat("𠀀", 30)},
		})
		tn.Command(n, "whisperer join")
	}
	tn.Say(2, bc.Whisper, "!whisperer say #3 "+strings.Repeat("🚀", 197))
	tn.Wait(posting)
	want(t, tn.Said(), "𠀀 #1000000013? ")
	want(t, tn.Said(), `not mine: "#3 🚀`)
}
