package socket

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"

	"github.com/gorilla/websocket"
	"golang.org/x/net/http/httpproxy"
)

// proxyFor returns the proxy that the environment names for a WebSocket's address, or nil.
// Go reads HTTPS_PROXY, HTTP_PROXY and NO_PROXY. ALL_PROXY stands in for the first two, as in curl.
func proxyFor(address string) (*url.URL, error) {
	u, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	u.Scheme = map[string]string{"ws": "http", "wss": "https"}[u.Scheme]
	env, all := httpproxy.FromEnvironment(), cmp.Or(os.Getenv("ALL_PROXY"), os.Getenv("all_proxy"))
	env.HTTPProxy, env.HTTPSProxy = cmp.Or(env.HTTPProxy, all), cmp.Or(env.HTTPSProxy, all)
	return env.ProxyFunc()(u)
}

// useProxy sends d's connections through proxy. By itself, d knows only http:// and socks5://.
func useProxy(d *websocket.Dialer, proxy url.URL) error {
	port := "80"
	switch proxy.Scheme {
	case "http":
	case "socks5", "socks5h": // either way, the proxy looks the server's name up
		proxy.Scheme, port = "socks5", "1080"
	case "https": // an HTTP proxy, inside TLS
		proxy.Scheme, port = "http", "443"
		dial, config := d.NetDialContext, cmp.Or(d.TLSClientConfig.Clone(), &tls.Config{})
		config.ServerName = proxy.Hostname()
		d.NetDialContext = func(ctx context.Context, network, addr string) (net.Conn, error) {
			conn, err := dial(ctx, network, addr)
			if err != nil {
				return nil, err
			}
			return tls.Client(conn, config), nil
		}
	default:
		return fmt.Errorf("the environment names a %.10s:// proxy; use http://, https://, socks5:// or socks5h://", proxy.Scheme)
	}
	proxy.Host = net.JoinHostPort(proxy.Hostname(), cmp.Or(proxy.Port(), port))
	d.Proxy = http.ProxyURL(&proxy)
	return nil
}
