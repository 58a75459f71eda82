package loggen

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

const (
	bot, admin bc.MemberNumber = 100_000, 100_001

	population = 400 // everyone who ever visits
	roomLimit  = 19
	owner      = "generator:1"
)

var roomStream = events.RoomStream(Room)

type crowd struct {
	present []*person // the admin is first, and never leaves
	ledger  events.Ledger
	plans   map[bc.MemberNumber]uint64
}

type person struct {
	number bc.MemberNumber
	at     grid.Point
	routed bool
}

func newCrowd() crowd { return crowd{plans: map[bc.MemberNumber]uint64{}} }

func (t *town) open() {
	const opening, closing = 11, 2
	t.claim(opening + closing)
	t.record(coreevent.TownStream, cause{}, coreevent.TownClaimed{Owner: owner})
	t.record(coreevent.TownStream, cause{}, coreevent.TownClaimed{Owner: owner, Room: Room})
	link := coreevent.ConnectionStream(Room)
	login := t.record(link, cause{}, coreevent.ActionRequested{Kind: "session.login", Summary: "log in", Awaits: true})
	t.dispatch(link, login, "AccountLogin")
	t.record(link, login, coreevent.ActionFinished{Action: login.id, Status: events.Acknowledged, Evidence: t.evidence("LoginResponse", "")})
	t.record(link, cause{}, coreevent.LoggedIn{Member: bot, Epoch: 1})

	visit := t.record(roomStream, cause{}, coreevent.RoomEntered{Name: "Plaza", Self: bot, Epoch: 1})
	t.record(roomStream, visit, coreevent.SettingsChanged{Settings: json.RawMessage(`{"Name":"Plaza","Limit":20}`)})
	t.record(roomStream, visit, coreevent.AdminsChanged{Admins: []bc.MemberNumber{bot, admin}})
	floor := strings.Repeat("d", grid.Size*grid.Size)
	t.record(roomStream, visit, coreevent.MapSet{Map: fmt.Appendf(nil, `{"Type":"Always","Tiles":%q,"Objects":%[1]q}`, floor)})
	t.record(roomStream, visit, coreevent.MemberJoined{Member: bot})
	t.arrive(admin)
	for range 5 {
		t.comeOrGo()
	}

	// Each scene, with the mean number of milliseconds from one to the next.
	t.every(250, t.stroll)
	t.every(20_000, t.comeOrGo)
	t.every(20_000, t.route)
	t.every(10_000, t.question)
	t.every(15_000, t.credits)
	t.every(600_000, t.saveLocation)
}

func (t *town) close() {
	t.record(roomStream, cause{}, coreevent.RoomExited{})
	t.record(coreevent.TownStream, cause{}, coreevent.TownReleased{Owner: owner})
}

func (t *town) every(mean int, scene func()) {
	var again func()
	again = func() {
		scene()
		if t.spare > 0 {
			t.after(0, 2*mean, again)
		}
	}
	t.after(0, mean/4, again)
}

func (t *town) anyone() *person { return t.present[t.random.IntN(len(t.present))] }

func (t *town) anywhere() grid.Point {
	return grid.Point{X: t.random.IntN(grid.Size), Y: t.random.IntN(grid.Size)}
}

func (t *town) arrive(n bc.MemberNumber) {
	if t.claim(2) {
		p := &person{number: n, at: t.anywhere()}
		t.present = append(t.present, p)
		t.record(roomStream, cause{}, coreevent.MemberJoined{Member: n})
		t.record(roomStream, cause{}, coreevent.MemberMoved{Member: n, At: &p.at, Source: coreevent.SourceUnknown})
	}
}

func (t *town) comeOrGo() {
	if len(t.present) < roomLimit-t.random.IntN(6) {
		n := admin + bc.MemberNumber(t.random.IntN(population))
		if !slices.ContainsFunc(t.present, func(p *person) bool { return p.number == n }) {
			t.arrive(n)
		}
	} else if p := t.anyone(); p.number != admin && !p.routed && t.claim(1) {
		t.present = slices.DeleteFunc(t.present, func(other *person) bool { return other == p })
		t.record(roomStream, cause{}, coreevent.MemberLeft{Member: p.number})
	}
}

func (t *town) stroll() {
	if p := t.anyone(); !p.routed && t.claim(1) {
		p.at = toward(p.at, t.anywhere())
		t.seq++
		t.record(roomStream, cause{}, coreevent.MemberMoved{Member: p.number, At: &p.at, Source: coreevent.SourceClient})
	}
}

// toward returns the next tile on the way from p to goal.
func toward(p, goal grid.Point) grid.Point {
	if p.X != goal.X {
		p.X += min(max(goal.X-p.X, -1), 1)
	} else {
		p.Y += min(max(goal.Y-p.Y, -1), 1)
	}
	return p
}
