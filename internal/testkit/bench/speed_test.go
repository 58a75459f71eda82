package bench

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/sqlitelog"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/sqlitefile"
	"github.com/veratown-bot/veratown/internal/testkit/logtest"
)

const (
	replyRounds = 120
	// replyGap keeps a bot that sends only 5 packets a second from queueing.
	replyGap = 210 * time.Millisecond
	bursts   = 3

	// Syncs come in stints, so that bots take turns and share the machine's moods.
	stints, stintTime = 3, 4 * time.Second
	fastSyncs         = 190 // a second
	// walkingSyncs is the rate of a full room in which everybody walks.
	walkingSyncs = 2 * fullRoom
	// warmSyncs come before any that are timed. They let a compiler do its work, and fill every cache and ring.
	warmSyncs = 5000
)

// costs are the figures that are compared between bots.
type costs struct {
	burst              time.Duration
	fastSync, slowSync time.Duration // processor time for one
	resident           float64       // bytes, at the peak
}

// A rival is the bot that ours is set beside.
type rival struct {
	costs
	name string
}

// These are ropeybot's figures in docs/developers/performance.md, with dressed and with bare members.
// They stand in unless VERATOWN_BENCH_OTHER names a bot to measure in the same run.
var (
	ropeybot     = costs{burst: 3009 * time.Millisecond, fastSync: 1428 * time.Microsecond, resident: 138.0e6}
	ropeybotBare = costs{fastSync: 588 * time.Microsecond, slowSync: 805 * time.Microsecond, resident: 130.0e6}
)

// BenchmarkSpeed prints the headline figures, each beside its baseline and goal.
func BenchmarkSpeed(b *testing.B) {
	needProc(b)
	b.Setenv("GOGC", "") // the program must choose its own
	program, t := buildProgram(b), new(table)
	dressed, bare := rival{ropeybot, "ropeybot, recorded"}, rival{ropeybotBare, "ropeybot, recorded"}
	b.Run("bare", func(b *testing.B) { compareBare(b, t, program, bare) })
	b.Run("room", func(b *testing.B) { compareDressed(b, t, program, &dressed) })
	b.Run("order", func(b *testing.B) { measureOrder(b, t) })
	b.Run("walker", func(b *testing.B) {
		r := newRowRig(b, 1)
		r.handOver(program)
		w := r.walkEast()
		t.judge("One walker, per step", "%.1f ms", millis(w.last().Sub(w.ordered))/float64(w.steps()),
			millis(reportDelay), "client", atMost(1.02))
	})
	b.Run("walkers", func(b *testing.B) { walkFullRoom(b, t, program) })
	b.Run("outfit", func(b *testing.B) { timeOutfit(b, t, program) })
	b.Run("rules", func(b *testing.B) { compareRules(b, t, program) })
	b.Run("games", func(b *testing.B) { measureGames(b, t, program, dressed) })
	b.Run("plan", func(b *testing.B) { timePlans(b, t) })
	t.print(os.Stdout)
}

// newBots starts the program and then the other bot, if there is one, each in a full room.
func newBots(b *testing.B, program string, bare bool) (*rig, []*hall) {
	ctx, cancel := context.WithTimeout(b.Context(), patience)
	b.Cleanup(cancel)
	r := &rig{b: b, ctx: ctx, dir: b.TempDir(), bare: bare}
	r.useServer()
	bots := []*hall{r.newHall(r.veratown(program))}
	if other := os.Getenv("VERATOWN_BENCH_OTHER"); other != "" {
		bots = append(bots, r.newHall(func(_, _ string) []string { return []string{other} }))
	}
	time.Sleep(rest)
	return r, bots
}

func (r *rival) measured(c costs) { *r = rival{c, "other bot"} }

func compareBare(b *testing.B, t *table, program string, theirs rival) {
	r, bots := newBots(b, program, true)
	pace(warmSyncs, fastSyncs, bots...)
	fast, slow := syncCosts(fastSyncs, bots...), syncCosts(walkingSyncs, bots...)
	if len(bots) > 1 {
		theirs.measured(costs{fastSync: fast[1], slowSync: slow[1], resident: bots[1].peakResident()})
	}
	t.judge("CPU per sync, bare, 190 a second", "%.0f µs", micros(fast[0]), micros(theirs.fastSync), theirs.name, atMost(0.5))
	t.judge("CPU per sync, bare, 38 a second", "%.0f µs", micros(slow[0]), micros(theirs.slowSync), theirs.name, atMost(0.5))
	t.judge("Memory, bare", "%.1f MB", bots[0].peakResident()/1e6, theirs.resident/1e6, theirs.name, atMost(0.4))
	r.checkLogged(bots[0].moves)
}

