package actors_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/testkit/chinese"
	"github.com/veratown-bot/veratown/internal/testkit/simtown"
)

// newRoomIn returns a room in that language, with the admin 1 and the guests 2 and 3.
func newRoomIn(t *testing.T, language string) *actortest.Town {
	tn := actortest.New(t, actortest.Options{})
	tn.Set("Language", language)
	for n := range 3 {
		tn.Join(bc.MemberNumber(n+1), n, 5)
	}
	return tn
}

func addToWorld(t *testing.T, tn *actortest.Town, sections string) error {
	_, err := tn.Actors().Do(t.Context(), actors.Request{
		Room: actortest.Room, Command: "world apply", Args: map[string]any{"world": json.RawMessage(sections), "add": true}, Wait: time.Minute,
	})
	return err
}

func TestAMemberChoosesALanguage(t *testing.T) {
	tn := newRoomIn(t, "CN")
	tn.Expect(2, "language", "我用中文", "模型翻译", "!language en")
	tn.Expect(2, "语言 English", "I write to you in English.")
	tn.Expect(2, "language klingon", `I have no language "klingon".`)
	tn.Crash()
	tn.Start()
	tn.Expect(2, "undo", "Only a room admin")
	chinese.Only(t, tn.Expect(3, "undo", "只有房间管理员"))
	tn.Expect(2, "language room", "我用中文")
	tn.Set("Language", "DE")
	tn.Expect(2, "undo", "Only a room admin")
}

func TestChineseWordsWorkForEveryone(t *testing.T) {
	tn := newRoomIn(t, "EN")
	for _, line := range []string{"！帮助", "（！帮助）", "帮助", "帮助？"} {
		tn.Say(2, bc.Chat, line)
		tn.Hears(2, "You can use")
	}
	tn.Say(2, bc.Chat, "！语言中文。")
	tn.Hears(2, "我用中文")
	tn.Expect(2, "help", "!停止 — ", "English: !language en")
}

func TestTheChineseStopIsUrgent(t *testing.T) {
	tn := newRoomIn(t, "CN")
	tn.Expect(1, "alias add 停止 who", "不能用作别名")
	tn.Command(1, "map walk @2 to xy:1,9")
	tn.Pause(true)
	for range 25 {
		tn.Command(2, "language cn")
	}
	tn.Say(2, bc.Chat, "！停止吧！")
	tn.Pause(false)
	tn.Wait(time.Second)
	tn.Hears(2, "命令太多")
	if trace := strings.Join(tn.Trace(), "\n"); !strings.Contains(trace, "route.stopped member=2 reason=cancelled") {
		t.Errorf("the route goes on:\n%s", trace)
	}
}

func TestAdminsAreAnsweredInChinese(t *testing.T) {
	tn := newRoomIn(t, "CN")
	for _, line := range []string{
		"status", "who", "feature list", "feature disable help", "location list", "location add hall xy:3,3", "location add hall xy:3,3",
		"location edit hall xy:4,4", "location disable hall", "location disable hall", "location show HALL", "location list",
		"destination add far hall", "location remove hall", "undo", "history location nowhere", "alias add w who", "alias list",
	} {
		reply := tn.Expect(1, line)
		// Commands that a reply names stay as they are typed.
		for _, command := range []string{"!location add entrance here", "!location edit", "!location enable"} {
			reply = strings.ReplaceAll(reply, command, "")
		}
		if chinese.Only(t, reply); reply == "" {
			t.Errorf("%q got no answer", line)
		}
		tn.Wait(time.Second)
	}
}

func TestTheRoomIsToldInEachLanguage(t *testing.T) {
	tn := newRoomIn(t, "EN")
	if err := addToWorld(t, tn, `{"rules": [{"key": "bell", "on": "command ring", "do": ["say en:\"It rings.\" cn:\"铃响了。\""]}]}`); err != nil {
		t.Fatal(err)
	}
	tn.Command(3, "language cn")
	tn.Wait(5 * time.Second)
	tn.Command(2, "ring")
	tn.Wait(5 * time.Second)
	tn.Hears(2, "It rings.")
	if heard := tn.Hears(3, "铃响了。"); strings.Contains(heard+tn.Said(), "It rings.") {
		t.Errorf("a reader of Chinese also got English: %q, %q", heard, tn.Said())
	}

	// So many copies would hold up the room.
	for n := range 15 {
		tn.Join(bc.MemberNumber(10+n), n, 7)
		tn.Command(bc.MemberNumber(10+n), "language cn")
	}
	tn.Wait(time.Minute)
	tn.Command(2, "ring")
	tn.Wait(5 * time.Second)
	if heard := tn.Hears(3); heard != "" || !strings.Contains(tn.Said(), "It rings.") {
		t.Errorf("in a full room, a member got %q, and the room %q", heard, tn.Said())
	}
}

