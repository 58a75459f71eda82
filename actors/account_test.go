package actors_test

import (
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/bc/grid"
)

func TestAccountsReportTheRoomsVersion(t *testing.T) {
	s := newParlour(t, actortest.Options{})
	names := func(p *bcsim.Player, version string) {
		s.Do(p.Send("AccountUpdate", map[string]any{"OnlineSharedSettings": map[string]string{"GameVersion": version}}))
	}
	want := func(after time.Duration, version string) {
		t.Helper()
		s.Wait(after)
		// The server shows an account's change only to the others.
		helper := s.Actors().Room("plaza").Member(s.Number("guard")).Character.OnlineSharedSettings.GameVersion
		bot := grid.Builtin().Release()
		for _, p := range s.Sent() {
			if _, rest, ok := strings.Cut(string(p.Payload), `"GameVersion":"`); ok && p.From == s.Number("plaza") {
				bot, _, _ = strings.Cut(rest, `"`)
			}
		}
		if bot != version || helper != version {
			t.Errorf("the bot reports %s and the helper %s, want %s", bot, helper, version)
		}
	}
	names(s.guest, "R200<b>")
	want(5*time.Second, grid.Builtin().Release())
	names(s.admin, "R200")
	want(5*time.Second, "R200")
	names(s.guest, "R201Beta1")
	want(2*time.Minute, "R200") // a tie
	names(s.Join("Ann", "plaza", 3, 3), "R201Beta1")
	want(5*time.Second, "R201Beta1")
	names(s.guest, "R200")
	want(5*time.Second, "R201Beta1") // it has just changed
	want(time.Minute, "R200")
}

func TestAnAccountThatWasNeverDressedIsNamedOnce(t *testing.T) {
	s := newParlour(t, actortest.Options{})
	s.Server.Cut(s.Number("plaza"))
	s.Wait(time.Minute)
	if n := strings.Count(strings.Join(s.Output(), "\n"), "never been dressed"); n != 2 {
		t.Errorf("the bot and the helper are named %d times in %q", n, s.Output())
	}
	if output := actortest.New(t, actortest.Options{}).Output(); strings.Contains(strings.Join(output, "\n"), "never been dressed") {
		t.Errorf("a dressed account is named in %q", output)
	}
}

func TestRepeatedNoticesAreFolded(t *testing.T) {
	nudger := func() feature.Feature {
		return feature.Feature{Name: "x-nudger", Commands: []feature.Command{{Name: "nudge", Run: func(ctx feature.Context, call feature.Call) error {
			return feature.Say(ctx, feature.Message{Type: bc.Whisper, To: call.From, Text: call.Text, Folded: true}, nil)
		}}}}
	}
	s := newParlour(t, actortest.Options{Features: []func() feature.Feature{nudger}})
	nudges := func(text, want string) {
		t.Helper()
		if got := s.Command(s.guest, "!nudge "+text); got != want {
			t.Errorf("the guest heard %q, want %q", got, want)
		}
	}
	nudges("One.", "One.")
	nudges("Two.", "Two.")
	nudges("One.", "")
	s.Wait(30 * time.Second)
	nudges("One.", "One.")
	s.Do(s.guest.Leave(), s.guest.Join("plaza"))
	nudges("One.", "One.")
}
