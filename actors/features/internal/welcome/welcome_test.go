package welcome_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/testkit/simtown"
)

const greeting = "Welcome! I am this room's bot. Type /bot help to see what you can do here.\n中文请输入 /bot language cn"

// A scene is a map room with an admin in it.
type scene struct {
	*simtown.Town
	t     *testing.T
	admin *bcsim.Player
	bot   bc.MemberNumber
}

func newScene(t *testing.T) scene {
	sketch := "@" + strings.Repeat(".", 19) + strings.Repeat("\n"+strings.Repeat(".", 20), 19)
	s := scene{t: t, Town: simtown.New(t, simtown.Options{Rooms: []simtown.Room{{Key: "plaza", Sketch: sketch}}, Town: actortest.Options{Welcome: true}})}
	s.admin, s.bot = s.Join("Admin", "plaza", 10, 10), s.Number("plaza")
	return s
}

func (s scene) admins(line, want string) {
	s.t.Helper()
	if got := s.Command(s.admin, line); !strings.Contains(got, want) {
		s.t.Errorf("%.60s: the admin heard %q, want %q", line, got, want)
	}
}

// saw checks all the whispers that p has been shown.
func (s scene) saw(p *bcsim.Player, want ...string) {
	s.t.Helper()
	s.Wait(time.Second)
	var got []string
	for _, l := range p.Seen() {
		if l.Type == "Whisper" {
			got = append(got, l.Text)
		}
	}
	if !slices.Equal(got, want) {
		s.t.Errorf("%s saw %q, want %q", p.Number(), got, want)
	}
}

func (s scene) restart() {
	s.Stop()
	s.Start()
	s.Ready()
}

// sent counts the packets that hold text.
func (s scene) sent(text string) (n int) {
	for _, p := range s.Sent() {
		if strings.Contains(string(p.Payload), text) {
			n++
		}
	}
	return n
}

func TestAVisitorIsGreetedOnce(t *testing.T) {
	s := newScene(t)
	guest := s.Join("Pat", "plaza", 18, 18)
	s.saw(guest, greeting)
	s.restart()
	s.Do(guest.Leave(), guest.Join("plaza"))
	s.Wait(5 * time.Second)
	if n := s.sent("Welcome!"); n != 2 {
		t.Errorf("the admin and the guest had %d greetings", n)
	}
}

func TestTheGreetingGivesWay(t *testing.T) {
	s := newScene(t)
	s.admins("!motd set Quiz (at 8): https://example.org/a_(b)", "From now on")
	s.saw(s.Join("Ann", "plaza", 18, 18), "Quiz (at 8): https://example.org/a_(b)")
	s.admins("!motd set !help lists the games.", "From now on")
	s.saw(s.Join("Al", "plaza", 15, 15), "\u200c!help lists the games.")
	s.admins("!motd clear", "no message")
	s.admins("!voice set greeting off", "greeting: off")
	s.saw(s.Join("Bea", "plaza", 17, 17))
	s.admins("!voice clear greeting", "greeting: on")
	s.saw(s.Join("Cy", "plaza", 16, 16), greeting)
}

func TestAChineseRoom(t *testing.T) {
	s := newScene(t)
	s.Do(s.admin.Update(map[string]any{"Language": "CN"}))
	s.saw(s.Join("Pat", "plaza", 18, 18), "欢迎！我是这个房间的机器人。输入 /bot 帮助 查看你在这里能做什么。\nFor English, type /bot language en")
	s.admins("!voice set help Hello.", "房间的门面")
	s.admins("!voice set help.cn 找到三把钥匙。", "nickname：默认")
	s.admins("!motd show", "没有每日消息。")
	s.admins("!audit @Pat", "日志中没有")
	if got := s.profile("Description"); !strings.HasPrefix(got, "我是 plaza 的机器人。\n找到三把钥匙。\n") {
		t.Errorf("the description is %q", got)
	}
}

