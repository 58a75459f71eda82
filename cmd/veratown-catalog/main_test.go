package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/veratown-bot/veratown/bc/appearance"
	"github.com/veratown-bot/veratown/bc/grid"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestBuild(t *testing.T) {
	out := filepath.Join(t.TempDir(), "catalog.json")
	var said strings.Builder
	if code := run([]string{"testdata/game", "-o", out}, &said, &said); code != 0 {
		t.Fatalf("exit %d: %s", code, &said)
	}
	for _, want := range []string{"R200", "5 unsupported", "object 9 (Toll): it depends on Money", "Hat/Propeller"} {
		if !strings.Contains(said.String(), want) {
			t.Errorf("the report lacks %q:\n%s", want, &said)
		}
	}
	var c catalog
	if err := json.Unmarshal(must(os.ReadFile(out)), &c); err != nil {
		t.Fatal(err)
	}

	got, want := must(grid.ParseFacts(c.Map)), must(grid.ParseFacts([]byte(`{"release": "R200", "tiles": [{"id": 1}], "objects": [
		{"id": 1, "entry": "never"}, {"id": 2, "entry": "always"}, {"id": 3, "entry": "admin", "denied_by": ["Block"]},
		{"id": 4, "entry": "key", "key": "gold"}, {"id": 5, "entry": "direction", "moving": "east,south,north"},
		{"id": 6, "entry": "title", "title": "Mayor"}, {"id": 7, "entry": "always", "denied_by": ["Slow"]},
		{"id": 8, "grants": "silver"}, {"id": 9, "entry": "never"}, {"id": 10, "entry": "never"},
		{"id": 11, "entry": "never"}, {"id": 12, "entry": "never"}]}`)))
	for w := range want.Objects() {
		g, _ := got.Object(w.ID)
		w.Style = g.Style
		if !reflect.DeepEqual(g, w) {
			t.Errorf("got %+v, want %+v", g, w)
		}
	}

	assets := must(appearance.ParseFacts(c.Assets))
	if _, check := assets.Resolve(appearance.Change{Op: appearance.OpAdd, Asset: "fez", Options: map[string]string{"": "tassel"}}); !check.OK() {
		t.Errorf("the fez: %v", check)
	}
	if _, check := assets.Resolve(appearance.Change{Op: appearance.OpAdd, Asset: "Propeller"}); check.Status != appearance.Unsupported {
		t.Errorf("the propeller is %s, want unsupported", check.Status)
	}
}

func TestFailureKeepsTheOldFile(t *testing.T) {
	for _, c := range []struct{ file, text, timeout, want string }{
		{"Scripts/Asset.js", "for (;;);", "10ms", "ran for more than 10ms"},
		{"Scripts/Asset.js", "(function f() { f(); })()", "1m", "running Scripts/Asset.js"},
		{"Scripts/Asset.js", "require('fs')", "1m", "require is not defined"},
		{"Scripts/Asset.js", "var = 1", "1m", "running Scripts/Asset.js"},
		{"Scripts/Asset.js", "var a;\n//# sourceMappingURL=missing.map", "1m", "reading the game's tables"},
		{"Scripts/Game.js", "", "1m", "no GameVersion"},
		{"index.html", `<script src="Scripts/Pose.js">`, "1m", "Scripts/Pose.js"},
	} {
		dir := t.TempDir()
		if err := os.CopyFS(dir, os.DirFS("testdata/game")); err != nil {
			t.Fatal(err)
		}
		for name, text := range map[string]string{c.file: c.text, "old.json": "old"} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		out := filepath.Join(dir, "old.json")
		var said strings.Builder
		if code := run([]string{"-timeout", c.timeout, "-o", out, dir}, &said, &said); code != 1 || !strings.Contains(said.String(), c.want) {
			t.Errorf("%q: exit %d with %.300q, want 1 with %q", c.text, code, &said, c.want)
		}
		if string(must(os.ReadFile(out))) != "old" {
			t.Errorf("%q: the old file is gone", c.text)
		}
	}
}
