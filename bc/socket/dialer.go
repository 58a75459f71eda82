package socket

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
)

// NewDialer returns a Dialer for the BC server at an http, https, ws or wss
// address. It does not connect.
//
// The server sorts its clients by origin, such as "https://example.com", and
// hides each group's rooms from the others. With an empty origin, a link is in
// a group of its own.
//
// The Dialer's links always call Handler.Closed, even after Conn.Close. Close
// leaves packets that were already sent up to a second to get out, so a program
// that is about to exit should wait for Closed.
func NewDialer(server, origin string) (Dialer, error) {
	u, err := url.Parse(server)
	switch {
	case err != nil: // whose text would show a password in the URL
		return nil, errors.New("bad server address: want a URL such as https://host or http://host:port")
	case u.Scheme != "http" && u.Scheme != "https" && u.Scheme != "ws" && u.Scheme != "wss":
		return nil, errors.New("bad server address: it must start with https://, http://, wss:// or ws://")
	case u.Hostname() == "":
		return nil, errors.New("bad server address: it names no host")
	case u.User != nil || strings.Trim(u.Path, "/") != "" || u.RawQuery != "" || u.Fragment != "":
		return nil, fmt.Errorf("bad server address: give only the scheme, host and port, as in %s://%s", u.Scheme, u.Host)
	case strings.ContainsFunc(origin, func(r rune) bool { return r <= ' ' || r > '~' }):
		return nil, fmt.Errorf("bad origin %q: it must be printable ASCII without spaces", origin)
	}
	d := dialer{server: u.String(), header: http.Header{}}
	if origin != "" {
		d.header.Set("Origin", origin)
	}
	return d, nil
}

type dialer struct {
	server string
	header http.Header
}

func (d dialer) Dial(h Handler) Conn {
	l := newLink(h)
	go l.run(d)
	return l
}
