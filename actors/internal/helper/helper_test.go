package helper_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/internal/helper"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/testkit/helpertest"
	"github.com/veratown-bot/veratown/internal/testkit/simtown"
	"github.com/veratown-bot/veratown/internal/testkit/testsize"
)

type scene struct{ *helpertest.Scene }

func newScene(t *testing.T, sketch string, opts actortest.Options) *scene {
	t.Helper()
	return &scene{helpertest.New(t, simtown.Room{Sketch: sketch}, simtown.Room{}, 3, opts)}
}

func (s *scene) ended() []helper.TaskEnded { return actortest.Recorded[helper.TaskEnded](s.Town.Town) }

// await lets time pass until the admin is whispered want.
func (s *scene) await(want string) {
	s.T.Helper()
	var got []string
	for range 240 {
		if got = append(got, s.Replies(s.Admin.Number())...); strings.Contains(strings.Join(got, "\n"), want) {
			return
		}
		s.Wait(500 * time.Millisecond)
	}
	s.Has(strings.Join(got, "\n"), want)
}

// task gives a task, and waits for want.
func (s *scene) task(task, want string) {
	s.T.Helper()
	s.Do(s.Admin.Type("!helper task guard " + task))
	s.await(want)
}

func (s *scene) heard(text string) (n int) {
	for _, sent := range s.Sent() {
		if strings.Contains(sent.String(), text) {
			n++
		}
	}
	return n
}

// lockOut locks the plaza, with the helper outside.
func (s *scene) lockOut() {
	s.Do(s.Admin.Update(map[string]any{"Access": []string{"Admin"}}), s.Admin.Kick(s.Number("guard")))
}

func (s *scene) saveHat() {
	s.Do(s.Admin.Wear(bc.Item{Group: "Hat", Name: "Beret1"}))
	s.Say("!itemset save cap Hat", "cap")
}

func TestTasksRunInOrder(t *testing.T) {
	s := newScene(t, "", actortest.Options{})
	s.Say("!location add well xy:6,6")
	s.Say("!helper task guard go to well", "Helper guard has task 1: go to well.")
	s.Say("!Helper task GUARD say Halt, who goes there?", "number 2 in the queue")
	s.Say("!helper task guard room Garden", "task 3")
	s.Say("!helper task guard go here", "will be in room garden")
	s.Say("!helper task guard go xy:2,2", "task 4")
	s.await("task 4, go to 2,2: done. BC shows the helper at 2,2.")
	s.Say("!helper show guard", "in garden", "go to well: done. BC shows the helper at 6,6.", "say something: unconfirmed", "room garden: done")
	if n := s.heard("Halt, who goes there?"); n != 1 {
		t.Errorf("it was said %d times", n)
	}
	for _, e := range s.Events() {
		if bytes.Contains(e.Data, []byte("who goes")) {
			t.Errorf("%s holds the text", e.Type)
		}
	}

	s.Stop()
	s.Start()
	s.Ready()
	s.Say("!helper list", "in garden: no task.")
}

func TestAnAdminOfOneRoomOnly(t *testing.T) {
	s := newScene(t, "", actortest.Options{})
	deputy := s.Join("Deputy", "garden", 5, 5)
	s.Say("!helper task guard go xy:6,6")
	s.Say("!helper task guard room garden", "task 2")
	s.Say("!helper task guard say mine", "task 3")
	s.Do(deputy.Update(map[string]any{"Admin": []bc.MemberNumber{deputy.Number(), s.Number("garden")}}))
	s.await("task 3, say something: failed [wrong_room]")
	if got := s.ended()[1]; got.Reason != "unauthorized" || s.Where("guard") != "plaza" {
		t.Errorf("the change of room ended %+v", got)
	}
	s.Say("!helper task guard room garden", "needs an admin of room garden")

	s.Command(deputy, "!helper task guard room garden")
	s.Wait(5 * time.Second)
	s.Has(s.Command(deputy, "!helper task guard go xy:0,0"), "task 5")
	for _, line := range []string{"task guard say mine", "task guard room plaza", "cancel guard"} {
		s.Say("!helper "+line, "needs an admin of room garden")
	}
	if s.heard("mine") > 0 {
		t.Error("the helper spoke for an admin of another room")
	}
}

