package games

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestADeltaMakesTheNewText(t *testing.T) {
	chunks := rapid.SliceOf(rapid.SampledFrom([]string{",", ",", "0", `"a":1`, "{", "猫", strings.Repeat("long", 20), strings.Repeat("other", 20)}))
	rapid.Check(t, func(t *rapid.T) {
		old, now := strings.Join(chunks.Draw(t, "old"), ""), "["+strings.Join(chunks.Draw(t, "now"), "")
		var logged delta
		if err := json.Unmarshal(encode(diff(old, now)), &logged); err != nil || logged.apply(old) != now || logged.len() != len(now) {
			t.Fatalf("the delta %v gives %q, %v", logged, logged.apply(old), err)
		}
	})
}

func TestADeltaIsAsSmallAsTheChange(t *testing.T) {
	var entries []string
	for n := range 5000 {
		entries = append(entries, fmt.Sprintf(`"%d":{"wins":0,"losses":0}`, 100000+n))
	}
	old := `{"round":1,"scores":{` + strings.Join(entries, ",") + `}}`
	for name, now := range map[string]string{
		"two far apart": strings.NewReplacer(`"round":1`, `"round":2`, `"104000":{"wins":0`, `"104000":{"wins":1`).Replace(old),
		"one removed":   strings.Replace(old, entries[17]+",", "", 1),
		"one inserted":  strings.Replace(old, entries[17], `"7":{"wins":3,"losses":0},`+entries[17], 1),
	} {
		if d := diff(old, now); len(encode(d)) > 250 || d.apply(old) != now {
			t.Errorf("%s: the delta is %.300s", name, encode(d))
		}
	}
}
