package feature_test

import (
	"os"
	"strings"
	"testing"
)

func TestManualShowsTheCompiledExamples(t *testing.T) {
	read := func(path string) string {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return strings.ReplaceAll(string(text), "\r\n", "\n")
	}
	for file, promised := range map[string]int{"cheer_test.go": 60, "sign_test.go": 80} {
		example := read(file)
		if !strings.Contains(read("../../docs/developers/features.md"), "```go\n"+example+"```") {
			t.Errorf("docs/developers/features.md does not show %s as it is", file)
		}
		if n := strings.Count(example, "\n"); n >= promised {
			t.Errorf("%s has %d lines, and the manual promises under %d", file, n, promised)
		}
	}
}
