package world

import (
	"slices"
	"strconv"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/events"
)

const maxPieces = 40

// An ItemSet is a list of pieces that are put on in order, as far as the game allows.
// It has no place for a lock's secret.
type ItemSet struct {
	Key string `json:"key"`
	// Revision counts the saves of this key. The town sets it.
	Revision int `json:"revision,omitempty" form:"fixed" help:"It counts the changes."`
	// Code is an outfit code. The town saves its pieces, and never the code: see [ItemSet.Expand].
	Code     string  `json:"code,omitempty" help:"An outfit code, as players share them. Its clothes and items become pieces." title:"Outfit code" form:"text"`
	Pieces   []Piece `json:"pieces,omitempty" help:"One for each slot that it changes."`
	Disabled bool    `json:"disabled,omitempty"`
}

func (ItemSet) Kind() string { return "itemset" }

func (s ItemSet) String() string { return s.Text().String() }

// Text describes it in one line.
func (s ItemSet) Text() feature.Text {
	return withState(feature.Textf("%s, revision %d, %s", s.Key, s.Revision, feature.Count(len(s.Pieces), "%d piece", "%d pieces")), s.Disabled)
}

func (s ItemSet) Validate() error {
	if n := len(s.Pieces); n == 0 || n > maxPieces {
		return feature.At("pieces", feature.Mistakef("An item set has 1 to %d pieces, not %d.", maxPieces, n))
	}
	for i, p := range s.Pieces {
		if err := p.validate(); err != nil {
			return feature.At("pieces/"+strconv.Itoa(i), feature.Mistakef("Bad piece %d: %v.", i+1, err))
		}
		if slices.ContainsFunc(s.Pieces[:i], func(q Piece) bool { return strings.EqualFold(q.Group, p.Group) }) {
			return feature.At("pieces/"+strconv.Itoa(i), feature.Mistakef("Bad piece %d: group %s has a piece already.", i+1, p.Group))
		}
	}
	return nil
}

// Check refuses a piece that nobody could be given, such as an item that the game lacks.
func (s ItemSet) Check(in feature.Definitions) error {
	for i, p := range s.Pieces {
		if err := p.check(in.Assets()); err != nil {
			return feature.At("pieces/"+strconv.Itoa(i), feature.Mistakef("Bad piece %d: %v.", i+1, err))
		}
	}
	return nil
}

// Seal returns s as the log has it, with its text, craft and properties sealed, and with no code.
func (s ItemSet) Seal(key *events.Key) feature.Definition {
	s.Code, s.Pieces = "", slices.Clone(s.Pieces)
	for i, p := range s.Pieces {
		s.Pieces[i] = p.seal(key)
	}
	return s
}

// Open returns s with those in the clear.
func (s ItemSet) Open(key *events.Key) (_ feature.Definition, err error) {
	s.Pieces = slices.Clone(s.Pieces)
	for i, p := range s.Pieces {
		if s.Pieces[i], err = p.Open(key.Open); err != nil {
			return nil, err
		}
	}
	return s, nil
}
