//go:build unix

package control

import (
	"context"
	"net"
	"os"
	"path/filepath"
)

// maxSocketPath is within every system's limit on a socket's address.
const maxSocketPath = 100

func listenAt(path string) (net.Listener, error) {
	var l *net.UnixListener
	err := withShortPath(path, func(address string) (err error) {
		if l, err = net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: address}); err == nil {
			l.SetUnlinkOnClose(false) // the address may be gone by then
		}
		return err
	})
	return l, err
}

func dial(ctx context.Context, dataDir string) (conn net.Conn, err error) {
	err = withShortPath(socketPath(dataDir), func(address string) error {
		conn, err = new(net.Dialer).DialContext(ctx, "unix", address)
		return err
	})
	return conn, err
}

// withShortPath calls f with a name for path that fits a socket's address. A long
// path is reached through a symbolic link that lasts as long as the call.
func withShortPath(path string, f func(address string) error) error {
	path, err := filepath.Abs(path) // a relative one that starts with @ would name no file
	if err != nil {
		return err
	}
	if len(path) <= maxSocketPath {
		return f(path)
	}
	parent := os.TempDir()
	if len(parent) > maxSocketPath-len("/veratown4294967295/d/socket") {
		parent = "/tmp"
	}
	temp, err := os.MkdirTemp(parent, "veratown")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(temp) }()
	link := filepath.Join(temp, "d")
	if err := os.Symlink(filepath.Dir(path), link); err != nil {
		return err
	}
	return f(filepath.Join(link, filepath.Base(path)))
}
