package world

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/command"
	"github.com/veratown-bot/veratown/internal/world/door"
	"github.com/veratown-bot/veratown/internal/world/group"
	"github.com/veratown-bot/veratown/internal/world/place"
)

// A Peer is the data of a town that another bot ran.
type Peer struct {
	Locations []place.Location
	Doors     []PeerDoor
	// Map is BC's MapData, or empty.
	Map   json.RawMessage `json:",omitempty"`
	Chips map[bc.MemberNumber]int64
}

// A PeerDoor is a door as the other bot defines one.
type PeerDoor struct {
	Key              string
	Tile, Keypad     grid.Point
	Locked, Open     string
	Time             time.Duration
	Inside, AutoOpen grid.Region
	Disabled         bool
	Whitelist        []bc.MemberNumber
	// Codes are in the clear, by "admin", "whitelist" or "guest".
	Codes map[string]string
}

// A Report says what an import brings over, and what it skips and why.
type Report struct{ Imported, Skipped []string }

// Note adds what to the one list or, with a reason, to the other.
func (r *Report) Note(what string, reason error) {
	if reason != nil {
		r.Skipped = append(r.Skipped, what+": "+reason.Error())
	} else {
		r.Imported = append(r.Imported, what)
	}
}

// ErrImported is the reason to skip what an earlier import brought.
var ErrImported = errors.New("imported before; what has become of it since is kept")

var errTaken = errors.New("the room has one with that key, which is kept")

// An Adoption is the import of locations and doors.
type Adoption struct {
	Report
	// Events are the features', and Marks those of [PeerStream].
	Events, Marks []events.Data
}

// Adopt adds what it can of p's locations and doors to a room. It changes nothing
// that the room has, and brings back nothing that was imported and then removed.
func (b Books) Adopt(room string, p Peer, past Past, sealer door.Sealer) Adoption {
	var a Adoption
	b = b.with()
	take := func(what string, decide func() ([]events.Data, error)) {
		list, err := []events.Data(nil), ErrImported
		if !past.Has(room, what) {
			list, err = decide()
		}
		if a.Note(what, err); err == nil {
			b.evolve(list...)
			a.Events, a.Marks = append(a.Events, list...), append(a.Marks, Imported{room, what})
		}
	}
	for _, l := range p.Locations {
		take("location "+l.Key, func() ([]events.Data, error) { return b.adoptLocation(l) })
	}
	for _, d := range p.Doors {
		take("door "+d.Key, func() ([]events.Data, error) { return b.adoptDoor(d, sealer, &a.Report) })
	}
	return a
}

func (b Books) adoptLocation(l place.Location) ([]events.Data, error) {
	if _, taken := b.places.Locations[l.Key]; taken {
		return nil, errTaken
	} else if len(b.places.Locations) >= locations.limit {
		return nil, fmt.Errorf("a room can have %d locations", locations.limit)
	}
	const maxName = 60
	l.Name = cut(command.Plain(l.Name), maxName)
	l = locations.tidy(l)
	return []events.Data{place.Saved{Location: l}}, locations.check(l, b)
}

// adoptDoor keeps each code to those who could use it. A whitelist was a right
// to a code, so its group gets no access without one.
func (b Books) adoptDoor(p PeerDoor, sealer door.Sealer, report *Report) (list []events.Data, err error) {
	if _, taken := b.doors.Doors[p.Key]; taken {
		return nil, errTaken
	}
	d := door.Door{
		Key: p.Key, Tile: grid.RegionOf(p.Tile), Keypad: grid.RegionOf(p.Keypad), Locked: p.Locked, Open: p.Open,
		Time: door.Duration(p.Time), Inside: p.Inside, AutoOpen: p.AutoOpen, Disabled: p.Disabled,
	}.WithDefaults()
	if err := doors.check(d, b); err != nil {
		return nil, err
	}
	holders := map[string]door.Access{"admin": door.Admins}
	if len(p.Whitelist) > 0 {
		const suffix, maxKey = "-whitelist", 40
		g := group.Group{Key: cut(p.Key, maxKey-len(suffix)) + suffix, Members: p.Whitelist}
		if _, taken := b.groups.Groups[g.Key]; taken {
			return nil, fmt.Errorf("its whitelist would replace the room's group %s", g.Key)
		} else if len(b.groups.Groups) >= groups.limit {
			return nil, fmt.Errorf("its whitelist needs a group, and a room can have %d", groups.limit)
		} else if err := g.Validate(); err != nil {
			return nil, err
		}
		list, holders["whitelist"] = append(list, group.Saved{Group: g}), door.OfGroup(g.Key)
	}
	list = append(list, door.Saved{Door: d})
	for _, name := range slices.Sorted(maps.Keys(p.Codes)) {
		code, err := door.NewCode(sealer, name, p.Codes[name])
		if code.For = holders[name]; err == nil && code.For == "" && name != "guest" {
			err = errors.New("nobody is on the door's whitelist")
		}
		if err != nil {
			report.Note("the "+name+" code of door "+p.Key, err)
			continue
		}
		list = append(list, door.CodeSet{Door: d.Key, Code: code})
	}
	return list, nil
}

func cut(s string, runes int) string { return strings.TrimSpace(fmt.Sprintf("%.*s", runes, s)) }

// Owed returns the members whose chips no import has paid yet, in order. It notes the others.
func (p Past) Owed(chips map[bc.MemberNumber]int64, report *Report) (owed []bc.MemberNumber) {
	same := 0
	for _, n := range slices.Sorted(maps.Keys(chips)) {
		switch paid, ok := p.Chips[n]; {
		case !ok:
			owed = append(owed, n)
		case paid == chips[n]:
			same++
		default:
			report.Note(ChipsOf(n, chips[n]), fmt.Errorf("%d were imported before, and nobody is paid twice", paid))
		}
	}
	if same > 0 {
		report.Note("chips", fmt.Errorf("imported before (members: %d)", same))
	}
	return owed
}

// ChipsOf names a balance in a [Report].
func ChipsOf(n bc.MemberNumber, amount int64) string {
	return fmt.Sprintf("%d chips of member %d", amount, int(n))
}
