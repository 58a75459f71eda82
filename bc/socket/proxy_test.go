package socket

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/gorilla/websocket"
)

// Nothing is dialled here: the test asks only which proxy would be.
func TestTheEnvironmentChoosesTheProxy(t *testing.T) {
	const game = "wss://game.invalid"
	for _, c := range []struct{ env, server, want string }{
		{"", game, "none"},
		{"HTTPS_PROXY=127.0.0.1:7890", game, "http://127.0.0.1:7890"},
		{"ALL_PROXY=socks5h://u:p@127.0.0.1", game, "socks5://u:p@127.0.0.1:1080"},
		{"all_proxy=socks5://127.0.0.1:9", "ws://game.invalid", "socks5://127.0.0.1:9"},
		{"ALL_PROXY=socks5://127.0.0.1 HTTPS_PROXY=http://[::1]", game, "http://[::1]:80"},
		{"ALL_PROXY=socks5://127.0.0.1 NO_PROXY=game.invalid", game, "none"},
		{"ALL_PROXY=socks5://127.0.0.1", "ws://127.0.0.1:4288", "none"},
		{"ALL_PROXY=socks4://u:p@127.0.0.1", game, "the environment names a socks4:// proxy; use http://, https://, socks5:// or socks5h://"},
	} {
		t.Run(c.env, func(t *testing.T) {
			for _, name := range []string{"ALL_PROXY", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"} {
				t.Setenv(name, "")
				t.Setenv(strings.ToLower(name), "")
			}
			for setting := range strings.FieldsSeq(c.env) {
				name, value, _ := strings.Cut(setting, "=")
				t.Setenv(name, value)
			}
			got := "none"
			proxy, err := proxyFor(c.server)
			if proxy != nil {
				var d websocket.Dialer
				if err = useProxy(&d, *proxy); err == nil {
					proxy, err = d.Proxy(nil)
					got = proxy.String()
				}
			}
			if err != nil {
				got = err.Error()
			}
			if got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestAProxyMayUseTLS(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if ws, err := new(websocket.Upgrader).Upgrade(w, r, nil); err == nil {
			_, _ = ws.WriteMessage(websocket.TextMessage, []byte("hello")), ws.Close()
		}
	}))
	defer server.Close()
	address, asked := server.Listener.Addr().String(), make(chan string, 1)
	proxy := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked <- r.Method + " " + r.Host
		far, err := net.Dial("tcp", address)
		if err != nil {
			return
		}
		defer far.Close()
		near, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return
		}
		defer near.Close()
		fmt.Fprint(near, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(far, near) }()
		_, _ = io.Copy(near, far)
	}))
	defer proxy.Close()

	d := websocket.Dialer{NetDialContext: new(net.Dialer).DialContext, TLSClientConfig: proxy.Client().Transport.(*http.Transport).TLSClientConfig}
	if err := useProxy(&d, url.URL{Scheme: "https", Host: proxy.Listener.Addr().String()}); err != nil {
		t.Fatal(err)
	}
	ws, _, err := d.DialContext(t.Context(), "ws://"+address, nil) //nolint:bodyclose // the dialer owns the body
	if err != nil {
		t.Fatal(err)
	}
	defer ws.Close()
	if _, text, err := ws.ReadMessage(); string(text) != "hello" {
		t.Errorf("read %q, %v", text, err)
	}
	if len(asked) == 0 || <-asked != "CONNECT "+address {
		t.Error("the proxy was not asked for the server")
	}
}
