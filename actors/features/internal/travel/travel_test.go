package travel_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/features/internal/travel"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/memlog"
)

const cast = 1800 * time.Millisecond

// A scene has an admin, 1, and a traveller, 2, who has 50 credits.
type scene struct {
	*testing.T
	*actortest.Town
}

func setUp(tn *actortest.Town) {
	tn.Join(1, 0, 0)
	tn.Join(2, 2, 2)
	tn.Command(1, "location add dock rect:30,30,31,30")
	tn.Command(1, "travel add dock key:dock fare:10 cooldown:1h")
	tn.Command(1, "credits grant @2 50")
}

func newScene(t *testing.T, opts actortest.Options) scene {
	s := scene{t, actortest.New(t, opts)}
	setUp(s.Town)
	s.Replies(1)
	s.Replies(2)
	return s
}

func (s scene) teleports() (tiles []grid.Point) {
	for _, p := range s.Sent() {
		if tile, ok := p.Teleport(); ok {
			tiles = append(tiles, tile)
		}
	}
	return tiles
}

func (s scene) balance() events.Balance {
	var ledger events.Ledger
	for _, m := range actortest.Recorded[events.CreditsMoved](s.Town) {
		ledger.Post(m.Entries)
	}
	return ledger.Members[2]
}

func (s scene) has(credits int64, teleports int) {
	s.Helper()
	if b, sent := s.balance(), len(s.teleports()); b != (events.Balance{Available: credits}) || sent != teleports {
		s.Errorf("the traveller has %+v after %d teleports, want %d after %d", b, sent, credits, teleports)
	}
}

// floor returns an open map with a wall on each tile of the regions.
func floor(t *testing.T, walls ...string) *grid.Map {
	rows := make([]string, grid.Size)
	for y := range rows {
		rows[y] = strings.Repeat(".", grid.Size)
	}
	for _, text := range walls {
		region, _ := grid.ParseRegion(text)
		for p := range region.All() {
			rows[p.Y] = rows[p.Y][:p.X] + "#" + rows[p.Y][p.X+1:]
		}
	}
	m, err := grid.ParseSketch(strings.Join(rows, "\n"))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestDuringTheCast(t *testing.T) {
	command := func(n bc.MemberNumber, line string) func(scene) { return func(s scene) { s.Command(n, line) } }
	restart := func(stop func(*actortest.Town)) func(scene) { return func(s scene) { stop(s.Town); s.Start() } }
	for name, c := range map[string]struct {
		do        func(scene)
		credits   int64
		teleports int
		heard     string
	}{
		"silence":        {func(scene) {}, 40, 1, "was sent"},
		"walking":        {func(s scene) { s.Position(2, 3, 2) }, 40, 1, "was sent"},
		"a second cast":  {command(2, "travel dock"), 40, 1, "on your way already"},
		"a new fare":     {command(1, "travel edit dock fare:30"), 40, 1, "was sent"},
		"a bad order":    {command(1, "map walk @2 to xy:0,0"), 40, 1, "was sent"},
		"an order":       {command(1, "map teleport @2 to xy:5,5"), 50, 1, "admin's order took over. Refunded: 10"},
		"a cancel":       {command(1, "map cancel @2"), 50, 0, "Refunded: 10"},
		"a stop":         {command(2, "stop"), 50, 0, "Refunded: 10"},
		"removal":        {command(1, "travel remove dock"), 50, 0, "Refunded: 10"},
		"travel off":     {command(1, "feature disable travel"), 50, 0, "You pay nothing"},
		"movement off":   {command(1, "feature disable movement"), 50, 0, "Refunded: 10"},
		"a wall":         {func(s scene) { s.SetMap(floor(s.T, "rect:30,30,31,30")) }, 50, 0, "is closed"},
		"a crowd":        {func(s scene) { s.Position(1, 30, 30); s.Join(3, 31, 30) }, 50, 0, "every landing tile"},
		"demotion":       {func(s scene) { s.SetAdmins(1) }, 50, 0, "not a room admin"},
		"a drop":         {func(s scene) { s.Drop() }, 50, 0, "I lost my connection. Refunded: 10"},
		"a shutdown":     {restart((*actortest.Town).Stop), 50, 0, "You pay nothing"},
		"a crash":        {restart((*actortest.Town).Crash), 50, 0, "I had to restart. Refunded: 10"},
		"a panic":        {func(s scene) { s.Panic("feature/plaza/travel"); s.Position(1, 1, 0) }, 50, 0, "I had to restart. Refunded: 10"},
		"a member panic": {func(s scene) { s.Panic("member/plaza/2"); s.Position(1, 1, 0) }, 50, 0, "Refunded: 10"},
		"leaving":        {func(s scene) { s.Leave(2) }, 40, 0, ""},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, actortest.Options{})
			s.Expect(2, "travel dock", "Travelling to dock in 1.8s. Fare: 10 credits.")
			if b := s.balance(); b.Reserved != 10 || s.teleports() != nil {
				t.Fatalf("the cast began with %+v and %v", b, s.teleports())
			}
			c.do(s)
			s.Wait(30 * time.Second)
			s.has(c.credits, c.teleports)
			s.Hears(2, c.heard)
		})
	}
}

