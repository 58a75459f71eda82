package worldfile

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/world"
)

const kiosk = `games:
  - key: kiosk
    version: 1.10
    at: 5,5
    may: [credits charge]
    inputs:
      - {key: price, type: number, default: 5}
      - {key: rest, type: time, default: 90}
    set: {price: 007}
    locations: [{key: till, region: "xy:1,1"}]
    map:
      legend: {"1": "floor:Tatami"}
      rows: [" 1#", "1 1"]
    texts:
      en: {sold: "Sold to {name}. "}
    rules:
      - key: buy
        on: enter till
        if: credits>={price}
        cooldown: "{rest}"
        do:
          - credits charge {member} {price}
          - tell {member} Price: {price}
`

func TestAGameIsReadAndWrittenWhole(t *testing.T) {
	tn := newTown(t, 0)
	tn.apply(kiosk)
	tn.Expect(1, "rule show kiosk.buy", "credits>=7", "cooldown 1m30s", "tell {member} Price: 7")
	tn.roundTrip(`version: "1.10"`, "locations: []", "cooldown: \"{rest}\"")
	validate := tn.validator()
	for _, text := range []string{kiosk, tn.export()} {
		tn.must(validate(text))
	}
	if validate(strings.Replace(kiosk, "on: enter", "on: entr", 1)) == nil {
		t.Error("the schema takes a game's rule with no such trigger")
	}

	file, err := tn.read(strings.Replace(kiosk, "credits charge {member}", "credits grant {member}", 1))
	tn.must(err)
	worlds, err := actors.ReadWorlds(t.Context(), nil, actors.Config{})
	tn.must(err)
	for _, p := range worlds.Plan(actortest.Room, file.Sections, false).Problems {
		file.Problemf(p.Path, "%s", p.Text)
	}
	if err := file.Err(); err == nil || !strings.Contains(err.Error(), "22: game kiosk: rule kiosk.buy: Step do.1: The game may not use credits grant") {
		t.Errorf("got %v", err)
	}
}

func TestAGamesCodeComesBackExactly(t *testing.T) {
	g := world.Game{Key: "toy", Version: "1", Disabled: true, Files: map[string]string{
		"game.js":    "// Rolls a die 🎲. \nexport default {\n\n\tstate: { a: \"#1: <b>\" },\n  \n};\n",
		"lib/a b.js": "\n  indented\n---\nno last break", "b.js": "\ttab\n\n\n", "c.js": "a\n  ", "d.js": "", "e.js": "\n",
		"crlf.js": "a\r\nb\r\n", "odd.js": "\ufeffa\u00a0b\u2028c\u0085\x1b\n",
	}, Rules: []json.RawMessage{[]byte(`{"Do":{"one_of":[["say a"],["say <b>"," say c"]]},"else":[],"on":"arrive","help":"","key":"r"}`)}}
	tn := newTown(t, 0)
	_, err := tn.Actors().Do(t.Context(), actors.Request{
		Room: actortest.Room, Command: "world save", Args: map[string]any{"kind": "game", "definition": g}, Wait: time.Minute,
	})
	tn.must(err)
	text := tn.export()
	if want := "\": |2\n        // Rolls a die 🎲. \n        export default {\n\n"; !strings.Contains(text, want) {
		t.Errorf("no %q in\n%s", want, text)
	}
	if diff := tn.apply(strings.ReplaceAll(text, "\n", "\r\n")); diff.Changes != nil {
		t.Errorf("the export changes %v", diff.Changes)
	}
	file, err := tn.read(text)
	tn.must(err)
	var read []world.Game
	tn.must(json.Unmarshal(file.Sections["games"], &read))
	if !maps.Equal(read[0].Files, g.Files) {
		t.Errorf("got %q", read[0].Files)
	}
}
