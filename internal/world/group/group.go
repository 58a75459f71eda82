// Package group is a room's named groups of members: their events and their
// fold. Doors and entry conditions share it.
package group

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/world/internal/keyed"
	"github.com/veratown-bot/veratown/internal/world/place"
)

// The limits on a room's groups, and on the members of one.
const (
	MaxGroups  = 200
	MaxMembers = 500
)

// A Group is a named list of members, who need not be in the room.
type Group struct {
	Key     string            `json:"key"`
	Members []bc.MemberNumber `json:"members,omitempty"`
}

// Validate returns an error, fit for chat, unless g may be saved.
func (g Group) Validate() error {
	if len(g.Members) > MaxMembers {
		return feature.Refuse("too_many", "A group can have %d members.", MaxMembers)
	}
	for i, n := range g.Members {
		if n <= 0 {
			return feature.Mistakef("%d is no member number.", int64(n))
		} else if slices.Contains(g.Members[:i], n) {
			return feature.Mistakef("%s is listed twice.", n)
		}
	}
	return place.CheckKey(g.Key)
}

// Line describes g in one line.
func (g Group) Line() string {
	if len(g.Members) == 1 {
		return g.Key + " with 1 member"
	}
	return fmt.Sprintf("%s with %d members", g.Key, len(g.Members))
}

// Saved records a group that is new or changed, whole.
type Saved struct{ Group }

// Removed records that a group is gone.
type Removed struct {
	Key string `json:"key"`
}

func (Saved) EventType() string   { return "group.saved" }
func (Removed) EventType() string { return "group.removed" }

func (e Saved) Describe() string   { return "Saved group " + e.Line() + "." }
func (e Removed) Describe() string { return "Removed group " + e.Key + "." }

// A Book is a room's groups. A nil Book has none.
type Book struct {
	Groups map[string]Group `json:"groups,omitempty"`
}

// Evolve implements [feature.State].
func (b *Book) Evolve(d events.Data) {
	switch d := d.(type) {
	case Saved:
		if b.Groups == nil {
			b.Groups = map[string]Group{}
		}
		b.Groups[d.Key] = d.Group
	case Removed:
		delete(b.Groups, d.Key)
	}
}

// All returns the groups, ordered by key.
func (b *Book) All() []Group { return keyed.Sorted(cmp.Or(b, &Book{}).Groups) }

// ByKey returns the group with exactly that key.
func (b *Book) ByKey(key string) (Group, error) {
	return keyed.Exact(cmp.Or(b, &Book{}).Groups, key, "unknown_group", "group")
}

// Has reports whether there is a group with that key, and n is in it.
func (b *Book) Has(key string, n bc.MemberNumber) bool {
	return b != nil && slices.Contains(b.Groups[key].Members, n)
}
