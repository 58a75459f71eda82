package gamefile_test

import (
	"testing"
	"testing/fstest"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/gamefile"
)

func TestAFolderBecomesADefinition(t *testing.T) {
	g, err := gamefile.ReadFS("toy", fstest.MapFS{
		"game.yaml": {Data: []byte("key: toy\nname: Toy\nversion: 1.0\nrules:\n  - key: r\n    on: arrive\n    do:\n      - say Score: 5\n")},
		"game.js":   {Data: []byte("export default {}")},
	})
	if err != nil {
		t.Fatal(err)
	}
	if d := g.Definition; d.Version != "1.0" || len(d.Files) != 1 || string(d.Rules[0]) != `{"key":"r","on":"arrive","do":["say Score: 5"]}` {
		t.Errorf("got %#v", d)
	}
}
