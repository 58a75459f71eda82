package actors_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/socket"
)

// A watchedWire shows a judge all that crosses the town's links.
type watchedWire struct {
	socket.Dialer
	judge *judge
}

func (w watchedWire) Dial(h socket.Handler) socket.Conn {
	l := &watchedLink{judge: w.judge, town: h, left: map[bc.MemberNumber]time.Time{}}
	l.conn = w.Dialer.Dial(l)
	w.judge.links = append(w.judge.links, l)
	return l
}

// A watchedLink keeps its own view of what the server has said on one link, with
// code of its own, and of when: the town may lag, but only while the judge is lagging.
type watchedLink struct {
	judge *judge
	town  socket.Handler
	conn  socket.Conn

	self        bc.MemberNumber
	inRoom      bool
	left        map[bc.MemberNumber]time.Time
	demoted     time.Time
	description string
	described   time.Time
}

// known reports whether the town has had the time to learn what it was told at t.
func (j *judge) known(t time.Time) bool {
	return !t.IsZero() && t.Before(j.now()) && (j.lagging.IsZero() || t.Before(j.lagging))
}

func (l *watchedLink) Receive(p bc.Packet) {
	get, now := func(path string) gjson.Result { return gjson.GetBytes(p.Payload, path) }, l.judge.now()
	switch p.Event {
	case "LoginResponse":
		l.self = bc.MemberNumber(get("MemberNumber").Int())
	case "ChatRoomSyncMemberLeave":
		l.left[bc.MemberNumber(get("SourceMemberNumber").Int())] = now
	case "ChatRoomSyncMemberJoin":
		delete(l.left, bc.MemberNumber(get("SourceMemberNumber").Int()))
	case "ChatRoomSearchResponse":
		l.inRoom = l.inRoom && !strings.Contains(string(p.Payload), "RoomKicked")
	case "ChatRoomSync":
		l.inRoom = true
		clear(l.left)
		fallthrough
	case "ChatRoomSyncRoomProperties":
		if slices.ContainsFunc(get("Admin").Array(), func(n gjson.Result) bool { return n.Int() == int64(l.self) }) {
			l.demoted = time.Time{}
		} else if l.demoted.IsZero() {
			l.demoted = now
		}
		if text := get("Description").Str; text != l.description {
			l.description, l.described = text, now
		}
	}
	l.town.Receive(p)
}

func (l *watchedLink) Send(p bc.Packet) error {
	if err := l.conn.Send(p); err != nil {
		return err
	}
	j, s := l.judge, actortest.Sent{Packet: p}
	j.reached["packet"]++
	if *story {
		j.tell("  %s %v", l.self, s)
	}
	switch p.Event {
	case "AccountLogin":
		account := gjson.GetBytes(p.Payload, "AccountName").Str
		if j.claims[account] == 0 {
			j.broken(10, "%s logs in without a claim", account)
		}
		j.claims[account] = 0
	case "ChatRoomLeave":
		l.inRoom = false
	case "ChatRoomChat":
		_, teleport := s.Teleport()
		if j.known(l.left[s.Target()]) && (teleport || !j.sealedMessageWaits()) {
			j.broken(4, "%v was written after its target had left", s)
		} else if teleport && j.known(l.demoted) {
			j.broken(4, "%v was written after the bot was demoted", s)
		}
	case "ChatRoomAdmin":
		if text := gjson.GetBytes(p.Payload, "Room.Description"); text.Exists() && text.Str < l.description && j.known(l.described) {
			j.broken(4, "an update of the room puts %q back in place of %q", text.Str, l.description)
		} else if j.known(l.demoted) {
			j.broken(4, "the room was changed after the bot was demoted")
		}
	}
	if j.meddling && l.inRoom && j.dice.oneIn(3) {
		l.forestall(s.Target())
	}
	return nil
}

// forestall reports a member on the tile of a step that is yet to be written,
// as the socket's reader may while the town writes another packet. It proves nothing.
func (l *watchedLink) forestall(except bc.MemberNumber) {
	j := l.judge
	for _, id := range slices.Sorted(maps.Keys(j.actions)) {
		if a := j.actions[id]; !a.dispatched && a.Target != except && j.accounts[a.Target] == "" {
			if to, ok := a.goal(); ok {
				j.tell("  %s reads that %s is at %s", l.self, a.Target, to)
				l.town.Receive(bc.Packet{Event: "ChatRoomSyncMapData", Payload: fmt.Appendf(nil, `{"MemberNumber":%d,"MapData":{"Pos":{"X":%d,"Y":%d}}}`, a.Target, to.X, to.Y)})
				return
			}
		}
	}
}

func (l *watchedLink) Closed(cause error) {
	l.forget()
	l.town.Closed(cause)
}

func (l *watchedLink) Close() {
	l.forget()
	l.conn.Close()
}

func (l *watchedLink) forget() {
	l.judge.links = slices.DeleteFunc(l.judge.links, func(other *watchedLink) bool { return other == l })
}

func (j *judge) inRoom(account bc.MemberNumber) bool {
	return slices.ContainsFunc(j.links, func(l *watchedLink) bool { return l.self == account && l.inRoom })
}

// inject has an account read a packet that the server never sent.
func (j *judge) inject(account bc.MemberNumber, p bc.Packet) {
	for _, l := range j.links {
		if l.self == account {
			l.town.Receive(p)
		}
	}
}
