package desktop

import (
	"os"
	"path/filepath"
	"testing"
)

func TestFolder(t *testing.T) {
	for _, tt := range []struct {
		name                string
		clicked             bool
		program, town, want string
	}{
		{"from a shell", false, "program", "program", "work"},
		{"a double-click", true, "program", "work", "program"},
		{"inside an archive", true, "temp/zip", "", "home/Veratown"},
		{"unpacked after that", true, "program", "home/Veratown", "home/Veratown"},
		{"a town that is in a temporary folder", true, "temp/zip", "temp/zip", "temp/zip"},
		{"a folder that takes no file", true, "missing", "", "home/Veratown"},
	} {
		root := t.TempDir()
		in := func(dir string) string { return filepath.Join(root, dir) }
		for _, dir := range []string{"work", "program", "temp/zip", "home/Veratown"} {
			if err := os.MkdirAll(in(dir), 0o700); err != nil {
				t.Fatal(err)
			}
		}
		if err := os.WriteFile(in(tt.town+"/veratown.yaml"), nil, 0o600); err != nil {
			t.Fatal(err)
		}
		l := Launch{Clicked: tt.clicked, Work: in("work"), Program: in(tt.program), Home: in("home"), Temp: in("temp")}
		if got := l.Folder(); got != in(tt.want) {
			t.Errorf("%s: got %s, want %s", tt.name, got, tt.want)
		}
	}
}
