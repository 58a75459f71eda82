package bc_test

import (
	"slices"
	"testing"

	"github.com/veratown-bot/veratown/bc"
)

func TestAnObservationNamesWhoChangedAndWhoIsGone(t *testing.T) {
	type members = []*bc.Member
	a, b, c, moved := &bc.Member{Number: 1}, &bc.Member{Number: 2}, &bc.Member{Number: 3}, &bc.Member{Number: 2, Placed: true}
	room := func(all ...*bc.Member) *bc.Room { return &bc.Room{Members: all} }
	for name, test := range map[string]struct {
		before, after *bc.Room
		changed, gone members
	}{
		"a step":         {room(a, b, c), room(a, moved, c), members{moved}, nil},
		"a join":         {room(a, b), room(a, b, c), members{c}, nil},
		"a departure":    {room(a, b, c), room(b, c), nil, members{a}},
		"a new order":    {room(a, b, c), room(c, a, b), nil, nil},
		"all at once":    {room(a, b), room(moved, c), members{moved, c}, members{a}},
		"the bot enters": {nil, room(a, b), members{a, b}, nil},
		"the bot leaves": {room(a, b), nil, nil, members{a, b}},
	} {
		o := bc.Observation{Before: test.before, Room: test.after}
		if changed, gone := o.Changed(), o.Gone(); !slices.Equal(changed, test.changed) || !slices.Equal(gone, test.gone) {
			t.Errorf("%s: %v changed and %v are gone, want %v and %v", name, changed, gone, test.changed, test.gone)
		}
	}
}
