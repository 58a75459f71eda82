package scenery

import (
	"fmt"

	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

// A look is the ids of a tile's floor and of its object. In a command, 0 leaves one as it is.
type look [2]uint16

func lookOf(c grid.Cell) look  { return look{c.Tile, c.Object} }
func (l look) cell() grid.Cell { return grid.Cell{Tile: l[0], Object: l[1]} }

// A Repaint is some tiles that all change in the same way. From and To are a floor's id and an object's.
type Repaint struct {
	Tiles grid.Region `json:"tiles"`
	From  look        `json:"from"`
	To    look        `json:"to"`
}

// Changing records what tiles hold and what they will get, before the update is sent.
type Changing struct {
	Repaints []Repaint `json:"repaints"`
}

// Settled records how an update has ended. It leaves out the tiles of which that is unknown.
type Settled struct {
	Done    grid.Region `json:"done,omitzero"`
	Dropped grid.Region `json:"dropped,omitzero"`
}

func (Changing) EventType() string { return "tile.changing" }
func (Settled) EventType() string  { return "tile.settled" }

func (e Changing) Describe() string {
	n := 0
	for _, r := range e.Repaints {
		n += r.Tiles.Len()
	}
	return "Decided to change " + count(n) + "."
}

func (e Settled) Describe() string {
	if e.Dropped.Len() > 0 {
		return fmt.Sprintf("Changed %s, and left %d unchanged.", count(e.Done.Len()), e.Dropped.Len())
	}
	return "Changed " + count(e.Done.Len()) + "."
}

func count(tiles int) string {
	if tiles == 1 {
		return "1 tile"
	}
	return fmt.Sprintf("%d tiles", tiles)
}

// A mark is what the bot knows of a tile that it has changed. Until an update is
// settled, the tile may hold either Before or After. From then on they are the same.
type mark struct {
	Original look `json:"original"`
	Before   look `json:"before"`
	After    look `json:"after"`
}

type state struct {
	// Marks are by their tiles' "x,y".
	Marks map[string]mark `json:"marks,omitempty"`
}

// original returns what a reset puts on a tile that holds found. A floor or an
// object that the bot did not put there is an admin's, and stays.
func (s *state) original(at grid.Point, found look) look {
	m, marked := s.Marks[at.String()]
	for i, id := range found {
		if marked && (id == m.Before[i] || id == m.After[i]) {
			found[i] = m.Original[i]
		}
	}
	return found
}

func (s *state) Evolve(d events.Data) {
	if s.Marks == nil {
		s.Marks = map[string]mark{}
	}
	switch e := d.(type) {
	case Changing:
		for _, r := range e.Repaints {
			for at := range r.Tiles.All() {
				s.Marks[at.String()] = mark{s.original(at, r.From), r.From, r.To}
			}
		}
	case Settled:
		for at := range e.Done.All() {
			s.settle(at, s.Marks[at.String()].After)
		}
		for at := range e.Dropped.All() {
			s.settle(at, s.Marks[at.String()].Before)
		}
	}
}

func (s *state) settle(at grid.Point, holds look) {
	if original := s.Marks[at.String()].Original; holds != original {
		s.Marks[at.String()] = mark{original, holds, holds}
	} else {
		delete(s.Marks, at.String())
	}
}