func TestAnOwnerRewordsAndAddsALanguage(t *testing.T) {
	tn := newRoomIn(t, "EN")
	const file = `{"languages": [{"key": %q, "name": %q, "commands": {"hilfe": "help"}, "texts": {%q: %q}}]}`
	const source = "Only a room admin can use !{1}."
	for text, want := range map[string]string{"No !{2}.": "can't use {2}", "No.": "lacks {1}", "No !{1}, {member}.": "can't use {member}"} {
		if err := addToWorld(t, tn, fmt.Sprintf(file, "en", "", source, text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	if err := addToWorld(t, tn, fmt.Sprintf(file, "en", "", "Only an admin can use !{1}.", "!{1}")); err == nil || !strings.Contains(err.Error(), source) {
		t.Errorf("a text that the bot lacks: got %v", err)
	}
	if err := addToWorld(t, tn, fmt.Sprintf(file, "de", "Deutsch", source, "!{1} ist 100% für Admins.")); err != nil {
		t.Fatal(err)
	}
	tn.Command(1, `wording set en "`+source+`" !{1} is for the staff.`)
	tn.Expect(2, "undo", "!undo is for the staff.")
	tn.Expect(3, "language deutsch", "I write to you in Deutsch.")
	tn.Expect(3, "undo", "!undo ist 100% für Admins.")
	tn.Expect(3, "hilfe", "!hilfe [")
	tn.Command(1, "wording remove de")
	tn.Expect(3, "undo", "!undo is for the staff.")
}

func TestHelpBeginsWithTheRoomsOwn(t *testing.T) {
	tn := newRoomIn(t, "EN")
	err := addToWorld(t, tn, `{"voice": {"help": "Find the bell."}, "rules": [{"key": "bell", "on": "command ring", "help": "Ring it.", "do": ["say Ding."]}]}`)
	if err != nil {
		t.Fatal(err)
	}
	first := tn.Expect(2, "help", "Say !help 2")
	if lines := strings.Split(first, "\n"); len(lines) > 13 || lines[0] != "Find the bell." || lines[2] != "!ring — Ring it." {
		t.Errorf("the first page is\n%s", first)
	}
	all := first + tn.Expect(2, "help 2")
	for _, useless := range []string{"!code", "!door", "!shower", "!travel", "!motd", "!alias", "!undo"} {
		if strings.Contains(all, useless) {
			t.Errorf("a guest is offered %s:\n%s", useless, all)
		}
	}
}

func TestAWhisperNeedsNoMark(t *testing.T) {
	tn := newRoomIn(t, "EN")
	tn.Say(2, bc.Whisper, "who")
	tn.Hears(2, "In the room")
	tn.Say(2, bc.Chat, "Help!")
	tn.Hears(2, "You can use")
	tn.Say(2, bc.Whisper, "hello there")
	tn.Hears(2, "/bot help")

	tn.Say(2, bc.Whisper, "hello again")
	tn.Say(2, bc.Chat, "who")
	tn.Say(2, bc.Chat, "help me up")
	tn.Say(2, bc.Whisper, "(help is what another bot says")
	if heard := tn.Hears(2); heard != "" {
		t.Errorf("talk was answered with %q", heard)
	}
}

func TestALanguageIsKeptTownWide(t *testing.T) {
	s := simtown.New(t, guarded())
	guest := s.Join("Ann", "plaza", 3, 3)
	s.Command(guest, "!language cn")
	s.Do(guest.Leave(), guest.Join("dock"))
	s.Wait(10 * time.Second)
	if reply := s.Command(guest, "!who"); !strings.Contains(reply, "房间里有") {
		t.Errorf("in another room, she is told %q", reply)
	}
}

func TestTalkThatBeginsLikeACommandIsNoMistake(t *testing.T) {
	tn := newRoomIn(t, "EN")
	tn.Say(2, bc.Whisper, "who are you?")
	tn.Hears(2, "I am a bot")
	for _, talk := range []string{"tell me a joke", "status is everything"} {
		tn.Say(2, bc.Whisper, talk)
		if heard := tn.Hears(2); heard != "" {
			t.Errorf("%q was answered with %q", talk, heard)
		}
	}

	// A command that is cut short or mistyped is still answered.
	tn.Say(2, bc.Whisper, "outfit alow")
	tn.Hears(2, "Did you mean !outfit allow?")
	tn.Say(2, bc.Whisper, "outfit")
	tn.Hears(2, "!outfit deny")
	tn.Say(2, bc.Whisper, "help outfit allow")
	tn.Hears(2, "!outfit allow")
}

func TestMessagesAtOneMomentShareThePacketsForCopies(t *testing.T) {
	tn := newRoomIn(t, "EN")
	for i := range 6 {
		rule := fmt.Sprintf(`{"rules": [{"key": "bell%d", "on": "chat ring", "do": ["say en:\"It rings.\" cn:\"铃响了。\""]}]}`, i)
		if err := addToWorld(t, tn, rule); err != nil {
			t.Fatal(err)
		}
	}
	for n := range 9 {
		tn.Join(bc.MemberNumber(10+n), n, 7)
		tn.Command(bc.MemberNumber(10+n), "language cn")
	}
	tn.Wait(time.Minute)
	tn.Say(2, bc.Chat, "ring")
	tn.Wait(time.Minute)
	if copied := strings.Count(tn.Hears(10), "铃响了。"); copied != 1 {
		t.Errorf("%d messages were sent as 12 copies each, want 1", copied)
	}
}

func TestACodeIsKeptSecretHoweverItIsTyped(t *testing.T) {
	tn := newRoomIn(t, "CN")
	for _, line := range []string{"code zebra", "cod zebra", "zebra", "密码 zebra", "密码zebra", "！密码：zebra", "!密吗zebra", "door cod gate main zebra"} {
		tn.Say(1, bc.Whisper, line)
		tn.Wait(time.Second)
		if seen := tn.Hears(1) + tn.Hears(2) + tn.Said() + strings.Join(tn.Trace(), "\n"); strings.Contains(seen, "zebra") {
			t.Errorf("%q shows in:\n%s", line, seen)
		}
	}
}
