package builtin

import (
	"net/url"
	"strings"

	"github.com/veratown-bot/veratown/events"
)

// TownState is the town's stream, folded.
type TownState struct {
	// Qualified holds the newest result for each server.
	Qualified map[string]bool `json:"qualified,omitempty"`
}

func (s *TownState) Evolve(_ events.Event, d events.Data) {
	if q, ok := d.(events.MovementQualified); ok {
		if s.Qualified == nil {
			s.Qualified = map[string]bool{}
		}
		s.Qualified[ServerKey(q.Server)] = q.Passed
	}
}

// ServerKey returns the same string for every spelling of one server's address.
func ServerKey(address string) string {
	u, err := url.Parse(strings.ToLower(strings.TrimSpace(address)))
	if err != nil || u.Host == "" {
		return address
	}
	scheme, port := "http", ":80"
	if u.Scheme == "https" || u.Scheme == "wss" {
		scheme, port = "https", ":443"
	}
	return scheme + "://" + strings.TrimSuffix(u.Host, port)
}