// compareDressed replaces theirs, if it measures another bot.
func compareDressed(b *testing.B, t *table, program string, theirs *rival) {
	r, bots := newBots(b, program, false)
	self, err := os.Executable()
	r.must(err)
	echo := r.newHall(func(_, _ string) []string { return []string{self, echoArg} })
	time.Sleep(rest)

	replies := inTurn(replyRounds, replyGap, newAppender(b),
		func() time.Duration { return echo.ask(1) }, func() time.Duration { return bots[0].ask(1) })
	burst := make([]time.Duration, len(bots))
	for i, h := range bots {
		var lasts []time.Duration
		for range bursts {
			time.Sleep(rest)
			lasts = append(lasts, h.ask(fullRoom))
		}
		burst[i] = median(lasts)
	}
	pace(warmSyncs, fastSyncs, bots...)
	fast := syncCosts(fastSyncs, bots...)
	if len(bots) > 1 {
		theirs.measured(costs{burst: burst[1], fastSync: fast[1], resident: bots[1].peakResident()})
	}
	t.judge("CPU per sync, dressed, 190 a second", "%.0f µs", micros(fast[0]), micros(theirs.fastSync), theirs.name, atMost(0.5))
	t.judge("Memory, dressed", "%.1f MB", bots[0].peakResident()/1e6, theirs.resident/1e6, theirs.name, atMost(0.4))
	t.judge("Command to reply", "%.2f ms", millis(replies[2]), millis(replies[0]+replies[1]), "echo+append", atMost(1.25))
	t.judge("19 commands at once", "%.0f ms", millis(burst[0]), millis(theirs.burst), theirs.name, atMost(1/2.3))
	r.checkLogged(bots[0].moves)
}

// syncCosts has the halls take turns at that rate, and returns each bot's processor time for one
// sync. Its clock also runs between its turns and after the last, so that work which it puts off counts.
func syncCosts(perSecond int, halls ...*hall) []time.Duration {
	syncs, each := perSecond*int(stintTime/time.Second), make([]time.Duration, len(halls))
	for i, h := range halls {
		each[i] = h.cpu()
	}
	for range stints {
		for _, h := range halls {
			pace(syncs, perSecond, h)
		}
	}
	time.Sleep(settle)
	for i, h := range halls {
		each[i] = (h.cpu() - each[i]) / time.Duration(stints*syncs)
	}
	return each
}

// inTurn runs the tasks one after another, a round in every gap, and returns each
// one's median. So each starts as cold as it does in a quiet room.
func inTurn(rounds int, gap time.Duration, tasks ...func() time.Duration) (medians []time.Duration) {
	times := make([][]time.Duration, len(tasks))
	for range rounds {
		for i, task := range tasks {
			time.Sleep(gap / time.Duration(len(tasks)))
			times[i] = append(times[i], task())
		}
	}
	for _, ds := range times {
		medians = append(medians, median(ds))
	}
	return medians
}

// newAppender returns a task that times the durable append of one small event.
func newAppender(b *testing.B) func() time.Duration {
	r := &rig{b: b}
	log, err := sqlitelog.Open(b.Context(), b.TempDir())
	r.must(err)
	b.Cleanup(func() { r.must(log.Close()) })
	w := new(logtest.Writer)
	return func() time.Duration {
		commit := w.Commit(b, logtest.Entry{Stream: coreevent.TownStream, Data: coreevent.MemberJoined{Member: 1}})
		start := time.Now()
		r.must(log.Append(b.Context(), commit))
		return time.Since(start)
	}
}

// checkLogged fails unless the program's log holds that many positions of guests.
func (r *rig) checkLogged(moves int) {
	log, err := sqlitelog.OpenReader(r.ctx, r.dir)
	r.must(err)
	r.b.Cleanup(func() { r.must(log.Close()) })
	r.log = log
	r.readFrom(1, func(_ events.Event, d events.Data) bool {
		if moved, ok := d.(coreevent.MemberMoved); ok && moved.At != nil {
			moves--
		}
		return moves > 0
	})()
}

