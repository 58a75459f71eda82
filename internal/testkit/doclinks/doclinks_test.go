// Package doclinks_test checks that the manual's links lead somewhere.
package doclinks_test

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

var (
	codeBlock = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	codeSpan  = regexp.MustCompile("``.+?``|`[^`\n]+`")
	link      = regexp.MustCompile(`\]\(([^)\s]+)[^)]*\)`)
	heading   = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInSlug = regexp.MustCompile(`[^\pL\pN_ -]`)
	// A mention is a page's path in code, with any anchor.
	mention = regexp.MustCompile(`\bdocs/[\w/.-]+\.md(#[\w-]+)?`)
)

func TestLinksResolve(t *testing.T) {
	tree := os.DirFS("../../..")
	if problem := follow(tree, "go.mod"); problem != "" {
		t.Fatal(problem)
	}
	for _, problem := range check(t, tree) {
		t.Error(problem)
	}
}

func TestBrokenLinksAreFound(t *testing.T) {
	const dir = "docs/" // apart, so that this file mentions no page
	got := check(t, fstest.MapFS{
		"README.md": {Data: []byte("[a](" + dir + "a.md#a-games-files) [b](" + dir + "a.md#twice-1) [c](https://example.org/x) `[d](code)`\n" +
			"[e](" + dir + "a.md#comment) [f](gone.md)")},
		dir + "a.md": {Data: []byte("# A game's `files`\n## Twice\n## Twice\n```sh\n# comment\n[g](code)\n```\n[h](../README.md) [i](#twice-2)")},
		"main.go":    {Data: []byte("// See " + dir + "a.md and " + dir + "b.md.")},
	})
	want := []string{
		"README.md: " + dir + "a.md has no heading #comment",
		"README.md: there is no gone.md",
		dir + "a.md: " + dir + "a.md has no heading #twice-2",
		"main.go: there is no " + dir + "b.md",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// check returns what is wrong with the links of Markdown files, and with the pages that other files name.
func check(t *testing.T, tree fs.FS) (problems []string) {
	t.Helper()
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		} else if entry.IsDir() && isForeign(name) {
			return fs.SkipDir
		} else if !entry.Type().IsRegular() {
			return nil
		}
		text, err := fs.ReadFile(tree, name)
		for _, target := range targets(name, string(text)) {
			if problem := follow(tree, target); problem != "" {
				problems = append(problems, name+": "+problem)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return problems
}

// isForeign reports whether a directory holds what tools or a running bot have made.
func isForeign(dir string) bool {
	hidden := strings.HasPrefix(dir, ".") && !slices.Contains([]string{".", ".ci", ".github"}, strings.Split(dir, "/")[0])
	return hidden || path.Base(dir) == "node_modules" || slices.Contains([]string{"bin", "dist", "data"}, dir)
}

// targets returns where a file points, as paths from the root.
func targets(name, text string) (all []string) {
	if path.Ext(name) != ".md" {
		if strings.Contains(text, "\x00") || !strings.Contains(text, "docs/") { // a binary file, or nothing to look for
			return nil
		}
		return mention.FindAllString(text, -1)
	}
	for _, found := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(codeBlock.ReplaceAllString(text, ""), ""), -1) {
		switch u, err := url.Parse(found[1]); {
		case err != nil:
			all = append(all, found[1])
		case u.Scheme == "" && u.Path == "":
			all = append(all, name+"#"+u.Fragment)
		case u.Scheme == "":
			all = append(all, path.Join(path.Dir(name), u.Path)+"#"+u.Fragment)
		}
	}
	return all
}

// follow says why a target leads nowhere, or "" if it exists.
func follow(tree fs.FS, target string) string {
	name, anchor, _ := strings.Cut(target, "#")
	if _, err := fs.Stat(tree, name); err != nil {
		return "there is no " + name
	} else if anchor == "" || path.Ext(name) != ".md" {
		return ""
	}
	text, err := fs.ReadFile(tree, name)
	if err != nil {
		return err.Error()
	} else if !slices.Contains(anchors(string(text)), anchor) {
		return name + " has no heading #" + anchor
	}
	return ""
}

// anchors returns those that GitHub gives a page's headings.
func anchors(page string) (all []string) {
	seen := map[string]int{}
	for _, found := range heading.FindAllStringSubmatch(codeBlock.ReplaceAllString(page, ""), -1) {
		title := strings.ToLower(strings.TrimSpace(link.ReplaceAllString(found[1], "")))
		slug := strings.ReplaceAll(notInSlug.ReplaceAllString(title, ""), " ", "-")
		if seen[slug]++; seen[slug] > 1 {
			slug = fmt.Sprintf("%s-%d", slug, seen[slug]-1)
		}
		all = append(all, slug)
	}
	return all
}
