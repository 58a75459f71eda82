// Package door defines a room's keypad doors and their codes, with their events
// and their fold. It is pure; the feature "doors" makes them work.
package door

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/internal/typing"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/internal/command"
	"github.com/veratown-bot/veratown/internal/world/group"
	"github.com/veratown-bot/veratown/internal/world/place"
)

// MaxDoors limits a room's doors.
const MaxDoors = 200

const (
	minTime, maxTime = Duration(time.Second), Duration(time.Hour)
	maxAccess        = 20
)

// A Door is one tile whose object the bot swaps. Only Key and Tile are required:
// see [Door.WithDefaults]. Its codes are kept apart, so it holds no secret.
type Door struct {
	Key string `json:"key"`
	// Tile has exactly one tile.
	Tile grid.Region `json:"tile"`
	// Keypad is where members stand to use the door.
	Keypad grid.Region `json:"keypad,omitzero"`
	// Locked and Open each name an object, by its id, its style or "Type/Style".
	Locked string   `json:"locked,omitempty"`
	Open   string   `json:"open,omitempty"`
	Time   Duration `json:"time,omitempty"`
	// Whoever is Inside keeps an opened door open, and may open it.
	Inside grid.Region `json:"inside,omitzero"`
	// AutoOpen opens the door for anyone who stays there for a second.
	AutoOpen grid.Region `json:"auto_open,omitzero"`
	Access   []Access    `json:"access,omitempty"`
	Disabled bool        `json:"disabled,omitempty"`
}

// At returns the door's tile.
func (d Door) At() grid.Point {
	for p := range d.Tile.All() {
		return p
	}
	return grid.Point{}
}

// WithDefaults fills in what d leaves out. The default keypad is the eight tiles
// around the door.
func (d Door) WithDefaults() Door {
	d.Locked, d.Open = cmp.Or(d.Locked, "WoodLocked"), cmp.Or(d.Open, "WoodOpen")
	d.Time = cmp.Or(d.Time, Duration(10*time.Second))
	if len(d.Access) == 0 {
		d.Access = []Access{Admins, ByCode}
	}
	if at := d.At(); d.Keypad == (grid.Region{}) {
		for i := range 9 {
			d.Keypad.Add(grid.Point{X: at.X - 1 + i%3, Y: at.Y - 1 + i/3})
		}
		d.Keypad.Remove(at)
	}
	return d
}

// Objects returns the ids of the door's two styles.
func (d Door) Objects(facts *grid.Facts) (locked, open uint16, err error) {
	d, facts = d.WithDefaults(), cmp.Or(facts, grid.Builtin())
	if locked, err = command.Object(facts, d.Locked); err == nil {
		open, err = command.Object(facts, d.Open)
	}
	return locked, open, err
}

// Validate returns an error, fit for chat, unless d makes sense by itself. Nil
// facts are the built-in ones. [Door.Fits] checks it against the rest of a room.
func (d Door) Validate(facts *grid.Facts) error {
	if err := place.CheckKey(d.Key); err != nil {
		return err
	}
	d = d.WithDefaults()
	locked, open, err := d.Objects(facts)
	switch {
	case d.Tile.Len() != 1:
		return feature.Mistakef("A door needs exactly one tile, such as xy:10,10.")
	case err != nil:
		return err
	case locked == open:
		return feature.Mistakef("The locked and the open style must differ.")
	case d.Time < minTime || d.Time > maxTime:
		return feature.Mistakef("The open time must be from %s to %s.", minTime, maxTime)
	case d.Keypad == d.Tile:
		return feature.Mistakef("The keypad can't be the door's own tile: nobody stands there while it is locked.")
	case len(d.Access) > maxAccess:
		return feature.Mistakef("A door can have %d kinds of access.", maxAccess)
	}
	for _, a := range d.Access {
		if err := a.validate(); err != nil {
			return err
		}
	}
	return nil
}

// Fits returns an error unless d can join those doors, in place of any with its
// key, and the groups that it names exist.
func (d Door) Fits(doors *Book, groups *group.Book) error {
	others := slices.DeleteFunc(doors.All(), func(o Door) bool { return o.Key == d.Key })
	if len(others) >= MaxDoors {
		return feature.Refuse("too_many", "A room can have %d doors. Remove one first.", MaxDoors)
	}
	if i := slices.IndexFunc(others, func(o Door) bool { return o.Tile == d.Tile }); i >= 0 {
		return feature.Refuse("tile_taken", "Door %s is at %s already.", others[i].Key, d.At())
	}
	for _, a := range d.Access {
		if key, ok := a.Group(); ok {
			if _, err := groups.ByKey(key); err != nil {
				return err
			}
		}
	}
	return nil
}

// Line describes d in one line.
func (d Door) Line() string {
	line := fmt.Sprintf("%s at %s", d.Key, d.At())
	if d.Disabled {
		line += ", disabled"
	}
	return line
}

// An Access is one way through a door: a constant, or "group:<key>".
type Access string

// The kinds of access, besides groups.
const (
	Admins    Access = "admin"
	Whitelist Access = "whitelist" // the room's own, in BC
	ByCode    Access = "code"
)

// OfGroup returns the access of a group's members.
func OfGroup(key string) Access { return Access("group:" + key) }

// ParseAccess reads an Access. Only a group's key is case-sensitive.
func ParseAccess(text string) (Access, error) {
	kind, key := typing.Option(strings.TrimSpace(text))
	a := Access(text)
	switch {
	case kind == "group":
		a = OfGroup(strings.TrimSpace(key))
	case key == "":
		a = Access(strings.TrimSuffix(kind, "s"))
	}
	if a.validate() != nil {
		return "", badAccess(text)
	}
	return a, nil
}

// UnmarshalText reads what [ParseAccess] does.
func (a *Access) UnmarshalText(text []byte) (err error) {
	*a, err = ParseAccess(string(text))
	return err
}

func (a Access) validate() error {
	if key, ok := a.Group(); ok && place.CheckKey(key) == nil || a == Admins || a == Whitelist || a == ByCode {
		return nil
	}
	return badAccess(string(a))
}

func badAccess(text string) error {
	return feature.Mistakef("%s is no kind of access. Write admin, whitelist, code or group:<key>.", typing.Quote(text))
}

// Group returns the key of the group that a names, if it names one.
func (a Access) Group() (key string, ok bool) { return strings.CutPrefix(string(a), "group:") }

// Admits reports whether a covers member n without a code.
func (a Access) Admits(n bc.MemberNumber, room *bc.Room, groups *group.Book) bool {
	if key, ok := a.Group(); ok {
		return groups.Has(key, n)
	}
	return a == Admins && room.IsAdmin(n) || a == Whitelist && room.IsWhitelisted(n)
}

// A Duration is written as people write it, such as "10s", "1h30m" or "7d".
type Duration time.Duration

// ParseDuration reads a Duration above zero. It insists on a unit.
func ParseDuration(text string) (Duration, error) {
	d, ok := typing.Duration(text)
	if !ok || d == 0 {
		return 0, feature.Mistakef("%s is no length of time. Write it like 10s, 5m, 2h or 7d.", typing.Quote(text))
	}
	return Duration(d), nil
}

func (d Duration) String() string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(time.Duration(d).String())
}

// MarshalText returns the text of String.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads what [ParseDuration] does.
func (d *Duration) UnmarshalText(text []byte) (err error) {
	*d, err = ParseDuration(string(text))
	return err
}
