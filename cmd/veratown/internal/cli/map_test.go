package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/veratown-bot/veratown/bc/grid"
)

func TestMapImportAndExport(t *testing.T) {
	w := newStoredTown(t, "")
	w.says(0, "Imported", "import", wholeExport)
	text := grid.NewMap(grid.Hybrid, grid.Cell{Tile: 100, Object: grid.NoObject}).Export()
	file := filepath.Join(w.dir, "winter.txt")
	w.must(os.WriteFile(file, []byte("\ufeff"+text+"\r\n"), 0o600))
	run := func(status int, want string, args ...string) string {
		t.Helper()
		return w.says(status, want, append([]string{"map"}, args...)...)
	}

	run(0, "revision winter", "import", file, "--name=Winter")
	if got := run(0, "", "export", "--revision=winter"); strings.TrimSpace(got) != text {
		t.Errorf("the map came back as %q", got)
	}
	run(1, "not connected", "import", file, "--name=spring", "--apply")
	run(1, "it has spring, winter", "export", "--revision=autumn")
	run(2, "--room must be one of", "export", "--room=nowhere")
	run(0, text, "export", "--revision=winter", "--room=“Plaza”")

	w.start()
	run(0, "revision live", "import", file, "--name=live")
	run(0, text, "export", "--revision=live")
}
