package actors_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/testkit/simtown"
)

// A parlour is a room with a helper, an admin and a guest.
type parlour struct {
	*simtown.Town
	t            *testing.T
	admin, guest *bcsim.Player
}

func newParlour(t *testing.T, opts actortest.Options, commands ...string) parlour {
	s := parlour{t: t, Town: simtown.New(t, simtown.Options{
		Rooms: []simtown.Room{{Key: "plaza"}}, Helpers: []simtown.Helper{{Key: "guard", Room: "plaza"}}, Town: opts,
	})}
	s.admin, s.guest = s.Join("Admin", "plaza", 0, 0), s.Join("Pat", "plaza", 0, 2)
	s.Do(s.admin.Befriend(s.Number("plaza")), s.guest.Befriend(s.Number("plaza")))
	for _, line := range commands {
		s.Command(s.admin, "/bot "+line)
	}
	if refused := actortest.Recorded[coreevent.CommandRefused](s.Town.Town); len(refused) > 0 {
		t.Fatalf("the room was not set up: %v", s.admin.Seen())
	}
	return s
}

// types has p type a line, in which GUEST and BOT are those members' numbers.
func (s parlour) types(p *bcsim.Player, line, want string) {
	s.t.Helper()
	line = strings.NewReplacer("GUEST", fmt.Sprint(int(s.guest.Number())), "BOT", fmt.Sprint(int(s.Number("plaza")))).Replace(line)
	if got := s.Command(p, line); !strings.Contains(got, want) {
		s.t.Errorf("%q is answered with %q, want %q", line, got, want)
	}
}

// namedWay returns what the last line of p's chat that matches pattern has in its group.
func namedWay(p *bcsim.Player, pattern *regexp.Regexp) string {
	for _, line := range slices.Backward(p.Seen()) {
		if m := pattern.FindStringSubmatch(line.Text); m != nil {
			return m[1]
		}
	}
	return ""
}

var stopNotice = regexp.MustCompile(`(?:Say|Type) ([^.]+) to stay\.`)

func TestAlteredSpeechStopsAWalk(t *testing.T) {
	for name, tc := range map[string]struct {
		bcsim.Behaviour
		line string // or else what the notice names
	}{
		"stuttered":       {bcsim.Behaviour{Stutters: true}, "!stop"},
		"with Original":   {bcsim.Behaviour{Muffled: true, Stutters: true, SendsOriginal: true}, "!stop"},
		"as the bot says": {bcsim.Behaviour{Muffled: true, Stutters: true, Deaf: true}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			s := newParlour(t, actortest.Options{})
			s.guest.Behave(tc.Behaviour)
			s.types(s.admin, "!map walk @GUEST to xy:11,2", "Walking")
			if tc.line == "" {
				tc.line = namedWay(s.guest, stopNotice)
			}
			s.Command(s.guest, tc.line)
			s.Wait(10 * time.Second)
			if at, _ := s.guest.Position(); at.X > 3 {
				t.Errorf("after %q, the guest was walked on to %s", tc.line, at)
			}
		})
	}
}

func TestAlteredSpeechDeniesOutfits(t *testing.T) {
	s := newParlour(t, actortest.Options{})
	s.guest.Behave(bcsim.Behaviour{Stutters: true})
	s.types(s.guest, "!outfit allow", "I may now change")
	s.guest.Behave(bcsim.Behaviour{Muffled: true})
	s.Command(s.guest, namedWay(s.guest, regexp.MustCompile(`\. ([^.]+ deny) stops`)))
	if !slices.ContainsFunc(s.Events(), func(e events.Event) bool { return e.Type == "outfit.denied" }) {
		t.Errorf("the guest could not deny in the way that they were told: %v", s.guest.Seen())
	}
}

func TestStutterLeavesArgumentsAndTextAsTyped(t *testing.T) {
	s := newParlour(t, actortest.Options{})
	s.types(s.admin, "!motd set A t-test, b-but plain.", "A t-test, b-but plain.")
	s.admin.Behave(bcsim.Behaviour{Stutters: true})
	s.types(s.admin, `!location add Dock xy:3,3 name:"The very old dock"`, `Dock "The very old dock" at xy:3,3`)
	s.types(s.admin, "!motd set Be kind to one and all (n-no pushing)", "Be kind to one and all [n-no pushing]")
}

func TestGarbledWhisperIsToldWhatWorks(t *testing.T) {
	s := newParlour(t, actortest.Options{})
	at, _ := s.Tile("plaza")
	at.Y ^= 1
	s.Do(s.guest.Place(at))
	s.guest.Behave(bcsim.Behaviour{Muffled: true})
	s.types(s.guest, "/w BOT !credits", "round bracket")
	s.types(s.guest, "/w BOT (!credits", "0 credits")
}

func TestBeepIsCutWhereAModsDataBegins(t *testing.T) {
	s := newParlour(t, actortest.Options{}, "door add gate xy:1,2", "door code gate guest 4821")
	const data = "\n\n\uf124" + `{"messageType":"Message","messageColor":"#ffffff"}`
	s.Do(s.admin.Beep(s.Number("plaza"), "motd set Hello."+data), s.guest.Beep(s.Number("plaza"), "code 4821"+data))
	s.Wait(time.Second)
	if timesSeen(s.guest, "open for") != 1 {
		t.Errorf("the code did not open the door: %v", s.guest.Seen())
	}
	if got := s.Command(s.admin, "!motd show"); !strings.HasSuffix(got, "Hello.") {
		t.Errorf("the message of the day is %q", got)
	}
}

