// Package welcome shows a newcomer that the room has a bot. It greets them, keeps the bot's
// profile current, and puts the bot where /bot reaches it soonest.
package welcome

import (
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

type state struct {
	// Greeted holds the members who have had the greeting, the earliest first.
	Greeted []bc.MemberNumber `json:"greeted,omitempty"`
	// Profile holds, by field, what the bot has written to its profile.
	Profile map[string]written `json:"profile,omitempty"`
}

func (s *state) Evolve(d events.Data) {
	switch e := d.(type) {
	case Greeted:
		s.noteGreeted(e.Member)
	case ProfileChanged:
		s.noteChanged(e)
	}
}

// New returns the feature.
func New() feature.Feature {
	s := &state{}
	g, p, f := &greeter{state: s, sending: map[bc.MemberNumber]bool{}}, &profile{state: s}, &front{}
	return feature.Feature{
		Name:    "welcome",
		Summary: "Greets first-time visitors, keeps my profile, and puts me first in a map room's order.",
		Events:  []events.Data{Greeted{}, ProfileChanged{}},
		State:   s,
		Start: func(ctx feature.Context) error {
			p.plan(ctx)
			f.advance(ctx)
			return nil
		},
		Observe: func(ctx feature.Context, o bc.Observation) {
			g.observe(ctx, o)
			p.observe(ctx, o)
			f.observe(ctx, o)
		},
		Changed: p.plan,
	}
}
