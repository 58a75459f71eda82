package archive

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/veratown-bot/veratown/events/memlog"
)

// The samples are logs of simulated towns with every feature on. One that has no
// state beside it yet is given one, and fails this once.
func TestFormat1WithEveryFeature(t *testing.T) {
	samples, err := filepath.Glob(filepath.Join(format1, "*.jsonl.gz"))
	must(t, err)
	if len(samples) == 0 {
		t.Fatal("there are no samples")
	}
	for _, name := range samples {
		export, err := Check(t.Context(), opened(t, name, nil))
		must(t, err)
		log := memlog.New()
		must(t, export.Into(t.Context(), log))
		folded := resultsOf(t, log)
		if strings.Contains(folded, `"unknown":`) {
			t.Errorf("%s has events of types that are no longer known", name)
		}
		state := strings.TrimSuffix(name, "l.gz")
		recorded, err := os.ReadFile(state)
		if errors.Is(err, fs.ErrNotExist) {
			var compact bytes.Buffer
			must(t, errors.Join(json.Compact(&compact, []byte(folded)), os.WriteFile(state, append(compact.Bytes(), '\n'), 0o644)))
			t.Errorf("wrote %s: commit it", state)
			continue
		}
		must(t, err)
		t.Run(filepath.Base(name), func(t *testing.T) { checkFold(t, log, recorded) })
	}
}
