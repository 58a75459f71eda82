package web

import (
	"context"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/problem"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/token"
)

// recheckTime is how long a stream can outlive its token.
const recheckTime = 2 * time.Second

// checkSite refuses what a page of another site could make a browser send: a
// request across origins, or one to a name that the page's owner has pointed here.
func checkSite(r *http.Request, hosts []string) *problem.Problem {
	if !ownHost(r, hosts) {
		return problem.New(http.StatusForbidden, "foreign_host",
			`This server does not go by the name %.80q. If it should, list that under "http_hosts" in the configuration.`, hostname(r.Host))
	}
	foreign := false
	if origin := r.Header.Get("Origin"); origin != "" {
		u, err := url.Parse(strings.ToLower(origin))
		// A proxy may have replaced the Host, so a listed one will also do.
		foreign = err != nil || u.Scheme != "http" && u.Scheme != "https" ||
			u.Host != strings.ToLower(r.Host) && !slices.Contains(hosts, u.Host)
	} else if site := r.Header.Get("Sec-Fetch-Site"); site == "cross-site" || site == "same-site" {
		foreign = r.Header.Get("Sec-Fetch-Mode") != "navigate" // a link to the console may be on any page
	}
	if foreign {
		return problem.New(http.StatusForbidden, "foreign_origin", "Pages of other origins may not call this server.")
	}
	return nil
}

// ownHost ignores the port, which a tunnel or a container may have changed.
func ownHost(r *http.Request, hosts []string) bool {
	name := hostname(r.Host)
	if name == "localhost" || slices.ContainsFunc(hosts, func(h string) bool { return hostname(h) == name }) {
		return true
	}
	ip, err := netip.ParseAddr(name)
	local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	return err == nil && (ip.IsLoopback() || local != nil && ip.Unmap() == local.AddrPort().Addr().Unmap())
}

func hostname(host string) string {
	return strings.TrimSuffix(strings.ToLower((&url.URL{Host: host}).Hostname()), ".")
}

func bearer(r *http.Request) string {
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(secret)
}

func (s *Server) authenticate(w http.ResponseWriter, r *http.Request) (token.Identity, *problem.Problem) {
	secret := bearer(r)
	if secret == "" {
		w.Header().Set("WWW-Authenticate", `Bearer realm="veratown"`)
		return token.Identity{}, problem.New(http.StatusUnauthorized, "unauthorized",
			`Send a token, as "Authorization: Bearer TOKEN". "veratown token show" prints one.`)
	}
	id, ok, err := s.cfg.Tokens.Check(secret)
	if err != nil {
		s.complaints.Do(func() { s.cfg.Logger.Error("no HTTP request is let in while the tokens can't be read", "cause", err) })
		return id, problem.New(http.StatusServiceUnavailable, "tokens_unavailable", "The bot can't read its tokens; its log says why.")
	} else if !ok {
		w.Header().Set("WWW-Authenticate", `Bearer realm="veratown", error="invalid_token"`)
		return id, problem.New(http.StatusUnauthorized, "unauthorized", "The token is not one of this town's, or was revoked.")
	}
	return id, nil
}

// untilRevoked returns a context that ends once secret opens nothing.
func (s *Server) untilRevoked(ctx context.Context, secret string) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		for ctx.Err() == nil {
			select {
			case <-ctx.Done():
			case <-time.After(recheckTime):
				if _, ok, _ := s.cfg.Tokens.Check(secret); !ok {
					cancel()
				}
			}
		}
	}()
	return ctx, cancel
}
