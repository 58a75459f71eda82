package outfits_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
)

// newOutage returns a scene with dir as its data directory, in which the guest
// has allowed changes and the log's next write fails.
func newOutage(t *testing.T, dir string) *scene {
	s := newScene(t, actortest.Options{Configure: func(c *actors.Config) { c.Dir = dir }})
	s.allow()
	s.LogDown(true)
	return s
}

// deny has the guest deny changes, and wants an answer with that text in about a second.
func (s *scene) deny(want string) {
	s.t.Helper()
	s.send(s.guest, "outfit deny")
	s.Wait(1100 * time.Millisecond)
	s.Hears(s.guest.Number(), "I won't change your outfit", want)
}

func (s *scene) startWithLog() {
	s.LogDown(false)
	s.Start()
	s.Wait(5 * time.Second)
}

func TestADenyWhileTheLogIsDownIsAnsweredAndHolds(t *testing.T) {
	for name, end := range map[string]func(*scene){
		"stop":            func(s *scene) { s.Stop(); s.startWithLog() },
		"kill":            func(s *scene) { s.Crash(); s.startWithLog() },
		"the log is back": func(s *scene) { s.LogDown(false) },
		"panic and kill": func(s *scene) {
			s.Panic("person")
			s.deny("even if I restart")
			s.Crash()
			s.startWithLog()
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			s := newOutage(t, dir)
			s.deny("even if I restart") // the town does not know yet that its log is down
			s.deny("even if I restart")
			end(s)
			s.say(s.admin, "outfit add @guest Beret1", "does not allow")
			if left, _ := filepath.Glob(filepath.Join(dir, "outfit-deny-*")); len(left) > 0 || len(s.logged("outfit.denied")) != 1 {
				t.Errorf("%v is left beside the log:\n%s", left, s.log())
			}
			s.allow()
			s.Crash()
			s.startWithLog()
			s.say(s.guest, "outfit status", "I may change")
		})
	}
}

func TestADenyThatCannotBeKeptSaysSo(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "data")
	s := newOutage(t, dir)
	s.deny("If I restart, say it again")

	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	s.Wait(5 * time.Second)
	s.Crash()
	s.startWithLog()
	s.say(s.guest, "outfit status", "I may not")
}
