//go:build unix

package systemtest

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"time"

	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

// The room's regulars, by their index among the players. The admin is the
// first, and the room's last two places are the bot's and a visitor's.
const (
	firstWalker   = 1 // the bot walks them: more than the packet limit has room for
	firstStroller = 9 // they walk by themselves
	firstKeyer    = 16
	regulars      = 18

	doorCode = "Zp4plantedDoorCode"
	granted  = 100_000 // to each regular
)

// doors are in the map's bottom wall, one for each keyer.
var doors = [regulars - firstKeyer]grid.Point{{X: 10, Y: grid.Size - 1}, {X: 30, Y: grid.Size - 1}}

// home is a keyer's keypad, or else the start of a lane of the player's own.
func home(i int) grid.Point {
	if i >= firstKeyer {
		return grid.Point{X: doors[i-firstKeyer].X, Y: grid.Size - 2}
	}
	return grid.Point{X: 1, Y: 2*i + 1}
}

// fill opens the rig, and gives the room its regulars, doors, casino, rules and a scripted game.
func (r *rig) fill() {
	r.t.Helper()
	r.open()
	for i := 1; i < regulars; i++ {
		r.players = append(r.players, r.newPlayer(fmt.Sprintf("Player %c", 'A'+i)))
	}
	r.seat()
	for i, at := range doors {
		r.ask(r.admin, fmt.Sprintf("!door add door%d xy:%d,%d time:2s", i, at.X, at.Y), fmt.Sprint("door", i))
		r.ask(r.admin, fmt.Sprintf("/bot door code door%d guest %s", i, doorCode), "guest")
	}
	r.ask(r.admin, "!feature enable casino", "is on")
	r.ask(r.admin, "!casino set roulette betting:5s", "Set roulette")
	r.ask(r.admin, "!casino set blackjack betting:5s turn:5s", "Set blackjack")
	r.ask(r.admin, "!location add middle rect:20,0,20,36", "middle")
	r.ask(r.admin, "!rule add middle whisper:Halfway", "middle")
	r.addPlay()
	r.ask(r.admin, "!motd set Welcome", "")
	for _, p := range r.players {
		r.ask(r.admin, fmt.Sprintf("!credits grant @%d %d", p.Number(), granted), "Granted")
	}
	r.untilLocked()
}

// seat brings each player into the room, and home.
func (r *rig) seat() {
	r.t.Helper()
	for i, p := range r.players {
		if _, in := p.Room(); !in {
			r.wait(p.Join(rigRoom))
		}
		r.wait(p.Place(home(i)))
	}
}

// load keeps a filled room busy until stop is called. The players heed no
// answer, so they carry on through any fault.
func (r *rig) load() (stop func()) {
	ctx, cancel := context.WithCancel(r.t.Context())
	var running sync.WaitGroup
	var seed uint64
	every := func(d time.Duration, act func(*rand.Rand)) {
		seed++
		dice := rand.New(rand.NewPCG(seed, 0))
		running.Go(func() {
			for tick := time.Tick(d); ; {
				select {
				case <-tick:
					act(dice)
				case <-ctx.Done():
					return
				}
			}
		})
	}
	every(700*time.Millisecond, func(dice *rand.Rand) {
		i := firstWalker + dice.IntN(firstStroller-firstWalker)
		r.admin.Type(fmt.Sprintf("!map walk @%d to xy:%d,%d", r.players[i].Number(), 10+dice.IntN(20), home(i).Y))
	})
	for i := firstStroller; i < firstKeyer; i++ {
		every(time.Second, func(dice *rand.Rand) {
			_ = r.players[i].Walk(grid.Point{X: 14 + dice.IntN(12), Y: home(i).Y}).Wait(ctx)
		})
	}
	every(1500*time.Millisecond, func(dice *rand.Rand) {
		r.players[firstKeyer+dice.IntN(len(doors))].Type("!code " + doorCode)
	})
	anyone := func(lines ...string) func(*rand.Rand) {
		return func(dice *rand.Rand) { r.players[1+dice.IntN(regulars-1)].Type(lines[dice.IntN(len(lines))]) }
	}
	every(900*time.Millisecond, anyone("!roulette red 5", "!roulette 2 on 17", "!blackjack 10"))
	every(time.Second, anyone("!ticket", "!toss"))
	every(1300*time.Millisecond, anyone("!credits", "!credits top", "!credits history", "!map status", "!status", "!help",
		"!stand", "!hit", "!map wlak", "Good evening.", fmt.Sprintf("!credits give @%d 1", r.admin.Number())))
	// Each visitor is new to the town, so whatever is kept of those who left adds up.
	every(time.Second, func(*rand.Rand) {
		p := bcsim.NewPlayer(r.dialer, bcsim.PlayerConfig{Name: "Visitor", Account: accountName()})
		defer p.Close()
		p.Register()
		p.Wear(bcsim.Everyday()...)
		p.Join(rigRoom)
		p.Type("!credits")
		p.Pause(4 * time.Second)
		_ = p.Leave().Wait(ctx)
	})
	stop = func() { cancel(); running.Wait() }
	r.t.Cleanup(stop)
	return stop
}

