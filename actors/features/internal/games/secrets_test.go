package games_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

const ballot = `export default {
	state: { votes: {} },
	commands: {
		vote: {
			private: true, args: ["whom:member"],
			run(g, { member, whom }) {
				g.state.votes[member.number] = whom.number;
				g.tell(member, "Noted.");
				g.tell(whom, "Someone has voted for you.");
				g.after(60, "remind", member.number, member);
			},
		},
		spoil: { private: true, run(g, { member }) { throw new Error("spoilt by " + member.number); } },
		rig: { private: true, admin: true, run(g, { member }) { g.tell(member, "Rigged."); } },
		deal: {
			args: ["wolf:member"],
			run(g, { wolf }) {
				g.tell(2, "Sleep.");
				g.tell(3, "Sleep.");
				g.tell(wolf, wolf.number === 2 ? "Howl. ".repeat(600) : "Hunt.");
				g.tell(1, "Watch.");
			},
		},
	},
	timers: { remind(g, voter) { g.tell(voter, "You have voted."); } },
};`

// beep has member n beep the bot.
func (tn town) beep(n bc.MemberNumber, text string) {
	tn.Sync("AccountBeep", map[string]any{"MemberNumber": n, "MemberName": "Someone", "Message": text})
	tn.Wait(time.Second)
}

func TestTheLogNamesNoVoter(t *testing.T) {
	const alice, bob, carol = 7654321, 7654322, 7654323
	tn := newTown(t)
	tn.add(gameOf(ballot))
	for i, n := range []bc.MemberNumber{alice, bob, carol} {
		tn.Join(n, 30+i, 30)
	}
	tn.SetAdmins(actortest.Bot, 1, carol)
	tn.Wait(10 * time.Second)
	before := len(tn.Events())

	tn.Expect(alice, "vote @7654322", "Noted.", "a mod can show it")
	tn.Hears(bob, "Someone has voted for you.")
	if got := tn.Expect(alice, "toy vote @7654323", "Noted."); strings.Contains(got, "mod") {
		t.Errorf("the warning came twice: %q", got)
	}
	tn.says(bob, bc.Whisper, "!vote @7654321", "Noted.")
	tn.beep(carol, "vote @7654321")
	tn.Hears(carol, "Noted.")
	tn.says(bob, bc.Chat, "!vote @3", "I did nothing. To keep it secret, whisper it from beside me. /bot vote works too, but a mod can show that to others.")
	tn.says(bob, bc.Emote, "!toy vote @3", "/bot toy vote")
	tn.Expect(alice, "vote", "Usage: !vote @<whom>")
	tn.Expect(alice, "vot @3", "Did you mean !vote?")
	tn.Expect(alice, "rig", "Only a room admin")
	tn.Expect(carol, "rig", "Rigged.")
	tn.Expect(bob, "spoil", "changed nothing")
	tn.Pause(true)
	for range 25 {
		tn.Command(bob, "vote nobody")
	}
	tn.Pause(false)
	tn.Wait(10 * time.Second)
	tn.Hears(bob, "too many commands")

	// The log fails with an answer under way, which is given once it is back.
	tn.LogDown(true)
	tn.Command(alice, "vote")
	tn.Wait(40 * time.Second)
	tn.Expect(bob, "vote @3", "not carried out")
	tn.LogDown(false)
	tn.Wait(time.Minute)
	tn.Hears(alice, "From before my log failed", "You have voted.")

	tn.CrashAfter(2)
	tn.Command(carol, "vote @7654321")
	tn.Wait(time.Second)
	tn.Start()
	tn.Wait(2 * time.Minute)
	tn.Hears(carol, "You have voted.")

	commands := 0
	for _, e := range tn.Events()[before:] {
		text, _ := json.Marshal(e)
		// The restart notes who is in the room, and where.
		if strings.Contains(string(text), "765432") && e.Stream != "room/plaza" {
			t.Errorf("%s", text)
		}
		if e.Type == "command.received" && e.By == events.BySealed {
			commands++
			if !regexp.MustCompile(`^{"command":"toy \w+","channel":"sealed"}$`).Match(e.Data) {
				t.Errorf("a private command is logged as %s", e.Data)
			}
		}
	}
	if commands < 30 {
		t.Errorf("the log has only %d private commands", commands)
	}
	if output := strings.Join(tn.Output(), "\n"); strings.Contains(output, "765432") {
		t.Errorf("the operator was told:\n%s", output)
	}
}

// outline returns all that a reader without the key learns from the events that f causes.
func (tn town) outline(f func()) string {
	before := len(tn.Events())
	f()
	tn.Wait(10 * time.Second)
	var lines []string
	for _, e := range tn.Events()[before:] {
		line := []string{e.Stream, e.Type, e.By}
		var walk func(value gjson.Result)
		walk = func(value gjson.Result) {
			for key, field := range value.ForEach {
				switch {
				case field.Get("sealed_with").Exists():
					line = append(line, fmt.Sprintf("%s=%d", key.Str, len(field.Raw)))
				case field.Type == gjson.JSON:
					walk(field)
				case !slices.Contains([]string{"id", "order", "action", "seq", "remind"}, key.Str): // which count up
					line = append(line, key.Str+"="+field.Raw)
				}
			}
		}
		walk(gjson.ParseBytes(e.Data))
		lines = append(lines, strings.Join(line, " "))
	}
	return strings.Join(lines, "\n")
}

func TestTheLogLooksTheSameWhoeverVotesOrIsTold(t *testing.T) {
	tn := newTown(t)
	tn.add(gameOf(ballot))
	tn.Join(7654321, 30, 30)
	tn.Wait(10 * time.Second)
	alike := func(what string, one, other string) {
		if one != other || !strings.Contains(one, "action.dispatched") {
			t.Errorf("the log tells apart %s:\n%s\n\n%s", what, one, other)
		}
	}
	alike("two voters",
		tn.outline(func() { tn.Say(1, bc.Whisper, "!vote @3") }),
		tn.outline(func() { tn.Command(7654321, "vote @999") }))
	tn.Wait(time.Minute)

	sizes := regexp.MustCompile(`args=\d+`)
	deal := func(wolf string) string {
		got := tn.outline(func() { tn.Command(1, "toy deal "+wolf) })
		if found := slices.Compact(sizes.FindAllString(got, -1)); len(found) != 1 {
			t.Errorf("one call's messages have the sizes %v", found)
		}
		return sizes.ReplaceAllString(got, "")
	}
	alike("a long second message, and one for a member who is not here", deal("@2"), deal("@999"))
	if got := strings.Count(tn.Hears(2, "Sleep.\nHowl."), "Howl."); got != 600 {
		t.Errorf("%d of the long message's 600 words arrived", got)
	}
}

func TestAPrivateCommandsAdviceFitsWhereTheMemberStands(t *testing.T) {
	tn := newTown(t)
	tn.add(gameOf(ballot))
	tn.Expect(2, "help", "!vote @<whom> — It is private: give it by whisper or beep. /bot is unseen, but not secret.")
	tn.Set("MapData", map[string]any{"Type": "Never"})
	tn.says(2, bc.Chat, "!vote @3", "To keep it secret, whisper it to me", "/bot vote works too")
}
