package shower

import (
	"fmt"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

// maxHinted bounds the members whose hint is remembered. The oldest make way.
const maxHinted = 2000

// A Garment is one piece that the shower owes a member, or may.
type Garment struct {
	// ID is unique in the room.
	ID    int           `json:"id"`
	Group string        `json:"group"`
	Item  events.Sealed `json:"item"`
	Since time.Time     `json:"since"`
	// Shelved says why it comes back only on request. If it is empty, it comes
	// back as soon as it can.
	Shelved string `json:"shelved,omitempty"`
}

// Why a garment is no longer owed.
const (
	returned  = "returned"  // we put it on
	worn      = "worn"      // it never came off, or the member put it on
	forgotten = "forgotten" // on request
	unclaimed = "unclaimed" // it was old, and the space was needed
)

// Why a garment is shelved, besides the reason of a [feature.Fitting].
const (
	replaced   = "replaced"
	unreadable = "unreadable"
)

// The feature's events.
type (
	// Hinted records that a member was told how to consent.
	Hinted struct {
		Member bc.MemberNumber `json:"member"`
	}
	// Began records the start of a shower.
	Began struct {
		Member   bc.MemberNumber `json:"member"`
		Location string          `json:"location"`
	}
	// Ended records that a shower is over, even if clothes are still owed.
	Ended struct {
		Member bc.MemberNumber `json:"member"`
		Reason string          `json:"reason"`
	}
	// Kept records a garment before it is taken off.
	Kept struct {
		Member bc.MemberNumber `json:"member"`
		Garment
	}
	// Settled records that a garment is no longer owed.
	Settled struct {
		Member bc.MemberNumber `json:"member"`
		ID     int             `json:"id"`
		Group  string          `json:"group"`
		Reason string          `json:"reason"`
	}
	// Shelved records that a garment was not put back, and waits to be asked for.
	Shelved Settled
	// Claimed records that a member asked for their shelved clothes.
	Claimed Hinted
)

var eventTypes = []events.Data{Hinted{}, Began{}, Ended{}, Kept{}, Settled{}, Shelved{}, Claimed{}}

func (Hinted) EventType() string  { return "shower.hinted" }
func (Began) EventType() string   { return "shower.began" }
func (Ended) EventType() string   { return "shower.ended" }
func (Kept) EventType() string    { return "shower.garment_kept" }
func (Settled) EventType() string { return "shower.garment_settled" }
func (Shelved) EventType() string { return "shower.garment_shelved" }
func (Claimed) EventType() string { return "shower.claimed" }

func (e Hinted) Describe() string  { return fmt.Sprintf("Told %s how to allow a shower.", e.Member) }
func (e Claimed) Describe() string { return fmt.Sprintf("%s asked for their clothes.", e.Member) }

func (e Began) Describe() string {
	return fmt.Sprintf("%s began a shower in %s.", e.Member, e.Location)
}

func (e Ended) Describe() string {
	return fmt.Sprintf("The shower of %s ended: %s.", e.Member, e.Reason)
}

func (e Kept) Describe() string {
	return fmt.Sprintf("Kept a sealed copy of the %s of %s.", e.Group, e.Member)
}

func (e Settled) Describe() string {
	return fmt.Sprintf("The %s of %s is no longer owed: %s.", e.Group, e.Member, e.Reason)
}

func (e Shelved) Describe() string {
	return fmt.Sprintf("The %s of %s waits to be asked for: %s.", e.Group, e.Member, e.Reason)
}

type state struct {
	Hinted []bc.MemberNumber `json:"hinted,omitempty"`
	// Bathing holds those whose shower has begun and not ended.
	Bathing []bc.MemberNumber `json:"bathing,omitempty"`
	// Owed lists each member's garments, oldest first.
	Owed   map[bc.MemberNumber][]Garment `json:"owed,omitempty"`
	LastID int                           `json:"last_id,omitempty"`
}

// Evolve never shortens a list in place, so callers may record while they range over one.
func (s *state) Evolve(d events.Data) {
	switch d := d.(type) {
	case Hinted:
		s.Hinted = append(s.Hinted[max(0, len(s.Hinted)+1-maxHinted):], d.Member)
	case Began:
		s.Bathing = append(s.Bathing, d.Member)
	case Ended:
		s.Bathing = without(s.Bathing, func(n bc.MemberNumber) bool { return n == d.Member })
	case Kept:
		if s.Owed == nil {
			s.Owed = map[bc.MemberNumber][]Garment{}
		}
		s.Owed[d.Member], s.LastID = append(s.Owed[d.Member], d.Garment), d.ID
	case Settled:
		if rest := without(s.Owed[d.Member], func(g Garment) bool { return g.ID == d.ID }); len(rest) > 0 {
			s.Owed[d.Member] = rest
		} else {
			delete(s.Owed, d.Member)
		}
	case Shelved:
		if g := s.garment(d.Member, d.ID); g != nil {
			g.Shelved = d.Reason
		}
	case Claimed:
		for i := range s.Owed[d.Member] {
			s.Owed[d.Member][i].Shelved = ""
		}
	}
}

// garment returns nil if it is not owed.
func (s *state) garment(n bc.MemberNumber, id int) *Garment {
	if i := slices.IndexFunc(s.Owed[n], func(g Garment) bool { return g.ID == id }); i >= 0 {
		return &s.Owed[n][i]
	}
	return nil
}

// due returns the garments of member n that are not shelved.
func (s *state) due(n bc.MemberNumber) []Garment {
	return without(s.Owed[n], func(g Garment) bool { return g.Shelved != "" })
}

func (s *state) anyDue() bool {
	for n := range s.Owed {
		if len(s.due(n)) > 0 {
			return true
		}
	}
	return false
}

func without[T any](list []T, drop func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), drop)
}
