package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

const (
	// tallies and the three games that ship make ten.
	tallies = 7
	// scored is how many members have a score, and some credits, from the first tally.
	scored      = 3000
	scoreRounds = 60

	hangs = 3
	// hangGap keeps the answers during a hang under the packet limit.
	hangGap = 100 * time.Millisecond

	goalHang       = 200 * time.Millisecond
	goalEventBytes = 1000
)

// tallyManifest and tallyScript are a game whose key replaces KEY. So no two have the same code.
const (
	tallyManifest = `
key: KEY
name: Tally
version: 1.0.0
may: [credits grant]
inputs: [{key: members, type: number, default: 0}]
locations: [{key: gate, region: "xy:23,0"}]
`
	tallyScript = `
export default {
  member: { score: 0 },
  commands: {
    score: { run: (g, { member }) => g.tell(member, "Your score in KEY is " + ++g.of(member).score + ".") },
    hang: { run: () => new Array(4e9).includes(1) },
  },
  on: {
    start: (g) => g.after(0, "fill", g.inputs.members),
    enter: (g, { member }) => g.of(member).score++,
  },
  timers: {
    fill(g, left) {
      for (let n = left; n > Math.max(0, left - 100); n--) {
        g.of(1e6 + n).score = n;
        g.pay(1e6 + n, 1);
      }
      if (left > 100) g.after(0, "fill", left - 100);
    },
  },
};
`
)

// addGames installs ten games, and returns a command of each that gets one answer.
func (h *hall) addGames(program string) (commands []string) {
	for i := range tallies {
		key, dir, members := fmt.Sprint("tally", i), h.b.TempDir(), 0
		if i == 0 {
			members = scored
		}
		for name, text := range map[string]string{"game.yaml": tallyManifest, "game.js": tallyScript} {
			h.must(os.WriteFile(filepath.Join(dir, name), []byte(strings.ReplaceAll(text, "KEY", key)), 0o600))
		}
		h.operate(program, "game", "add", dir, "--yes", "--at", fmt.Sprint("0,", i), "--set", fmt.Sprint("members=", members))
		commands = append(commands, "!"+key+" score")
	}
	for _, key := range []string{"race", "levers", "cards"} {
		h.operate(program, "game", "add", key, "--yes")
	}
	h.until("every score", func() bool {
		var stored struct{ Members map[int]any }
		h.must(json.Unmarshal(h.operate(program, "game", "state", "tally0"), &stored))
		return len(stored.Members) == scored
	})
	return append(commands, "!race hat", "!levers look", "!cards leave")
}

// measureGames runs ten games in a full room, and sets their memory beside theirs.
func measureGames(b *testing.B, t *table, program string, theirs rival) {
	h := newOwnHall(b, program)
	commands := h.addGames(program)
	time.Sleep(rest)

	builtIn := func() time.Duration { return h.ask(1) }
	scripted := func() time.Duration { return h.askWith(commands[0], 1) }
	replies := inTurn(scoreRounds, replyGap, scripted, builtIn)
	t.judge("A script answers a command", "%.2f ms", millis(replies[0]), millis(replies[1]), "built-in", atMost(1.5))

	var ofBuiltIn, ofScript []time.Duration
	for i := range hangs {
		h.duringHang(fmt.Sprintf("!tally%d hang", 1+i), func() {
			ofScript = append(ofScript, scripted())
			ofBuiltIn = append(ofBuiltIn, builtIn())
		})
	}
	t.judge("Slowest reply while a game hangs", "%.0f ms", millis(slices.Max(append(ofBuiltIn, ofScript...))), millis(goalHang), "", atMost(1))

	for _, command := range commands { // the new child has yet to meet them
		time.Sleep(hangGap)
		h.askWith(command, 1)
	}
	pace(5*fastSyncs, fastSyncs, h)
	child := h.child()
	t.judge("Memory with ten games", "%.1f MB", (h.memory("Pss")+child.memory("Pss"))/1e6, theirs.resident/1e6, theirs.name, atMost(2.0/3))

	h.checkLogged(h.moves)
	largest := h.checkCalls(scoreRounds + len(ofScript) + tallies)
	t.judge(fmt.Sprintf("Event for one score of %d", scored), "%.0f bytes", float64(largest), goalEventBytes, "", atMost(1))
}

// duringHang gives a command that hangs, and keeps calling ask until that is refused. The
// last call follows the refusal at once, and so has to wait for a new child.
func (h *hall) duringHang(command string, ask func()) {
	all, hung := h.guests, h.child().pid
	h.guests = all[1:]
	defer func() { h.guests = all }()
	for len(all[0].whispers) > 0 {
		<-all[0].whispers
	}
	h.must(send(all[0].conn, "ChatRoomChat", whisper(h.bot, command)))
	for refused := false; !refused; ask() {
		select {
		case <-all[0].whispers:
			refused = true
		case <-time.After(3 * hangGap):
		case <-h.ctx.Done():
			h.b.Fatal("the hang never ended")
		}
	}
	if h.child().pid == hung {
		h.b.Fatal("the hang did not end the child")
	}
}

// checkCalls fails unless just that many calls have changed a score, and only the hangs have failed.
// It returns the size of the largest such event, as "veratown events --json" prints it.
func (r *rig) checkCalls(want int) (largest int) {
	changed, failed := 0, 0
	for e, err := range r.log.Read(r.ctx, 1) {
		r.must(err)
		var call struct {
			Call  string
			Patch json.RawMessage
		}
		switch {
		case e.Type == "game.failed":
			failed++
		case e.Type == "game.called" && json.Unmarshal(e.Data, &call) == nil && call.Call == "commands.score" && call.Patch != nil:
			whole, err := json.Marshal(e)
			r.must(err)
			changed, largest = changed+1, max(largest, len(whole))
		}
	}
	if changed != want || failed != hangs {
		r.b.Fatalf("%d calls changed a score and %d failed, want %d and %d", changed, failed, want, hangs)
	}
	return largest
}

// child returns the one process that p has started.
func (p process) child() process {
	paths, err := filepath.Glob("/proc/[0-9]*/status")
	p.must(err)
	for _, path := range paths {
		status, _ := os.ReadFile(path) // it may have ended since
		if strings.Contains(string(status), fmt.Sprintf("\nPPid:\t%d\n", p.pid)) {
			pid, err := strconv.Atoi(filepath.Base(filepath.Dir(path)))
			p.must(err)
			return process{p.rig, pid}
		}
	}
	p.b.Fatal("the bot has no child")
	return process{}
}

// memory returns the resident bytes now: all as "Rss", or as "Pss" with each page divided among those who share it.
func (p process) memory(measure string) float64 {
	return float64(p.numberAfter(fmt.Sprintf("/proc/%d/smaps_rollup", p.pid), measure+":") << 10)
}
