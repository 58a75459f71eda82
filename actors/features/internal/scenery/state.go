package scenery

import (
	"cmp"
	"encoding/json"
	"maps"

	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

// A look is the ids of a tile's floor and of its object. An id of 0 leaves one as it is.
type look [2]uint16

// object is the index of a look's object.
const object = 1

func lookOf(c grid.Cell) look  { return look{c.Tile, c.Object} }
func (l look) cell() grid.Cell { return grid.Cell{Tile: l[0], Object: l[1]} }

// over returns l, with the ids of under where it has none.
func (l look) over(under look) look { return look{cmp.Or(l[0], under[0]), cmp.Or(l[1], under[1])} }

// A mark is what the bot knows of a tile that it has changed. Until an update is
// settled, the tile may hold either Before or After. From then on they are the same.
type mark struct {
	Original look `json:"original"`
	Before   look `json:"before"`
	After    look `json:"after"`
	// Door has the two objects between which a game's door swaps, if the tile has had one.
	Door [2]uint16 `json:"door,omitzero"`
}

// back returns what undoes the bot's changes to a tile that holds found. A floor or an
// object that the bot did not put there is an admin's, and stays.
func (m mark) back(found look) (l look) {
	for i, id := range found {
		if id == m.Before[i] || id == m.After[i] || i == object && (id == m.Door[0] || id == m.Door[1]) {
			l[i] = m.Original[i]
		}
	}
	return l
}

// edited reports whether an admin has replaced something that the bot put on the tile.
func (m mark) edited(found look) bool { return m.back(found) != m.Original }

// changing returns the mark once r is under way. It forgets what is an admin's and stays.
func (m mark) changing(r Repaint) mark {
	next := mark{Original: m.back(r.From), Door: cmp.Or(r.Door, m.Door)}
	for i, id := range r.From {
		if r.To[i] != 0 || next.Original[i] != 0 {
			next.Original[i], next.Before[i], next.After[i] = cmp.Or(next.Original[i], id), id, cmp.Or(r.To[i], id)
		}
	}
	return next
}

// settled returns the mark once its update is known to be done, or not, and whether it is still needed.
func (m mark) settled(done bool) (_ mark, needed bool) {
	if done {
		m.Before = m.After
	} else {
		m.After = m.Before
	}
	// A door that swapped just ahead of the update may be why that was dropped.
	return m, m.After != m.Original || !done && m.Door != [2]uint16{}
}

// A loan is a tile that a game has changed. Its Original is what the room had before.
type loan struct {
	mark
	// Game is the key of that game, or "" once the tile is to be put back.
	Game string `json:"game,omitempty"`
	// Laid is set once the tile has had its part of the game's piece. It is never laid again, so an admin's edit stays.
	Laid bool `json:"laid,omitempty"`
}

// A map has two layers, each by its tiles' "x,y". A tile's mark rests while the tile has a loan.
type layers struct {
	Marks map[string]mark `json:"marks,omitempty"`
	Loans map[string]loan `json:"loans,omitempty"`
}

// release has all of a game's tiles put back.
func (s *layers) release(game string) {
	for at, l := range s.Loans {
		if l.Game == game {
			s.Loans[at] = loan{mark: l.mark}
		}
	}
}

// A keptMap is the town's own map with its layers, while the room has another.
type keptMap struct {
	layers
	Map json.RawMessage `json:"map,omitempty"`
}

type state struct {
	layers
	Aside *keptMap `json:"aside,omitempty"`
	// Stamps has that of each game that the room has ever had on, by its key.
	Stamps map[string]string `json:"stamps,omitempty"`
}

func (s *state) Evolve(d events.Data) {
	switch e := d.(type) {
	case Changing:
		for _, r := range e.Repaints {
			for at := range r.Tiles.All() {
				s.change(at.String(), e.Game, r)
			}
		}
	case Settled:
		for at := range e.Done.All() {
			s.settle(at.String(), true, e.Pieces)
		}
		for at := range e.Dropped.All() {
			s.settle(at.String(), false, e.Pieces)
		}
	case PieceChanged:
		put(&s.Stamps, e.Game, e.Stamp)
		s.release(e.Game)
		if s.Aside != nil {
			s.Aside.release(e.Game)
		}
	case SetAside:
		s.Aside = &keptMap{layers{maps.Clone(s.Marks), maps.Clone(s.Loans)}, e.Map}
	case TakenUp:
		if e.Returned && s.Aside != nil {
			s.layers = s.Aside.layers
		}
		s.Aside = nil
	}
}

// unsettled reports whether the outcome of some tile's update is unknown.
func (s *state) unsettled() bool {
	for _, m := range s.Marks {
		if m.Before != m.After {
			return true
		}
	}
	for _, l := range s.Loans {
		if l.Before != l.After {
			return true
		}
	}
	return false
}

func (s *state) change(at, game string, r Repaint) {
	if l, lent := s.Loans[at]; lent || game != "" {
		put(&s.Loans, at, loan{l.changing(r), game, l.Laid && l.Game == game})
	} else {
		put(&s.Marks, at, s.Marks[at].changing(r))
	}
}

func (s *state) settle(at string, done, pieces bool) {
	if l, lent := s.Loans[at]; lent {
		m, needed := l.settled(done)
		laid := l.Laid || done && pieces && l.Game != ""
		delete(s.Loans, at)
		if needed || laid {
			s.Loans[at] = loan{m, l.Game, laid}
		}
		return
	}
	m, needed := s.Marks[at].settled(done)
	delete(s.Marks, at)
	if needed {
		s.Marks[at] = m
	}
}

// put makes the map if need be, since a snapshot leaves out one that is empty.
func put[V any](m *map[string]V, key string, value V) {
	if *m == nil {
		*m = map[string]V{}
	}
	(*m)[key] = value
}