// walkFullRoom walks everybody across the map at once, while the ordinary members
// keep asking for the status.
func walkFullRoom(b *testing.B, t *table, program string) {
	r := newRowRig(b, fullRoom)
	base := r.handOver(program)
	time.Sleep(rest)
	sent, logBefore, allBefore := r.packets.Load(), r.stored("events.db"), r.stored("*.db")
	stopAsking := r.keepAsking(r.players[1:])
	w := r.walkEast()
	packets, steps := float64(r.packets.Load()-sent), float64(w.steps())
	answers := stopAsking()
	time.Sleep(settle)
	if n := r.scrape(base)["veratown_reconnects_total"]; n > 0 {
		b.Fatalf("the bot was disconnected %v times", n)
	}

	steady := w.rate(w.steady())
	t.judge("19 walkers, while all walk", "%.2f steps/s", steady, packetRate, "limit", atLeast(0.95))
	t.judge("19 walkers, first order to last step", "%.2f steps/s", w.rate(w.ordered, w.last()), packetRate, "limit", atLeast(0.95))
	t.add("Replies among those packets", fmt.Sprintf("%.0f of %.0f", packets-steps, packets), fmt.Sprint(len(answers), " are answers"))
	t.add("Log per step", fmt.Sprintf("%.0f bytes", (r.stored("events.db")-logBefore)/steps), fmt.Sprintf("%.0f with projections", (r.stored("*.db")-allBefore)/steps))
}

// stored returns the size of the databases that match, as it will be once their
// write-ahead files are merged.
func (r *rig) stored(pattern string) (total float64) {
	paths, err := filepath.Glob(filepath.Join(r.dir, pattern))
	r.must(err)
	for _, path := range paths {
		db, err := sqlitefile.OpenReader(path)
		r.must(err)
		var size float64
		r.must(db.QueryRowContext(r.ctx, `SELECT page_count * page_size FROM pragma_page_count, pragma_page_size`).Scan(&size))
		r.must(db.Close())
		total += size
	}
	return total
}

// timePlans plans from corner to corner on maps that make the search visit every
// tile that it can, and reports the slowest.
func timePlans(b *testing.B, t *table) {
	r := &rig{b: b}
	tasks, allocations := []func() time.Duration{newAppender(b)}, 0.0
	for _, wall := range []func(x, y int) bool{
		func(_, _ int) bool { return false },                                    // open floor
		func(x, y int) bool { return x%2 == 1 && y%2 == 1 },                     // pillars
		func(x, y int) bool { return y%2 == 1 && x != (1-y/2%2)*(grid.Size-1) }, // one winding corridor
	} {
		var sketch strings.Builder
		for y := range grid.Size {
			row := []byte(strings.Repeat(".", grid.Size) + "\n")
			for x := range grid.Size {
				if wall(x, y) {
					row[x] = '#'
				}
			}
			sketch.Write(row)
		}
		m, err := grid.ParseSketch(sketch.String())
		r.must(err)
		terrain, goal := grid.Terrain{Map: m}, grid.RegionOf(grid.Point{Y: grid.Size - 1})
		for _, corner := range []grid.Point{{X: grid.Size - 2, Y: grid.Size - 1}, {X: grid.Size - 1, Y: grid.Size - 1}} {
			if terrain.Passable(corner) {
				goal = grid.RegionOf(corner)
			}
		}
		plan := func() time.Duration {
			start := time.Now()
			route, err := terrain.Plan(grid.Point{}, goal)
			took := time.Since(start)
			runtime.KeepAlive(route)
			if err != nil {
				b.Fatal(err)
			}
			return took
		}
		tasks, allocations = append(tasks, plan), max(allocations, testing.AllocsPerRun(20, func() { plan() }))
	}
	times := inTurn(100, 40*time.Millisecond, tasks...)
	t.judge("Worst-case plan", "%.0f µs", micros(slices.Max(times[1:])), micros(times[0]), "append", atMost(0.25))
	t.judge("Its allocations", "%.0f", allocations, 2, "", atMost(1))
}
