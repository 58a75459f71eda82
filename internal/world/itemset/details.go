package itemset

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/veratown-bot/veratown/internal/typing"

	"github.com/veratown-bot/veratown/events"
)

// maxDetailBytes bounds one piece's details, as JSON.
const maxDetailBytes = 4 << 10

// Details are the parts of a piece that may hold a member's own words. A world
// file has them in the clear, and the log has them only sealed.
type Details struct {
	// Text maps a field such as "Text" or "Text2" to what is written on the item. It is never logged in the clear.
	Text map[string]string `json:"text,omitempty"`
	// Craft holds the game's crafted details, such as Name and Description. It is never logged in the clear.
	Craft map[string]any `json:"craft,omitempty"`
	// Properties holds the item's other properties, such as Opacity. It is never logged in the clear.
	Properties map[string]any `json:"properties,omitempty"`
}

func (d Details) isEmpty() bool { return len(d.Text)+len(d.Craft)+len(d.Properties) == 0 }

func (d Details) words() (words []string) {
	for _, field := range slices.Sorted(maps.Keys(d.Text)) {
		words = append(words, typing.Plain(field)+":"+typing.Quote(d.Text[field]))
	}
	if name, _ := d.Craft["Name"].(string); len(d.Craft) > 0 {
		words = append(words, "crafted:"+typing.Quote(name))
	}
	if len(d.Properties) > 0 {
		words = append(words, fmt.Sprintf("properties:%d", len(d.Properties)))
	}
	return words
}

// IsPriority reports whether v is a drawing priority: one number for the whole
// item, or a number for each of some layers.
func IsPriority(v any) bool {
	layers, ok := v.(map[string]any)
	if !ok {
		layers = map[string]any{"": v}
	}
	for name, priority := range layers {
		if _, ok := priority.(float64); !ok || name != "" && !fits(validName, name) {
			return false
		}
	}
	return len(layers) <= maxValues
}

func (p Piece) validateDetails() error {
	switch size := len(encode(p.Details)); {
	case p.Priority != nil && !IsPriority(p.Priority):
		return errors.New("a priority is a number, or a number for each layer's name")
	case size > maxDetailBytes:
		return fmt.Errorf("the text, craft and properties of %s take %d bytes, and may take %d", p.Group, size, maxDetailBytes)
	}
	return nil
}

// encode is for values that were themselves read from JSON or YAML.
func encode(v any) []byte {
	data, _ := json.Marshal(v)
	return data
}

// A Sealer keeps secrets with the town's key. A feature's context is one, and so
// is an [events.Key].
type Sealer interface {
	Seal(secret []byte) events.Sealed
	Open(events.Sealed) ([]byte, error)
}

// HasDetails reports whether any piece of s has details, sealed or not.
func (s Set) HasDetails() bool {
	return slices.ContainsFunc(s.Pieces, func(p Piece) bool { return p.Sealed != nil || !p.isEmpty() })
}

func (s Set) sealed(key Sealer) Set {
	s.Pieces = slices.Clone(s.Pieces)
	for i, p := range s.Pieces {
		if !p.isEmpty() {
			s.Pieces[i].Sealed, s.Pieces[i].Details = new(key.Seal(encode(p.Details))), Details{}
		}
	}
	return s
}

// Open returns s with its details in the clear. The pieces that key can't open
// stay sealed, and the error says why.
func (s Set) Open(key Sealer) (_ Set, err error) {
	s.Pieces = slices.Clone(s.Pieces)
	for i, p := range s.Pieces {
		if open, failure := p.Open(key); failure != nil {
			err = failure
		} else {
			s.Pieces[i] = open
		}
	}
	return s, err
}

// Open returns p with its details in the clear.
func (p Piece) Open(key Sealer) (Piece, error) {
	if p.Sealed == nil {
		return p, nil
	}
	data, err := key.Open(*p.Sealed)
	if err != nil {
		return Piece{}, err
	}
	p.Sealed, p.Details = nil, Details{}
	err = json.Unmarshal(data, &p.Details)
	return p, err
}
