package features_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/features"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/internal/testkit/helpertest"
	"github.com/veratown-bot/veratown/internal/testkit/simtown"
)

// Guests set rules off, so a command joins this list only if it can change no definition,
// code, switch, admin or ban, and doesn't act as a member.
func TestTheCommandsThatCanBeSteps(t *testing.T) {
	want := []string{
		"credits charge", "credits forfeit", "credits grant", "door close", "door group", "door open", "game send", "helper cancel", "helper task",
		"itemset apply", "itemset takeoff", "key give", "key take", "map back", "map cancel", "map follow", "map gather", "map route", "map step", "map teleport", "map walk",
		"outfit add", "outfit configure", "outfit recolor", "outfit remove", "patrol pause", "patrol resume", "patrol start", "patrol stop",
		"room kick", "room set", "say", "tell", "tile reset", "tile set", "var add", "var reset", "var set", "var show", "var top",
	}
	var got []string
	for _, build := range features.All(nil) {
		for _, c := range build().Commands {
			if c.Traits&feature.Scriptable == 0 {
				continue
			}
			got = append(got, c.Name)
			if c.Secret || c.Private || c.Traits&feature.Personal != 0 {
				t.Errorf("!%s can be a step, though it is secret, private or personal", c.Name)
			}
		}
	}
	slices.Sort(got)
	if !slices.Equal(got, want) {
		t.Errorf("the steps are\n%q, want\n%q", got, want)
	}
}

type scene struct {
	*helpertest.Scene
	guest *bcsim.Player
	rules int
}

// newScene has a guest whose name is no way to name them in a command, and something
// of each kind that a step can name.
func newScene(t *testing.T) *scene {
	s := &scene{Scene: helpertest.New(t, simtown.Room{}, simtown.Room{}, 3, actortest.Options{})}
	s.guest = s.Join("Me", "plaza", 5, 5)
	for _, line := range []string{"location add cell rect:8,8,9,9", "door add gate xy:10,2 time:1m", "group add vip"} {
		s.Say("!"+line, "Added")
	}
	s.Say("!itemset save kit Socks", "Saved")
	return s
}

// add saves a rule with one step, and returns its key.
func (s *scene) add(step string) string {
	s.T.Helper()
	s.rules++
	key := fmt.Sprint("r", s.rules)
	if _, err := s.Ask("rule add", map[string]any{"key": key, "on": "command " + key, "do": []string{step}}); err != nil {
		s.T.Fatalf("%s: %v", step, err)
	}
	return key
}

// ends waits for the end of a rule's run, and checks its reason, which is empty for success.
func (s *scene) ends(key, reason string) {
	s.T.Helper()
	got := "no end"
	s.Until(time.Minute, func() bool {
		for _, e := range s.Events() {
			if e.Type == "rule.ended" && gjson.GetBytes(e.Data, "rule").Str == key {
				got = gjson.GetBytes(e.Data, "reason").Str
			}
		}
		return got != "no end"
	})
	if got != reason {
		s.T.Errorf("rule %s ended with %q, want %q", key, got, reason)
	}
	s.Wait(2 * time.Second)
}

// run has the guest set off a rule with one step, and returns what they are told.
func (s *scene) run(step, reason string) string {
	s.T.Helper()
	key := s.add(step)
	s.Replies(s.guest.Number())
	s.Do(s.guest.Type("/bot " + key))
	s.ends(key, reason)
	return strings.Join(s.Replies(s.guest.Number()), "\n")
}

// caused checks that the last event of a type is in the name of the last rule.
func (s *scene) caused(eventType string) {
	s.T.Helper()
	by := ""
	for _, e := range s.Events() {
		if e.Type == eventType {
			by = e.By
		}
	}
	if want := fmt.Sprint("rule:r", s.rules); by != want {
		s.T.Errorf("%s is by %q, want %q", eventType, by, want)
	}
}

func TestWrongStepsAreRefusedWhenSaved(t *testing.T) {
	s := newScene(t)
	for step, want := range map[string]string{
		"map teleport {member} to key:attic":           "no location has the key",
		"map gather {member} to key:attic":             "no location has the key",
		"map route {member} 1,1 1,77":                  "Bad tile number 2",
		"door open attic":                              "no door has the key",
		"door close":                                   "key is missing",
		"itemset apply {member} gown":                  "no itemset has the key",
		`outfit add {member} Hat Nope text:"{member}"`: "Nope",
		"outfit remove {member} Hatt":                  "Hatt",
		"door group vip delete":                        "only add members",
		"door group staff add {member}":                "no group has the key",
		"helper task guard go attic":                   "no location has the key",
		"helper task guard dress gown {member}":        "no itemset has the key",
		"helper task guard {text}":                     "is no task",
		"helper task guard whisper {member}":           "missing",
		"helper task guard room garden":                "another room",
		"patrol start rounds":                          "no patrol has the key",
		"room ban {member}":                            "can't be a step",
		"outfit lock {member} Hat Metal":               "can't be a step",
	} {
		_, err := s.Ask("rule add", map[string]any{"key": "r", "on": "command r", "do": []string{step}})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", step, err, want)
		}
	}
}

