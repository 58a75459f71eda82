package api

import (
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/events/memlog"
)

func TestAReadOnlyTokenSeesNoPrivateCommandOfAGame(t *testing.T) {
	log := memlog.New()
	tn := actortest.New(t, actortest.Options{Log: log})
	tn.Enter(2)
	game := world.Game{Key: "night", Name: "Night", Version: "1.0.0", May: []string{"credits grant"}, Files: map[string]string{"game.js": `export default {
		commands: { peek: { private: true, run(g, { member }) {
			g.state.seen = "A" + "wolf";
			console.log(g.state.seen);
			g.pay(member, 7);
			g.tell(member, g.state.seen);
		} } },
	}`}}
	_, err := tn.Actors().Do(t.Context(), actors.Request{Room: actortest.Room, Command: "game add", Wait: time.Minute, Args: map[string]any{"game": game}})
	must(t, err)
	from := len(tn.Events())
	tn.Expect(2, "peek", "Awolf")
	tn.Expect(2, "peek twice", "Usage")

	c := newClient(t, Config{Town: tn.Actors(), Log: log})
	full := c.get(prefix+"/events?limit=1000").Raw + c.get(prefix+"/journal?limit=1000").Raw + c.get(prefix+"/activity").Raw
	seen := strings.Join(append(readAll(c, tn, from), streamed(c, tn)...), "\n")
	for _, secret := range []string{`"by":"sealed"`, `"command":"night peek"`, `"title":"night peek"`, "commands.peek"} {
		if !strings.Contains(full, secret) || strings.Contains(seen, secret) {
			t.Errorf("%s is not for a full token alone", secret)
		}
	}
	if strings.Contains(full+seen, "Awolf") {
		t.Error("the game's state or its message can be read")
	}
	if !strings.Contains(seen, `"memo":"game night"`) {
		t.Error("the payment is left out, so the balances don't add up")
	}
}
