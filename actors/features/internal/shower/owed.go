package shower

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
)

func (s *shower) claim(ctx feature.Context, by feature.Caller, _ struct{}) (feature.Text, error) {
	n := by.Member
	if len(s.state.Owed[n]) == 0 && !s.bathing(n) {
		return feature.Textf("I am keeping no clothes of yours."), nil
	}
	ctx.Record(Claimed{n})
	v := s.visit(n)
	v.asked, v.news = !allows(ctx, n), true
	clear(v.tries)
	if s.bathing(n) {
		s.end(ctx, n, "asked")
	}
	s.advance(ctx, n)
	if s.visits[n] == nil {
		return feature.Text{}, nil // it is over already, and they have been told how it ended
	}
	return feature.Textf("I am putting your clothes back."), nil
}

type givenUp struct {
	Member   bc.MemberNumber `json:"member"`
	Garments int             `json:"garments"`
}

func (g givenUp) Text() feature.Text {
	return feature.Textf("Garments of %s forgotten: %d.", g.Member, g.Garments)
}

func (s *shower) forget(ctx feature.Context, by feature.Caller, args struct {
	Member bc.MemberNumber `arg:"member,optional"`
}) (givenUp, error) {
	n := cmp.Or(args.Member, by.Member)
	switch {
	case n == 0:
		return givenUp{}, feature.Mistakef("The member is missing.")
	case n != by.Member && !by.Admin:
		return givenUp{}, feature.Refuse("unauthorized", "Only a room admin can do that for someone else.")
	case s.bathing(n):
		return givenUp{}, feature.Refuse("in_shower", "%s is in the shower. Wait until it is over.", n)
	}
	owed := s.state.Owed[n]
	for _, g := range owed {
		ctx.Record(Settled{n, g.ID, g.Group, forgotten})
	}
	delete(s.visits, n)
	return givenUp{n, len(owed)}, nil
}

// A debt counts what one member is owed, and how much of that waits to be asked for.
type debt struct {
	Member   bc.MemberNumber `json:"member"`
	Garments int             `json:"garments"`
	Shelved  int             `json:"shelved"`
	Since    time.Time       `json:"since"`
}

type debts struct {
	Owed []debt `json:"owed"`
	text feature.Text
}

func (d debts) Text() feature.Text { return d.text }

func (s *shower) listOwed(_ feature.Context, _ feature.Caller, page feature.Page) (debts, error) {
	all := []debt{}
	var lines []feature.Text
	for _, n := range slices.Sorted(maps.Keys(s.state.Owed)) {
		owed := s.state.Owed[n]
		d := debt{n, len(owed), len(owed) - len(s.state.due(n)), owed[0].Since}
		all = append(all, d)
		lines = append(lines, feature.Textf("%s: %d since %s, of which %d wait to be asked for", n, d.Garments, d.Since.Format(time.DateOnly), d.Shelved))
	}
	text, err := page.Of(feature.Textf("Garments owed"), lines, pageSize, feature.Textf("Nobody is owed clothes."))
	return debts{all, text}, err
}
