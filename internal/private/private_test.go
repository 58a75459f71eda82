package private_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/veratown-bot/veratown/internal/private"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantPrivate(t *testing.T, want bool, paths ...string) {
	t.Helper()
	for _, path := range paths {
		if got := isPrivate(t, path); got != want {
			t.Errorf("%s is private: %t, want %t", path, got, want)
		}
	}
}

func TestWhatIsNewIsPrivateAndWhatExistedIsLeft(t *testing.T) {
	shared := t.TempDir()
	share(t, shared)
	dir, file := filepath.Join(shared, "a", "b"), filepath.Join(shared, "key")
	must(t, private.MkdirAll(shared))
	must(t, private.MkdirAll(dir))
	f, err := private.Create(file)
	must(t, err)
	_, err = f.WriteString("secret")
	must(t, errors.Join(err, f.Close()))
	wantPrivate(t, true, filepath.Dir(dir), dir, file)
	wantPrivate(t, false, shared)

	if _, err := private.Create(file); !errors.Is(err, fs.ErrExist) {
		t.Errorf("creating the file again: %v, want ErrExist", err)
	}
	if err := private.MkdirAll(file); err == nil {
		t.Error("a file was taken for a directory")
	}
	if text, err := os.ReadFile(file); string(text) != "secret" {
		t.Errorf("the file holds %q, %v", text, err)
	}
}

func TestRestrict(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "password")
	must(t, os.WriteFile(file, nil, 0o600))
	for _, path := range []string{file, dir} {
		share(t, path)
		wantPrivate(t, false, path)
		must(t, private.Restrict(path))
		wantPrivate(t, true, path)
	}
	if err := private.Restrict(filepath.Join(dir, "missing")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("restricting a missing file: %v, want ErrNotExist", err)
	}
}
