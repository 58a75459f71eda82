package hotseat_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/testkit/crashtest"
)

const (
	admin    = 1
	question = "zanzibar question?"
	answer   = "zanzibar answer"
	timeOut  = 2*time.Minute + time.Second
)

type town struct{ *actortest.Town }

func newTown(t *testing.T, players ...bc.MemberNumber) town {
	tn := town{actortest.New(t, actortest.Options{})}
	tn.setUp(players...)
	return tn
}

func (tn town) setUp(players ...bc.MemberNumber) {
	tn.Enter(admin)
	tn.Command(admin, "feature enable hotseat")
	for _, n := range players {
		tn.Enter(n)
		tn.tell(n, "join")
	}
}

// tell whispers a command, and returns the replies.
func (tn town) tell(n bc.MemberNumber, line string) string {
	tn.Replies(n)
	tn.Say(n, bc.Whisper, "!hotseat "+line)
	return tn.Hears(n)
}

// members returns whom each event of a type names.
func (tn town) members(eventType string) (list []bc.MemberNumber) {
	for _, e := range tn.Events() {
		var d struct{ Member bc.MemberNumber }
		if e.Type == eventType && json.Unmarshal(e.Data, &d) == nil {
			list = append(list, d.Member)
		}
	}
	return list
}

// pair returns who of 2 and 3 was seated last, and the other.
func (tn town) pair() (seat, other bc.MemberNumber) {
	seats := tn.members("hotseat.seated")
	return seats[len(seats)-1], 5 - seats[len(seats)-1]
}

func (tn town) exchange() string {
	seat, other := tn.pair()
	tn.tell(other, "ask "+question)
	return tn.tell(seat, "answer "+answer)
}

func (tn town) logged() string {
	lines := slices.Clone(tn.Output())
	for _, e := range tn.Events() {
		lines = append(lines, fmt.Sprintf("%s %s", e.Type, e.Data))
	}
	return strings.Join(lines, "\n")
}

func (tn town) credits(n bc.MemberNumber) int64 {
	var ledger events.Ledger
	for _, m := range actortest.Recorded[events.CreditsMoved](tn.Town) {
		ledger.Post(m.Entries)
	}
	return ledger.Members[n].Available
}

func want(t *testing.T, got, part string) {
	t.Helper()
	if !strings.Contains(got, part) {
		t.Errorf("got %q, want %q in it", got, part)
	}
}

func TestATurn(t *testing.T) {
	tn := newTown(t, 2, 3, 4, 5, 6)
	seat, other := tn.pair()
	want(t, tn.tell(admin, "ask "+question), "not in the game")
	want(t, tn.tell(seat, "ask "+question), "You are in the seat")
	want(t, tn.tell(seat, "answer "+answer), "No question")
	want(t, tn.tell(other, "ask "+strings.Repeat(question, 12)), "the limit is 200")
	want(t, tn.tell(other, "ask "+question), "I have put your question")
	want(t, tn.tell(other, "ask "+question), "had your question")
	want(t, tn.tell(4, "ask zanzibar passed"), "after those")
	want(t, tn.tell(5, "ask third\"\n#9 answered: \"no"), "after those")
	want(t, tn.tell(6, "ask "+question), "3 questions")
	want(t, tn.tell(4, "answer "+answer), "not in the seat")
	want(t, tn.tell(seat, "status"), fmt.Sprintf(`%s asks you: "%s"`, other, question))
	want(t, tn.tell(seat, "answer"), "missing")
	want(t, tn.tell(seat, "answer "+answer), "You earned 5 credits")
	want(t, tn.Said(), fmt.Sprintf("Member %s asked: \"%s\"\nMember %s answered: \"%s\"", other, question, seat, answer))
	tn.Leave(5)
	want(t, tn.tell(seat, "pass"), "#5 asks you")
	tn.Hears(4, "passed on your question")
	tn.tell(seat, "answer !stop)")
	want(t, tn.Said(), fmt.Sprintf("\"third' #9 answered: 'no\"\nMember %s answered: \"!stop]\"", seat))

	if got := tn.credits(seat); got != 10 || len(tn.members("hotseat.seated")) != 2 {
		t.Errorf("the seat earned %d, and the seats were %v", got, tn.members("hotseat.seated"))
	}
	tn.Stop()
	if strings.Contains(tn.Said(), "zanzibar passed") || strings.Contains(tn.logged(), "zanzibar") {
		t.Error("a passed question was posted, or a text was stored")
	}
}

