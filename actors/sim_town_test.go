package actors_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/bc/socket"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/testkit/fakeclock"
	"github.com/veratown-bot/veratown/internal/testkit/simtown"
)

// turns is how many inputs and faults a seed has.
const turns = 60

var (
	simAccounts = []string{"plaza", "garden", "guard"}
	simRoles    = []string{"A", "G", "P", "Q", "R"}
)

// A simulation does random things to a town of two rooms and a helper.
type simulation struct {
	*simtown.Town
	dice
	t     *testing.T
	judge *judge
	disk  *flakyLog

	players map[string]*bcsim.Player // by role
	homes   map[string]string        // the room in which each role belongs
	threads [][]string               // what is left of each plot under way
	games   bool                     // is set if the plaza has had the fair
	logDown bool
	edits   int
}

func newSimulation(t *testing.T, seed uint64) *simulation {
	s := &simulation{
		t: t, dice: dice{rand.New(rand.NewPCG(seed, 2))}, threads: make([][]string, 3),
		players: map[string]*bcsim.Player{}, homes: map[string]string{},
	}
	s.judge = newJudge(t, s.dice)
	dir := t.TempDir()
	s.Town = simtown.New(t, simtown.Options{
		Rooms:   []simtown.Room{{Key: "plaza", Sketch: simSketch}, {Key: "garden", Sketch: simSketch}},
		Helpers: []simtown.Helper{{Key: "guard", Room: "plaza"}},
		Server:  bcsim.Options{Seed: seed},
		Wire:    func(d socket.Dialer) socket.Dialer { return watchedWire{d, s.judge} },
		Town: actortest.Options{Seed: seed, Log: s.judge, Configure: func(cfg *actors.Config) {
			s.disk = &flakyLog{Log: cfg.Log, Snapshots: cfg.Log.(events.Snapshots)}
			cfg.Log, cfg.Dir, s.judge.fair.key = s.disk, dir, cfg.Key
		}},
		Unready: true,
	})
	s.judge.clock = s.Clock.(*fakeclock.Clock)
	s.Ready()
	s.found()
	if hasFair(seed) {
		s.foundFair()
	}
	return s
}

// found brings the players in, and has the admin set every feature up.
func (s *simulation) found() {
	for i, name := range []string{"Admin", "Deputy", "Pat", "Quinn", "Robin"} {
		role := simRoles[i]
		s.homes[role] = "plaza"
		if role == "G" {
			s.homes[role] = "garden"
		}
		p := s.Join(name, s.homes[role], i+1, 1)
		p.Behave(bcsim.Behaviour{Reconnects: true})
		s.players[role] = p
		if role == "Q" || role == "R" {
			p.Wear(append(bcsim.Everyday(), bc.Item{Group: "Hat", Name: "Beret1", Color: json.RawMessage(`"` + plantedColor + `"`)})...)
			p.SetPermission(0)
		}
		s.pay(feature.Grant(p.Number(), 50, 0))
	}
	s.players["A"].Wear(bc.Item{Group: "Socks", Name: "Socks1", Craft: json.RawMessage(`{"Name":"` + plantedText + `"}`)})
	s.judge.outsider = s.players["R"].Number()
	for _, line := range founding {
		s.whisper(s.players["A"], "plaza", s.fill(line))
		s.Wait(150 * time.Millisecond)
	}
	s.Wait(time.Second)
	if refusals := actortest.Recorded[coreevent.CommandRefused](s.Town.Town); len(refusals) > 0 {
		s.t.Fatalf("the town was not set up:\n%s", strings.Join(s.Replies(s.Number("Admin")), "\n"))
	}
}

// turn gives the town one input or fault, and a little time.
func (s *simulation) turn() {
	if !s.Running() {
		s.restart()
	}
	if s.logDown && s.oneIn(3) {
		s.setLogDown(false)
	}
	if s.oneIn(3) {
		s.reclaim()
	}
	s.comeBack(oneOf(s.dice, simRoles...))
	switch roll := s.IntN(100); {
	case roll < 9:
		s.fault()
	case roll < 18:
		s.mischief()
	default:
		s.advance()
	}
	if s.oneIn(2) {
		s.jostle(time.Duration(oneOf(s.dice, 0, 20, 100, 300)) * time.Millisecond)
	}
	s.Wait(time.Duration(oneOf(s.dice, 0, 0, 50, 200, 500, 500, 1000, 2500)) * time.Millisecond)
}

