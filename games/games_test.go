package games

import (
	"io/fs"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"github.com/veratown-bot/veratown/actors/world"
)

// A game's word comes before a built-in one, whose prompts would then lead members to the wrong command.
func TestNoGameTakesABuiltInWord(t *testing.T) {
	builtIn, checked := world.CommandWords(nil), 0
	paths, _ := fs.Glob(FS, "*/game.yaml")
	for _, path := range paths {
		var game struct{ Texts map[string]map[string]string }
		data, err := FS.ReadFile(path)
		if err == nil {
			err = yaml.Unmarshal(data, &game)
		}
		if err != nil {
			t.Fatal(path, err)
		}
		for _, texts := range game.Texts {
			for key, word := range texts {
				if !strings.HasSuffix(key, ".word") {
					continue
				}
				checked++
				if line := builtIn[word]; line != "" {
					t.Errorf("%s: %s is %s, which stands for !%s", path, key, word, line)
				}
			}
		}
	}
	if checked == 0 || len(builtIn) == 0 {
		t.Errorf("compared %d words with %d", checked, len(builtIn))
	}
}
