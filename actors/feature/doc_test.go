package feature_test

import (
	"os"
	"strings"
	"testing"
)

func TestManualShowsTheCompiledExample(t *testing.T) {
	read := func(path string) string {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return strings.ReplaceAll(string(text), "\r\n", "\n")
	}
	example := read("cheer_test.go")
	if !strings.Contains(read("../../docs/features.md"), "```go\n"+example+"```") {
		t.Error("docs/features.md does not show cheer_test.go as it is")
	}
	if n := strings.Count(example, "\n"); n >= 60 {
		t.Errorf("the example has %d lines, and the manual promises under 60", n)
	}
}
