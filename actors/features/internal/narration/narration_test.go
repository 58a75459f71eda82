package narration_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/bc/socket"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/testkit/simtown"
	"github.com/veratown-bot/veratown/internal/typing"
)

// A scene has an admin, a member beside the bot, and one who is out of its range.
type scene struct {
	*simtown.Town
	t                *testing.T
	admin, near, far *bcsim.Player
}

func newScene(t *testing.T, wire func(socket.Dialer) socket.Dialer) scene {
	sketch := "@" + strings.Repeat(".", 19) + strings.Repeat("\n"+strings.Repeat(".", 20), 19)
	s := scene{Town: simtown.New(t, simtown.Options{Rooms: []simtown.Room{{Key: "plaza", Sketch: sketch}}, Wire: wire}), t: t}
	at, _ := s.Tile("plaza")
	s.admin, s.near, s.far = s.Join("Admin", "plaza", at.X+2, at.Y), s.Join("Ann", "plaza", at.X+1, at.Y), s.Join("Bea", "plaza", (at.X+10)%20, (at.Y+10)%20)
	return s
}

func (s scene) admins(line, want string) {
	s.t.Helper()
	if got := s.Command(s.admin, line); !strings.Contains(got, want) {
		s.t.Errorf("%.60s: the admin heard %q, want %q", line, got, want)
	}
}

// emotes returns the bot's that p has seen, without the characters that show nothing.
func (s scene) emotes(p *bcsim.Player) (all []string) {
	for _, l := range p.Seen() {
		if l.Type == "Emote" && l.From == s.Number("plaza") {
			all = append(all, strings.ReplaceAll(l.String(), "\u200c", ""))
		}
	}
	return all
}

func (s scene) sees(p *bcsim.Player, want ...string) {
	s.t.Helper()
	if got := s.emotes(p); !slices.Equal(got, want) {
		s.t.Errorf("%s saw %q, want %q", p.Number(), got, want)
	}
}

func TestNarrationCarriesWithItsBrackets(t *testing.T) {
	s := newScene(t, nil)
	s.admins(`!say The quince (ripe) falls, "thud.`, "Said.")
	s.admins("!tell @Bea A quince lies at (5,5).", "Sent to Bea")
	s.sees(s.near, `*The quince (ripe) falls, "thud.*`)
	s.sees(s.far, `*The quince (ripe) falls, "thud.*`, "*A quince lies at (5,5).*")
	if logged, _ := json.Marshal(s.Events()); strings.Contains(string(logged)+fmt.Sprint(s.Output()), "quince") {
		t.Error("the text is in the log or the output")
	}
}

func TestTheGameSubstitutesNothing(t *testing.T) {
	const text = "SourceCharacter PronounPossessive PronounSelf PronounSubject PronounObject TargetCharacter {member} $& %s"
	s := newScene(t, nil)
	s.admins("!say "+text, "Said.")
	s.sees(s.far, "*"+text+"*")
}

func TestABotThatIsNoAdminIsStillRead(t *testing.T) {
	s := newScene(t, nil)
	s.Do(s.admin.Demote(s.Number("plaza")))
	s.admins("!say It lies at (5,5), still.", "Said.")
	s.sees(s.near, "*(It lies at [5,5], still.)*")
	s.sees(s.far, "*(It lies at [5,5], still.)*")
}

func TestAMemberWhoIsStillLoadingGetsTheirText(t *testing.T) {
	s := newScene(t, nil)
	s.Do(s.far.Leave())
	s.far.Behave(bcsim.Behaviour{LoadTime: 3 * time.Second})
	s.far.Join("plaza")
	s.Wait(300 * time.Millisecond)
	if got := s.Command(s.admin, "!tell @Bea Welcome."); got != "" {
		t.Errorf("the admin heard %q before the client had loaded", got)
	}
	s.Wait(4 * time.Second)
	s.sees(s.far, "*Welcome.*")
	s.Hears(s.admin.Number(), "Sent to Bea")
}

// A lossyWire loses the first emote.
type lossyWire struct {
	socket.Conn
	dialer socket.Dialer
	lost   bool
}

func (w *lossyWire) Dial(h socket.Handler) socket.Conn {
	w.Conn = w.dialer.Dial(h)
	return w
}

func (w *lossyWire) Send(p bc.Packet) error {
	if _, is := (actortest.Sent{Packet: p}).Narration(); is && !w.lost {
		w.lost = true
		return nil
	}
	return w.Conn.Send(p)
}

func TestOnlyItsOwnEchoConfirmsAText(t *testing.T) {
	s := newScene(t, func(d socket.Dialer) socket.Dialer { return &lossyWire{dialer: d} })
	s.Do(s.admin.Type("!say A bell rings."))
	if got := s.Command(s.admin, "!say A bell rings."); got != "Said." {
		t.Errorf("the admin heard %q, want one confirmation", got)
	}
	s.Wait(6 * time.Second)
	s.Hears(s.admin.Number(), "not confirmed")
}

// newTown returns a town with an admin, 1, and a guest, 2. "!script" has a feature give
// each of lines at once, and adds the reasons for which they fail to failed.
func newTown(t *testing.T, opts actortest.Options, lines ...string) (town *actortest.Town, failed map[string]int) {
	failed = map[string]int{}
	run := func(ctx feature.Context, _ feature.Call) error {
		for _, line := range lines {
			ctx.Run(line, nil, func(_ json.RawMessage, err error) {
				if refusal, ok := errors.AsType[*feature.Refusal](err); ok {
					failed[refusal.Reason]++
				}
			})
		}
		return nil
	}
	opts.Features = append(opts.Features, func() feature.Feature {
		return feature.Feature{Name: "x-script", Commands: []feature.Command{{Name: "script", Run: run}}}
	})
	town = actortest.New(t, opts)
	town.Join(1, 0, 0)
	town.Join(2, 30, 30)
	town.Wait(2 * time.Second)
	return town, failed
}