func TestRepliesCarry(t *testing.T) {
	const text = "See (this) SourceCharacter"
	for name, tc := range map[string]struct {
		prepare func(scene) *bcsim.Call
		want    string
	}{
		"admin":    {func(s scene) *bcsim.Call { return s.admin.Type("") }, "See (this) Source\u200cCharacter"},
		"no admin": {func(s scene) *bcsim.Call { return s.admin.Demote(s.bot) }, "(See [this] Source\u200cCharacter"},
		"no map": {func(s scene) *bcsim.Call {
			return s.admin.Update(map[string]any{"MapData": map[string]string{"Type": "Never"}})
		}, "See (this) Source\u200cCharacter"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.admins("!voice set greeting off", "off")
			guest := s.Join("Pat", "plaza", 18, 18)
			guest.Behave(bcsim.Behaviour{Deaf: true})
			s.admins("!motd set "+text, "From now on")
			s.Do(tc.prepare(s))
			if got := s.Command(guest, "/bot motd show"); got != "See [this] SourceCharacter" {
				t.Errorf("actortest shows %q", got)
			}
			s.saw(guest, tc.want)
		})
	}
}

// profile returns a field of the bot's character, once it has had time to change.
func (s scene) profile(field string) string {
	s.Wait(15 * time.Second)
	return gjson.GetBytes(s.Actors().Room("plaza").Member(s.bot).Character.Raw, field).Str
}

func TestTheDefaultProfileStaysCurrent(t *testing.T) {
	s := newScene(t)
	if got := s.profile("Description"); !strings.Contains(got, "I am the bot of plaza.") || !strings.Contains(got, "!credits") ||
		strings.Contains(got, "roulette") || strings.Contains(got, "!voice") {
		t.Errorf("the description is %q", got)
	}
	s.admins("!feature enable casino", "casino")
	if got := s.profile("Description"); !strings.Contains(got, "roulette") {
		t.Errorf("the description is %q", got)
	}
	s.admins("!voice set help Find the three keys.", "three keys")
	if got := s.profile("Description"); !strings.Contains(got, "Find the three keys.") {
		t.Errorf("the description is %q", got)
	}
	s.admins("!group add staff @77", "staff")
	s.restart()
	s.Wait(time.Minute)
	confirmed := slices.DeleteFunc(actortest.Recorded[coreevent.ActionFinished](s.Town.Town), func(a coreevent.ActionFinished) bool {
		return a.Status != events.PersistedObserved
	})
	if n := s.sent("I am the bot of"); n != 3 || len(confirmed) != 3 {
		t.Errorf("the profile was sent %d times and confirmed %d times, want 3", n, len(confirmed))
	}
}

func TestTheDefaultProfileListsWhatAGuestCanUse(t *testing.T) {
	s := newScene(t)
	s.admins(`!rule add well on:"command wish" do:"credits grant {member} 5"`, "Added")
	got := s.profile("Description")
	if own := strings.Index(got, "!wish"); own < 0 || own > strings.Index(got, "!credits") || strings.Contains(got, "!door") || strings.Contains(got, "!shower") {
		t.Errorf("the description is %q", got)
	}
	s.Do(s.admin.Update(map[string]any{"Language": "CN"}))
	if got := s.profile("Description"); !strings.Contains(got, "!积分") {
		t.Errorf("in a Chinese room, the description is %q", got)
	}
}

func TestTheDefaultProfileIsCutToWhatTheGameKeeps(t *testing.T) {
	wordy := func() feature.Feature {
		f := feature.Feature{Name: "x-wordy"}
		for i := range 200 {
			f.Commands = append(f.Commands, feature.Command{
				Name: fmt.Sprint("word", i), Summary: strings.Repeat("On and on. ", 8) + "End.",
				Run: func(feature.Context, feature.Call) error { return nil },
			})
		}
		return f
	}
	town := simtown.New(t, simtown.Options{Rooms: []simtown.Room{{Key: "plaza"}}, Town: actortest.Options{Welcome: true, Features: []func() feature.Feature{wordy}}})
	got := scene{Town: town, bot: town.Number("plaza")}.profile("Description")
	if n := utf8.RuneCountInString(got); n < 9800 || n > 10000 || !strings.HasSuffix(got, "End.") {
		t.Errorf("the description has %d characters, and ends %q", n, got[max(0, len(got)-40):])
	}
}