// jostle lets d pass with slow actors, so that syncs and timers pile up in mailboxes.
func (s *simulation) jostle(d time.Duration) {
	s.Wait(0)
	s.judge.lagging = s.Now()
	for end := s.Now().Add(d); s.judge.clock.Step(end); {
		for range s.IntN(4) {
			s.Step()
		}
	}
	s.Wait(0)
	s.judge.lagging = time.Time{}
}

// advance plays the next line of one of the plots.
func (s *simulation) advance() {
	thread := &s.threads[s.IntN(len(s.threads))]
	if len(*thread) == 0 {
		*thread = s.nextPlot()
	}
	role, text, _ := strings.Cut(s.fill((*thread)[0]), " ")
	*thread = (*thread)[1:]
	switch {
	case role == ".ALL":
		for _, role := range simRoles[2:] {
			s.play(role, text)
		}
	case text[0] != '.' && s.oneIn(6):
		s.play(role, s.garble(text))
		s.play(oneOf(s.dice, role, "R"), text) // R is never an admin
	default:
		s.play(role, text)
	}
}

func (s *simulation) fill(line string) string {
	line = s.choose(line)
	for strings.Contains(line, "XY") {
		line = strings.Replace(line, "XY", s.tile().String(), 1)
	}
	line = strings.ReplaceAll(line, "@N", fmt.Sprint("@", int(s.anyone())))
	line = strings.ReplaceAll(line, "@H", fmt.Sprint("@", int(s.Number("guard"))))
	for _, role := range simRoles {
		line = strings.ReplaceAll(line, "@"+role, fmt.Sprint("@", int(s.players[role].Number())))
	}
	return line
}

func (s *simulation) tile() grid.Point {
	return grid.Point{X: s.IntN(oneOf(s.dice, 4, 8)), Y: s.IntN(oneOf(s.dice, 4, 8))}
}

func (s *simulation) anyone() bc.MemberNumber {
	if s.oneIn(5) {
		return s.Number(oneOf(s.dice, simAccounts...))
	}
	return s.players[oneOf(s.dice, simRoles...)].Number()
}

func (s *simulation) play(role, text string) {
	s.judge.tell("%s: %s", role, text)
	p := s.players[role]
	s.comeBack(role)
	switch {
	case strings.HasPrefix(text, "."):
		s.deed(role, text)
	case s.oneIn(5) && !strings.Contains(text, plantedText):
		p.Type(oneOf(s.dice, "!", "/bot ") + text)
	default:
		s.whisper(p, s.homes[role], text)
	}
}

func (s *simulation) comeBack(role string) {
	if p := s.players[role]; !s.inRoom(p) {
		p.Join(s.homes[role])
		p.Place(s.tile())
	}
}

func (s *simulation) inRoom(p *bcsim.Player) bool {
	_, placed := p.Position()
	return placed
}

// whisper reaches a room's bot from any distance, as a modded client does.
func (s *simulation) whisper(p *bcsim.Player, room, text string) {
	p.Send("ChatRoomChat", map[string]any{"Type": "Whisper", "Target": s.Number(room), "Content": "!" + text})
}

