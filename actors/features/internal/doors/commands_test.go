package doors_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/features/internal/doors"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc/grid"
)

// do gives a command from the shell, and returns its result's JSON, or the reason of its refusal.
func (s *scene) do(command string, args map[string]any) string {
	s.t.Helper()
	result, err := s.Actors().Do(s.t.Context(), actors.Request{Room: actortest.Room, Command: command, Args: args, Wait: 30 * time.Second})
	if r, refused := errors.AsType[*feature.Refusal](err); refused {
		return r.Reason
	} else if err != nil || !result.Done {
		s.t.Fatalf("%s gave %+v, %v", command, result, err)
	}
	return string(result.Value)
}

func (s *scene) apply(all []world.Door) {
	s.t.Helper()
	if got := s.do("world apply", map[string]any{"world": map[string]any{"doors": all}}); !strings.Contains(got, "changes") {
		s.t.Fatalf("the apply gave %s", got)
	}
}

func TestProgramsOpenAndCloseDoors(t *testing.T) {
	s := newScene(t, "door access vault code")
	const worked = `{"doors":["vault"]}`
	for _, step := range []struct {
		command string
		args    map[string]any
		want    string
		object  uint16
	}{
		{"door open", nil, feature.Mistake, locked},
		{"door open cellar", nil, "unknown_door", locked},
		{"code " + secret, nil, "members_only", locked},
		{"door open vault", nil, worked, open},
		{"door close", map[string]any{"key": "vault"}, worked, locked},
		{"door pass", map[string]any{"key": "vault", "member": admin}, "no_keypad", locked},
		{"door pass", map[string]any{"key": "vault", "member": guest}, "no_access", locked},
		{"door access", map[string]any{"key": "vault", "add": true, "who": []string{"whitelist", "code"}}, `{"key":"vault","access":["code","whitelist"]}`, locked},
		{"door code", map[string]any{"key": "vault", "name": "day", "code": 77, "expires": "1h"}, `{"key":"vault","name":"day"}`, locked},
	} {
		if got := s.do(step.command, step.args); got != step.want {
			t.Errorf("%s gave %s, want %s", step.command, got, step.want)
		}
		s.shows(step.object)
	}
	s.Expect(guest, "code 77", "is open")
	s.Wait(time.Minute)
	s.Set("Whitelist", []int{int(guest)})
	if got := s.do("door pass", map[string]any{"key": "vault", "member": guest}); got != worked {
		t.Errorf("the pass gave %s", got)
	}
	s.shows(open)
}

func TestCodesAreListedWithoutTheirSecrets(t *testing.T) {
	s := newScene(t, "door add side xy:9,9")
	s.do("door putcode", map[string]any{"key": "side", "name": "day", "code": "77", "once": true, "for": "admin"})
	if got, want := s.do("door codes side", nil), `{"items":[{"name":"day","for":"admin","once":true}]}`; got != want {
		t.Errorf("the codes are %s, want %s", got, want)
	}
}

func TestCloseAnswersAtOnceIfItHasToWait(t *testing.T) {
	s := newScene(t)
	s.Command(guest, "code "+secret)
	s.Position(guest, 10, 10)
	s.Expect(admin, "door close vault", "once the doorway is clear")
	s.Expect(admin, "door close vault", "once the doorway is clear")
	s.Position(guest, 10, 9)
	s.Wait(10 * time.Second)
	if got := s.Hears(admin); got != "Door vault is locked." {
		t.Errorf("the admin heard %q", got)
	}
}

func TestDisablingAnswersWhoeverWaits(t *testing.T) {
	s := newScene(t)
	s.Pause(true)
	s.Command(guest, "code "+secret)
	s.Command(admin, "feature disable doors")
	s.Pause(false)
	s.Wait(30 * time.Second)
	s.Hears(guest, "The doors have been turned off")
	s.shows(locked)
}

func TestMistakesSetNoCodeAndRepeatNone(t *testing.T) {
	s := newScene(t)
	for _, rest := range []string{
		"", "once", "for:admin", secret + " expires:soon", secret + " expires:0", "77 expires:" + secret, "77 for:" + secret,
		secret + " for:code", secret + " for:group:nobody", "77 " + secret,
	} {
		if got := s.Expect(admin, "door code vault spare "+rest, "Careful", "Usage: !door code"); strings.Contains(got, secret) {
			t.Errorf("the admin heard %q", got)
		}
	}
	if got := actortest.Recorded[doors.CodeSet](s.Town); len(got) != 1 {
		t.Errorf("the codes set are %v", got)
	}
}

func TestADoorThatComesBackHasItsCodes(t *testing.T) {
	at := grid.RegionOf(vault)
	for name, change := range map[string]func(*scene){
		"add": func(s *scene) {
			s.Expect(admin, "door remove vault", "has its codes back")
			s.Crash()
			s.Start()
			s.Expect(admin, "door add vault xy:10,10", "old codes back: guest")
		},
		"undo": func(s *scene) {
			s.Command(admin, "door remove vault")
			s.Expect(admin, "undo", "added door vault")
		},
		"a typo in a file": func(s *scene) {
			s.apply([]world.Door{{Key: "vualt", Tile: at}})
			s.Expect(guest, "code "+secret, "Wrong code")
			s.apply([]world.Door{{Key: "vault", Tile: at}})
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			change(s)
			s.Position(guest, 10, 11)
			s.Expect(guest, "code "+secret, "is open")
		})
	}
}

func TestTheCodeOfARemovedDoorCanBeErased(t *testing.T) {
	s := newScene(t, "door remove vault", "door code vault guest remove", "door add vault xy:10,10")
	s.Expect(guest, "code "+secret, "Wrong code")
}

func TestOnlyTheLastRemovedDoorsKeepTheirCodes(t *testing.T) {
	s := newScene(t)
	var many []world.Door
	for i := range 200 {
		many = append(many, world.Door{Key: fmt.Sprint("d", i), Tile: grid.RegionOf(grid.Point{X: i % 40, Y: 20 + i/40})})
	}
	s.apply(many)
	for _, d := range many {
		s.do("door code "+d.Key+" guest 77", nil)
	}
	s.apply([]world.Door{})
	s.do("undo", nil)
	s.Expect(admin, "door show d0", "Codes: guest")
	s.Command(admin, "door remove d1")
	s.Command(admin, "door add vault xy:10,10")
	s.Expect(admin, "door show vault", "Codes: none")
}

func TestACodeAdmitsNobodyWhileItsGroupIsGone(t *testing.T) {
	s := newScene(t, "door group night add @2", "door code vault late 88 for:group:night")
	s.Expect(admin, "door group night delete", "Deleted", "let nobody in", "vault")
	s.Expect(admin, "door show vault", "late, for group:night, which is gone")
	s.Expect(guest, "code 88", "Wrong code")
	s.Command(admin, "undo")
	s.Expect(guest, "code 88", "is open")
}

func TestADisabledDoorYieldsItsTile(t *testing.T) {
	s := newScene(t)
	s.Expect(admin, "door add side xy:10,10", "Door vault is at 10,10 already")
	s.Command(admin, "door disable vault")
	s.Expect(admin, "door add side xy:10,10 locked:WoodOpen open:WoodLocked", "Added")
	s.Expect(admin, "door enable vault", "Door side is at 10,10 already")
	before := s.updates()
	s.Wait(time.Minute)
	if n := s.updates() - before; n != 0 {
		t.Errorf("the two doors made %d more updates", n)
	}
	s.Expect(admin, "door edit side xy:20,20", "The old door at 10,10 stays")
}