func TestCancelAndTheBound(t *testing.T) {
	s := newScene(t, "", actortest.Options{})
	s.task("go xy:0,1", "done")
	s.Say("!helper task guard go xy:11,10")
	s.Say("!helper task guard say never")
	s.Say("!helper cancel guard 3", "task 3, say something: cancelled")
	s.Say("!helper cancel guard", "task 2, go to 11,10: cancelled")
	s.Wait(time.Second)
	at, _ := s.Tile("guard")
	s.Wait(3 * time.Second)
	if now, _ := s.Tile("guard"); now != at || s.heard("never") > 0 {
		t.Errorf("it went on from %s to %s", at, now)
	}

	s.lockOut()
	s.Say("!helper task guard say late", "offline, so the task waits for up to 10 minutes")
	for range 19 {
		s.Say("!helper task guard say late", "has task")
		s.Wait(2 * time.Second)
	}
	s.Say("!helper task guard say late", "20 tasks already")
	s.Wait(10 * time.Minute)
	s.await("task 23, say something: expired [offline]")
}

func TestAStrandedHelperChangesRoom(t *testing.T) {
	s := newScene(t, "", actortest.Options{})
	s.lockOut()
	s.task("room garden", "room garden: done")
	s.task("room plaza", "failed [locked]")
}

func TestAParkedHelperTakesNoTask(t *testing.T) {
	s := newScene(t, "", actortest.Options{})
	s.Say("!helper task guard go xy:0,11")
	s.Say("!helper task guard say late")
	s.Do(s.Admin.Ban(s.Number("guard")))
	s.Say("!helper task guard say late", "has given up until the next start")
	s.Wait(10 * time.Minute)
	s.await("task 2, say something: expired [offline]")
}

func TestDoors(t *testing.T) {
	s := newScene(t, "........\n........\n####L###\n........\n", actortest.Options{})
	inside, outside := "xy:0,1", "xy:1,3"
	if at, _ := s.Tile("guard"); at.Y < 2 {
		inside, outside = outside, inside
	}
	s.Say("!door add gate xy:4,2")
	s.task("go "+inside, "failed [no_route]")
	s.Say(fmt.Sprintf("!door group watch add @%d", s.Number("guard")))
	s.Say("!door access gate add group:watch")
	s.Join("Guest", "plaza", 1, 1)
	s.task("go "+inside, "done. BC shows the helper at "+inside[3:])
	s.Wait(15 * time.Second)
	s.Say("!door pause")
	s.task("go "+outside, "failed [door_shut]")
}

func TestALongWay(t *testing.T) {
	floor, wall := strings.Repeat(".", 40)+"\n", strings.Repeat("#", 39)
	s := newScene(t, floor+floor+wall+".\n"+floor+"."+wall+"\n"+floor+floor, actortest.Options{})
	s.task("go xy:0,1", "done")
	before := len(actortest.Recorded[events.RouteStarted](s.Town.Town))
	s.task("go xy:5,5", "done. BC shows the helper at 5,5.")
	if n := len(actortest.Recorded[events.RouteStarted](s.Town.Town)) - before; n != 2 {
		t.Errorf("87 moves took %d routes", n)
	}
}

func TestItemSets(t *testing.T) {
	s := newScene(t, "", actortest.Options{})
	s.saveHat()
	guest := s.Join("Guest", "plaza", 5, 5)
	dress := fmt.Sprintf("dress cap @%d", guest.Number())
	s.task(dress, "does not allow outfit changes")
	s.Command(guest, "!outfit allow")
	s.Do(guest.SetPermission(0))
	s.task(dress, "done. 1 of 1 done.")
	s.task("wear cap", "wear item set cap: done")
	for _, name := range []string{"Guest", "guard"} {
		if !slices.ContainsFunc(s.Server.Outfit(s.Number(name)), func(i bc.Item) bool { return i.Name == "Beret1" }) {
			t.Errorf("%s has no beret", name)
		}
	}
}

func TestAnInterruptedWalk(t *testing.T) {
	for name, interrupt := range map[string]func(*scene){
		"panic": func(s *scene) { s.Panic("helper/guard"); s.Join("Guest", "garden", 3, 3) },
		"crash": func(s *scene) { s.Crash(); s.Start(); s.Ready() },
		"stop":  func(s *scene) { s.Stop(); s.Start(); s.Ready() },
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, "", actortest.Options{})
			s.task("go xy:0,1", "done")
			s.Say("!helper task guard go xy:11,10")
			s.Say("!helper task guard say still here")
			s.Do(s.Admin.Leave())
			s.Admin = s.Join("Deputy", "garden", 1, 1)
			interrupt(s)
			s.Wait(20 * time.Second)
			if at, _ := s.Tile("guard"); at == (grid.Point{X: 11, Y: 10}) || s.heard("still here") != 1 {
				t.Errorf("it is at %s, and spoke %d times", at, s.heard("still here"))
			}
			s.Say("!helper list", "Task 2, go to 11,10, was interrupted.")
			s.Admin = s.Join("Admin", "garden", 2, 2)
			s.await("task 2, go to 11,10: interrupted")
		})
	}
}

