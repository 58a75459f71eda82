package gamekit

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/internal/testkit/testsize"
)

const ann, bea bc.MemberNumber = 2, 3

// A contest says how Ann wins a round of a game against Bea.
type contest struct {
	key string
	set map[string]world.Value
	// move makes the players' next move. It goes by the game's state, so whatever a crash has lost is done again.
	move func(m *match, state gjson.Result)
	// wins returns how many rounds Ann has won, and credits what she should have by then.
	wins    func(m *match) int64
	credits func(wins int64) int64
	// victory is part of the announcement of a win.
	victory string
	// closed, if set, is a location that is empty between rounds.
	closed string
}

var contests = []contest{{
	key: "levers", move: pullLevers, victory: "is out of the lever room", closed: "cell",
	wins:    func(m *match) int64 { return m.stored().Get("members.2.escapes").Int() },
	credits: func(int64) int64 { return 10 },
}, {
	key: "race", set: map[string]world.Value{"runners": "2", "wins": "1"}, move: runRace, victory: "takes place 1", closed: "course",
	wins:    func(m *match) int64 { return m.stored().Get("members.2.wins").Int() },
	credits: func(int64) int64 { return 0 },
}, {
	// It counts no wins, so only the credits show them.
	key: "cards", set: map[string]world.Value{"rounds": "2"}, move: drawCards, victory: "Table 1 ends",
	wins:    func(m *match) int64 { return m.tablesClosed },
	credits: func(wins int64) int64 { return 10 * wins },
}}

func pullLevers(m *match, state gjson.Result) {
	switch run := state.Get("run"); {
	case !run.IsObject():
		m.walk(ann, "outside", "pad")
	case !run.Get("crank").Bool():
		m.walk(ann, "desk")
		m.Command(ann, "search")
	case run.Get("pulled").Int() < 3:
		m.walk(ann, "levers")
		m.Command(ann, "pull "+run.Get("order."+run.Get("pulled").Raw).Raw)
	default:
		m.walk(ann, "alcove")
		m.Command(ann, "read")
		m.walk(ann, "exit")
		m.Say(ann, bc.Chat, run.Get("code").Str)
	}
}

// runRace leaves Bea on the course, for the deadline to bring her back.
func runRace(m *match, state gjson.Result) {
	switch race := state.Get("race"); {
	case !race.IsObject():
		m.walk(ann, "stands", "ready")
		m.walk(bea, "stands", "ready")
	case race.Get("since").Exists() && race.Get("runners.#(number==2)").Exists():
		m.walk(bea, "trap1")
		m.walk(ann, "check1", "check2", "check3", "check4", "finish")
	default:
		m.wait(5 * time.Second)
	}
}

// drawCards has Bea sleep through her first turn, and pass her second card.
func drawCards(m *match, state gjson.Result) {
	table := state.Get("tables.0")
	player := bc.MemberNumber(table.Get("seats." + table.Get("turn").Raw + ".number").Int())
	switch {
	case !table.Exists():
		m.Command(ann, "join")
		m.Command(bea, "join")
		m.Command(ann, "start")
	case player == bea && table.Get("round").Int() == 1:
		m.wait(time.Minute)
	case !table.Get("hasCard").Bool():
		m.Command(player, "draw")
	case player == bea:
		m.Command(bea, "pass")
	default:
		m.Command(ann, "done")
	}
	if m.wait(0); table.Exists() && !m.stored().Get("state.tables.0").Exists() {
		m.tablesClosed++
	}
}

// A match is a contest in a town that is started again whenever it has crashed.
type match struct {
	venue
	contest
	installed    *grid.Map
	crashed      bool
	tablesClosed int64
}

func newMatch(t *testing.T, c contest, g world.Game) *match {
	g.Set = c.set
	m := &match{venue: newVenue(t, g), contest: c}
	m.installed = m.grid()
	m.Obey(500 * time.Millisecond)
	m.Join(ann, 20, 22)
	m.Join(bea, 21, 22)
	m.Command(ann, "outfit allow")
	m.Wait(10 * time.Second)
	return m
}

// wait lets d pass, and more if the town needs a start.
func (m *match) wait(d time.Duration) {
	end := m.Now().Add(d)
	if m.Until(d, func() bool { return !m.Running() }) {
		m.crashed = true
		m.Wait(time.Second)
		m.Start()
		m.Wait(max(time.Second, end.Sub(m.Now())))
	}
}

// walk has a member turn up in each of the game's locations in turn.
func (m *match) walk(n bc.MemberNumber, keys ...string) {
	for _, key := range keys {
		m.wait(0)
		at, _ := m.Actors().Room(actortest.Room).Terrain(n, nil).Nearest(spawn, m.region(m.key+"."+key))
		m.Position(n, at.X, at.Y)
		m.wait(600 * time.Millisecond)
	}
}

