//go:build unix

package private_test

import (
	"os"
	"testing"
)

func share(t *testing.T, path string) {
	t.Helper()
	must(t, os.Chmod(path, 0o755))
}

func isPrivate(t *testing.T, path string) bool {
	t.Helper()
	info, err := os.Stat(path)
	must(t, err)
	return info.Mode().Perm()&0o077 == 0
}