// The log is down as the cast ends, which holds the paid teleport in the queue.
func TestWhileTheTeleportIsQueued(t *testing.T) {
	for name, c := range map[string]struct {
		do      func(scene)
		credits int64
		line    string
	}{
		"a stop":  {func(s scene) { s.Command(2, "stop") }, 50, "dock: 10 credits, cooldown"},
		"a drop":  {func(s scene) { s.Drop() }, 50, "dock: 10 credits, cooldown"},
		"a wall":  {func(s scene) { s.SetMap(floor(s.T, "xy:30,30")) }, 50, "dock: 10 credits, cooldown"},
		"a squat": {func(s scene) { s.Position(1, 30, 30) }, 50, "dock: 10 credits, cooldown"},
		"leaving": {func(s scene) { s.Leave(2); s.Join(2, 2, 2) }, 40, "already paid, cooldown"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, actortest.Options{})
			s.Expect(2, "travel dock", "Travelling")
			s.LogDown(true)
			s.Wait(cast)
			c.do(s)
			s.LogDown(false)
			s.Wait(time.Minute)
			s.has(c.credits, 0)
			s.Expect(2, "travel", c.line)
		})
	}
}

func TestCooldownStartsAtTheSendAndLasts(t *testing.T) {
	s := newScene(t, actortest.Options{})
	s.Expect(2, "travel DOCK", "Travelling")
	s.Wait(cast)
	s.Leave(2)
	s.Crash()
	s.Start()
	s.Join(2, 2, 2)
	s.Wait(actortest.Recorded[travel.Sent](s.Town)[0].At.Add(time.Hour - time.Second).Sub(s.Now()))
	s.Obey(100 * time.Millisecond)
	s.Expect(2, "travel dock", "again in 1s")
	s.Expect(2, "travel dock", "Travelling")
	s.Wait(2 * time.Second)
	s.Hears(2, "You have arrived at dock.")
	s.has(30, 2)
}

func TestAnOwedTripIsUsedOnce(t *testing.T) {
	s := newScene(t, actortest.Options{})
	s.Command(1, "travel edit dock cooldown:0")
	for _, fare := range []string{"10 credits", "free, already paid"} {
		s.Expect(2, "travel dock", "Fare: "+fare)
		s.Leave(2)
		s.Join(2, 2, 2)
	}
	s.Expect(2, "travel dock", "already paid")
	s.Expect(2, "stop", "called off")
	s.Expect(2, "travel dock", "already paid")
	s.Wait(20 * time.Second)
	s.Position(2, 30, 30)
	s.Position(2, 2, 2)
	s.has(40, 1)
	s.Expect(2, "travel dock", "Fare: 10 credits")
	s.Leave(2)
	s.Expect(1, "travel show dock", "Owed a trip: Member #2.")
	s.Expect(1, "travel remove dock", "repaid: 1")
	s.has(40, 1)
}

func TestNoTravelTileByTile(t *testing.T) {
	s := newScene(t, actortest.Options{})
	s.Command(1, "location add jail rect:5,5,7,6")
	s.Expect(1, "location mark jail No Travel", "marked no-travel")
	for y := 4; y <= 7; y++ {
		for x := 4; x <= 8; x++ {
			s.Position(2, x, y)
			s.Wait(2 * time.Second)
			if x >= 5 && x <= 7 && y >= 5 && y <= 6 {
				s.Expect(2, "travel dock", "Nobody may travel from where you stand")
			} else {
				s.Expect(2, "travel dock", "Travelling")
				s.Command(2, "stop")
			}
		}
	}
	s.has(50, 0)
	s.Expect(2, "travel dock", "Travelling")
	s.Position(2, 6, 6)
	s.Wait(20 * time.Second)
	s.Position(2, 30, 30)
	s.Position(2, 6, 6)
	s.has(40, 1)
	s.Expect(1, "location unmark jail no-travel", "Changed")
	s.Expect(2, "travel dock", "again in")
}

