package actors_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	defs "github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/testkit/simtown"
)

// hasProblems wants exactly these, each as the start of "subject: detail fix".
func hasProblems(t *testing.T, tn *actortest.Town, want ...string) {
	t.Helper()
	got := tn.Actors().Problems()
	if len(got) != len(want) {
		t.Fatalf("the problems are %+v, want %q", got, want)
	}
	for i, p := range got {
		if !strings.HasPrefix(p.Subject+": "+p.Detail+" "+p.Fix, want[i]) || p.Fix == "" {
			t.Errorf("problem %d is %+v, want %q", i, p, want[i])
		}
	}
}

func TestProblemsOfAccountsComeAndGo(t *testing.T) {
	const dock, guard bc.MemberNumber = 4, 5
	type act func(s *simtown.Town, admin *bcsim.Player)
	wait := func(s *simtown.Town, _ *bcsim.Player) { s.Wait(3 * time.Minute) }
	unban := func(n bc.MemberNumber) act {
		return func(s *simtown.Town, admin *bcsim.Player) {
			s.Do(admin.Unban(n))
			s.Stop()
			s.Start()
			s.Ready()
		}
	}
	const dead = ": The game's server does not answer."
	for name, tt := range map[string]struct {
		in           string
		strike, mend act
		want         []string
	}{
		"lost rights": {"dock",
			func(s *simtown.Town, admin *bcsim.Player) { s.Do(admin.Demote(dock)) },
			func(s *simtown.Town, admin *bcsim.Player) { s.Do(admin.Promote(dock)) },
			[]string{`room dock: The bot is not a room admin, so it can't move members or change the room. Have an admin say "/promote 4"`}},
		"a kick": {"dock", func(s *simtown.Town, admin *bcsim.Player) { s.Do(admin.Kick(dock)) }, wait,
			[]string{"room dock: An admin kicked it"}},
		"a ban": {"dock", func(s *simtown.Town, admin *bcsim.Player) { s.Do(admin.Ban(dock)) }, unban(dock),
			[]string{"room dock: It was banned from its room, and is parked until the next start. Have an admin unban member 4"}},
		"a ban while it was away": {"dock",
			func(s *simtown.Town, admin *bcsim.Player) { s.Stop(); s.Do(admin.Ban(dock)); s.Start() },
			func(s *simtown.Town, admin *bcsim.Player) { s.Do(admin.Unban(dock)); wait(s, admin) },
			[]string{"room dock: It is banned from the room"}},
		"a dead server": {"dock", func(s *simtown.Town, _ *bcsim.Player) { s.Server.Restart(time.Minute) }, wait,
			[]string{"room plaza" + dead, "room dock" + dead, "helper guard" + dead}},
		"a stranger's room": {"dock",
			func(s *simtown.Town, admin *bcsim.Player) {
				s.Stop()
				s.Do(admin.Update(map[string]any{"Admin": []int{1, 4, 900}}))
				s.Start()
			},
			func(s *simtown.Town, admin *bcsim.Player) { s.Do(admin.Type("/bot room adopt")) },
			[]string{"room dock: The room may be a stranger's, so the bot runs nothing there: no trusted admin promoted #900."}},
		"a helper banned at home": {"plaza", func(s *simtown.Town, admin *bcsim.Player) { s.Do(admin.Ban(guard)) }, unban(guard),
			[]string{"helper guard: It was banned from its room"}},
		"a helper banned elsewhere": {"dock",
			func(s *simtown.Town, admin *bcsim.Player) {
				s.Do(admin.Update(map[string]any{"Ban": []bc.MemberNumber{guard}}))
			},
			func(s *simtown.Town, admin *bcsim.Player) { s.Do(admin.Unban(guard)) },
			[]string{"helper guard: It is banned from room dock"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := simtown.New(t, guarded())
			admin := s.Join("Admin", tt.in, 3, 3)
			hasProblems(t, s.Town)
			tt.strike(s, admin)
			s.Wait(8 * time.Second)
			hasProblems(t, s.Town, tt.want...)
			tt.mend(s, admin)
			s.Wait(time.Second)
			hasProblems(t, s.Town)
		})
	}
}