// deed does what is no command.
func (s *simulation) deed(role, text string) {
	p := s.players[role]
	verb, rest, _ := strings.Cut(text, " ")
	var at grid.Point
	_, _ = fmt.Sscanf(rest, "%d,%d", &at.X, &at.Y) // most deeds have no tile
	switch verb {
	case ".place":
		p.Place(at)
	case ".walk":
		p.Walk(at)
	case ".wait":
		s.Wait(6 * time.Second)
	case ".say":
		p.Type(rest)
	case ".leave":
		p.Leave()
	case ".cross":
		s.homes[role] = map[string]string{"plaza": "garden", "garden": "plaza"}[s.homes[role]]
		p.Leave()
		p.Join(s.homes[role])
	case ".promote":
		p.Promote(s.Number("plaza"))
	case ".undress":
		p.TakeOff("Hat", "Socks")
	case ".befriend":
		p.Befriend(s.Number("plaza"))
		p.Beep(s.Number("plaza"), "credits")
	case ".describe":
		s.edits++
		p.Update(map[string]any{"Description": fmt.Sprintf("edit %03d", s.edits)})
	case ".save":
		s.edits++
		p.SaveSettings(map[string]any{"Description": fmt.Sprintf("edit %03d", s.edits)})
	case ".build":
		p.EditMap(grid.Change{At: grid.Point{X: s.IntN(8), Y: 2}, Tile: oneOf[uint16](s.dice, floorTile, wallTile), Object: grid.NoObject})
	case ".wall":
		p.EditMap(grid.Change{At: at, Tile: wallTile, Object: grid.NoObject})
	case ".floor":
		p.EditMap(grid.Change{At: at, Tile: floorTile, Object: grid.NoObject})
	case ".unlock":
		p.EditMap(grid.Change{At: grid.Point{X: 3, Y: 5}, Tile: floorTile, Object: openDoor})
		s.Wait(6 * time.Second) // the editor holds it back
	case ".lock":
		p.Update(map[string]any{"Access": []string{"Admin"}})
	case ".admit":
		p.Update(map[string]any{"Access": []string{"All"}})
	case ".pay":
		s.pay(oneOf(s.dice, feature.Grant(s.anyone(), 5, 0), feature.Transfer(s.anyone(), s.anyone(), 7)))
	case ".fair":
		s.fairDeed(rest)
	case ".request":
		s.request(s.homes[role])
	default:
		s.t.Fatalf("no deed is called %s", verb)
	}
}

// impatient is the context of a caller who gives up after the kit's one minute
// of fake time. Whether it has the answer by then is left to chance, so none is used.
var impatient = func() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}()

func (s *simulation) pay(m feature.Move) {
	_, _ = s.Actors().Pay(impatient, "token:sim", feature.Operation{Moves: []feature.Move{m}})
}

// request asks what the HTTP API and the shell would.
func (s *simulation) request(room string) {
	type args = map[string]any
	member, to := s.anyone(), oneOf(s.dice, "xy:"+s.tile().String(), "key:yard")
	move := oneOf(s.dice,
		args{"kind": "walk", "member": member, "to": to}, args{"kind": oneOf(s.dice, "walk", "teleport", "fly"), "member": member, "to": to},
		args{"kind": "back", "member": member}, args{"kind": "gather", "to": to},
		args{"kind": "follow", "member": member, "leader": s.anyone(), "limit_seconds": 10})
	r := oneOf(s.dice, []actors.Request{
		{Command: "move submit", Args: args{"move": move}},
		{Command: "move submit", Args: args{"move": move, "key": oneOf(s.dice, "a", "b")}},
		{Command: oneOf(s.dice, "move submit", "move plan"), Args: args{"move": move}},
		{Command: oneOf(s.dice, "move inspect", "move withdraw"), Args: args{"id": s.judge.lastRequest}},
		{Command: "move halt", Args: args{"member": member}},
		{Command: oneOf(s.dice, "move survey", "move resync", "map get", "who", "location list", "door list", "undo")},
		{Command: fmt.Sprintf("credits grant @%d 2", s.anyone()), Key: oneOf(s.dice, "", "c")},
		{Command: fmt.Sprintf("map walk @%d to xy:%s", s.anyone(), s.tile())},
		{Command: "world remove", Args: args{"kind": "locations", "key": "lobby"}},
		{Command: "world save", Args: args{"kind": "locations", "definition": args{"key": "lobby", "region": "rect:4,2,5,3"}}},
		{Command: "world apply", Args: args{"add": true, "world": args{"locations": []args{{"key": "nook", "region": "xy:" + s.tile().String()}}}}},
		{Command: oneOf(s.dice, "door codes gate", "game about fair", "rule forms", "rule runs finder", fmt.Sprintf("var of @%d", member), "wlak")},
		{Command: "rule parse", Args: args{"sort": "step", "lines": []string{"tell {member} Hello", "wait", "map walk {member} to " + to}}},
		{Command: "rule print", Args: args{"sort": "step", "form": "wait", "values": args{"time": []string{oneOf(s.dice, "2s", "soon")}}}},
		{Command: "undo", Args: args{"change": s.anyChange()}},
		{ID: s.judge.lastRequest},
	}...)
	r.By, r.Room = "token:sim", room
	s.judge.tell("request %+v", r)
	_, _ = s.Actors().Do(impatient, r)
}