func TestMovesAsSteps(t *testing.T) {
	s := newScene(t)
	s.Replies(s.Admin.Number())
	told := s.run("map teleport {member} to key:cell", "")
	s.caused("location.entered")
	if told != "Rule r1 is moving you. Type /bot stop to stay." {
		t.Errorf("the guest was told %q", told)
	}
	s.run("map back {member}", "")
	s.run("map step {member} north", "")
	s.Wait(10 * time.Second) // until the first notice no longer holds
	s.Has(s.run("map gather {member} to key:cell", ""), "Rule r4 is moving you")
	s.caused("location.entered")

	for _, verb := range []string{"walk", "gather"} {
		key := s.add("map " + verb + " {member} to xy:0,11")
		s.Do(s.guest.Type("/bot " + key))
		s.Wait(2 * time.Second)
		s.Do(s.guest.Type("/bot stop"))
		s.ends(key, "cancelled")
	}
	if told := s.Replies(s.Admin.Number()); len(told) > 0 {
		t.Errorf("the admin was told %q", told)
	}
}

func TestDoorsAsSteps(t *testing.T) {
	s := newScene(t)
	s.run("door open gate", "")
	s.caused("door.opened")
	s.run("door close gate", "")
	s.caused("door.closed")
	s.run("door open gate", "")
	s.run("map teleport {member} to xy:10,2", "")
	s.run("door close gate", "not_locked")
	s.Say("!door close gate", "once the doorway is clear")
}

func TestOutfitsAsSteps(t *testing.T) {
	s := newScene(t)
	for _, step := range []string{"outfit add {member} Hat Beret1", "itemset apply {member} kit", "helper task guard dress kit {member}"} {
		s.run(step, feature.NoConsent)
	}
	s.Has(s.Command(s.guest, "!outfit allow"), "I may now")
	s.Has(s.run("outfit add {member} Hat Beret1", ""), "Rule r4 had me change your outfit")
	s.run("outfit recolor {member} Hat #336699", "")
	s.run("outfit remove {member} Hat", "")
	s.run("itemset apply {member} kit", "")
	s.run("helper task guard dress {member} kit", "")

	// Without a hat this fails for a rule, while the shell still gets a result that says so.
	result, err := s.Ask(fmt.Sprintf("outfit recolor @%d Hat #336699", s.guest.Number()), nil)
	if reason := gjson.GetBytes(result.Value, "reason").Str; reason == "" {
		t.Errorf("got %s, %v", result.Value, err)
	} else {
		s.run("outfit recolor {member} Hat #336699", reason)
	}
}

func TestGroupsAndKicksAsSteps(t *testing.T) {
	s := newScene(t)
	s.run("door group vip add {member}", "")
	s.Say("!door group vip", "Me #")
	s.run("door group vip remove {member}", "")
	s.Say("!door group vip", "is empty")
	for _, name := range []string{"Admin", "guard", "plaza"} {
		s.run(fmt.Sprintf("room kick @%d", s.Number(name)), "protected")
	}
	s.run("room kick {member}", "")
	if s.Actors().Room("plaza").Member(s.guest.Number()) != nil {
		t.Error("the guest is still here")
	}
}

func TestHelpersAndPatrolsAsSteps(t *testing.T) {
	s := newScene(t)
	s.Has(s.run("helper task guard whisper {member} Hi {member}", ""), "Hi Me")
	s.caused("helper.task_ended")
	s.run("helper task guard go cell", "")
	if at, _ := s.Tile("guard"); at.X < 8 || at.Y < 8 {
		t.Errorf("the step has ended with the helper at %s", at)
	}

	key := s.add("helper task guard go xy:0,11")
	s.Do(s.guest.Type("/bot " + key))
	s.Wait(200 * time.Millisecond)
	s.run("helper cancel guard all", "")
	s.ends(key, "cancelled")
	s.Say("!helper show guard", "Rule r4 cancelled it")

	s.Say("!patrol add rounds guard 1,3 2,6", "Added")
	s.run("patrol pause rounds", "not_started")
	s.run("patrol start rounds", "")
	s.caused("patrol.started")
	s.run("patrol stop rounds", "")

	if _, err := s.Ask("helper task guard room garden", nil); err != nil {
		t.Fatal(err)
	}
	s.Wait(30 * time.Second)
	s.run("helper task guard say Hello.", "wrong_room")
}