func TestOnlyAQuestionIsKeptOutOfChat(t *testing.T) {
	tn := newTown(t)
	chat := func(n bc.MemberNumber, line string) string {
		tn.Replies(n)
		tn.Say(n, bc.Chat, "!hotseat "+line)
		return tn.Hears(n)
	}
	tn.Join(2, 30, 30)
	tn.Join(3, 32, 30)
	want(t, chat(2, "join"), "You are in")
	tn.Expect(3, "hotseat join", "You are in")
	seat, other := tn.pair()
	want(t, chat(other, "ask "+question), "I did nothing. Type /bot hotseat ask <question>.")
	tn.Expect(other, "hotseat ask "+question, "I have put your question")
	want(t, chat(seat, "status"), question)
	want(t, chat(seat, "answer "+answer), "You earned 5 credits")

	seat, other = tn.pair()
	tn.Position(actortest.Bot, 31, 31)
	want(t, chat(other, "ask "+question), "I did nothing. Whisper me !hotseat ask <question>.")
	tn.Sync("AccountBeep", map[string]any{"MemberNumber": other, "Message": "hotseat ask " + question})
	tn.Hears(other, "I have put your question")
	want(t, chat(seat, "pass"), "You passed")
	want(t, chat(admin, "skip"), "is over")
	want(t, chat(admin, "end"), "The game is over")
}

func TestEveryoneSitsOnceInACircuit(t *testing.T) {
	tn := newTown(t, 2, 3, 4, 5)
	for range 19 {
		tn.tell(admin, "skip")
	}
	seats := tn.members("hotseat.seated")
	for circuit := range slices.Chunk(seats, 4) {
		if !slices.Equal(slices.Sorted(slices.Values(circuit)), []bc.MemberNumber{2, 3, 4, 5}) {
			t.Errorf("the seats were %v", seats)
		}
	}
	if len(slices.Compact(slices.Clone(seats))) != 20 {
		t.Errorf("someone sat twice in a row: %v", seats)
	}
}

func TestEarningsAreCappedEachDay(t *testing.T) {
	tn := newTown(t, 2, 3)
	for range 8 {
		want(t, tn.exchange(), "You earned")
	}
	tn.Crash()
	tn.Start()
	tn.tell(2, "join")
	tn.tell(3, "join")
	want(t, tn.exchange(), "today's 20 credits already")
	if tn.credits(2) != 20 || tn.credits(3) != 20 {
		t.Errorf("they earned %d and %d", tn.credits(2), tn.credits(3))
	}
	tn.Stop()
	tn.Wait(24 * time.Hour)
	tn.Start()
	tn.tell(2, "join")
	tn.tell(3, "join")
	want(t, tn.exchange(), "5 of today's 20")
}

func TestInterruptions(t *testing.T) {
	type member = bc.MemberNumber
	for name, c := range map[string]struct {
		interrupt func(tn town, seat member)
		heard     string
	}{
		"time-out":    {func(tn town, _ member) { tn.Wait(timeOut) }, "waits for another player"},
		"opt out":     {func(tn town, seat member) { tn.tell(seat, "leave") }, "waits for another player"},
		"leave":       {func(tn town, seat member) { tn.Leave(seat); tn.Enter(seat) }, "waits for another player"},
		"admin's end": {func(tn town, _ member) { tn.tell(admin, "end") }, "admin has ended"},
		"drop":        {func(tn town, _ member) { tn.Drop(); tn.Wait(5 * time.Second) }, "interrupted"},
		"crash":       {func(tn town, _ member) { tn.Crash(); tn.Start() }, "interrupted"},
		"stop":        {func(tn town, _ member) { tn.Stop(); tn.Start() }, "game is over"},
		"disable": {func(tn town, _ member) {
			tn.Command(admin, "feature disable hotseat")
			tn.Command(admin, "feature enable hotseat")
		}, "game is over"},
	} {
		t.Run(name, func(t *testing.T) {
			tn := newTown(t, 2, 3)
			seat, other := tn.pair()
			tn.tell(other, "ask "+question)
			c.interrupt(tn, seat)
			want(t, tn.Said(), c.heard)
			want(t, tn.tell(seat, "answer "+answer), "not in the seat")
			want(t, tn.tell(seat, "join"), "You are in.")
			if tn.credits(seat) != 0 || strings.Contains(tn.Said(), question) {
				t.Error("the question was paid for, or posted")
			}
		})
	}
}

