package config

import (
	"path/filepath"
	"strings"
	"testing"
)

const catalogText = `{"schema": 1,
"map": {"release": "R200", "tiles": [{"id": 7}], "objects": [{"id": 8}]},
"assets": {"release": "R200", "groups": [{"name": "Hat", "kind": "clothing"}], "assets": [{"group": "Hat", "name": "Fez"}]}}`

func townWithCatalog(t *testing.T, catalog string) string {
	t.Helper()
	dir := t.TempDir()
	write(t, filepath.Join(dir, "catalog.json"), catalog)
	write(t, filepath.Join(dir, DefaultFile), "server: http://127.0.0.1:1\ncatalog: catalog.json\nrooms:\n  - {name: Square, account: bot}\n")
	return filepath.Join(dir, DefaultFile)
}

func TestCatalogReplacesTheMapFactsOnlyIfNewer(t *testing.T) {
	for release, skipped := range map[string]string{"R200": "", "R200Beta1": "", "R133": "R133", "R99": "R99"} {
		c := must(Load(townWithCatalog(t, "\ufeff"+strings.ReplaceAll(catalogText, "R200", release)))).Catalog
		equal(t, c.SkippedMap, skipped)
		equal(t, c.Map != nil, skipped == "")
		equal(t, c.Assets.Release(), release)
	}
}

func TestBadCatalog(t *testing.T) {
	for _, c := range []struct{ old, replacement, want string }{
		{catalogText, "", "not a file that veratown-catalog wrote"},
		{catalogText, "{}", "are all required"},
		{`"schema": 1`, `"schema": 2`, "schema 2 is newer"},
		{`"R200"`, `"latest"`, "want a release such as"},
		{`{"id": 7}`, `{"id": 7, "entry": "maybe"}`, "unknown entry rule"},
		{`"group": "Hat"`, `"group": "Cap"`, "its group is not listed"},
		{`"name": "Fez"`, `"name": "Fez", "flags": ["ownersOnly"]`, `unknown flag "ownersOnly"`},
	} {
		path := townWithCatalog(t, strings.Replace(catalogText, c.old, c.replacement, 1))
		if _, err := Load(path); err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), "catalog.json") {
			t.Errorf("with %q: got %v, want the file's name and %q", c.replacement, err, c.want)
		}
		if _, err := LoadStorage(path); err != nil {
			t.Errorf("with %q: an audit is stopped by %v", c.replacement, err)
		}
	}
}
