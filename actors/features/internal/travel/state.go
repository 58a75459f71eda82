package travel

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/features/internal/owed"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

// A Ticket is one member's teleport to one destination.
type Ticket struct {
	Member      bc.MemberNumber `json:"member"`
	Destination string          `json:"destination"`
	// Fare is what was paid for it: this time, or earlier if it is Prepaid.
	Fare int64 `json:"fare,omitempty"`
	// Prepaid is set for a trip that was owed.
	Prepaid bool `json:"prepaid,omitempty"`
}

// A Hop is where a teleport begins, and where it is meant to end.
type Hop struct {
	From grid.Point `json:"from"`
	To   grid.Point `json:"to"`
}

// The events of a trip. [Booked] is followed by [CalledOff], [Owed] or [Departed];
// Departed by [Sent], [Owed] or [Refunded];
// and Sent by [Arrived], [Missed] or [Unseen].
type (
	// Booked records that a member's wait to travel (the cast) has begun. It is committed with the
	// reservation.
	Booked struct{ Ticket }
	// CalledOff records that a cast ended early. It is committed with the refund, unless
	// a stop or a restart has made that.
	CalledOff struct {
		Ticket
		Reason string `json:"reason"`
	}
	// Departed records that the teleport is about to be ordered. It is committed
	// with the payment, or uses up the trip that was owed.
	Departed struct {
		Ticket
		// Ref names the order in the member's stream.
		Ref string    `json:"ref"`
		At  time.Time `json:"at"`
		Hop *Hop      `json:"hop,omitempty"`
	}
	// Sent records that the teleport went out, and starts the cooldown.
	Sent struct {
		Ticket
		At  time.Time `json:"at"`
		Hop *Hop      `json:"hop,omitempty"`
	}
	// Arrived records that the member's client showed them at the destination.
	Arrived struct{ Ticket }
	// Missed records that the member's client showed them elsewhere. It is committed with the fare's
	// return, or makes a prepaid trip owed again.
	Missed struct{ Ticket }
	// Unseen records that the member left before their client showed the result. The fare is kept.
	Unseen struct{ Ticket }
	// Owed records that a trip is paid for, and still to be made.
	Owed struct {
		Ticket
		Reason string `json:"reason"`
	}
	// Refunded records that a trip was never sent. It is committed with the fare's
	// return, or makes a prepaid trip owed again.
	Refunded struct {
		Ticket
		Reason string `json:"reason"`
	}
	// Repaid records that an owed trip was paid back, as its destination is gone.
	Repaid struct{ Ticket }
)

// The events of a destination's landing tiles.
type (
	// Closed records that nobody can land at a destination.
	Closed struct {
		Key string `json:"key"`
	}
	// Opened records that members can land at a destination again.
	Opened Closed
)

func (Booked) EventType() string    { return "travel.booked" }
func (CalledOff) EventType() string { return "travel.called_off" }
func (Departed) EventType() string  { return "travel.departed" }
func (Sent) EventType() string      { return "travel.sent" }
func (Arrived) EventType() string   { return "travel.arrived" }
func (Missed) EventType() string    { return "travel.missed" }
func (Unseen) EventType() string    { return "travel.unseen" }
func (Owed) EventType() string      { return "travel.owed" }
func (Refunded) EventType() string  { return "travel.refunded" }
func (Repaid) EventType() string    { return "travel.repaid" }
func (Closed) EventType() string    { return "destination.closed" }
func (Opened) EventType() string    { return "destination.opened" }

func (k Ticket) trip() string { return fmt.Sprintf("the trip of %s to %s", k.Member, k.Destination) }

func (e Booked) Describe() string    { return "Booked " + e.trip() + ": " + e.price().String() + "." }
func (e CalledOff) Describe() string { return "Called off " + e.trip() + ": " + e.Reason + "." }
func (e Departed) Describe() string  { return "Ended the cast for " + e.trip() + "." }
func (e Sent) Describe() string      { return "Sent the teleport for " + e.trip() + "." }
func (e Arrived) Describe() string   { return "Saw the arrival of " + e.trip() + "." }
func (e Missed) Describe() string    { return "Refunded " + e.trip() + ", which did not arrive." }
func (e Unseen) Describe() string    { return "Never saw how " + e.trip() + " ended: they left." }
func (e Owed) Describe() string      { return "Noted " + e.trip() + " as owed: " + e.Reason + "." }
func (e Refunded) Describe() string {
	return "Refunded " + e.trip() + ", never sent: " + e.Reason + "."
}
func (e Repaid) Describe() string { return "Repaid " + e.trip() + ", which is gone." }
func (e Closed) Describe() string { return "Destination " + e.Key + " has no tile to land on." }
func (e Opened) Describe() string { return "Destination " + e.Key + " has a tile to land on again." }

