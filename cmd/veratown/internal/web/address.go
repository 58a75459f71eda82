package web

import (
	"errors"
	"fmt"
	"net"
	"os"
)

// Listen opens the server's port. Its error says what to change.
func Listen(address string) (net.Listener, error) {
	l, err := net.Listen("tcp", address)
	if err == nil {
		return l, nil
	}
	if errors.Is(err, errAddressInUse) {
		err = errors.New("another program has that port, perhaps another town")
	} else if cause, ok := errors.AsType[*os.SyscallError](err); ok {
		err = cause.Err
	}
	return nil, fmt.Errorf(`can't serve HTTP on %s: %w; give another address, or "off", to --http or to "http" in the configuration`, address, err)
}

// URL returns how this machine reaches a server that listens on address.
func URL(address string) string {
	host, port, _ := net.SplitHostPort(address)
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return "http://" + net.JoinHostPort(host, port)
}

// ConsoleLink returns a link that opens the console at base, signed in. The token
// is in the fragment, which a browser sends to no server, and needs no escapes.
func ConsoleLink(base, secret string) string { return base + "/#token=" + secret }
