package socket

import (
	"io"
	"net"
	"os"
	"syscall"
	"unsafe"
)

// A quietConn reads without telling Go's scheduler, which is safe because the socket never
// blocks. An ordinary read wakes the scheduler's monitor thread, and in a room that is idle
// between packets, that thread took a fifth of the bot's processor time.
type quietConn struct {
	net.Conn
	raw syscall.RawConn
}

func quiet(conn net.Conn) net.Conn {
	if tcp, ok := conn.(*net.TCPConn); ok {
		if raw, err := tcp.SyscallConn(); err == nil {
			return quietConn{conn, raw}
		}
	}
	return conn
}

func (c quietConn) Read(p []byte) (int, error) {
	if len(p) == 0 {
		return 0, nil
	}
	var n uintptr
	var errno syscall.Errno
	err := c.raw.Read(func(fd uintptr) (done bool) {
		for errno = syscall.EINTR; errno == syscall.EINTR; {
			n, _, errno = syscall.RawSyscall(syscall.SYS_READ, fd, uintptr(unsafe.Pointer(&p[0])), uintptr(len(p)))
		}
		return errno != syscall.EAGAIN
	})
	switch {
	case err != nil:
		return 0, err
	case errno != 0:
		return 0, &net.OpError{Op: "read", Net: "tcp", Source: c.LocalAddr(), Addr: c.RemoteAddr(), Err: os.NewSyscallError("read", errno)}
	case n == 0:
		return 0, io.EOF
	}
	return int(n), nil
}
