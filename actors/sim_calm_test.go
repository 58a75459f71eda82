package actors_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/query/audit"
)

// recoveryTime is how long a town may take to mend itself once the faults have ended.
const recoveryTime = 10 * time.Minute

// calm ends every fault, and checks that the town finishes all that it has begun.
func (s *simulation) calm() {
	s.judge.tell("calm")
	s.judge.meddling, s.disk.loseAnswer = false, false
	s.Panic("")
	s.CrashAfter(0)
	s.setLogDown(false)
	if !s.Running() {
		s.restart()
	}
	for _, role := range simRoles {
		s.players[role].Behave(bcsim.Behaviour{Reconnects: true})
	}
	s.Wait(2 * time.Second)

	begun := s.judge.open()
	s.eventually(9, s.mend)
	if s.games {
		s.checkFair()
	}
	s.checkRules()
	s.eventually(5, func() []string { return append(s.mend(), s.judge.stillOpen(begun)...) })
	s.eventually(6, func() []string { return append(s.mend(), s.debts()...) })
	s.checkDoors()
	s.checkExports()
	if !s.t.Failed() {
		s.checkTilesAreFree()
		s.checkBooks()
	}
}

// eventually breaks a rule unless wrong comes to return nothing.
func (s *simulation) eventually(rule any, wrong func() []string) {
	end := s.Now().Add(recoveryTime)
	for pause := time.Second; !s.t.Failed(); pause = min(2*pause, 20*time.Second) {
		if !s.Running() {
			s.t.Fatalf("the town stopped by itself: %v", s.Actors().Err())
		}
		if left := wrong(); len(left) == 0 {
			return
		} else if s.Now().After(end) {
			s.judge.broken(rule, "%v after the last fault, there is still %s", recoveryTime, strings.Join(left, "; "))
		}
		s.Wait(pause)
	}
}

// mend does what is up to people, and lists who is not yet in their place.
func (s *simulation) mend() (wrong []string) {
	s.reclaim()
	if s.squatted() || s.Actors().Room("plaza") == nil {
		wrong = append(wrong, "no room of the town's own")
	}
	rooms := map[string]bcsim.RoomState{}
	for _, key := range simAccounts[:2] {
		rooms[key], _ = s.Server.Room(key)
	}
	for _, key := range simAccounts {
		if n := s.Number(key); !s.judge.inRoom(n) || !slices.Contains(rooms["plaza"].Members, n) && !slices.Contains(rooms["garden"].Members, n) {
			wrong = append(wrong, "no room for "+key)
		}
	}
	for _, role := range simRoles {
		p, room := s.players[role], rooms[s.homes[role]]
		if !slices.Contains(room.Members, p.Number()) {
			p.Join(s.homes[role])
			p.Place(grid.Point{X: 3, Y: 0})
			wrong = append(wrong, "no room for "+role)
		} else if at := room.Positions[p.Number()]; at.Y >= 4 && at.Y <= 6 || at.X >= 6 {
			p.Place(grid.Point{X: slices.Index(simRoles, role), Y: 7}) // away from the doors and the shower
		}
		if role == "A" || role == "G" {
			if bot := s.Number(s.homes[role]); !slices.Contains(room.Admin, bot) {
				p.Promote(bot)
			}
			if len(room.Access) > 0 && !slices.Contains(room.Access, "All") {
				s.deed(role, ".admit")
			}
			for _, n := range room.Ban {
				p.Unban(n)
			}
		}
	}
	return wrong
}

// debts lists the doors that the bot has yet to lock, and the clothes that are owed.
func (s *simulation) debts() (owed []string) {
	if s.judge.patrolling { // the patrol would open the door again and again
		s.whisper(s.players["A"], "plaza", "feature disable patrols")
		s.judge.patrolling = false
	}
	for _, what := range slices.Sorted(maps.Keys(s.judge.owed)) {
		owed = append(owed, what)
		// Clothes come back only in the room that took them, so their owner goes there.
		for i, role := range simRoles {
			room, _ := s.Server.Room(s.homes[role])
			if at := room.Positions[s.players[role].Number()]; strings.Contains(what, fmt.Sprintf("door at [%d,%d]", at.X, at.Y)) {
				s.players[role].Place(grid.Point{X: i, Y: 7}) // the bot locks no door on a member
			}
			if _, stream, theirs := strings.Cut(what, " to "+s.players[role].Number().String()+" in feature/"); theirs {
				s.homes[role], _, _ = strings.Cut(stream, "/")
				if p := s.players[role]; s.hasDenied(p.Number()) { // the bot then changes nothing
					s.whisper(p, s.homes[role], "outfit allow")
				}
			}
		}
	}
	return owed
}

// The game's ids of the tiles and objects that the plots use.
const (
	floorTile, wallTile  = 100, 1030
	openDoor, lockedDoor = 4010, 4012
)

// hasDenied reports whether member n's last word on their outfit withdrew consent.
func (s *simulation) hasDenied(n bc.MemberNumber) bool {
	for _, e := range slices.Backward(s.Events()) {
		if (e.Type == "outfit.allowed" || e.Type == "outfit.denied") && gjson.GetBytes(e.Data, "member").Int() == int64(n) {
			return e.Type == "outfit.denied"
		}
	}
	return false
}

// checkTilesAreFree sends the admin to where steps have failed, which a leaked
// reservation would prevent.
func (s *simulation) checkTilesAreFree() {
	admin := s.players["A"].Number()
	for _, at := range s.judge.failedTiles[max(0, len(s.judge.failedTiles)-2):] {
		s.eventually(5, func() []string {
			_, _ = s.Actors().Do(impatient, actors.Request{By: "token:sim", Room: "plaza", Command: fmt.Sprintf("map teleport @%d to xy:%s", admin, at)})
			s.Wait(time.Second)
			// From a tile that is taken, the client may step back unreported, and the step time out.
			s.Until(5*time.Second, func() bool { return s.judge.routes[coreevent.MemberStream("plaza", admin)] == nil })
			stops := actortest.Recorded[events.RouteStopped](s.Town.Town)
			if s.judge.routes[coreevent.MemberStream("plaza", admin)] != nil ||
				stops[len(stops)-1].Member == admin && stops[len(stops)-1].Reason == events.Obstructed {
				return []string{"no way to " + at.String()}
			}
			return nil
		})
	}
}

// checkBooks compares the wallet with the log, stops the town, and verifies the log.
func (s *simulation) checkBooks() {
	ctx := context.Background()
	ledger, err := s.Actors().Ledger(ctx)
	if want := s.judge.ledger; err != nil || ledger.House != want.House || !maps.Equal(withoutEmpty(ledger), withoutEmpty(want)) {
		s.t.Errorf("books: the wallet has %v (%v), and the log %v", ledger, err, want)
	}
	s.Stop()
	if s.Actors().Err() != nil {
		s.t.Errorf("the last stop: %v", s.Actors().Err())
	}
	for _, what := range s.judge.stillOpen(s.judge.open()) {
		s.judge.broken(5, "the last stop left open %s", what)
	}
	if _, err := audit.Verify(ctx, s.judge.Log, s.judge.catalog, audit.Options{}); err != nil {
		s.t.Errorf("verify: %v", err)
	}
	for _, line := range s.Output() {
		s.judge.checkPrivacy("the output", []byte(line))
	}
}

func withoutEmpty(l events.Ledger) map[string]events.Balance {
	balances := map[string]events.Balance{}
	for n, b := range l.Members {
		if b != (events.Balance{}) {
			balances[n.String()] = b
		}
	}
	return balances
}