func TestClosingFollowsTheMap(t *testing.T) {
	s := newScene(t, actortest.Options{})
	s.SetMap(floor(t, "rect:30,30,31,30"))
	s.Hears(1, "Closed to travel, as every landing tile is blocked: dock.")
	s.Expect(2, "travel", "closed: every landing tile is blocked")
	s.Expect(2, "travel dock", "is closed")
	s.Expect(1, "travel add pier at:dock fare:0", "Warning: it is closed")
	s.SetMap(floor(t, "xy:30,30"))
	s.Expect(2, "travel pier", "Fare: free")
	s.Wait(cast)
	if opened := actortest.Recorded[travel.Opened](s.Town); len(opened) != 2 || !slices.Equal(s.teleports(), []grid.Point{{X: 31, Y: 30}}) {
		t.Errorf("opened %v, and teleported to %v", opened, s.teleports())
	}
	s.has(50, 1)
}

func TestCommands(t *testing.T) {
	s := newScene(t, actortest.Options{})
	for _, c := range [][2]string{
		{"travel add Dock", "exists already"},
		{"travel add yes key:dock", "is a command"},
		{"travel add pier", "no location has the key"},
		{"travel add pier key:dock fare:-1", "not a whole number"},
		{"travel add pier key:dock fare:1 fare:2", "once"},
		{"travel add pier key:dock if:pose:Kneeel", "nothing of the name"},
		{"travel add pier key:dock fair:1", "did not expect"},
		{"travel add pier key:dock cast:2h", "A cast time"},
		{"travel add pier KEY: dock Fare: 1,000 cast:0.5 if not group:vip cooldown:1h 30m", "1000 credits, cast 500ms, if not group:vip, cooldown 1h30m. Warning"},
		{"travel pier", "requires: not group:vip"},
		{"travel edit pier if:none", "cast 500ms, cooldown"},
		{"travel pier", "and you have 0"},
		{"travel edit PIER name:dock cooldown:1.5s", "A cooldown is"},
		{"travel disable pier", "now disabled"},
		{"travel pier", "an admin has closed it"},
		{"travel moon", "no destination"},
		{"travel yes", "no quote"},
	} {
		s.Expect(1, c[0], c[1])
	}
	s.Expect(2, "travel edit dock fare:0", "Only a room admin")
	s.Command(1, "map walk @2 to xy:9,9")
	s.Expect(2, "travel dock", "You are being moved")
	s.has(50, 1)

	s = newScene(t, actortest.Options{Unqualified: true})
	s.Expect(2, "travel dock", "veratown qualify")
	s.has(50, 0)
}

func TestQuotes(t *testing.T) {
	s := newScene(t, actortest.Options{})
	s.Obey(500 * time.Millisecond)
	for _, line := range []string{`add inn xy:30,34 name:"Old Inn"`, "add near xy:2,5", "add yard xy:30,36", "add jail rect:1,1,3,3"} {
		s.Expect(1, "location "+line, "Added")
	}
	s.Expect(2, "travel to near", "walk 3 steps. Fare: free. Time: about 1.5s")
	s.Expect(2, "travel to old inn", "teleport to dock, then walk 4 steps. Fare: 10 credits. Time: about 3.8s")
	s.Wait(time.Minute)
	s.Expect(2, "travel yes", "expired")

	for options, want := range map[string]string{"fare:5": "to yard", "fare:51": "to dock", "fare:5 if:admin": "to dock", "fare:5 cast:3s": "to dock"} {
		s.Expect(1, "travel add yard cast:0 if:none", "Added")
		s.Expect(1, "travel edit yard "+options, "Changed")
		s.Expect(2, "travel to inn", want)
		s.Expect(1, "travel remove yard", "Removed")
	}

	s.Expect(1, "location mark jail no-travel", "Changed")
	s.Expect(2, "travel to inn", "walk 2 steps, then teleport to dock, then walk 4 steps")
	s.Expect(1, "travel edit dock fare:12", "Changed")
	s.Expect(2, "travel yes", "no longer holds")
	s.Expect(2, "travel yes", "Walking you 2 steps")
	s.Wait(20 * time.Second)
	s.Hears(2, "You have arrived at inn.")
	s.has(38, 7)

	s.Position(2, 2, 6)
	s.Expect(2, "travel to inn", "walk 56 steps. Fare: free")
	s.Expect(2, "travel yes", "Walking")
	s.Command(2, "stop")
	steps := len(s.teleports())
	s.Wait(20 * time.Second)
	s.Hears(2, "Your journey ends here")
	s.has(38, steps)
}

