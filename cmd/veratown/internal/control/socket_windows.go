package control

import (
	"context"
	"crypto/rand"
	"errors"
	"net"
	"os"

	"github.com/Microsoft/go-winio"

	"github.com/veratown-bot/veratown/internal/private"
	"github.com/veratown-bot/veratown/internal/wholefile"
)

// On Windows the socket is a named pipe, because a Unix socket's path must be short and
// a link to a long one takes special rights. The file at the socket's path holds the
// end of the pipe's name, which is random so that no other user can take it first.
const pipePrefix = `\\.\pipe\veratown-`

func listenAt(path string) (net.Listener, error) {
	descriptor, err := private.Descriptor()
	if err != nil {
		return nil, err
	}
	name := rand.Text()
	l, err := winio.ListenPipe(pipePrefix+name, &winio.PipeConfig{
		SecurityDescriptor: descriptor,
		InputBufferSize:    64 << 10,
		OutputBufferSize:   64 << 10,
	})
	if err != nil {
		return nil, err
	}
	// Windows refuses this, as nothing accepts yet. Wine gives its first caller the
	// instance that only reserves the name, where a command would wait for ever.
	if first, err := os.Open(pipePrefix + name); err == nil {
		_ = first.Close()
	}
	if err := wholefile.WriteBytes(path, []byte(name)); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

func dial(ctx context.Context, dataDir string) (net.Conn, error) {
	name, err := os.ReadFile(socketPath(dataDir))
	if err != nil {
		return nil, err
	}
	conn, err := winio.DialPipeContext(ctx, pipePrefix+string(name))
	if err != nil {
		return nil, err
	}
	// After a crash the file names a pipe that is gone, and anyone may make one of that name.
	if pipe, ok := conn.(interface{ Fd() uintptr }); !ok || !private.Owns(pipe.Fd()) {
		return nil, errors.Join(errors.New("the pipe is another user's"), conn.Close())
	}
	return conn, nil
}
