// Package peerlog holds the events and the state of imports from another bot.
package peerlog

import (
	"fmt"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

// Stream holds what was taken over from another bot. It is the town's, as the wallet is.
const Stream = "peer"

// Imported records that a location, a door or the map came from another bot.
type Imported struct {
	Room string `json:"room"`
	// What is such as "door vault".
	What string `json:"what"`
	// Begun is set before an import that takes several commits. The event without it ends that import.
	Begun bool `json:"begun,omitempty"`
}

// ChipsImported records that a member's chips became credits. It is committed with the grant.
type ChipsImported struct {
	Member bc.MemberNumber `json:"member"`
	Amount int64           `json:"amount"`
}

func (Imported) EventType() string      { return "peer.imported" }
func (ChipsImported) EventType() string { return "peer.chips_imported" }

func (e Imported) Describe() string {
	if e.Begun {
		return "Began to import " + e.What + " into room " + e.Room + "."
	}
	return "Imported " + e.What + " into room " + e.Room + "."
}

func (e ChipsImported) Describe() string {
	return fmt.Sprintf("Imported %d chips of %s.", e.Amount, e.Member)
}

// Past is the state of [Stream]. It forgets nothing.
type Past struct {
	// Things has the key "<room>/<what>". It is false for one whose import has only begun.
	Things map[string]bool           `json:"things,omitempty"`
	Chips  map[bc.MemberNumber]int64 `json:"chips,omitempty"`
}

// Evolve applies one event.
func (p *Past) Evolve(_ events.Event, d events.Data) {
	switch d := d.(type) {
	case Imported:
		if p.Things == nil {
			p.Things = map[string]bool{}
		}
		p.Things[d.Room+"/"+d.What] = !d.Begun
	case ChipsImported:
		if p.Chips == nil {
			p.Chips = map[bc.MemberNumber]int64{}
		}
		p.Chips[d.Member] += d.Amount
	}
}

// Has reports whether what was ever imported into room.
func (p Past) Has(room, what string) bool { return p.Things[room+"/"+what] }

// CutShort reports whether an import of what into room began, and did not end.
func (p Past) CutShort(room, what string) bool {
	ended, begun := p.Things[room+"/"+what]
	return begun && !ended
}
