package gamekit

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// TestTheTutorialsGameWorks makes a game of the page's three files, and plays its test.
func TestTheTutorialsGameWorks(t *testing.T) {
	page, err := os.ReadFile("../../../../docs/admins/writing-games.md")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	for language, name := range map[string]string{"yaml": "game.yaml", "js": "game.js", "text": "tests/round.txt"} {
		block, path := regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindSubmatch(page)[1], filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, block, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var out strings.Builder
	if err := Test(t.Context(), dir, TestOptions{Out: &out}); err != nil {
		t.Errorf("%v\n%s", err, &out)
	}
}