// stored returns what the script has stored.
func (m *match) stored() gjson.Result {
	for {
		m.wait(0)
		result, err := m.ask("game state", map[string]any{"key": m.key})
		if err == nil {
			return gjson.ParseBytes(result.Value)
		} else if m.Running() {
			m.t.Fatal(err)
		}
	}
}

// playRound plays until Ann has won so many rounds in all, and lets the last timer go off.
func (m *match) playRound(round int64) {
	const maxMoves = 60
	for moves := 0; m.wins(m) < round; moves++ {
		if moves == maxMoves {
			m.t.Fatalf("round %d is stuck at %s", round, m.stored().Raw)
		}
		m.move(m, m.stored().Get("state"))
		m.wait(time.Second)
	}
	m.wait(130 * time.Second)
}

// checkRest fails unless the game is at rest, after so many rounds.
func (m *match) checkRest(rounds int64) {
	t := m.t
	if stored := m.stored(); m.wins(m) != rounds || len(stored.Get("timers").Map()) > 0 {
		t.Errorf("after %d rounds the game has stored %s", rounds, stored.Raw)
	}
	if said := strings.Count(m.Said(), m.victory); int64(said) > rounds {
		t.Errorf("%d wins were announced in %d rounds", said, rounds)
	}
	ledger, err := m.Actors().Ledger(t.Context())
	if want := m.credits(rounds); err != nil || ledger.Members[ann].Available != want || ledger.House != -want {
		t.Errorf("after %d rounds Ann alone should have %d credits: %+v, %v", rounds, want, ledger, err)
	}
	if changed, _ := grid.Diff(m.installed, m.grid()); len(changed) > 0 {
		t.Errorf("tiles are left changed: %v", changed)
	}
	for _, n := range []bc.MemberNumber{ann, bea} {
		at, _ := m.Actors().Room(actortest.Room).Tile(n)
		if !m.canWalk(at, grid.RegionOf(spawn)) || m.closed != "" && m.region(m.key+"."+m.closed).Contains(at) {
			t.Errorf("%s is left inside, at %s", n, at)
		}
	}
}

// checkLog fails if a call has failed, or a timer has gone off more often than it was set.
func (m *match) checkLog() {
	set := map[string]bool{}
	for _, e := range m.Events() {
		if e.Type == "game.failed" {
			m.t.Errorf("a call has failed: %s", e.Data)
		} else if e.Type != "game.called" {
			continue
		}
		if name, isTimer := strings.CutPrefix(gjson.GetBytes(e.Data, "call").Str, "timers."); isTimer {
			if !set[name] {
				m.t.Errorf("the timer %s has gone off twice, at event %d", name, e.Position)
			}
			set[name] = false
		}
		for name := range gjson.GetBytes(e.Data, "timers").Map() {
			set[name] = true
		}
	}
}

// hats counts the changes that the bot has made to members' outfits.
func (m *match) hats() int {
	return len(slices.DeleteFunc(m.Sent(), func(s actortest.Sent) bool {
		return s.Event != "ChatRoomCharacterUpdate" || !strings.Contains(string(s.Payload), "Crown1")
	}))
}

// commits counts those in the log.
func (m *match) commits() (n int) {
	for _, e := range m.Events() {
		if e.Commit == e.Position {
			n++
		}
	}
	return n
}

func TestAShippedGameOutlastsACrashAtAnyCommitOfARound(t *testing.T) {
	for k, c := range contests {
		t.Run(c.key, func(t *testing.T) {
			g := readShipped(t, c.key)
			calm := newMatch(t, c, g)
			before := calm.commits()
			calm.CrashAfter(1 << 30) // it never comes, but each turn gets a commit of its own
			calm.playRound(1)
			commits := calm.commits() - before
			calm.checkRest(1)
			if c.key == "race" && calm.hats() != 1 {
				t.Errorf("%d hats were put on", calm.hats())
			}

			// A full run has both kinds of crash at each commit. A quick one has one in the middle of each game.
			places := testsize.Pick(1, 2*commits)
			for i := range places {
				n, lost := 1+(2*i+1)*commits/(2*places), (k+i)%2 == 1
				t.Run(fmt.Sprintf("commit %d lost %v", n, lost), func(t *testing.T) { crashAt(newMatch(t, c, g), n, lost) })
			}
		})
	}
}

// crashAt plays a round in which the town dies at its nth commit, and then another.
func crashAt(m *match, n int, lost bool) {
	if lost {
		m.CrashBefore(n)
	} else {
		m.CrashAfter(n)
	}
	m.playRound(1)
	if !m.crashed {
		m.t.Fatal("the round has ended before that commit")
	}
	m.checkRest(1)
	m.playRound(2)
	m.checkRest(2)
	m.checkLog()
	if m.hats() > 1 {
		m.t.Errorf("%d hats were put on", m.hats())
	}
}
