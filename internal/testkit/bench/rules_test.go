package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// zones is how many locations tile the map, at 4 by 8 tiles each.
const zones = 50

// zoneRules are the ten rules of one zone, whose key replaces ZONE. Every score stays 0, so
// a walker has rules judged and timed all along, and starts no run.
var zoneRules = []string{
	`on: enter ZONE, if: ["score>0"]`,
	`on: leave ZONE, if: ["score>0"]`,
	`on: stay ZONE 1m, if: ["score>0"]`,
	`while: ["in:ZONE", "score>0"]`,
	`on: chat hello ZONE`,
	`on: emote search ZONE`,
	`on: activity, if: ["in:ZONE"]`,
	`on: var score, if: ["in:ZONE"]`,
	`on: every 1h, if: ["occupied:ZONE"]`,
	`on: command ZONE`,
}

// zonedWorld returns a world file with the zones, and these rules for each.
func zonedWorld(rules []string) string {
	var locations, all []string
	for i := range zones {
		key, x, y := fmt.Sprint("zone", i), i%10*4, i/10*8
		locations = append(locations, fmt.Sprintf(`{key: %s, region: "rect:%d,%d,%d,%d"}`, key, x, y, x+3, y+7))
		for j, rule := range rules {
			step := "tell {member} You are not being moved."
			if strings.Contains(rule, "every") {
				step = "say The clock strikes."
			}
			all = append(all, fmt.Sprintf(`{key: %s-%d, %s, do: [%q]}`, key, j, strings.ReplaceAll(rule, "ZONE", key), step))
		}
	}
	return fmt.Sprintf("variables: [{key: score, per: member}]\nlocations: [%s]\nrules: [%s]\n", strings.Join(locations, ",\n  "), strings.Join(all, ",\n  "))
}

// newZonedHall runs the program, and applies a [zonedWorld].
func newZonedHall(b *testing.B, program string, rules []string) *hall {
	h, path := newOwnHall(b, program), filepath.Join(b.TempDir(), "world.yaml")
	h.must(os.WriteFile(path, []byte(zonedWorld(rules)), 0o600))
	h.operate(program, "world", "apply", path)
	return h
}

// compareRules sets a room with 500 rules beside the same room with none.
func compareRules(b *testing.B, t *table, program string) {
	plain, ruled := newZonedHall(b, program, nil), newZonedHall(b, program, zoneRules)
	time.Sleep(rest)

	replies := inTurn(scoreRounds, replyGap,
		func() time.Duration { return ruled.askWith("!zone0", 1) }, func() time.Duration { return ruled.ask(1) })
	t.judge("A rule answers a command", "%.2f ms", millis(replies[0]), millis(replies[1]), "built-in", atMost(1.2))

	each := syncCosts(fastSyncs, ruled, plain)
	t.judge(fmt.Sprintf("CPU per sync with %d rules", zones*len(zoneRules)), "%.0f µs", micros(each[0]), micros(each[1]), "no rules", atMost(1.25))
	ruled.checkLogged(ruled.moves)
	plain.checkLogged(plain.moves)
	ruled.checkAnswered(scoreRounds)
}

// checkAnswered fails unless just that many runs have ended well. A refusal would have been timed as an answer too.
func (r *rig) checkAnswered(want int) {
	done := 0
	for e, err := range r.log.Read(r.ctx, 1) {
		r.must(err)
		if e.Type == "rule.ended" && !strings.Contains(string(e.Data), `"reason"`) {
			done++
		}
	}
	if done != want {
		r.b.Fatalf("%d runs ended well, want %d", done, want)
	}
}