// roomMap returns the map as the admin sees it.
func (r *rig) roomMap() *grid.Map {
	r.t.Helper()
	room, _ := r.admin.Room()
	m, err := grid.ParseMapData(room.MapData)
	r.must(err)
	return m
}

// openDoors counts the doors that are anything but locked.
func (r *rig) openDoors() (open int) {
	r.t.Helper()
	locked, err := grid.ParseSketch("L")
	r.must(err)
	m := r.roomMap()
	for _, at := range doors {
		if m.Cell(at) != locked.Cell(grid.Point{}) {
			open++
		}
	}
	return open
}

func (r *rig) untilLocked() {
	r.t.Helper()
	r.until("every door to be locked", func() bool { return r.openDoors() == 0 })
}

// serves checks that a room without load can do each kind of work.
func (r *rig) serves() {
	r.t.Helper()
	walker, to := r.players[firstWalker], grid.Point{X: 3, Y: home(firstWalker).Y}
	r.ask(walker, "!credits", "credits")
	r.ask(r.admin, fmt.Sprintf("!map teleport @%d to xy:1,%d", walker.Number(), to.Y), fmt.Sprintf("at 1,%d", to.Y))
	r.admin.Type(fmt.Sprintf("!map walk @%d to xy:%d,%d", walker.Number(), to.X, to.Y))
	r.until("a walk", func() bool { at, _ := walker.Position(); return at == to })
	r.untilLocked()
	r.players[firstKeyer].Type("!code " + doorCode)
	r.until("a door to open", func() bool { return r.openDoors() > 0 })
	r.untilLocked()
	r.play(r.admin)
}

// closeBooks stops the program and audits its log: it verifies, all that began
// has ended once, and credits are conserved. It returns the number of events of
// each type, and of each type with its status, reason or kind.
func (r *rig) closeBooks() map[string]int {
	r.t.Helper()
	r.stop()
	r.t.Log(strings.TrimSpace(r.cli("verify")))

	var ledger events.Ledger
	counts, play := map[string]int{}, newPlayBooks()
	for line := range strings.Lines(r.answer("events", "--json")) {
		var e struct {
			Type string
			Data json.RawMessage
		}
		r.must(json.Unmarshal([]byte(line), &e))
		var detail struct{ Status, Reason, Kind string }
		_ = json.Unmarshal(e.Data, &detail) // most types have none of these
		counts[e.Type]++
		for _, word := range []string{detail.Status, detail.Reason, detail.Kind} {
			if word != "" {
				counts[e.Type+" "+word]++
			}
		}
		if e.Type == (events.CreditsMoved{}).EventType() {
			var move events.CreditsMoved
			r.must(json.Unmarshal(e.Data, &move))
			ledger.Post(move.Entries)
			play.addMove(move)
		}
		if strings.HasPrefix(e.Type, "rule.") {
			r.must(play.addRuleEvent(e.Type, e.Data))
		}
	}
	for begun, ended := range map[string]string{"action.requested": "action.finished", "route.started": "route.stopped"} {
		if counts[begun] == 0 || counts[begun] != counts[ended] {
			r.t.Errorf("the log has %d of %s and %d of %s", counts[begun], begun, counts[ended], ended)
		}
	}
	if n := counts["wallet.moved grant"] - play.rebates - play.prizes; n != regulars {
		r.t.Errorf("the log has %d grants besides the rule's and the game's, want the %d that were confirmed", n, regulars)
	}
	r.checkPlay(play)
	var held int64
	for line := range strings.Lines(r.answer("balances", "--json")) {
		var row struct{ Available, Reserved int64 }
		r.must(json.Unmarshal([]byte(line), &row))
		held += row.Available
		if row.Available < 0 || row.Reserved != 0 {
			r.t.Errorf("a balance is negative or still reserved: %s", line)
		}
	}
	if held != -ledger.House {
		r.t.Errorf("members hold %d credits, and the house has paid out %d", held, -ledger.House)
	}
	return counts
}

// wantSome reports counts from [rig.closeBooks], none of which may be zero.
func (r *rig) wantSome(counts map[string]int, kinds ...string) {
	r.t.Helper()
	for _, kind := range kinds {
		r.t.Logf("%7d %s", counts[kind], kind)
		if counts[kind] == 0 {
			r.t.Errorf("the run never came to %s; it had %v", kind, counts)
		}
	}
}
