package texts

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"github.com/veratown-bot/veratown/internal/phrase"
)

// translations returns each built-in language's texts.
func translations(t *testing.T) map[string]map[string]string {
	all := map[string]map[string]string{}
	paths, _ := filepath.Glob(root + "/actors/world/languages/*.yaml")
	for _, path := range paths {
		var file struct {
			Languages []struct {
				Key   string
				Texts map[string]string
			}
		}
		data, err := os.ReadFile(path)
		if err == nil {
			err = yaml.Unmarshal(data, &file)
		}
		if err != nil {
			t.Fatal(path, err)
		}
		for _, l := range file.Languages {
			all[l.Key] = l.Texts
		}
	}
	return all
}

func placeholders(text string) []string {
	return slices.Compact(slices.Sorted(slices.Values(phrase.Placeholders(text))))
}

func TestEveryTextIsTranslated(t *testing.T) {
	s := scanSource(t)
	for _, at := range s.dynamic {
		t.Errorf("%s: a format must be a constant, or it can't be translated", at)
	}
	for language, texts := range translations(t) {
		seen, missing := map[string]bool{}, ""
		for _, text := range s.texts {
			switch translated := texts[text.source]; {
			case seen[text.source]:
				continue
			case strings.TrimSpace(translated) == "":
				missing += fmt.Sprintf("\n%q: \"\"", text.source)
			case !slices.Equal(placeholders(translated), placeholders(text.source)):
				t.Errorf("%s: %q has other placeholders in %s: %q", text.at, text.source, language, translated)
			}
			seen[text.source] = true
		}
		if missing != "" {
			t.Errorf("%s.yaml lacks these texts:%s", language, missing)
		}
		for _, source := range slices.Sorted(maps.Keys(texts)) {
			if !seen[source] {
				t.Errorf("%s.yaml has a text that the code lacks: %q", language, source)
			}
		}
	}
}
