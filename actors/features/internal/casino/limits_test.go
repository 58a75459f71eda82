package casino_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
)

func TestLimitsAreDefinitions(t *testing.T) {
	tn := newTable(t)
	do := func(command string, args map[string]any) (actors.Result, error) {
		return tn.Actors().Do(t.Context(), actors.Request{Room: actortest.Room, Command: command, Args: args, Wait: time.Minute})
	}
	apply := func(tables string) error {
		_, err := do("world apply", map[string]any{"world": json.RawMessage(`{"casino": ` + tables + `}`)})
		return err
	}
	tn.Expect(1, "casino set max:50", "Set roulette: stakes from 1 to 50,", "Set blackjack: stakes from 1 to 50,")
	tn.Expect(1, "undo")
	tn.Expect(2, "casino", "Roulette: stakes from 1 to 500,", "Blackjack: stakes from 1 to 500,")

	if err := apply(`[{"key": "blackjack", "min": 5, "turn": "20s"}]`); err != nil {
		t.Fatal(err)
	}
	tn.Crash()
	tn.Start()
	const want = `{"tables":[{"key":"roulette","min":1,"max":500,"betting":"30s"},{"key":"blackjack","min":5,"max":500,"betting":"15s","turn":"20s"}]}`
	if got, err := do("casino", nil); err != nil || string(got.Value) != want {
		t.Errorf("got %s, %v", got.Value, err)
	}
	for tables, why := range map[string]string{
		`[{"key": "poker"}]`:                     "is no game",
		`[{"key": "roulette", "min": -1}]`:       "above 0",
		`[{"key": "roulette", "min": 501}]`:      "above the most",
		`[{"key": "roulette", "betting": "1h"}]`: "from 5s to 5m",
	} {
		if err := apply(tables); err == nil || !strings.Contains(err.Error(), why) {
			t.Errorf("%s: got %v, want %q", tables, err, why)
		}
	}
	if err := apply(`[]`); err != nil {
		t.Fatal(err)
	}
	tn.Expect(2, "blackjack", "stakes from 1 to 500, 15 s to bet, 45 s a move")
}