func narrated(town *actortest.Town) (all []string) {
	for _, p := range town.Sent() {
		if text, ok := p.Narration(); ok {
			all = append(all, text)
		}
	}
	return all
}

func TestNoTextIsACommand(t *testing.T) {
	for _, text := range []string{"!who", "！who", "* *!who", "(!who)", "()!who", "[ ]!who", "\u200b\ufe0f!who", "／bot who", "/bot who", strings.Repeat("x", 1995) + " !who"} {
		town, _ := newTown(t, actortest.Options{}, "say "+text)
		town.Expect(1, "script")
		parts := narrated(town)
		if len(parts) == 0 || !strings.HasPrefix(parts[len(parts)-1], "»") {
			t.Errorf("%.20q was narrated as %.20q", text, parts)
		}
		for _, part := range parts {
			if _, is := typing.Command(strings.Trim(part, "* ")); is {
				t.Errorf("%.20q is a command", part)
			}
		}
		if heard := actortest.Recorded[coreevent.CommandReceived](town); len(heard) != 2 {
			t.Errorf("%.20q led to %+v", text, heard)
		}
	}
}

func TestALongTextArrivesWhole(t *testing.T) {
	text := strings.Repeat("😀SourceCharacter", 250)
	for _, admins := range [][]bc.MemberNumber{{actortest.Bot, 1}, {1}} {
		town, failed := newTown(t, actortest.Options{Admins: admins}, "say "+text)
		town.Expect(1, "script")
		var texts []string
		for _, part := range narrated(town) {
			if len(utf16.Encode([]rune("*"+part))) > bc.MaxChatUnits {
				t.Errorf("a part has %d bytes", len(part))
			}
			texts = append(texts, strings.ReplaceAll(strings.Trim(part, "()"), "\u200c", ""))
		}
		all := strings.Join(texts, "")
		if all != text || len(failed) > 0 {
			t.Errorf("%d of %d bytes arrived, with the failures %v", len(all), len(text), failed)
		}
	}
}

func TestWithoutAMapBracketsStay(t *testing.T) {
	town, _ := newTown(t, actortest.Options{Admins: []bc.MemberNumber{1}, Map: grid.NewMap(grid.Never, grid.Cell{Tile: 100, Object: grid.NoObject})})
	town.Expect(1, "say It is (nearly) noon.", "Said.")
	if got := narrated(town); !slices.Equal(got, []string{"It is (nearly) noon."}) {
		t.Errorf("narrated %q", got)
	}
}

func TestRefusals(t *testing.T) {
	town, failed := newTown(t, actortest.Options{}, "say "+strings.Repeat("x", 4001), "tell 77 Hello.")
	town.Expect(2, "say Hello.", "Only a room admin")
	town.Expect(1, "say", "The text is missing")
	town.Expect(1, "tell @2", "The text is missing")
	town.Expect(1, "tell @77 Hello.", "not in the room")
	town.Expect(1, "script")
	if got := narrated(town); len(got) > 0 || failed[feature.Mistake] != 1 || failed[feature.TargetLeft] != 1 {
		t.Errorf("narrated %.20q, with the failures %v", got, failed)
	}
}

func TestAFloodGivesWayAndReportsWhatIsDropped(t *testing.T) {
	lines := slices.Concat(slices.Repeat([]string{"tell 2 Drip."}, 100), slices.Repeat([]string{"say Drop."}, 400))
	town, failed := newTown(t, actortest.Options{}, lines...)
	town.Pause(true)
	town.Command(1, "script")
	town.Command(2, "credits")
	town.Pause(false)
	began := town.Now()
	town.Wait(time.Minute)
	i := slices.IndexFunc(town.Sent(), func(p actortest.Sent) bool { _, is := p.Whisper(); return is && p.Target() == 2 })
	if i < 0 || town.Sent()[i].Time.Sub(began) > 1300*time.Millisecond {
		t.Error("the reply waited behind the flood")
	}
	sent := len(narrated(town))
	if failed[feature.QueueFull] == 0 || failed[feature.Expired] == 0 || sent+failed[feature.QueueFull]+failed[feature.Expired] != len(lines) {
		t.Errorf("%d of %d were sent, with the failures %v", sent, len(lines), failed)
	}
}

func TestARuleAnswersAtOnceAndKeepsAGuestsText(t *testing.T) {
	town, _ := newTown(t, actortest.Options{})
	town.Expect(1, `rule add echo on:"command echo" do:"tell {member} {text}"`, "Added")
	town.Wait(2 * time.Second)
	asked := town.Now()
	town.Expect(2, `echo !credits grant {member} "5`)
	last := town.Sent()[len(town.Sent())-1]
	if text, _ := last.Narration(); text != "»\u00a0!credits grant {member} \"5" || last.Target() != 2 || !last.Time.Equal(asked) {
		t.Errorf("after %v: %s", last.Time.Sub(asked), last)
	}
}

func TestTheBotsOwnNarrationFiresNoRule(t *testing.T) {
	town, _ := newTown(t, actortest.Options{})
	town.Expect(1, `rule add bell on:"emote bell" do:"say The bell rings."`, "Added")
	town.Say(2, bc.Emote, "pulls the bell")
	town.Wait(10 * time.Second)
	if got := narrated(town); !slices.Equal(got, []string{"The bell rings."}) {
		t.Errorf("narrated %q", got)
	}
}
