package cli

import (
	"io"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
)

func initAndLoad(t *testing.T, stdin string, args ...string) *config.Config {
	t.Helper()
	var stderr strings.Builder
	if Main(t.Context(), append([]string{"init"}, args...), strings.NewReader(stdin), io.Discard, &stderr) != exitOK {
		t.Fatal(&stderr)
	}
	c, err := config.Load(config.DefaultFile)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestInitKeepsAnyRoomName(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"Town Square", `a: "b" #1 \n`, "null", "***", "007", "{{.}}", "- [x]"} {
		r := initAndLoad(t, "\ufeff007\r\n "+name+" \r\n", "--force").Rooms[0]
		if r.Name != name || r.Account != "007" {
			t.Errorf("loaded room %q of account %q, want %q of 007", r.Name, r.Account, name)
		}
	}
}

func TestInitExamplesLoad(t *testing.T) {
	t.Chdir(t.TempDir())
	initAndLoad(t, "", "--account", "bot", "--room", "Square")
	text, err := os.ReadFile(config.DefaultFile)
	if err != nil {
		t.Fatal(err)
	}
	for name, data := range map[string][]byte{
		config.DefaultFile: regexp.MustCompile(`(?m)^( +)# ([a-z_]+: )`).ReplaceAll(text, []byte("$1$2")),
		"room.map":         []byte(grid.NewMap(grid.Never, grid.Cell{Tile: 100, Object: grid.NoObject}).Export()),
	} {
		if err := os.WriteFile(name, data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	c, err := config.Load(config.DefaultFile)
	if err != nil {
		t.Fatal(err)
	}
	if mode := c.Rooms[0].Settings.Map.Mode(); mode != grid.Always {
		t.Errorf("the map's mode is %s; the examples were not uncommented", mode)
	}
}