// due returns what the member pays now.
func (k Ticket) due() int64 {
	if k.Prepaid {
		return 0
	}
	return k.Fare
}

func (k Ticket) price() feature.Text {
	if k.Prepaid {
		return feature.Textf("free, already paid")
	}
	return price(k.Fare)
}

// owedTrips holds a fare for each destination and member.
type owedTrips map[string]map[bc.MemberNumber]int64

func (p *owedTrips) set(k Ticket) {
	if *p == nil {
		*p = owedTrips{}
	}
	if (*p)[k.Destination] == nil {
		(*p)[k.Destination] = map[bc.MemberNumber]int64{}
	}
	(*p)[k.Destination][k.Member] = k.Fare
}

func (p owedTrips) drop(k Ticket) {
	delete(p[k.Destination], k.Member)
	if len(p[k.Destination]) == 0 {
		delete(p, k.Destination)
	}
}

type state struct {
	// Casting holds the trips that are booked, and not yet paid for.
	Casting map[bc.MemberNumber]Ticket `json:"casting,omitempty"`
	// Departed holds the teleports that are paid for, and not yet known to be sent.
	Departed map[bc.MemberNumber]Departed `json:"departed,omitempty"`
	// Unconfirmed holds those that are sent, until the member's client shows the result.
	Unconfirmed map[bc.MemberNumber]Sent `json:"unconfirmed,omitempty"`
	// Owed holds what was paid for each trip that is owed. It is never 0.
	Owed      owedTrips         `json:"owed,omitempty"`
	Cooldowns feature.Cooldowns `json:"cooldowns,omitempty"`
	Closed    []string          `json:"closed,omitempty"`
	// Untold holds what members are told when the bot is back in the room.
	Untold owed.Book `json:"untold,omitzero"`
}

func (s *state) Evolve(d events.Data) {
	switch d := d.(type) {
	case Booked:
		if s.Casting == nil {
			s.Casting = map[bc.MemberNumber]Ticket{}
		}
		s.Casting[d.Member] = d.Ticket
	case CalledOff:
		delete(s.Casting, d.Member)
	case Departed:
		delete(s.Casting, d.Member)
		if s.Departed == nil {
			s.Departed = map[bc.MemberNumber]Departed{}
		}
		s.Departed[d.Member] = d
		s.Owed.drop(d.Ticket)
	case Sent:
		delete(s.Departed, d.Member)
		if d.Hop != nil {
			if s.Unconfirmed == nil {
				s.Unconfirmed = map[bc.MemberNumber]Sent{}
			}
			s.Unconfirmed[d.Member] = d
		}
		s.Cooldowns.Start(d.Destination, d.Member, d.At)
	case Arrived:
		delete(s.Unconfirmed, d.Member)
	case Unseen:
		delete(s.Unconfirmed, d.Member)
	case Missed:
		s.unsent(d.Ticket, d.Prepaid)
	case Owed:
		delete(s.Casting, d.Member)
		s.unsent(d.Ticket, d.Fare > 0)
	case Refunded:
		s.unsent(d.Ticket, d.Prepaid)
	case Repaid:
		s.Owed.drop(d.Ticket)
	case Closed:
		s.Closed = append(s.Closed, d.Key)
	case Opened:
		s.reopen(d.Key)
	case feature.Saved:
		saved := d.Definition.(Destination)
		s.Cooldowns.Set(saved.Key, saved.Cooldown)
	case feature.Removed:
		s.Cooldowns.Set(d.Key, 0)
		s.reopen(d.Key)
	}
	s.Untold.Evolve(d)
}

func (s *state) unsent(k Ticket, owed bool) {
	delete(s.Departed, k.Member)
	delete(s.Unconfirmed, k.Member)
	s.Cooldowns.End(k.Destination, k.Member)
	if owed {
		s.Owed.set(k)
	}
}

func (s *state) reopen(key string) {
	s.Closed = slices.DeleteFunc(s.Closed, func(closed string) bool { return closed == key })
}

// ticket returns what a trip to d would be for member n.
func (s *state) ticket(d Destination, n bc.MemberNumber) Ticket {
	paid := s.Owed[d.Key][n]
	return Ticket{Member: n, Destination: d.Key, Fare: cmp.Or(paid, d.Fare), Prepaid: paid > 0}
}

// cooling returns what is left of n's cooldown at d, rounded up to a second.
func (s *state) cooling(d Destination, n bc.MemberNumber, now time.Time) feature.Duration {
	left := s.Cooldowns.Left(d.Key, n, now)
	return feature.Duration((left + time.Second - 1).Truncate(time.Second))
}
