package actors_test

import (
	"cmp"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// alterSpeech has the game alter a member's speech from now on. The member is
// then walked, and says stop: as the notice tells them to, or in chat that can
// still be read.
func (s *simulation) alterSpeech() {
	role := oneOf(s.dice, simRoles[2:]...)
	p := s.players[role]
	b := bcsim.Behaviour{Reconnects: true, Stutters: true, Muffled: s.oneIn(2), SendsOriginal: s.oneIn(4), Deaf: s.oneIn(2)}
	p.Behave(b)
	s.Panic("") // a panic may undo any command, a stop too
	s.comeBack(role)
	s.whisper(s.players["A"], "plaza", s.fill("map walk @"+role+" to xy:XY"))
	s.Wait(300 * time.Millisecond)

	stop := "!stop"
	if b.Muffled && !b.SendsOriginal || s.oneIn(2) {
		stop = cmp.Or(namedWay(p, stopNotice), "/bot stop")
	}
	s.judge.tell("%s: %s, with %+v", role, stop, b)
	since := len(s.Events())
	// Other faults may keep the bot from hearing anything. But if it hears these
	// two emotes, which the game leaves alone, then it was sent what lay between.
	p.Type("*!map status")
	p.Type(stop)
	p.Type("*!map back")
	s.Wait(2 * time.Second)

	heard := s.commandsOf(p.Number(), since)
	before, after := heard["map status"], heard["map back"]
	if before.ID == "" || after.Position < before.Position {
		return
	} else if heard["stop"].ID == "" {
		s.t.Errorf("rule speech: %q went unheard from %s, with %+v", stop, p.Number(), b)
		return
	}
	stream := coreevent.MemberStream(coreevent.StreamRoom(before.Stream), p.Number())
	route := s.routeAt(stream, heard["stop"].Position)
	ended := func() bool {
		return !s.Running() || s.logDown || s.judge.routes[stream] == nil || s.judge.routes[stream].id != route
	}
	if !s.Until(10*time.Second, ended) {
		s.t.Errorf("rule speech: the route of %s went on after %q", p.Number(), stop)
	}
}

// commandsOf returns the last command of each name that member n has given, after
// the log's first events. Floods come by whisper, and are left out.
func (s *simulation) commandsOf(n bc.MemberNumber, first int) map[string]events.Event {
	heard := map[string]events.Event{}
	for _, e := range s.Events()[first:] {
		d, _ := s.judge.catalog.Decode(e) // the kit reports what can't be decoded
		if c, ok := d.(coreevent.CommandReceived); ok && e.By == events.ByMember(n) && c.Channel != "whisper" {
			heard[c.Command] = e
		}
	}
	return heard
}

// routeAt returns the ID of the last route that began in stream before a position.
func (s *simulation) routeAt(stream string, position uint64) (id string) {
	for _, e := range s.Events() {
		if e.Position < position && e.Stream == stream && e.Type == (events.RouteStarted{}).EventType() {
			id = e.ID
		}
	}
	return id
}
