package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/custom"
)

type sign struct {
	Key  string `json:"key" arg:"key"`
	Text string `json:"text" arg:"text,rest"`
}

func (sign) Kind() string     { return "x-sign" }
func (s sign) String() string { return s.Key + ": " + s.Text }

func newSigns() feature.Feature {
	kind := feature.Kind{Of: sign{}, Section: "x-signs", Word: "sign", Noun: "sign", Limit: 10}
	return feature.Feature{Name: "x-signs", Summary: "Signs.", Kinds: []feature.Kind{kind}, Commands: kind.Commands()}
}

func TestAProgramsOwnKindHasCommandsAndAWorldSection(t *testing.T) {
	dir := t.TempDir()
	config, file := filepath.Join(dir, "veratown.yaml"), filepath.Join(dir, "world.yaml")
	ctx := custom.With(t.Context(), []func() feature.Feature{newSigns})
	says := func(want string, args ...string) {
		t.Helper()
		var out strings.Builder
		if status := Main(ctx, append(args, "--config", config), strings.NewReader(""), &out, &out); status != 0 || !strings.Contains(out.String(), want) {
			t.Fatalf("%q ended with %d, and lacks %q:\n%s", args, status, want, &out)
		}
	}
	if err := os.WriteFile(file, []byte("x-signs:\n  - {key: rules, text: Be kind.}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	says("", "init", "--server=http://127.0.0.1:1", "--account=townbot", "--room=Plaza")
	says("sign rules", "world", "apply", file)
	says("Added sign exit", "do", "sign add exit This way.")
	says("This way.", "world", "export")
	says("removed sign exit", "do", "undo")
	says("Be kind.", "do", "sign list")
	says("OK.", "verify")
}
