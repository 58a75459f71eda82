package doors

import (
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/lists"
)

type state struct {
	// Sites are by the door's key.
	Sites map[string]site `json:"doors,omitempty"`
	// Codes are by the door's key, oldest first.
	Codes map[string][]Code `json:"codes,omitempty"`
	// Retired are the keys of the removed doors that still have codes, oldest first.
	Retired []string `json:"retired,omitempty"`
	// Owed are the tiles that may be open, and that the bot must lock.
	Owed []Opening `json:"owed,omitempty"`
	// Unset are the keys of doors whose locked style is yet to be put on the map.
	Unset   []string                    `json:"unset,omitempty"`
	Guesses map[bc.MemberNumber]guesses `json:"guesses,omitempty"`
	// DoorGuesses are by the door's key.
	DoorGuesses map[string]guesses `json:"door_guesses,omitempty"`
	PausedUntil time.Time          `json:"paused_until,omitzero"`
}

// A site is the part of a door that the map shows. Evolve can't read the room's
// definitions, so the state keeps this much, to tell when a door must be put on the map.
type site struct {
	Tile     grid.Region `json:"tile"`
	Locked   string      `json:"locked,omitempty"`
	Disabled bool        `json:"disabled,omitempty"`
}

func (s site) style() string { return world.Door{Locked: s.Locked}.WithDefaults().Locked }

func (s *state) Evolve(d events.Data) {
	switch d := d.(type) {
	case feature.Saved:
		if def, ok := d.Definition.(world.Door); ok { // older logs have groups in this stream too
			s.save(def)
		}
	case Removed:
		s.remove(d)
	case CodeSet:
		delete(s.DoorGuesses, d.Door)
		s.setCodes(d.Door, append(s.otherCodes(d.Door, d.Name), d.Code))
	case CodeRemoved:
		s.setCodes(d.Door, s.otherCodes(d.Door, d.Name))
	case Resetting:
		s.mark(d.Door, true)
	case Opening:
		s.Owed = append(s.Owed, d)
	case FoundUnlocked:
		s.Owed = append(s.Owed, d.Opening)
	case Closed:
		if i := s.owed(d.At); i >= 0 {
			s.Owed = slices.Delete(s.Owed, i, i+1)
		} else if s.Sites[d.Door].Tile.Contains(d.At) {
			s.mark(d.Door, false)
		}
	case CodeRefused:
		s.count(d)
	case Paused:
		s.PausedUntil = d.Until
	}
}

func (s *state) save(def world.Door) {
	old, now := s.Sites[def.Key], site{def.Tile, def.Locked, def.Disabled}
	if now.Disabled || old.Disabled || old.Tile != now.Tile || old.style() != now.style() {
		s.mark(def.Key, !now.Disabled)
	}
	if s.Sites == nil {
		s.Sites = map[string]site{}
	}
	s.Sites[def.Key], s.Retired = now, lists.Without(s.Retired, def.Key)
}

// remove keeps the codes of as many removed doors as a room can have, so that
// a world file which removed them all can be undone.
func (s *state) remove(e Removed) {
	s.mark(e.Key, false)
	delete(s.Sites, e.Key)
	delete(s.DoorGuesses, e.Key)
	if !e.CodesKept || len(s.Codes[e.Key]) == 0 {
		s.setCodes(e.Key, nil)
		return
	}
	s.Retired = append(s.Retired, e.Key)
	if len(s.Retired) > maxDoors {
		s.setCodes(s.Retired[0], nil)
	}
}

func (s *state) setCodes(key string, codes []Code) {
	if len(codes) == 0 {
		delete(s.Codes, key)
		s.Retired = lists.Without(s.Retired, key)
		return
	}
	if s.Codes == nil {
		s.Codes = map[string][]Code{}
	}
	s.Codes[key] = codes
}

func (s *state) otherCodes(key, name string) []Code {
	return slices.DeleteFunc(slices.Clone(s.Codes[key]), func(c Code) bool { return c.Name == name })
}

// code returns the code of that name, of the door with that key.
func (s *state) code(key, name string) (Code, bool) {
	if i := slices.IndexFunc(s.Codes[key], func(c Code) bool { return c.Name == name }); i >= 0 {
		return s.Codes[key][i], true
	}
	return Code{}, false
}

func (s *state) mark(key string, unset bool) {
	s.Unset = lists.Without(s.Unset, key)
	if unset {
		s.Unset = append(s.Unset, key)
	}
}

// owed returns the index in Owed of a tile, or -1.
func (s *state) owed(at grid.Point) int {
	return slices.IndexFunc(s.Owed, func(o Opening) bool { return o.At == at })
}
