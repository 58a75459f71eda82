package texts

import (
	"flag"
	"fmt"
	"go/ast"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"github.com/veratown-bot/veratown/internal/phrase"
)

var only = flag.String("in", "", "a pattern for the source files to look at")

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
			if all[l.Key] == nil {
				all[l.Key] = map[string]string{}
			}
			maps.Copy(all[l.Key], l.Texts)
		}
	}
	return all
}

func placeholders(text string) []string {
	return slices.Compact(slices.Sorted(slices.Values(phrase.Placeholders(text))))
}

func TestEveryTextIsTranslated(t *testing.T) {
	s, wanted := scanSource(t), regexp.MustCompile(*only)
	for _, at := range s.dynamic {
		if wanted.MatchString(at.Filename) {
			t.Errorf("%s: a format must be a constant, or it can't be translated", at)
		}
	}
	for language, texts := range translations(t) {
		seen, missing := map[string]bool{}, ""
		for _, text := range s.texts {
			switch translated := texts[text.source]; {
			case seen[text.source] || !wanted.MatchString(text.at.Filename):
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
			if !seen[source] && *only == "" {
				t.Errorf("%s.yaml has a text that the code lacks: %q", language, source)
			}
		}
	}
}

// TestLoose lists the literals with words that are no texts.
func TestLoose(t *testing.T) {
	if *only == "" {
		t.Skip()
	}
	s, wanted, words := scanSource(t), regexp.MustCompile(*only), regexp.MustCompile(`[A-Za-z]{2,} | [A-Za-z]{2,}`)
	for _, f := range s.files {
		ast.Inspect(f.File, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.Field:
				return n.Tag == nil
			case *ast.FuncDecl:
				return n.Name.Name != "Describe"
			case *ast.BasicLit:
				if at := s.set.Position(n.Pos()); n.Kind == token.STRING && !s.used[n.Pos()] && words.MatchString(n.Value) && wanted.MatchString(at.Filename) {
					fmt.Printf("%s:%d: %.110s\n", strings.TrimPrefix(at.Filename, root+"/"), at.Line, n.Value)
				}
			}
			return true
		})
	}
}
