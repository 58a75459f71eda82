package outfits_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/bc/socket"
)

const origin = "http://localhost"

// A scene is a town on the simulator, with an admin and a guest.
type scene struct {
	*actortest.Town
	t            *testing.T
	server       *bcsim.Server
	clock        socket.Clock
	admin, guest *bcsim.Player
}

func newScene(t *testing.T, opts actortest.Options) *scene {
	t.Helper()
	s := &scene{t: t}
	opts.Dialer = func(c socket.Clock) socket.Dialer {
		s.clock, s.server = c, bcsim.NewServer(bcsim.Options{Clock: c})
		for _, account := range []string{actortest.Account, "porter"} {
			if _, err := s.server.AddAccount(account, actortest.Password); err != nil {
				t.Fatal(err)
			}
		}
		s.admin = s.player("Ada")
		s.admin.Create(bcsim.RoomSettings{Name: actortest.Room})
		return s.server.Dialer(origin)
	}
	s.Town = actortest.New(t, opts)
	s.Wait(5 * time.Second)
	s.guest = s.player("Bo")
	s.do(s.guest.Join(actortest.Room))
	if !s.Actors().Room(actortest.Room).IsAdmin(s.admin.Number()) {
		t.Fatal("the admin did not get to create the room")
	}
	return s
}

func (s *scene) player(name string) *bcsim.Player {
	p := bcsim.NewPlayer(s.server.Dialer(origin), bcsim.PlayerConfig{Name: name, Clock: s.clock})
	p.Register()
	return p
}

func (s *scene) do(c *bcsim.Call) {
	s.t.Helper()
	s.Wait(time.Second)
	if c.Err() != nil {
		s.t.Fatal(c.Err())
	}
}

// send has p type a command, in which "@guest" stands for the guest.
func (s *scene) send(p *bcsim.Player, line string) {
	p.Type("/bot " + strings.ReplaceAll(line, "@guest", "@"+s.guest.Number().String()[1:]))
}

// say sends a command, waits until all that it starts is over, and wants each text in the replies.
func (s *scene) say(p *bcsim.Player, line string, want ...string) {
	s.t.Helper()
	s.Replies(p.Number())
	s.send(p, line)
	s.hears(p, want...)
}

func (s *scene) hears(p *bcsim.Player, want ...string) {
	s.t.Helper()
	s.Wait(20 * time.Second)
	s.Hears(p.Number(), want...)
}

func (s *scene) allow() { s.say(s.guest, "outfit allow", "I may now") }

// wears wants the guest's real outfit to be these assets, each with "+" and its lock if it has one.
func (s *scene) wears(want ...string) {
	s.t.Helper()
	var got []string
	for _, item := range s.guest.Outfit() {
		got = append(got, strings.TrimSuffix(item.Name+"+"+gjson.GetBytes(item.Property, "LockedBy").Str, "+"))
	}
	slices.Sort(got)
	if !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		s.t.Errorf("the guest wears %q, want %q", got, want)
	}
}

func (s *scene) count(event string) (n int) {
	for _, p := range s.Sent() {
		if p.Event == event {
			n++
		}
	}
	return n
}

// logged returns the data of each event of a type.
func (s *scene) logged(eventType string) (all []gjson.Result) {
	for _, e := range s.Events() {
		if e.Type == eventType {
			all = append(all, gjson.ParseBytes(e.Data))
		}
	}
	return all
}

func (s *scene) writes() int { return s.count("ChatRoomCharacterUpdate") }

func (s *scene) awaitWrite() {
	s.t.Helper()
	if before := s.writes(); !s.Until(10*time.Second, func() bool { return s.writes() > before }) {
		s.t.Fatal("no outfit was written")
	}
}

// awaitFirstPiece returns once a write has landed, and before the job's next.
func (s *scene) awaitFirstPiece() {
	s.t.Helper()
	s.awaitWrite()
	s.Wait(150 * time.Millisecond)
}

func (s *scene) log() string {
	var b strings.Builder
	for _, e := range s.Events() {
		b.WriteString(e.Stream + " " + e.Type + " " + string(e.Data) + "\n")
	}
	return b.String()
}

// saveUniform saves a set of a hat, a coat and shoes, in that order.
func (s *scene) saveUniform() {
	s.do(s.admin.Wear(item("Hat", "Beret1", "#336699"), item("ClothOuter", "LabCoat", ""), item("Shoes", "Sneakers1", "")))
	s.say(s.admin, "itemset save uniform hat clothouter shoes", "revision 1, 3 pieces")
}

func item(group, name, color string) bc.Item {
	i := bc.Item{Group: group, Name: name}
	if color != "" {
		i.Color = json.RawMessage(`"` + color + `"`)
	}
	return i
}
