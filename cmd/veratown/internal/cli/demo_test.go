package cli

import (
	"io"
	"path/filepath"
	"strings"
	"testing"
)

func TestDemoOnce(t *testing.T) {
	if testing.Short() {
		t.Skip("plays the tour in wall time")
	}
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "my town")
	run := func(args []string, wants ...string) {
		t.Helper()
		var stdout, stderr strings.Builder
		if status := Main(t.Context(), args, nil, &stdout, &stderr); status != exitOK {
			t.Fatalf("%q exited %d with %q after:\n%s", args, status, &stderr, &stdout)
		}
		for _, want := range wants {
			if !strings.Contains(stdout.String(), want) {
				t.Errorf("%q did not print %q:\n%s", args, want, &stdout)
			}
		}
		if strings.Contains(stdout.String(), "\x1b") {
			t.Errorf("%q wrote escapes to a pipe", args)
		}
	}
	run([]string{"demo", "--once", "--http", "off", "--data", dir},
		"simulated with teleports", "● ", "The log confirms the walk", "veratown journal --data '"+dir+"'")
	run([]string{"events", "--data", dir, "--json"}, `"town.qualified"`, `"reason":"completed"`, `"town.released"`)
}

func TestDemoRefusesBadFlags(t *testing.T) {
	for _, flag := range []string{"--http=", "--http=8420", "--http=http://127.0.0.1:8420", "--http=127.0.0.1:99999", "--data="} {
		var stderr strings.Builder
		name, _, _ := strings.Cut(flag, "=")
		if status := Main(t.Context(), []string{"demo", flag}, nil, io.Discard, &stderr); status != exitUsage || !strings.Contains(stderr.String(), name) {
			t.Errorf("%s exited %d with %q", flag, status, &stderr)
		}
	}
}
