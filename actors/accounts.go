package actors

import (
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/veratown-bot/veratown/actors/internal/builtin"
	"github.com/veratown-bot/veratown/bc/socket"
)

// checkAccounts checks the helpers, and that no account has two parts to play:
// each login would evict the other.
func (c *Config) checkAccounts() error {
	keys, users := map[string]bool{}, map[string]string{}
	use := func(account, user string) error {
		name := strings.ToUpper(strings.TrimSpace(account))
		if other := users[name]; other != "" {
			return fmt.Errorf("%s and %s both use the account %q; each needs its own", other, user, account)
		}
		users[name] = user
		return nil
	}
	for _, r := range c.Rooms {
		if err := use(r.Account, "room "+r.Key); err != nil {
			return err
		}
	}
	for _, h := range c.Helpers {
		switch key := strings.ToLower(h.Key); {
		case key == "" || strings.Contains(key, "/") || strings.ContainsFunc(key, unicode.IsSpace) || keys[key]:
			return fmt.Errorf("helper key %q must be unique, and one word without a slash", h.Key)
		case h.Account == "" || h.Password == nil:
			return fmt.Errorf("helper %s needs an Account and a Password", h.Key)
		case !slices.ContainsFunc(c.Rooms, func(r Room) bool { return r.Key == h.Room }):
			return fmt.Errorf("helper %s has the home %q, which is the key of none of the town's rooms", h.Key, h.Room)
		default:
			keys[key] = true
		}
		if err := use(h.Account, "helper "+h.Key); err != nil {
			return err
		}
	}
	return nil
}

// reserveLinks counts the town's accounts at its gate, until release is called.
func (c *Config) reserveLinks() (release func(), err error) {
	own := len(c.Rooms) + len(c.Helpers)
	total, release := c.Gate.Reserve(own)
	if total <= socket.MaxLinks || isLoopback(c.Server) {
		return release, nil
	}
	release()
	others := ""
	if total > own {
		others = fmt.Sprintf(", and this process's other towns %d", total-own)
	}
	return nil, fmt.Errorf("this town's rooms and helpers need %d connections%s, but the server allows one address %d; run some from another address",
		own, others, socket.MaxLinks)
}

func isLoopback(server string) bool {
	u, err := url.Parse(builtin.ServerKey(server))
	if err != nil {
		return false
	}
	ip, _ := netip.ParseAddr(u.Hostname()) // a name gives the zero Addr
	return ip.IsLoopback() || u.Hostname() == "localhost"
}
