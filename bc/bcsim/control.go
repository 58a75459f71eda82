package bcsim

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

// AddAccount creates an account without logging it in. Member numbers count up
// from 1. The character is named after the account.
func (s *Server) AddAccount(name, password string) (bc.MemberNumber, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !credentialPattern.MatchString(name) || !credentialPattern.MatchString(password) {
		return 0, fmt.Errorf("bcsim: account %q: a name and a password are 1 to 20 letters or digits", name)
	}
	if s.byName[strings.ToUpper(name)] != nil {
		return 0, fmt.Errorf("bcsim: account %q already exists", name)
	}
	return s.addAccount(name, name, password, "").number, nil
}

// Restart breaks every link without a word and destroys every room. Accounts
// survive. Dials are refused until downtime has passed.
func (s *Server) Restart(downtime time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, l := range slices.Clone(s.links) {
		l.sever(errBroken)
	}
	clear(s.addresses)
	for _, a := range s.accounts {
		a.resetNumber = ""
	}
	s.downUntil = s.clock.Now().Add(downtime)
}

// Cut breaks member n's link: both ends know at once, and packets on their way
// are lost. Like Silence and Stall, it reports whether n was online.
func (s *Server) Cut(n bc.MemberNumber) bool {
	return s.withLink(n, func(l *link) { l.sever(errBroken) })
}

// Silence makes member n's link lose everything, both ways, while it seems to
// stay open. Both ends give it up after 80 s, when the ping has gone unanswered.
func (s *Server) Silence(n bc.MemberNumber) bool {
	return s.withLink(n, func(l *link) {
		l.lossy = true
		s.after(pingInterval+pingTimeout, func() { l.sever(errPingTimeout) })
	})
}

// Stall holds member n's traffic, both ways, for d. It then arrives all at
// once, which is how the rate limit sees it.
func (s *Server) Stall(n bc.MemberNumber, d time.Duration) bool {
	return s.withLink(n, func(l *link) {
		l.stalls++
		s.after(d, func() {
			l.stalls--
			held := l.held
			l.held = nil
			for _, f := range held {
				l.carry(f)
			}
		})
	})
}

func (s *Server) withLink(n bc.MemberNumber, f func(*link)) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	m := s.online(n)
	if m != nil {
		f(m.link)
	}
	return m != nil
}

// RateLimited counts the sockets that were closed with ErrorRateLimited.
func (s *Server) RateLimited() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.rateLimited
}

// A RoomState is a copy of a room, as the server or a player knows it.
type RoomState struct {
	Name string
	// Members are in the room's order.
	Members               []bc.MemberNumber
	Admin, Ban, Whitelist []bc.MemberNumber
	Visibility, Access    []string
	// Positions has each member's last report, if that was a tile on the map.
	Positions map[bc.MemberNumber]grid.Point
	// MapData is nil if the room has none.
	MapData json.RawMessage
	// Properties is the payload of a ChatRoomSyncRoomProperties.
	Properties json.RawMessage
}

// Room returns the room of that name, in any case and any environment.
func (s *Server) Room(name string) (RoomState, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.findRoom(name)
	if r == nil {
		return RoomState{}, false
	}
	state := roomState(encode(r.properties(r.members[0])).object())
	for _, m := range r.members {
		state.Members = append(state.Members, m.number)
		if at, ok := reportedTile(m.live["MapData"]); ok {
			state.Positions[m.number] = at
		}
	}
	return state, true
}

func roomState(props object) RoomState {
	state := RoomState{
		Name:       props["Name"].str(),
		Visibility: props["Visibility"].strings(),
		Access:     props["Access"].strings(),
		Positions:  map[bc.MemberNumber]grid.Point{},
		MapData:    bytes.Clone(props["MapData"]),
		Properties: json.RawMessage(encode(props)),
	}
	state.Admin, _ = props["Admin"].members()
	state.Ban, _ = props["Ban"].members()
	state.Whitelist, _ = props["Whitelist"].members()
	return state
}

// reportedTile reads a character's MapData.
func reportedTile(v value) (grid.Point, bool) {
	at, ok := point(v.object()["Pos"])
	return at, ok && at.InBounds()
}

func point(v value) (grid.Point, bool) {
	o := v.object()
	x, okX := o["X"].integer()
	y, okY := o["Y"].integer()
	return grid.Point{X: x, Y: y}, okX && okY
}
