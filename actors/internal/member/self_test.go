package member_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/internal/member"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/memlog"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/testkit/crashtest"
	"github.com/veratown-bot/veratown/internal/testkit/moveclient"
	"github.com/veratown-bot/veratown/internal/testkit/simtown"
)

// A troupe is one room on the simulator, with an admin. When the test ends, its
// log must pass verification.
type troupe struct {
	*simtown.Town
	t     *testing.T
	admin *bcsim.Player
}

func newTroupe(t *testing.T, seed uint64, helpers ...string) *troupe {
	log := memlog.New()
	opts := simtown.Options{Rooms: []simtown.Room{{Key: "plaza"}}, Town: actortest.Options{Seed: seed, Log: log}}
	for _, key := range helpers {
		opts.Helpers = append(opts.Helpers, simtown.Helper{Key: key, Room: "plaza"})
	}
	s := &troupe{Town: simtown.New(t, opts), t: t}
	s.admin = s.Join("Admin", "plaza", 10, 10)
	s.Wait(3 * time.Second)
	s.Replies(s.admin.Number())
	t.Cleanup(func() { crashtest.Verify(t, log) })
	return s
}

func (s *troupe) order(verb, who, rest string) string {
	return s.Command(s.admin, fmt.Sprintf("!map %s @%d %s", verb, s.Number(who), rest))
}

// hears waits for the admin to be told text, of which heard may be the beginning.
func (s *troupe) hears(heard, text string) {
	s.t.Helper()
	if !s.Until(20*time.Second, func() bool {
		heard += strings.Join(s.Replies(s.admin.Number()), "\n")
		return strings.Contains(heard, text)
	}) {
		s.t.Fatalf("heard %q, want %q", heard, text)
	}
}

func (s *troupe) standsOn(who string, x, y int) {
	s.t.Helper()
	if at, _ := s.Tile(who); at != (grid.Point{X: x, Y: y}) {
		s.t.Errorf("%s is on %s, want %d,%d", who, at, x, y)
	}
}

// outcomes returns how each action that an account wrote for a member's actor ended.
func (s *troupe) outcomes(writer string) (all []string) {
	for _, sent := range actortest.Recorded[coreevent.ActionDispatched](s.Town.Town) {
		for _, end := range actortest.Recorded[coreevent.ActionFinished](s.Town.Town) {
			if sent.Writer != s.Number(writer) || end.Action != sent.Action {
				continue
			}
			if end.Evidence != nil {
				end.Reason += "by " + end.Evidence.Witness.String()
			}
			all = append(all, fmt.Sprint(end.Status, " ", end.Reason))
		}
	}
	return all
}

func (s *troupe) ended(writer string, want ...string) {
	s.t.Helper()
	if got := s.outcomes(writer); !slices.Equal(got, want) {
		s.t.Errorf("the actions of %s ended %q, want %q", writer, got, want)
	}
}

func TestTheBotAloneClaimsNoArrival(t *testing.T) {
	s := newTroupe(t, 0)
	s.Do(s.admin.Demote(s.Number("plaza")))
	s.hears(s.order("teleport", "plaza", "to xy:5,5"), "Sent [unwitnessed]: plaza #3 moved itself to 5,5.")
	s.hears(s.order("teleport", "plaza", "to xy:5,5"), "its arrival is not confirmed")
	s.hears(s.order("teleport", "plaza", "to xy:10,10"), "Refused [occupied]")
	s.hears(s.order("teleport", "plaza", "to xy:30,30"), "Refused [blocked]")
	if _, err := moveclient.Do[moveclient.Command](t.Context(), s.Actors(), "token:test", "plaza", moveclient.Submit(walk(3, 7, 5), "")); err != nil {
		t.Fatal(err)
	}
	s.Wait(10 * time.Second)
	s.standsOn("plaza", 7, 5)
	s.ended("plaza", slices.Repeat([]string{"dispatched_unconfirmed no_witness"}, 3)...)
	for _, end := range actortest.Recorded[events.RouteStopped](s.Town.Town) {
		if end.Reason != events.Unwitnessed || end.Steps != 0 || end.At == end.Goal {
			t.Errorf("a route ended %+v", end)
		}
	}
}

func TestOurAccountsWitnessEachOther(t *testing.T) {
	for seed := range uint64(2) {
		s := newTroupe(t, seed, "guard")
		s.hears(s.order("teleport", "plaza", "to xy:5,5"), "Completed: plaza #3 arrived at 5,5 after 1 step.")
		s.ended("plaza", "observed by #4")

		s.Do(s.admin.Demote(s.Number("plaza")))
		s.hears(s.order("teleport", "guard", "to xy:4,5"), "Completed")
		before := len(s.Sent())
		s.hears(s.order("walk", "guard", "to xy:6,5"), "Completed: guard #4 arrived at 6,5 after 4 steps.")
		s.ended("guard", slices.Repeat([]string{"observed by #3"}, 5)...)
		s.standsOn("guard", 6, 5)
		s.standsOn("plaza", 5, 5)
		var last time.Time
		for _, sent := range s.Sent()[before:] {
			if sent.Event == "ChatRoomCharacterMapDataUpdate" {
				if gap := sent.Time.Sub(last); gap < member.DefaultPace {
					t.Errorf("two steps were %v apart", gap)
				}
				last = sent.Time
			}
		}
		if told := s.Replies(s.Number("guard")); len(told) > 0 {
			t.Errorf("the helper was told %q", told)
		}
	}
}