func TestProblemOfAWrongPasswordNamesNoAccount(t *testing.T) {
	opts := guarded()
	opts.Unready, opts.Town.Configure = true, func(c *actors.Config) { c.Helpers[0].Account = "Hidden" }
	s := simtown.New(t, opts)
	s.Wait(10 * time.Second)
	hasProblems(t, s.Town, "helper guard: Its account's name or password is wrong")
	if got := s.Command(s.Join("Admin", "plaza", 3, 3), "!status"); strings.Contains(got, "Hidden") {
		t.Errorf("the status is %q", got)
	}
}

func TestProblemsOfTheTownComeAndGo(t *testing.T) {
	free, server := uint64(100<<20), ""
	tn := actortest.New(t, actortest.Options{Unqualified: true, Configure: func(c *actors.Config) {
		server, c.Disk = c.Server, func() (uint64, uint64) { return free, 10 << 30 }
	}})
	tn.Join(1, 0, 0)
	tn.Join(2, 1, 0)
	const disk, movement = "disk: The data directory's disk is nearly full: 100 of 10240 MiB", "movement: Movement is off"
	hasProblems(t, tn, disk, movement)
	for _, p := range tn.Actors().Problems() {
		tn.Expect(1, "status", fmt.Sprintf("%s: %s Fix: %s", p.Subject, p.Detail, p.Fix))
	}
	if got := tn.Expect(2, "status", "Up for"); strings.Contains(got, "disk") || strings.Contains(got, "Problems") {
		t.Errorf("a guest reads %q", got)
	}
	tn.Command(1, "language cn")
	tn.Expect(1, "status", "磁盘快满了", "解决办法")
	tn.Command(1, "language en")

	tn.LogDown(true)
	tn.Command(1, "status")
	tn.Wait(3 * time.Second)
	hasProblems(t, tn, "log: The log can't be written", disk, movement)
	tn.LogDown(false)
	tn.Wait(3 * time.Second)
	free = 5 << 30
	hasProblems(t, tn, movement)
	if err := tn.Actors().Qualify(t.Context(), events.ByCLI, events.MovementQualified{Server: server, Passed: true}); err != nil {
		t.Fatal(err)
	}
	tn.Expect(1, "status", "Problems: none.")
}

func TestProblemsOfRulesAndGamesLastUntilMended(t *testing.T) {
	for _, verb := range []string{"enable", "remove"} {
		tn := actortest.New(t, actortest.Options{})
		tn.Join(1, 0, 0)
		game := defs.Game{Key: "toy", Name: "Toy", Version: "1.0.0", Files: map[string]string{
			"game.js": `export default { commands: { oops: { run() { throw new Error("private"); } } } }`,
		}}
		if _, err := tn.Actors().Do(t.Context(), actors.Request{Room: actortest.Room, Command: "game add", Args: map[string]any{"game": game}, Wait: time.Minute}); err != nil {
			t.Fatal(err)
		}
		tn.Command(1, "var define total per:room")
		tn.Command(1, `rule add loop on:"var total" again:queue do:"var add total 1"`)
		for _, line := range []string{"oops", "oops", "rule disable loop", "game disable toy"} {
			tn.Command(1, line)
		}
		hasProblems(t, tn) // what an admin switches off is no problem
		for _, line := range []string{"rule enable loop", "game enable toy", "oops", "oops", "oops", "var set total 1"} {
			tn.Command(1, line)
			tn.Wait(5 * time.Second)
		}
		want := []string{"game toy in room plaza: It is suspended, since it keeps failing. !game show toy", "rule loop in room plaza: It is suspended"}
		hasProblems(t, tn, want...)
		tn.Crash()
		tn.Start()
		tn.Wait(5 * time.Second)
		hasProblems(t, tn, want...)
		tn.Command(1, "game "+verb+" toy")
		hasProblems(t, tn, want[1])
		tn.Command(1, "rule "+verb+" loop")
		hasProblems(t, tn)
	}
}