// anyChange returns the ID of a command that has changed a definition, whoever gave it.
func (s *simulation) anyChange() string {
	ids := []string{"none"}
	for _, e := range s.Events() {
		if strings.HasSuffix(e.Type, ".saved") || strings.HasSuffix(e.Type, ".removed") {
			ids = append(ids, e.Correlation)
		}
	}
	return oneOf(s.dice, ids[max(0, len(ids)-5):]...)
}

// mischief is what players and their clients do to a town.
func (s *simulation) mischief() {
	role, bot := oneOf(s.dice, simRoles[2:]...), s.Number(oneOf(s.dice, "plaza", "plaza", "guard"))
	p, admin := s.players[role], s.players["A"]
	what := oneOf(s.dice, "junk", "junk sync", "junk sync", "flood", "leave", "leave", "move", "client", "demote", "demote", "promote", "describe", "describe")
	s.judge.tell("mischief: %s (%s, %s)", what, role, bot)
	switch what {
	case "junk":
		p.SendJunk()
	case "junk sync":
		s.judge.inject(bot, bc.Packet{Event: oneOf(s.dice, junkEvents...), Payload: []byte(oneOf(s.dice, junkSyncs...))})
	case "flood":
		for range 12 {
			s.whisper(p, s.homes[role], oneOf(s.dice, "credits", "stop", "wlak"))
		}
		if s.oneIn(2) {
			p.Pause(200 * time.Millisecond)
			p.Leave()
		}
	case "leave":
		p.Leave()
	case "move":
		p.Place(s.tile())
	case "client":
		b := oneOf(s.dice, bcsim.Behaviour{}, bcsim.Behaviour{Silent: true}, bcsim.Behaviour{Junk: true}, bcsim.Behaviour{Hung: true},
			bcsim.Behaviour{ReportDelay: 5 * time.Second}, bcsim.Behaviour{LeaveAtTeleport: 2}, bcsim.Behaviour{Reverts: true}, bcsim.Behaviour{Modded: true},
			bcsim.Behaviour{LedBy: admin.Number()})
		b.Reconnects = true
		p.Behave(b)
	case "demote":
		admin.Demote(bot)
		s.threads[0] = append([]string{"A .promote"}, s.threads[0]...)
	case "promote":
		admin.Promote(bot)
	case "describe":
		s.deed("A", ".describe")
	}
}

