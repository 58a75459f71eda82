package cli

import (
	"strings"
	"testing"
)

func TestALanguageIsOneFile(t *testing.T) {
	w := newStoredTown(t, "")
	for _, key := range []string{"en", "CN", "de"} {
		file, _ := runAudit(t, 0, "", "texts", key)
		w.applies(0, "", file, "--add")
	}
	if export := w.says(0, "key: de", "world", "export"); strings.Contains(export, "I write to you") {
		t.Errorf("texts that were not changed are kept:\n%.500s", export)
	}

	file, _ := runAudit(t, 0, "", "texts", "de")
	const english = `: "I write to you in {1}."`
	w.applies(0, "1 changed", strings.Replace(file, english, `: "Ich schreibe dir auf {1}."`, 1), "--add")
	w.says(0, "Ich schreibe dir auf {1}.", "world", "export")
	w.applies(1, "can't use {2}", strings.Replace(file, english, `: "Auf {2}."`, 1), "--add")
	w.applies(1, ":4: ", "languages:\n  - key: de\n    texts:\n      \"I write to you in {1}.\": Hallo.\n")
	runAudit(t, 2, "", "texts", "Deutsch!")
}
