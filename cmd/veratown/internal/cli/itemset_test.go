package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/appearance"
)

// outfitCode returns a code with hair, a hat and a sign that says Marmot.
func (w storedTown) outfitCode() string {
	w.Helper()
	code, err := appearance.WriteCode([]bc.Item{
		{Group: "HairFront", Name: "HairFront1"},
		{Group: "Hat", Name: "Beret1", Color: json.RawMessage(`"#336699"`)},
		{Group: "ItemMisc", Name: "WoodenSign", Property: json.RawMessage(`{"Text":"Marmot"}`)},
	})
	w.must(err)
	return code
}

func (w storedTown) keepsPrivate(code string) {
	w.Helper()
	if log := w.says(0, "itemset.saved", "export"); strings.Contains(log, "Marmot") || strings.Contains(log, code[:40]) {
		w.Errorf("the log holds private text:\n%s", log)
	}
}

func TestItemSetImportAndExport(t *testing.T) {
	for _, mode := range []string{"stopped", "running"} {
		t.Run(mode, func(t *testing.T) {
			w := newStoredTown(t, "")
			if mode == "running" {
				w.start()
			}
			code, path := w.outfitCode(), filepath.Join(w.dir, "kit.txt")
			w.must(os.WriteFile(path, []byte(code[:60]+"\r\n"+code[60:]+"\r\n"), 0o600))
			w.says(0, "Left out the body, which a code never changes: HairFront.", "itemset", "import", "kit", path)
			w.says(0, "Marmot", "world", "export")
			exported := w.says(0, "", "itemset", "export", "kit")
			w.says(0, "item set kit, at revision 1", "itemset", "import", "kit", exported)
			if out, _ := runAudit(t, 0, code, "itemset", "import", "piped", w.flag); !strings.Contains(out, "item set piped") {
				t.Errorf("an import from standard input printed %q", out)
			}
			w.says(1, "no file has that name", "itemset", "import", "kit", "gone.txt")
			w.says(1, "cut short", "itemset", "import", "kit", code[:60])
			w.says(2, "key before the code", "itemset", "import", code)
			w.says(1, "no itemset has the key", "itemset", "export", "gone")
			w.keepsPrivate(code)
		})
	}
}

func TestItemSetAsACodeInTheWorldFile(t *testing.T) {
	w := newStoredTown(t, "")
	code := w.outfitCode()
	file := "itemsets:\n  - key: kit\n    code: " + code + "\n"
	w.applies(0, "item set kit: Left out the body", file)
	w.applies(0, "Nothing to change", file)
	w.says(0, "#336699", "world", "export")
	w.applies(0, "1 changed", file+"    pieces: [{group: Hat, asset: Bandana}]\n")
	w.applies(1, ":3: item set kit: Bad code: the outfit code is cut short", strings.Replace(file, code, code[:60], 1))
	w.says(0, "Bandana", "world", "export")
	w.keepsPrivate(code)
}