func TestAWitnessThatFailsConfirmsNothing(t *testing.T) {
	s := newTroupe(t, 0, "guard")
	s.Server.Stall(s.Number("guard"), 7*time.Second)
	s.hears(s.order("teleport", "plaza", "to xy:5,5"), "Stopped [timed_out]: the witness did not see the step.")
	s.Wait(5 * time.Second)
	if late := actortest.Recorded[coreevent.ActionSightedLate](s.Town.Town); len(late) != 1 || late[0].Evidence.Witness != 4 {
		t.Errorf("sighted late: %+v", late)
	}

	s.Server.Silence(s.Number("guard"))
	heard := s.order("teleport", "plaza", "to xy:6,5")
	s.Panic(coreevent.HelperConnectionStream("guard"))
	s.Server.Cut(s.Number("guard"))
	s.hears(heard, "Sent [unwitnessed]")
	s.ended("plaza", "timed_out_unobserved timed_out", "dispatched_unconfirmed witness_left")
}

// The town's rules see to it that each action and route ends exactly once.
func TestAHelpersWalkEndsOnceWhateverHappens(t *testing.T) {
	for name, c := range map[string]struct {
		upset func(*troupe)
		want  events.StopReason
	}{
		"cancel":   {func(s *troupe) { s.order("cancel", "guard", "") }, events.Cancelled},
		"replace":  {func(s *troupe) { s.order("teleport", "guard", "to xy:1,9") }, events.Replaced},
		"panic":    {func(s *troupe) { s.Panic("member/plaza/4"); s.order("status", "guard", "") }, events.Restarted},
		"cut":      {func(s *troupe) { s.Server.Cut(s.Number("guard")) }, events.TargetLeft},
		"bot cut":  {func(s *troupe) { s.Server.Cut(s.Number("plaza")) }, events.Disconnected},
		"shutdown": {func(s *troupe) { s.Stop() }, events.Cancelled},
		"crash":    {func(s *troupe) { s.Crash(); s.Start() }, events.Restarted},
	} {
		t.Run(name, func(t *testing.T) {
			s := newTroupe(t, 1, "guard")
			s.hears(s.order("teleport", "guard", "to xy:1,5"), "Completed")
			s.order("walk", "guard", "to xy:11,5")
			s.Server.Stall(s.Number("guard"), 3*time.Second) // so that a step is in flight
			s.Wait(time.Second)
			c.upset(s)
			s.Wait(6 * time.Second)
			if stops := actortest.Recorded[events.RouteStopped](s.Town.Town); len(stops) < 2 || stops[1].Reason != c.want {
				t.Errorf("the routes ended %+v, want the second %s", stops, c.want)
			}
		})
	}
}

func TestAHelperDressesInTurnAndByItsOwnRights(t *testing.T) {
	s := newTroupe(t, 0, "guard")
	guest := s.Join("Guest", "plaza", 9, 9)
	s.Do(s.admin.Wear(bc.Item{Group: "Hat", Name: "Beret1"}))
	s.hears(s.Command(s.admin, "!itemset save cap Hat"), "cap")
	dress := fmt.Sprintf("!helper task guard dress cap @%d", guest.Number())
	s.hears(s.Command(s.admin, dress), "does not allow")

	s.Command(guest, "!outfit allow")
	s.Do(guest.Send("AccountUpdate", map[string]any{"BlackList": []int{4}, "ItemPermission": 1}))
	s.hears(s.Command(s.admin, dress), "permission")
	if _, worn := guest.Wearing("Hat"); worn {
		t.Fatal("the helper dressed a member who shuts it out")
	}

	s.Do(guest.Send("AccountUpdate", map[string]any{"BlackList": []int{}, "ItemPermission": 0}))
	before := len(s.Sent())
	s.Command(s.admin, dress)
	s.hears(s.Command(s.admin, fmt.Sprintf("!outfit add @%d LeatherCollar", guest.Number())), "Done: add ItemNeck")
	writes := slices.DeleteFunc(s.Sent()[before:], func(p actortest.Sent) bool { return p.Event != "ChatRoomCharacterUpdate" })
	if len(writes) != 2 || writes[1].Time.Sub(writes[0].Time) < 2*time.Second {
		t.Errorf("the writes were %v", writes)
	}
	if got := s.outcomes("guard"); got[len(got)-1] != "observed by #3" {
		t.Errorf("the helper's actions ended %q", got)
	}
	s.Command(guest, "!outfit release")
	s.Wait(6 * time.Second)
	if item, worn := guest.Wearing("Hat"); worn {
		t.Errorf("a release left %v on", item.Name)
	}
}

func TestTheLogNamesTheWitness(t *testing.T) {
	s := newTroupe(t, 0, "guard")
	s.hears(s.order("teleport", "plaza", "to xy:5,5"), "Completed")
	for _, end := range actortest.Recorded[coreevent.ActionFinished](s.Town.Town) {
		if strings.Contains(end.Describe(), "to the witness #4 showed #3 at 5,5") {
			return
		}
	}
	t.Error("no action's end names the witness")
}
