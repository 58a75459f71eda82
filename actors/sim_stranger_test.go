package actors_test

import (
	"slices"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// squat has R, whom nobody promotes, take the plaza's name while the room is empty.
func (s *simulation) squat() {
	stranger, bot, admin := s.players["R"], s.Number("plaza"), s.Number("Admin")
	s.emptyPlaza()
	s.Server.Cut(bot)
	s.Server.Cut(s.Number("guard"))
	m, _ := grid.ParseSketch(simSketch) // it is well-formed
	stranger.Leave()
	stranger.Create(bcsim.RoomSettings{Name: "plaza", MapData: m.MapData(), Admins: oneOf(s.dice, nil, []bc.MemberNumber{bot}, []bc.MemberNumber{bot, admin})})
	stranger.Update(oneOf(s.dice,
		map[string]any{"Whitelist": []bc.MemberNumber{stranger.Number()}},
		map[string]any{"Ban": []bc.MemberNumber{bot}},
		map[string]any{"Admin": []bc.MemberNumber{bot, admin}}))
	stranger.Place(s.tile())
	for range 4 {
		s.Wait(750 * time.Millisecond)
		s.whisper(stranger, "plaza", s.fill("{credits grant @R 1000|door remove gate|room adopt}"))
	}
}

func (s *simulation) emptyPlaza() {
	room, _ := s.Server.Room("plaza")
	for _, role := range simRoles {
		if p := s.players[role]; slices.Contains(room.Members, p.Number()) {
			p.Leave()
		}
	}
	s.Wait(50 * time.Millisecond)
}

func (s *simulation) squatted() bool {
	room, _ := s.Server.Room("plaza")
	return slices.Contains(room.Admin, s.judge.outsider)
}

// reclaim does what the plaza's people would about a room that the bot takes for
// foreign: they leave a stranger's, and adopt their own.
func (s *simulation) reclaim() {
	if s.squatted() {
		s.emptyPlaza()
	} else if s.Running() && s.Actors().Room("plaza") == nil {
		s.whisper(s.players["A"], "plaza", "room adopt")
	}
}

// checkTrust checks that the town never takes the stranger for an admin.
func (j *judge) checkTrust(e events.Event, d events.Data) {
	trusted := false
	switch d := d.(type) {
	case coreevent.AdminsChanged:
		trusted = slices.Contains(d.Admins, j.outsider)
	case coreevent.RoomAdopted:
		trusted = slices.Contains(d.Admins, j.outsider)
	case coreevent.CommandReceived:
		trusted = d.Admin && e.By == events.ByMember(j.outsider)
	}
	if trusted {
		j.broken(8, "%s takes the stranger %s for an admin", e.Type, j.outsider)
	}
}