func TestAReleaseThatShutsTheBotOut(t *testing.T) {
	s := newScene(t, "", actortest.Options{})
	s.saveHat()
	guest := s.Join("Guest", "plaza", 5, 5)
	s.Command(guest, "!outfit allow")
	s.Do(guest.SetPermission(0), guest.Send("AccountUpdate", map[string]any{"ItemPermission": 3, "WhiteList": []bc.MemberNumber{s.Number("guard")}}))
	s.task(fmt.Sprintf("dress cap @%d", guest.Number()), "done. 1 of 1 done.")
	release := func(want string, wearing bool) {
		t.Helper()
		got := s.Command(guest, "!outfit release")
		s.Wait(10 * time.Second)
		s.Has(got+strings.Join(s.Replies(guest.Number()), "\n"), want)
		if _, worn := guest.Wearing("Hat"); worn != wearing {
			t.Fatalf("after %q, the hat is on: %v", want, worn)
		}
	}
	s.task("room garden", "room garden: done")
	release("No helper in this room may change your items either", true)
	s.task("room plaza", "room plaza: done")
	release("Release: 1 of 1 done.", false)
	release("You wear nothing that I put on.", false)
}

func TestAHelperIsNotGreeted(t *testing.T) {
	s := newScene(t, "", actortest.Options{})
	s.Command(s.Join("Deputy", "garden", 5, 5), "!motd set Welcome")
	s.task("room garden", "room garden: done")
	s.Wait(5 * time.Second)
	if s.heard("Message of the day") > 0 {
		t.Error("the helper was greeted")
	}
}

func TestAHelperOpensADoorOnlyWhereAMemberCould(t *testing.T) {
	for options, c := range map[string]struct{ by, back string }{
		"keypad:7,0 access:group:watch":                {"group:watch", "failed [no_route]"},
		"keypad:3,1 inside:0,3,7,3 access:group:watch": {"group:watch", "done"},
		"auto:5,1 inside:0,3,2,3":                      {"auto", "done"},
	} {
		t.Run(options, func(t *testing.T) {
			s := newScene(t, "@.......\n........\n####L###\n........\n", actortest.Options{})
			s.Say(fmt.Sprintf("!map teleport @%d to xy:4,1", s.Number("guard")))
			s.Say(fmt.Sprintf("!door group watch add @%d", s.Number("guard")))
			s.Say("!door add gate xy:4,2 time:5s "+options, "Added")
			s.task("go xy:4,3", "done. BC shows the helper at 4,3.")
			opened := slices.DeleteFunc(s.Events(), func(e events.Event) bool { return e.Type != "door.opened" })
			if len(opened) != 1 || !bytes.Contains(opened[0].Data, []byte(c.by)) {
				t.Errorf("the door was opened %d times, or not by %s", len(opened), c.by)
			}
			s.Wait(10 * time.Second)
			s.Say("!door close gate", "locked already") // a helper that rests inside doesn't hold it open
			s.task("go xy:4,1", "go to 4,1: "+c.back)
		})
	}
}

func TestADoorThatLocksTooSoon(t *testing.T) {
	if testsize.Pick(true, false) {
		t.Skip("make test-full runs this")
	}
	s := newScene(t, "@.......\n........\n####L###\n........\n", actortest.Options{})
	s.Say(fmt.Sprintf("!map teleport @%d to xy:0,1", s.Number("guard")))
	s.Say(fmt.Sprintf("!door group watch add @%d", s.Number("guard")))
	s.Say("!door add gate xy:4,2 time:1s keypad:1,1 access:group:watch", "Added")
	s.task("go xy:6,3", "failed [door_shut]. Door gate kept locking")
}

func TestAChangeOfRoomOvertakesTasksThatCannotBegin(t *testing.T) {
	s := newScene(t, "", actortest.Options{})
	s.lockOut()
	s.Say("!helper task guard say stale")
	s.Say("!helper task guard room garden")
	s.task("say fresh", "task 3, say something: unconfirmed")
	s.Say("!helper show guard", "1, say something: failed [offline]", "room garden: done")
	if s.heard("stale") > 0 {
		t.Error("the plaza's words were said in the garden")
	}
}

func TestALateRestartOvertakesNoTask(t *testing.T) {
	if testsize.Pick(true, false) {
		t.Skip("make test-full runs this")
	}
	s := newScene(t, "", actortest.Options{})
	s.Say("!helper task guard go xy:0,1")
	s.Say("!helper task guard say first")
	s.Say("!helper task guard room garden")
	s.Stop()
	s.Wait(time.Minute)
	s.Start()
	s.await("room garden: done")
	s.Say("!helper show guard", "2, say something: unconfirmed")
}