func TestLowerCasedBeepFindsCodesAndKeys(t *testing.T) {
	s := newParlour(t, actortest.Options{}, "door add Gate xy:1,2", "door code Gate guest Ab12", "location add gate xy:5,5",
		"location add MyDock xy:0,3", "door group Staff add @77", "location add Twin xy:6,6", "location add TWIN xy:7,7")
	s.types(s.guest, "/beep BOT code Ab12", "open for")
	s.types(s.admin, "/beep BOT door code Gate spare Cd34", "Door Gate now has")
	s.types(s.admin, "/beep BOT door group Staff add @78", "Staff: #77, #78")
	s.types(s.admin, "/beep BOT door access Gate add group:Staff", "group:Staff")
	s.types(s.admin, "/beep BOT /bot location show gate", "xy:5,5")
	s.types(s.admin, "/beep BOT map teleport @GUEST to key:MyDock", "0,3")
	s.types(s.admin, "/beep BOT location remove Twin", "Not found")
	s.types(s.admin, "/bot location show mydock", "did you mean MyDock?")
}

func TestInputMethodsReadLikeThePlainForm(t *testing.T) {
	s := newParlour(t, actortest.Options{}, `location add "部屋１" xy:4,4 name:港、東`, `location add "end." xy:5,5`,
		`travel add "港２" key:"部屋１"`, `map save "版１"`, "door add gate xy:1,2", `door code gate guest "a、b."`)
	s.types(s.admin, "!credits grant ＠GUEST ５", "5 credits")
	s.types(s.admin, "！ｌｏｃａｔｉｏｎ　add\u00a0dock　xy：５，７。", "dock \"dock\" at xy:5,7")
	s.types(s.admin, "／bot Credits grant \u2068@GUEST\u2069 2.", "2 credits")
	s.types(s.admin, "!location show 部屋１", "港、東")
	s.types(s.admin, "!location show end.", "xy:5,5")
	s.types(s.admin, "!map preview @GUEST to name:港、東。", "4,4")
	s.types(s.admin, "!travel show 港２", "部屋１")
	s.types(s.admin, "!map remove 版１", "版１")
	s.types(s.admin, "!shower set time：１０。", "Set the shower's time")
	s.types(s.admin, "!alias add ｃｒ ＝ credits", "!cr now stands for !credits")
	s.types(s.admin, "!motd set 你好，＠７。", "你好，＠７。")
	s.types(s.admin, "!rule add dock whisper：你好，朋友。", "你好，朋友。")
	s.types(s.guest, "/bot code a、b.", "open for")
	s.types(s.guest, "（!credits)", "7 credits")
}

func TestDeafMemberReadsResults(t *testing.T) {
	for _, mode := range []string{"Always", "Never"} {
		t.Run(mode, func(t *testing.T) {
			s := newParlour(t, actortest.Options{}, "feature enable casino")
			room, _ := s.Server.Room("plaza")
			s.Do(s.admin.Update(map[string]any{"MapData": withMode(t, room.MapData, mode)}))
			s.guest.Behave(bcsim.Behaviour{Deaf: true})
			s.types(s.guest, "!credits daily", "20")
			s.types(s.guest, "!roulette red 5", "red")
			s.types(s.guest, "!spin", "")
			s.types(s.admin, "!helper task guard say Mind the step.", "")
			s.Wait(10 * time.Second)
			for _, text := range []string{"Roulette", "Mind the step."} {
				if !slices.ContainsFunc(s.guest.Seen(), func(l bcsim.Line) bool { return l.Type == "Chat" && strings.Contains(l.Text, text) }) {
					t.Errorf("the guest could not read %q in the chat", text)
				}
			}
			for _, line := range s.guest.Seen() {
				if ours := line.From == s.Number("plaza") || line.From == s.Number("guard"); ours && strings.Contains(line.Text, "mmm") {
					t.Errorf("the guest saw %s", line)
				}
			}
		})
	}
}

func withMode(t *testing.T, mapData []byte, mode string) (data map[string]any) {
	if err := json.Unmarshal(mapData, &data); err != nil {
		t.Fatal(err)
	}
	data["Type"] = mode
	return data
}

func TestLongBeepArrivesWhole(t *testing.T) {
	text := strings.Repeat("word ", 500) + "a\uf124b"
	beeper := func() feature.Feature {
		return feature.Feature{Name: "x-beeper", Commands: []feature.Command{{Name: "ring", Run: func(ctx feature.Context, call feature.Call) error {
			return feature.Say(ctx, feature.Message{Type: feature.Beep, To: call.From, Text: text}, nil)
		}}}}
	}
	s := newParlour(t, actortest.Options{Features: []func() feature.Feature{beeper}})
	s.Command(s.guest, "!ring")
	var got []string
	for _, b := range s.guest.Beeps() {
		got = append(got, b.Text)
	}
	if all := strings.Join(got, " "); strings.Count(all, "word") != 500 || !strings.HasSuffix(all, "b") {
		t.Errorf("the guest was shown %d words, and then %q", strings.Count(all, "word"), all[max(0, len(all)-10):])
	}
}