func TestTheGreetingIsOffInTestsUnlessAsked(t *testing.T) {
	for _, asked := range []bool{false, true} {
		town := actortest.New(t, actortest.Options{Welcome: asked})
		town.Join(2, 5, 5)
		town.Wait(10 * time.Second)
		if got := town.Hears(2); (got == greeting) != asked {
			t.Errorf("with Welcome %t, the visitor heard %q", asked, got)
		}
	}
}

func TestWhatTheOwnerWroteInTheGameIsKept(t *testing.T) {
	s := newScene(t)
	s.Wait(time.Minute)
	s.Stop()
	owner := bcsim.NewPlayer(s.Server.Dialer("https://example.org"), bcsim.PlayerConfig{Name: "plaza", Password: actortest.Password, Clock: s.Clock})
	s.Do(owner.Login(), owner.Send("AccountUpdate", map[string]any{"Description": "By hand.", "LabelColor": "#123456"}))
	owner.Close()
	s.Start()
	s.Ready()
	check := func(want string) {
		t.Helper()
		if got := s.profile("Description") + "|" + s.profile("Nickname") + "|" + s.profile("LabelColor"); got != want {
			t.Errorf("the profile is %q, want %q", got, want)
		}
	}
	check("By hand.||#123456")
	s.admins("!voice set description The keeper (of keys).", "keeper")
	s.admins("!voice set nickname Old Vera", "Old Vera")
	s.admins("!voice set label_color #ffcc00", "#ffcc00")
	check("The keeper (of keys).|Old Vera|#ffcc00")
	s.admins("!voice set description Another.", "Another")
	check("Another.|Old Vera|#ffcc00")
	s.restart()
	for _, setting := range []string{"description", "nickname", "label_color"} {
		s.admins("!voice clear "+setting, setting+": the default")
	}
	check("By hand.||#123456")
}

func TestTheVoiceKeepsToTheGamesLimits(t *testing.T) {
	s := newScene(t)
	s.admins("!voice set nickname Vera!", "is no nickname")
	s.admins("!voice set nickname "+strings.Repeat("a", 21), "is no nickname")
	s.admins("!voice set label_color red", "is no colour")
	s.admins("!voice set volume 11", "no setting")
	s.admins("!voice set greeting maybe", "on or off")
	s.admins("!voice set description \u256cabc", "can't show")
	s.admins("!voice set help "+strings.Repeat("a", 601), "the most is 600")
	s.admins("!voice set nickname.cn Vera", "Only the help text")
}

func TestTheBotMovesToTheFrontOnce(t *testing.T) {
	s := newScene(t)
	first := func() bc.MemberNumber {
		s.Wait(time.Minute)
		room, _ := s.Server.Room("plaza")
		return room.Members[0]
	}
	s.restart() // it comes back behind the admin
	if n := first(); n != s.bot {
		t.Errorf("%s is first", n)
	}
	s.Do(s.admin.Send("ChatRoomAdmin", map[string]any{"MemberNumber": s.bot, "Action": "MoveRight"}))
	s.Join("Pat", "plaza", 18, 18)
	if n := first(); n == s.bot {
		t.Error("the bot undid an admin's order")
	}
	s.Server.Cut(s.bot)
	if n := first(); n != s.bot {
		t.Errorf("after a reconnect, %s is first", n)
	}
	s.Do(s.admin.Update(map[string]any{"MapData": map[string]string{"Type": "Never"}}))
	s.Server.Cut(s.bot)
	if n := first(); n == s.bot {
		t.Error("the bot moved in a room with no map")
	}
}
