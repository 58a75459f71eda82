package games

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

// A view is the room at the start of a call. Any goroutine may read it.
type view struct {
	now  time.Time
	room *bc.Room
	// definitions are the room's, and own the same as the game sees them.
	definitions, own feature.Definitions
	ledger           events.Ledger
	ours             func(bc.MemberNumber) bool
	render           func(feature.Text) string
	// people holds the room itself under 0, those who are here, and those whom the call is about.
	people map[bc.MemberNumber]person
}

type person struct {
	language string
	consents bool
	// variables are the game's, by the room's keys.
	variables map[string]string
}

func (t *turn) look(ctx feature.Context, ledger events.Ledger) {
	in := ctx.Definitions()
	t.view = view{ctx.Now(), ctx.Room(), in, feature.Within(in, t.game.Key), ledger, ctx.Ours, ctx.Render, map[bc.MemberNumber]person{}}
	everyone := append(t.present(), 0)
	for _, value := range t.event {
		if n, isMember := value.(bc.MemberNumber); isMember {
			everyone = append(everyone, n)
		}
	}
	for _, n := range everyone {
		p := person{language: ctx.Language(n), variables: map[string]string{}}
		p.consents, _ = ctx.Consent(n)
		for _, v := range t.game.Variables {
			key := t.game.Key + "." + v.Key
			if value, known := ctx.Variable(key, n); known {
				p.variables[key] = value
			}
		}
		t.people[n] = p
	}
}

// present returns the members who are here, without the town's own accounts.
func (v view) present() (all []bc.MemberNumber) {
	if v.room != nil {
		for _, m := range v.room.Members {
			if m.Number != v.room.Self && !v.ours(m.Number) {
				all = append(all, m.Number)
			}
		}
	}
	return all
}

func (v view) language(n bc.MemberNumber) string {
	return cmp.Or(v.people[n].language, v.people[0].language)
}

func (v view) name(n bc.MemberNumber) string { return feature.BareName(v.render, n) }

// A player is a member as a script sees them.
type player struct {
	Number    bc.MemberNumber `json:"number"`
	Name      string          `json:"name"`
	Here      bool            `json:"here"`
	At        *tile           `json:"at"`
	Locations []string        `json:"locations"`
	Admin     bool            `json:"admin"`
	Credits   int64           `json:"credits"`
	Language  string          `json:"language"`
	Consents  bool            `json:"consents"`
	Keys      []string        `json:"keys"`
	Poses     []string        `json:"poses"`
}

type tile struct {
	X int `json:"x"`
	Y int `json:"y"`
}

func (t *turn) describe(n bc.MemberNumber) player {
	p := player{
		Number: n, Name: t.name(n), Admin: t.room.IsAdmin(n), Credits: t.credits(n), Language: t.language(n), Consents: t.people[n].consents,
		Locations: []string{}, Keys: []string{}, Poses: []string{},
	}
	m := t.room.Member(n)
	if m == nil {
		return p
	}
	p.Here, p.Poses = true, append(p.Poses, m.Character.ActivePose[:min(len(m.Character.ActivePose), 20)]...)
	for _, key := range []grid.Keys{grid.Bronze, grid.Silver, grid.Gold} {
		if m.Keys&key != 0 {
			p.Keys = append(p.Keys, key.String())
		}
	}
	if m.Placed {
		p.At = &tile{m.Tile.X, m.Tile.Y}
		for _, l := range t.game.Places(t.definitions) {
			if key, _ := t.game.OwnKey(l.Kind(), l.Key); l.Region.Contains(m.Tile) && !l.Disabled {
				p.Locations = append(p.Locations, key)
			}
		}
	}
	return p
}

func (t *turn) describeAll(numbers []bc.MemberNumber) []player {
	all := []player{}
	for _, n := range numbers {
		all = append(all, t.describe(n))
	}
	return all
}

func (t *turn) credits(n bc.MemberNumber) int64 { return t.ledger.Members[n].Available + t.paid[n] }

func (t *turn) location(key string) (world.Location, error) {
	l, err := feature.Get[world.Location](t.own, key)
	if err != nil {
		var keys []string
		for _, l := range t.game.Places(t.definitions) {
			own, _ := t.game.OwnKey(l.Kind(), l.Key)
			keys = append(keys, own)
		}
		return l, fmt.Errorf("the game has no location %s. It has: %s", feature.Quote(key), cmp.Or(strings.Join(keys, ", "), "none"))
	}
	return l, nil
}

func (t *turn) membersIn(key string) ([]player, error) {
	l, err := t.location(key)
	return t.describeAll(slices.DeleteFunc(t.present(), func(n bc.MemberNumber) bool {
		at, placed := t.room.Tile(n)
		return !placed || l.Disabled || !l.Region.Contains(at)
	})), err
}

// holds reports whether a condition, written as in a rule, is known to hold.
func (t *turn) holds(text string, n bc.MemberNumber) (bool, error) {
	var c world.Condition
	if err := c.UnmarshalText([]byte(text)); err != nil {
		return false, err
	}
	if err := (world.Conditions{c}).Check(t.own); err != nil {
		return false, err
	}
	return c.Decide(world.Subject{
		Room: t.room, Member: n, Definitions: t.own, Credits: new(t.credits(n)), Now: t.now, Ours: t.ours, Variable: t.variable,
		Consent: func(n bc.MemberNumber) (allows, dressed bool) { return t.people[n].consents, false },
	}) == world.Yes, nil
}

// variable returns the value of one of the game's variables, for a member who is here or whom the call is about.
func (t *turn) variable(key string, n bc.MemberNumber) (string, bool) {
	roomKey, _ := t.game.RoomKey(world.Variable{}.Kind(), key)
	value, known := t.people[n].variables[roomKey]
	return value, known
}
