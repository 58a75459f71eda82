//go:build unix

package systemtest

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/events"
)

// The ticket rule and the stall game both charge, wait and then pay, so a fault can fall between any two.
const (
	ticketRule = `!rule add ticket on:"command ticket" again:queue do:"credits charge {member} 3" do:"var add tickets {member} 1"` +
		` do:"wait 2s" do:"credits grant {member} 1" do:"tell {member} Ticket {tickets} is used."`

	stallScript = `
export default {
  state: { till: 0, tosses: 0, prizes: 0 },
  commands: {
    toss: {
      run(g, { member }) {
        if (!g.charge(member, 3)) return;
        g.state.till += 3;
        g.after(2, "prize", member.number, "prize" + ++g.state.tosses);
      },
    },
  },
  timers: {
    prize(g, member) {
      g.pay(member, 2);
      g.state.till -= 2;
      g.state.prizes++;
      g.tell(member, "Here is your prize.");
    },
  },
};
`
)

// addPlay gives the room the ticket rule and the stall game.
func (r *rig) addPlay() {
	r.t.Helper()
	r.ask(r.admin, "!var define tickets", "tickets")
	r.ask(r.admin, ticketRule, "ticket")
	r.addGame("stall", stallScript)
}

func (r *rig) addGame(key, script string) {
	r.t.Helper()
	dir, manifest := r.t.TempDir(), fmt.Sprintf("{key: %s, name: %[1]s, version: 1.0.0, may: [credits charge]}", key)
	for name, text := range map[string]string{"game.yaml": manifest, "game.js": script} {
		r.must(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	r.cli("game", "add", dir, "--yes")
}

// play has p go through the rule and the game, and waits for the runs that others began.
func (r *rig) play(p *bcsim.Player) {
	r.t.Helper()
	r.ask(p, "!ticket", "is used")
	r.ask(p, "!toss", "your prize")
	r.until("the rule's runs to end", func() bool { return !strings.Contains(r.answer("do", "rule runs ticket", "--json"), `"running"`) })
}

// playBooks are what the log says of the ticket rule and the stall game.
type playBooks struct {
	begun         map[string]int // how often each step of each run has begun
	running       map[int]bool   // the runs that have not ended
	sold, rebates int            // the rule's charges that became final, and its payments
	prizes        int            // the game's payments
	till          int64          // what the house has gained from the game
}

func newPlayBooks() *playBooks {
	return &playBooks{begun: map[string]int{}, running: map[int]bool{}}
}

func (b *playBooks) addRuleEvent(kind string, data json.RawMessage) error {
	var e struct {
		Run  int
		Step string
	}
	switch err := json.Unmarshal(data, &e); {
	case err != nil:
		return err
	case kind == "rule.stepped":
		b.begun[fmt.Sprintf("step %s of run %d", e.Step, e.Run)]++
		b.running[e.Run] = true
	case kind == "rule.ended":
		delete(b.running, e.Run)
	}
	return nil
}

func (b *playBooks) addMove(move events.CreditsMoved) {
	switch {
	case move.Memo == "game stall":
		if move.Kind == events.Grant {
			b.prizes++
		}
		for _, entry := range move.Entries {
			if entry.Member == 0 {
				b.till += entry.Amount
			}
		}
	case strings.HasPrefix(move.Memo, "rule ticket") && move.Kind == events.Settle:
		b.sold++
	case strings.HasPrefix(move.Memo, "rule ticket") && move.Kind == events.Grant:
		b.rebates++
	}
}

// checkPlay wants every run ended and no step begun twice, and the game's own books equal to the wallet's.
func (r *rig) checkPlay(b *playBooks) {
	r.t.Helper()
	for step, n := range b.begun {
		if n > 1 {
			r.t.Errorf("%s began %d times", step, n)
		}
	}
	if len(b.running) > 0 {
		r.t.Errorf("these runs never ended: %v", b.running)
	}
	if b.rebates == 0 || b.rebates > b.sold {
		r.t.Errorf("the rule paid %d times for %d tickets", b.rebates, b.sold)
	}
	var game struct {
		State struct{ Till, Tosses, Prizes int64 }
	}
	r.must(json.Unmarshal([]byte(r.answer("game", "state", "stall")), &game))
	if s := game.State; s.Till != b.till || s.Prizes != s.Tosses {
		r.t.Errorf("the game's state is %+v, and the wallet has taken %d for it", s, b.till)
	}
	r.t.Logf("the rule sold %d tickets and paid on %d; the game had %d tosses", b.sold, b.rebates, game.State.Tosses)
}