func TestAWalkingLegHasAtMost80Moves(t *testing.T) {
	s := newScene(t, actortest.Options{Map: floor(t, "rect:0,10,38,10")})
	s.Command(1, "travel disable dock")
	s.Command(1, "location add far xy:8,14")
	s.Expect(2, "travel to far", "walk 80 steps")
	s.Position(2, 1, 2)
	s.Expect(2, "travel to far", "There is no way")
}

func TestADestinationAsPeopleSayIt(t *testing.T) {
	s := newScene(t, actortest.Options{})
	for _, name := range []string{"dock.", "the Dock"} {
		s.Expect(2, "travel to "+name, "teleport to dock")
		s.Expect(2, "travel "+name, "Travelling to dock")
		s.Command(2, "stop")
	}
}

func TestTheWorldFile(t *testing.T) {
	s := newScene(t, actortest.Options{})
	apply := func(text string) string {
		r, err := s.Actors().Do(t.Context(), actors.Request{Room: actortest.Room, Command: "world apply", Args: map[string]any{"world": json.RawMessage(text)}, Wait: time.Second})
		s.Wait(0)
		return fmt.Sprint(r.Text, err)
	}
	s.Expect(2, "travel dock", "Travelling")
	s.Leave(2)
	if got := apply(`{"locations":[]}`); !strings.Contains(got, "destination dock uses location dock") {
		t.Errorf("removing its location gave %s", got)
	}
	apply(`{"locations":[{"key":"dock","region":"xy:9,9"},{"key":"jail","region":"xy:0,0","marks":"no-travel"}],
		"destinations":[{"key":"pier","location":"dock","cast":"1s"}]}`)
	s.Expect(1, "travel pier", "Nobody may travel from")
	s.has(50, 0)
}

func TestAProgramListsAndEditsDestinations(t *testing.T) {
	s := newScene(t, actortest.Options{})
	do := func(command string, args map[string]any) (actors.Result, error) {
		return s.Actors().Do(t.Context(), actors.Request{Room: actortest.Room, Command: command, Args: args, Wait: time.Second})
	}
	if _, err := do("travel edit", map[string]any{"key": "dock", "location": "dock", "fare": 7, "cast": "2s", "if": []string{"admin"}}); err != nil {
		t.Fatal(err)
	}
	const want = `{"items":[{"definition":{"key":"dock","location":"dock","fare":7,"cast":"2s","cooldown":"1h","if":["admin"]},"revision":2}]}`
	if r, err := do("travel list", nil); err != nil || string(r.Value) != want {
		t.Errorf("the list is %s, %v", r.Value, err)
	}
	if _, err := do("travel dock", nil); err == nil {
		t.Error("a program travelled")
	}
}

func TestAnOldBaseOpensWhole(t *testing.T) {
	began, err := json.Marshal(actortest.New(t, actortest.Options{}).Now().Add(-time.Minute))
	if err != nil {
		t.Fatal(err)
	}
	streams := fmt.Sprintf(`{
		"feature/plaza/locations":{"Version":1,"State":{"of":{"locations":{"dock":{"key":"dock","name":"dock","region":"xy:9,9"}}}}},
		"feature/plaza/movement":{"Version":1,"State":{"of":{"replan":true}}},
		"feature/plaza/travel":{"Version":7,"State":{"of":{
			"destinations":{"dock":{"key":"dock","location":"dock","fare":10,"if":["not admin"],"cast":"1m0s","cooldown":"1d"}},
			"owed":{"dock":{"3":10}},"sent":{"dock":{"2":%s}}}}}}`, began)
	head := events.Head{Position: 9, Hash: strings.Repeat("ab", 32)}
	part := fmt.Sprintf(`{"format":1,"book":{"Head":{"position":9,"hash":%q},"Streams":%s,"Actions":{}}}`, head.Hash, streams)
	log := memlog.New()
	if err := log.Prune(t.Context(), events.Base{Head: head, Parts: map[string]json.RawMessage{"streams": json.RawMessage(part)}}); err != nil {
		t.Fatal(err)
	}
	tn := actortest.New(t, actortest.Options{Log: log})
	tn.Join(1, 0, 0)
	tn.Join(2, 2, 2)
	tn.Join(3, 3, 3)
	tn.Expect(1, "travel show dock", "dock at dock: 10 credits, cast 1m0s, if not admin, cooldown 1d.")
	tn.Expect(1, "map replan", "Replanning is on")
	tn.Expect(2, "travel dock", "again in 23h58m")
	tn.Expect(3, "travel dock", "Fare: free, already paid")
}
