package games_test

import (
	"strings"
	"testing"
)

func TestMessagesKeepTheirOrderThroughErrorsThatAScriptCatches(t *testing.T) {
	tn := newTown(t)
	tn.add(command(`
		const loop = {};
		loop.loop = loop;
		g.say("1");
		try { g.in(5) } catch { g.say("2") }
		try { g.in(loop) } catch { g.say("3") }
		g.tell(2 ** 31 - 1, "Nobody reads this.");
		g.do` + "`say 4`" + `;
		try { g.say("x".repeat(5000)) } catch { g.say("5") }
		g.tell(member, "Done.");`))
	tn.Expect(2, "go", "Done.")
	if said := strings.Join(strings.Fields(tn.Said()), " "); said != "1 2 3 4 5" {
		t.Errorf("the room heard %q", said)
	}
}
