package control

import (
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"

	"github.com/veratown-bot/veratown/internal/private"
)

// The socket has a directory to itself, because a directory can be private from
// the moment that it exists, and some systems ignore a socket's own permissions.
func socketPath(dataDir string) string { return filepath.Join(dataDir, "control", "socket") }

func listen(dataDir string) (net.Listener, error) {
	path := socketPath(dataDir)
	if err := private.MkdirAll(filepath.Dir(path)); err != nil {
		return nil, err
	}
	if err := private.Restrict(filepath.Dir(path)); err != nil {
		return nil, err
	}
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return listenAt(path)
}
