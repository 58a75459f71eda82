package games_test

import (
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/world"
)

type town struct {
	*actortest.Town
	t *testing.T
}

// newTown has the admin 1 and the guests 2 and 3.
func newTown(t *testing.T) town {
	tn := town{actortest.New(t, actortest.Options{}), t}
	tn.Join(1, 0, 0)
	tn.Join(2, 1, 0)
	tn.Join(3, 2, 0)
	return tn
}

func (tn town) do(command string, args map[string]any) (actors.Result, error) {
	return tn.Actors().Do(tn.t.Context(), actors.Request{Room: actortest.Room, Command: command, Args: args, Wait: time.Minute})
}

func gameOf(source string, may ...string) world.Game {
	return world.Game{Key: "toy", Name: "Toy", Version: "1.0.0", May: may, Files: map[string]string{"game.js": source}}
}

func (tn town) add(g world.Game) {
	tn.t.Helper()
	if _, err := tn.do("game add", map[string]any{"game": g}); err != nil {
		tn.t.Fatal(err)
	}
}

func TestACallsStateTimersAndCreditsOutlastACrash(t *testing.T) {
	tn := newTown(t)
	tn.add(gameOf(`export default {
		state: { tickets: 0 },
		member: { mine: 0 },
		commands: {
			buy: {
				args: ["count:number?"],
				run(g, { member, count = 1 }) {
					if (!g.charge(member, 2 * count)) return g.tell(member, "Too dear.");
					g.state.tickets += count;
					g.of(member).mine += count;
					g.tell(member, "You have " + g.of(member).mine + " of " + g.state.tickets + ", and " + member.credits + " credits.");
					g.after(60, "draw", { winner: member.number });
				},
			},
			oops: { run(g) { g.state.tickets = 99; g.say("never");
				null.x; } },
		},
		timers: { draw(g, { winner }) { g.pay(winner, 2 * g.state.tickets); g.tell(winner, "You win."); } },
	}`, "credits charge"))
	tn.Expect(2, "buy", "Too dear.")
	tn.Expect(1, "credits grant @2 10", "Granted")
	tn.Expect(2, "buy 2", "You have 2 of 2, and 6 credits.")
	tn.Expect(2, "oops", "changed nothing")
	tn.Expect(1, "game show toy", "game.js:16")
	tn.Crash()
	tn.Start()
	tn.Expect(2, "buy", "You have 3 of 3, and 4 credits.")
	tn.Crash()
	tn.Start()
	tn.Wait(time.Minute)
	tn.Hears(2, "You win.")
	tn.Expect(2, "credits", "10")
}
