package api

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/bc/grid"
)

type roomMap struct {
	Generation uint64    `json:"generation"`
	Mode       grid.Mode `json:"mode"`
	Width      int       `json:"width"`
	Height     int       `json:"height"`
	Tiles      []uint16  `json:"tiles" help:"Cell x,y is at index y * width + x. An id is 0 where the map has none."`
	Objects    []uint16  `json:"objects" help:"100 is no object."`
	Facts      facts     `json:"facts" help:"What the ids in use mean. One that is not listed blocks the way."`
}

type facts struct {
	Release string `json:"release"`
	Tiles   []fact `json:"tiles"`
	Objects []fact `json:"objects"`
}

type fact struct {
	ID         uint16   `json:"id"`
	Type       string   `json:"type"`
	Style      string   `json:"style"`
	Entry      string   `json:"entry" help:"Who may step in: inherit, always, never, admin, key, direction or title. An object decides before its tile; where both inherit, anyone may."`
	Key        []string `json:"key,omitempty"`
	Moving     []string `json:"moving,omitempty"`
	Title      string   `json:"title,omitempty"`
	Grants     []string `json:"grants,omitempty"`
	Push       []string `json:"push,omitempty"`
	Teleporter bool     `json:"teleporter,omitempty"`
	Spawn      bool     `json:"spawn,omitempty"`
	Exit       bool     `json:"exit,omitempty"`
}

func (s *server) getMap(r *request) (any, error) {
	live := s.Town.Room(r.room.Key)
	switch {
	case live == nil:
		return nil, notFound("The bot is not in the room, so it sees no map.")
	case !live.HasMap():
		return nil, notFound("The room has no map.")
	}
	return s.mapOf(live.Map), nil
}

func (s *server) mapOf(m *grid.Map) *roomMap {
	out := s.drawn(m.Cell)
	out.Generation, out.Mode = m.Generation(), m.Mode()
	return out
}

// drawn returns a map with these cells.
func (s *server) drawn(cellAt func(grid.Point) grid.Cell) *roomMap {
	out := &roomMap{Width: grid.Size, Height: grid.Size}
	for i := range grid.Size * grid.Size {
		cell := cellAt(grid.Point{X: i % grid.Size, Y: i / grid.Size})
		out.Tiles, out.Objects = append(out.Tiles, cell.Tile), append(out.Objects, cell.Object)
	}
	out.Facts = facts{s.Facts.Release(), factsOf(out.Tiles, s.Facts.Tile), factsOf(out.Objects, s.Facts.Object)}
	return out
}

func factsOf(ids []uint16, find func(uint16) (grid.Kind, bool)) []fact {
	all := []fact{}
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		if k, ok := find(id); ok {
			all = append(all, fact{
				ID: id, Type: k.Type, Style: k.Style, Entry: cmp.Or(string(k.Entry), "inherit"),
				Key: words(k.Key), Moving: words(k.Moving), Title: k.Title, Grants: words(k.Grants), Push: words(k.Push),
				Teleporter: k.Teleporter, Spawn: k.Spawn, Exit: k.Exit,
			})
		}
	}
	return all
}

// words splits a set whose text has commas between its members.
func words(set fmt.Stringer) []string {
	return strings.FieldsFunc(set.String(), func(r rune) bool { return r == ',' })
}