// fault is what networks, disks and machines do to a town.
func (s *simulation) fault() {
	account := s.Number(oneOf(s.dice, "plaza", "plaza", "plaza", "guard", "guard", "garden"))
	what := oneOf(s.dice, "cut", "cut", "cut with mail", "stall", "stall", "stall", "silence", "kick", "server", "crash", "crash", "crash after", "crash after", "crash before",
		"speech", "speech", "stranger", "late save", "late save", "crash in run", "crash in run",
		"stop", "log down", "log down", "log down", "deny", "lost answer", "rival", "panic", "panic", "panic", "panic", "panic")
	s.judge.tell("fault: %s (%s)", what, account)
	switch what {
	case "cut":
		s.Server.Cut(account)
	case "cut with mail": // what is for a client that loads the room waits in the queue
		p := s.players["Q"]
		p.Behave(bcsim.Behaviour{LoadTime: 4 * time.Second, Reconnects: true})
		p.Leave()
		s.Wait(200 * time.Millisecond)
		s.comeBack("Q")
		s.Wait(200 * time.Millisecond)
		s.whisper(s.players["A"], "plaza", s.fill("map teleport @Q to xy:XY"))
		s.Wait(200 * time.Millisecond)
		s.Server.Cut(s.Number("plaza"))
		s.Wait(5 * time.Second)
	case "stall":
		s.Server.Stall(account, time.Duration(oneOf(s.dice, 600, 600, 2000, 6000, 12000))*time.Millisecond)
		return
	case "silence":
		s.Server.Silence(account)
		s.Wait(oneOf(s.dice, 0, 40*time.Second))
	case "kick":
		s.players["A"].Kick(account)
		s.Wait(oneOf(s.dice, 0, 20*time.Second))
	case "server":
		s.Server.Restart(time.Second)
		s.Wait(oneOf(s.dice, 0, 15*time.Second))
	case "stranger":
		s.squat()
	case "late save":
		s.saveLate()
	case "crash":
		s.Crash()
	case "crash in run":
		s.crashInRun()
	case "crash after":
		s.CrashAfter(1 + s.IntN(12))
	case "crash before":
		s.CrashBefore(1 + s.IntN(12))
	case "stop":
		s.Stop()
	case "log down":
		s.setLogDown(true)
	case "deny":
		s.denyInOutage()
	case "lost answer":
		s.disk.loseAnswer = true
	case "speech":
		s.alterSpeech()
	case "rival":
		s.rival()
	case "panic":
		stream := oneOf(s.dice, "member/", "member/", "room/", "command/", "connection/", "helper/", "wallet", "person", "feature/", "feature/",
			s.choose("feature/plaza/{"+switchable+"}"), s.choose("feature/plaza/{"+switchable+"}"))
		s.judge.tell("  in %s", stream)
		s.Panic(stream)
	}
	if what == "cut" {
		s.Wait(oneOf(s.dice, 0, 3*time.Second))
	}
}

func (s *simulation) setLogDown(down bool) {
	s.judge.tell("log down: %v", down)
	s.logDown = down
	s.LogDown(down)
}

// restart checks that a start closes what it finds open.
func (s *simulation) restart() {
	s.judge.tell("start")
	if err := s.Actors().Err(); err != nil && !s.logDown && !s.judge.usurped && !s.disk.failed {
		s.t.Errorf("the town stopped by itself: %v", err)
	}
	s.CrashAfter(0)
	s.setLogDown(false)
	left := s.judge.restarting()
	s.Start()
	for _, what := range s.judge.stillOpen(left) {
		s.judge.broken(6, "the start left open %s", what)
	}
	if !s.oneIn(4) {
		s.Until(15*time.Second, s.allPresent)
	}
}

func (s *simulation) allPresent() bool {
	return s.Running() && s.Actors().Room("plaza") != nil && s.Actors().Room("garden") != nil && s.judge.inRoom(s.Number("guard"))
}

// rival claims the town as another process would.
func (s *simulation) rival() {
	s.CrashAfter(0)
	s.Panic("") // or the payment below may be undone, and nothing meet the claim
	s.setLogDown(false)
	if !s.Running() {
		return
	}
	if err := s.disk.Log.Append(context.Background(), []events.Event{s.judge.rivalClaim()}); err != nil {
		s.t.Fatal(err)
	}
	s.pay(feature.Grant(s.anyone(), 1, 0))
	if !s.Until(30*time.Second, func() bool { return !s.Running() }) || !errors.Is(s.Actors().Err(), events.ErrConflict) {
		s.judge.broken(10, "a rival's claim did not stop the town: %v", s.Actors().Err())
		return
	}
	s.Wait(0)
	if len(s.judge.links) > 0 {
		s.judge.broken(10, "the town has lost its claim, and keeps %d links open", len(s.judge.links))
	}
}

// A flakyLog can lose the answer to an append that has worked.
type flakyLog struct {
	events.Log
	events.Snapshots
	loseAnswer, failed bool
}

func (l *flakyLog) Append(ctx context.Context, commit []events.Event) error {
	err := l.Log.Append(ctx, commit)
	if err == nil && l.loseAnswer {
		l.loseAnswer, err = false, errors.New("the answer was lost")
	}
	l.failed = err != nil
	return err
}
