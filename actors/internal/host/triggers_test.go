package host_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// withRules returns a room with these rules, the admin 1 and the member 2.
func withRules(t *testing.T, rules ...string) *actortest.Town {
	t.Helper()
	tn := actortest.New(t, actortest.Options{})
	tn.Enter(1)
	tn.Enter(2)
	for _, rule := range rules {
		tn.Expect(1, "rule add "+rule, "Added")
	}
	return tn
}

func TestSpeechFiresByItsWords(t *testing.T) {
	tn := withRules(t,
		`a on:chat do:"tell @1 any {text}"`, `b on:"chat Search bin" do:"tell @1 bin"`,
		`c on:"chat 搜索 ゴミ" do:"tell @1 unspaced"`, `d on:"emote search, bin" do:"tell @1 emote {text}"`)
	for _, c := range []struct {
		as   bc.ChatType
		said string
		want []string
	}{
		{bc.Chat, "The BIN? I search it.", []string{"any The BIN? I search it.", "bin"}},
		{bc.Chat, "I research the cabin", []string{"any I research the cabin"}},
		{bc.Chat, "search binders, then the bin", []string{"any search binders, then the bin", "bin"}},
		{bc.Chat, "s-search the b-bin", []string{"any search the bin", "bin"}},
		{bc.Chat, "我search那个ｂｉｎ", []string{"any 我search那个ｂｉｎ", "bin"}},
		{bc.Chat, "このゴミ箱を搜索する", []string{"any このゴミ箱を搜索する", "unspaced"}},
		{bc.Chat, "!!! hello", []string{"any !!! hello"}},
		{bc.Emote, "*goes to search a bin", []string{"emote goes to search a bin"}},
		{bc.Emote, "searches the bins", []string{"emote searches the bins"}},
		{bc.Emote, "searches a binder", nil},
		{bc.Chat, "searches a bin", []string{"any searches a bin"}},
		{bc.Chat, "!help search bin", nil},
		{bc.Chat, "!map search bin", nil},
		{bc.Emote, "!help search bin", nil},
		{bc.Whisper, "search bin", nil},
		{bc.Hidden, "search bin", nil},
	} {
		tn.Say(2, c.as, c.said)
		tn.Say(actortest.Bot, c.as, c.said)
		tn.Wait(time.Second)
		if got := tn.Replies(1); !slices.Equal(got, c.want) {
			t.Errorf("%s %q fired %q, want %q", c.as, c.said, got, c.want)
		}
	}
	tn.Expect(1, `rule add e on:"chat !pull" do:"say Hello."`, "command <word>")
}

const pull = `lever on:"command pull" help:"Pull the lever." do:"tell {member} Pulled: {text}"`

func TestAnOfferedCommandWorksByEveryChannel(t *testing.T) {
	tn := withRules(t, pull, `talk on:chat do:"tell @1 chat"`)
	const typed = `the "Big  one’s ＠7`
	for as, prefix := range map[bc.ChatType]string{bc.Chat: "!", bc.Emote: "!", bc.Whisper: "(!", bc.Hidden: "ChatRoomBot  "} {
		tn.Say(2, as, prefix+"PULL "+typed)
		tn.Wait(time.Second)
		tn.Hears(2, "Pulled: "+typed)
	}
	tn.Sync("AccountBeep", map[string]any{"MemberNumber": 2, "MemberName": "Member", "Message": "pull it"})
	tn.Wait(time.Second)
	tn.Hears(2, "Pulled: it")
	if got := tn.Replies(1); got != nil {
		t.Errorf("a command counted as chat: %q", got)
	}
	logged := slices.DeleteFunc(actortest.Recorded[coreevent.CommandReceived](tn), func(e coreevent.CommandReceived) bool { return e.Command != "pull" })
	if len(logged) != 5 {
		t.Errorf("the log has %v", logged)
	}
	if _, err := tn.Actors().Do(t.Context(), actors.Request{Room: actortest.Room, Command: "pull"}); err == nil || !strings.Contains(err.Error(), "only a member can") {
		t.Errorf("a program got %v", err)
	}
	for range 40 {
		tn.Command(2, "pull")
	}
	tn.Wait(10 * time.Second)
	tn.Hears(2, "too many commands")
}

func TestOffersFollowTheDefinitions(t *testing.T) {
	tn := withRules(t, pull)
	tn.Expect(2, "help", "!pull — Pull the lever.")
	tn.Expect(2, "help pull", "!pull — Pull the lever.")
	tn.Expect(2, "pul", "Did you mean !pull?")
	tn.Expect(1, "alias add pull who", "can't be an alias")
	for _, c := range [][2]string{
		{"rule disable lever", "don't know"},
		{"undo", "Pulled"},
		{"feature disable rules", "don't know"},
		{"feature enable rules", "Pulled"},
		{`rule edit lever on:"command push"`, "don't know"},
		{"alias add pull motd show", "no message of the day"},
	} {
		tn.Expect(1, c[0])
		tn.Expect(2, "pull", c[1])
	}
	tn.Crash()
	tn.Start()
	tn.Expect(2, "push", "Pulled")
}

func TestHelpListsWhatRulesAreMadeOf(t *testing.T) {
	tn := withRules(t)
	for _, topic := range host.Topics(actors.Features()) {
		line := "help " + topic.Name
		got := tn.Expect(1, line, topic.Intro.String())
		for page := 2; strings.HasSuffix(got, "for more."); page++ {
			tn.Wait(3 * time.Second)
			got += "\n" + tn.Expect(1, fmt.Sprint(line, " ", page))
		}
		for _, want := range map[string][]string{
			"triggers":   {"stay <location> <time> — ", "chat [<word>…] — ", "door <door> — ", "every <time> — "},
			"conditions": {"in:vault — ", "chance:30 — "},
			"steps":      {"\ntell ", "\ndoor open ", "wait <time> — ", "one_of:", "each:"},
		}[topic.Name] {
			if !strings.Contains(got, want) {
				t.Errorf("!help %s lacks %q:\n%s", topic.Name, want, got)
			}
		}
		if strings.Contains(got, "room ban") {
			t.Errorf("!help %s lists a command that can't be a step", topic.Name)
		}
		tn.Expect(2, "help "+topic.Name, "no command called")
	}
}
