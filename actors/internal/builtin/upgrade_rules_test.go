package builtin

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/veratown-bot/veratown/actors/internal/store"
	"github.com/veratown-bot/veratown/events"
)

func TestAnOldBaseKeepsRulesCooldownsAndCasinoLimits(t *testing.T) {
	const rule = `{"key":"hello","location":"hall","whisper":"Hi","grant":"gold","if":["not admin"],"cooldown":"1d12h","disabled":true}`
	rules, casino := events.FeatureStream("plaza", "rules"), events.FeatureStream("plaza", "casino")
	states := map[string]json.RawMessage{
		rules:  []byte(`{"of":{"rules":{"hello":` + rule + `},"cooling":[{"rule":"hello","member":2,"at":"2026-01-01T12:00:00Z"}]}}`),
		casino: []byte(`{"of":{"limits":{"blackjack":{"min":5,"max":1000,"betting":60,"turn":20},"roulette":{"min":2,"max":9,"betting":30}},"rounds":7}}`),
	}
	schema, err := Schema(nil)
	if err != nil {
		t.Fatal(err)
	}
	if err := schema.Upgrade(states); err != nil {
		t.Fatal(err)
	}
	for stream, want := range map[string]string{
		rules:  `{"cooldowns":{"hello":{"length":"1d12h","began":{"2":"2026-01-01T12:00:00Z"}}}}`,
		casino: `{"rounds":7}`,
	} {
		state := schema.NewState(stream)
		if err := json.Unmarshal(states[stream], state); err != nil {
			t.Fatal(err)
		}
		if got, err := json.Marshal(state); err != nil || !strings.Contains(string(got), want) {
			t.Errorf("%s is %s, %v; want %s", stream, got, err, want)
		}
	}

	world := store.NewState(Rules(nil))
	if err := json.Unmarshal(states[store.Stream("plaza")], world); err != nil {
		t.Fatal(err)
	}
	file, err := world.Definitions.Export()
	if err != nil {
		t.Fatal(err)
	}
	for section, want := range map[string]string{
		"rules":  "[" + rule + "]",
		"casino": `[{"key":"blackjack","min":5,"max":1000,"betting":"1m","turn":"20s"},{"key":"roulette","min":2,"max":9,"betting":"30s"}]`,
	} {
		if got := string(file[section]); got != want {
			t.Errorf("%s exports as %s, want %s", section, got, want)
		}
	}
}

func TestARuleThatCannotWorkExportsAsDisabled(t *testing.T) {
	states := map[string]json.RawMessage{
		events.FeatureStream("plaza", "locations"): []byte(`{"of":{"locations":{"hall":{"key":"hall","name":"Hall","region":"xy:5,5"}}}}`),
		events.FeatureStream("plaza", "rules"): []byte(`{"of":{"rules":{
			"a":{"key":"a","location":"gone","whisper":"Hi"},
			"b":{"key":"b","location":"hall","itemset":"gone"},
			"c":{"key":"c","location":"hall","whisper":"Hi","if":["pose:Kneeel"]},
			"d":{"key":"d","location":"hall","whisper":"Hi","if":["group:gone"]}}}}`),
	}
	if err := upgrade(states); err != nil {
		t.Fatal(err)
	}
	world := store.NewState(Rules(nil))
	if err := json.Unmarshal(states[store.Stream("plaza")], world); err != nil {
		t.Fatal(err)
	}
	file, err := world.Definitions.Export()
	if err != nil {
		t.Fatal(err)
	}
	if got := string(file["rules"]); strings.Count(got, `"disabled":true`) != 2 || !strings.Contains(got, `"itemset":"gone"}`) || !strings.HasSuffix(got, `["group:gone"]}]`) {
		t.Errorf("want a and c disabled, since the others work without what they miss: %s", got)
	}
	for name, room := range map[string]*store.State{"its own": world, "an empty": store.NewState(Rules(nil))} {
		if diff, _ := room.Definitions.Plan(file, false); diff.Problems != nil {
			t.Errorf("the export does not apply to %s room: %v", name, diff.Problems)
		}
	}
}
