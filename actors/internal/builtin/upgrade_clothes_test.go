package builtin

import (
	"encoding/json"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors/internal/store"
	"github.com/veratown-bot/veratown/events"
)

func TestUpgradeKeepsShowersItemSetsAndClothesOwed(t *testing.T) {
	key, err := events.ParseKey(events.NewKeyText())
	if err != nil {
		t.Fatal(err)
	}
	seal := func(secret string) string {
		data, _ := json.Marshal(key.Seal([]byte(secret)))
		return string(data)
	}
	owed := `{"3":[{"id":7,"group":"Hat","item":` + seal(`{"op":"restore"}`) + `,"since":"2026-01-02T03:04:05Z","shelved":"replaced"}]}`
	showers := events.FeatureStream("plaza", "shower")
	states := map[string]json.RawMessage{
		events.FeatureStream("plaza", "locations"): []byte(`{"of":{"locations":{"stall":{"key":"stall","name":"stall","region":"xy:5,5"}}}}`),
		showers: []byte(`{"of":{"locations":["stall","gone"],"settings":{"seconds":4},"own_songs":true,
			"hinted":[2],"bathing":[3],"owed":` + owed + `,"last_id":7}}`),
		events.FeatureStream("plaza", "outfits"): []byte(`{"of":{"retired":{"old":5},"sets":{
			"locked":{"key":"locked","revision":1,"pieces":[{"group":"ItemNeck","asset":"LeatherCollar","lock":"PasswordPadlock"}]},
			"sign":{"key":"sign","revision":3,"pieces":[{"group":"ItemMisc","asset":"WoodenSign","sealed":` + seal(`{"text":{"Text":"Marmot"}}`) + `}]}}}}`),
	}
	schema, err := Schema(nil)
	if err == nil {
		err = schema.Upgrade(states)
	}
	if err != nil {
		t.Fatal(err)
	}

	kept := schema.NewState(showers)
	if err := json.Unmarshal(states[showers], kept); err != nil {
		t.Fatal(err)
	}
	data, _ := json.Marshal(kept)
	if got, want := gjson.GetBytes(data, "of.[hinted,bathing,owed,last_id]").Raw, `[[2],[3],`+owed+`,7]`; got != want {
		t.Errorf("the shower's state has %s, want %s", got, want)
	}

	rules := Rules(nil)
	rules.Key = key
	room := store.NewState(rules)
	if err := json.Unmarshal(states[store.Stream("plaza")], room); err != nil {
		t.Fatal(err)
	}
	file, err := room.Definitions.Export()
	if err != nil {
		t.Fatal(err)
	}
	for section, want := range map[string]string{
		"showers":         `[{"key":"gone","disabled":true},{"key":"stall"}]`,
		"shower_settings": `{"seconds":4}`,
		"shower_songs":    `{"songs":[]}`,
		"itemsets": `[{"key":"locked","pieces":[{"group":"ItemNeck","asset":"LeatherCollar","lock":"PasswordPadlock"}],"disabled":true},` +
			`{"key":"sign","pieces":[{"group":"ItemMisc","asset":"WoodenSign","text":{"Text":"Marmot"}}]}]`,
	} {
		if got := string(file[section]); got != want {
			t.Errorf("%s exports as %s, want %s", section, got, want)
		}
	}
	if diff, edits := room.Definitions.Plan(file, false); len(diff.Problems)+len(edits) > 0 {
		t.Errorf("the export differs from its own room: %+v", diff)
	}
	if diff, _ := store.NewState(rules).Definitions.Plan(file, false); len(diff.Problems) > 0 {
		t.Errorf("an empty room refuses the export: %+v", diff.Problems)
	}
	if _, revision := room.Definitions.Find("itemset", "sign"); revision != 3 {
		t.Errorf("the set is at revision %d, want 3", revision)
	}
}
