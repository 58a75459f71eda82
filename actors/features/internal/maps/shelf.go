package maps

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/internal/typing"

	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

// Saved says that a map was stored as a revision.
type Saved struct {
	Name string    `json:"name"`
	At   time.Time `json:"at"`
	// Map is BC's MapData.
	Map json.RawMessage `json:"map"`
	// Backup is set if the bot kept it because a restore was to replace it.
	Backup bool `json:"backup,omitempty"`
}

// Removed says that a revision was deleted, by an admin or as the oldest backup.
type Removed struct {
	Name string `json:"name"`
}

// Replaced says that the bot has sent the room a whole map.
type Replaced struct{}

func (Replaced) EventType() string { return "map.replaced" }
func (Replaced) Describe() string  { return "Replaced the whole map." }
func (Saved) EventType() string    { return "map_revision.saved" }
func (Removed) EventType() string  { return "map_revision.removed" }
func (e Saved) Describe() string   { return fmt.Sprintf("Saved map revision %q.", e.Name) }
func (e Removed) Describe() string { return fmt.Sprintf("Removed map revision %q.", e.Name) }

// A Shelf is a room's revisions, oldest first.
type Shelf struct {
	Revisions []Saved `json:"revisions,omitempty"`
	// Count is how many were ever saved, so that no made-up name is used twice.
	Count int `json:"count,omitempty"`
}

// Maps returns the revisions by name.
func (s *Shelf) Maps() map[string]*grid.Map {
	all := map[string]*grid.Map{}
	for _, r := range s.Revisions {
		all[r.Name], _ = grid.ParseMapData(r.Map) // it was written from a map
	}
	return all
}

// Evolve applies one event.
func (s *Shelf) Evolve(d events.Data) {
	switch d := d.(type) {
	case Saved:
		s.Revisions = append(s.Revisions, d)
		s.Count++
	case Removed:
		s.Revisions = slices.DeleteFunc(s.Revisions, func(r Saved) bool { return r.Name == d.Name })
	}
}

func (s *Shelf) find(name string) (Saved, bool) {
	i := slices.IndexFunc(s.Revisions, func(r Saved) bool { return r.Name == name })
	if i < 0 {
		i = slices.IndexFunc(s.Revisions, func(r Saved) bool { return typing.Alike(r.Name, name) })
	}
	if i < 0 {
		return Saved{}, false
	}
	return s.Revisions[i], true
}

func (s *Shelf) those(backups bool) []Saved {
	return slices.DeleteFunc(slices.Clone(s.Revisions), func(r Saved) bool { return r.Backup != backups })
}

func (s *Shelf) freshName(prefix string) string {
	for n := s.Count + 1; ; n++ {
		name := fmt.Sprintf("%s-%d", prefix, n)
		if _, taken := s.find(name); !taken {
			return name
		}
	}
}