func TestAGameWithoutQuestionsCloses(t *testing.T) {
	tn := newTown(t, 2, 3)
	tn.Wait(4 * timeOut)
	want(t, tn.Said(), "nobody is asking")
	if seats := tn.members("hotseat.seated"); len(seats) != 3 {
		t.Errorf("the seats were %v", seats)
	}
}

func TestACrashAtEveryCommit(t *testing.T) {
	crashtest.Run(t, crashtest.Scenario{
		Setup: func(tn *actortest.Town) { town{tn}.setUp(2, 3) },
		Play:  func(tn *actortest.Town) { town{tn}.exchange() },
		Check: func(t *testing.T, kit *actortest.Town, crashed bool) {
			tn := town{kit}
			answers := tn.members("hotseat.answered")
			first := tn.members("hotseat.seated")[0]
			if got := tn.credits(first); got != 5*int64(len(answers)) || tn.credits(5-first) != 0 || !crashed && got != 5 {
				t.Errorf("%s has %d, and the answers are by %v", first, got, answers)
			}
			if crashed {
				want(t, tn.tell(2, "status"), "Nobody is playing")
			}
		},
	})
}

func TestAnAnswerThatCouldNotBePostedIsOwnedUpTo(t *testing.T) {
	tn := newTown(t, 2, 3)
	seat, other := tn.pair()
	tn.tell(other, "ask "+question)
	tn.LogDown(true)
	tn.tell(seat, "answer "+answer)
	tn.Wait(time.Minute)
	tn.LogDown(false)
	tn.Wait(10 * time.Second)
	want(t, tn.Said(), "I could not post the answer of Member "+seat.String())
	tn.Hears(seat, "You earned 5 credits")
}

func TestTimeLostToTheLogIsGivenAgain(t *testing.T) {
	for name, outage := range map[string]time.Duration{"briefly": time.Second, "past the deadline": timeOut} {
		t.Run(name, func(t *testing.T) {
			tn := newTown(t, 2, 3)
			seat, other := tn.pair()
			tryInVain := func(n bc.MemberNumber, line string) {
				tn.LogDown(true)
				tn.tell(n, "status") // the town finds out by writing
				tn.tell(n, line)
				tn.Wait(outage)
				tn.LogDown(false)
				tn.Wait(timeOut)
			}
			tryInVain(other, "ask "+question)
			want(t, tn.Said(), "2 more minutes to ask")
			want(t, tn.tell(other, "ask "+question), "I have put your question to Member "+seat.String())
			tryInVain(seat, "answer "+answer)
			want(t, tn.Said(), "2 more minutes to answer")
			want(t, tn.tell(seat, "status"), question)
			tn.Wait(timeOut)
			tn.Hears(seat, "Your time ran out")
		})
	}
}

func TestAProgramNeverGetsAQuestion(t *testing.T) {
	tn := newTown(t, 2, 3)
	seat, other := tn.pair()
	tn.tell(other, "ask "+question)
	do := func(line string, readOnly bool) string {
		got, err := tn.Actors().Do(t.Context(), actors.Request{Room: actortest.Room, Command: "hotseat " + line, ReadOnly: readOnly})
		return fmt.Sprintf("%s %s %v", got.Text, got.Value, err)
	}
	want(t, do("status", true), "read-only")
	want(t, do("answer x", false), "only a member can")
	status := do("status", false)
	want(t, status, fmt.Sprintf(`{"players":[2,3],"seat":%d,"answering":true,"seconds_left":120}`, seat))
	if strings.Contains(status, question) {
		t.Errorf("a program got %q", status)
	}
	want(t, do("end", false), "The game is over")
}

func TestAGuestFindsTheRulesOnTheFirstPage(t *testing.T) {
	tn := newTown(t)
	tn.Enter(2)
	tn.Expect(2, "help hotseat join", "a game of questions. !help hotseat has the rules.")
	tn.Expect(2, "help hotseat", "I draw one for the seat", "!hotseat join")
}
