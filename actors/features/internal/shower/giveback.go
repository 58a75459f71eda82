package shower

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/appearance"
)

const (
	maxPerMember   = 64
	maxPerRoom     = 4000
	maxGarmentSize = 8 << 10
	// keepTime is how long a garment is safe from making way for another.
	keepTime = 30 * 24 * time.Hour
	// maxTries bounds the attempts on one garment that end for reasons of our own.
	maxTries = 3
)

// makeRoom reports whether one more garment of member n can be kept.
func (s *shower) makeRoom(ctx feature.Context, n bc.MemberNumber) bool {
	if len(s.state.Owed[n]) >= maxPerMember {
		return false
	}
	total, owner, oldest := 0, n, Garment{ID: s.state.LastID + 1}
	for m, garments := range s.state.Owed {
		total += len(garments)
		if garments[0].ID < oldest.ID {
			owner, oldest = m, garments[0]
		}
	}
	if total < maxPerRoom {
		return true
	}
	if ctx.Now().Sub(oldest.Since).Abs() < keepTime {
		return false
	}
	ctx.Record(Settled{owner, oldest.ID, oldest.Group, unclaimed})
	return true
}

func open(ctx feature.Context, g Garment) (c appearance.Change, err error) {
	data, err := ctx.Open(g.Item)
	if err == nil {
		err = json.Unmarshal(data, &c)
	}
	return c, err
}

// noticeChanges lets go of each group that we emptied and someone has filled, so
// that it is left alone even if they empty it again.
func (s *shower) noticeChanges(ctx feature.Context, n bc.MemberNumber, v *visit) {
	for _, g := range s.state.due(n) {
		if _, filled := ctx.Room().Member(n).Character.Item(g.Group); filled && v.taken[g.ID] {
			delete(v.taken, g.ID)
			s.occupied(ctx, n, g)
		}
	}
}

// occupied settles g if it is what fills its group, and shelves it if not.
func (s *shower) occupied(ctx feature.Context, n bc.MemberNumber, g Garment) {
	c, _ := open(ctx, g) // Plan refuses the zero Change
	if plan, _ := ctx.Definitions().Assets().Plan(ctx.Room(), n, c, ctx.Now()); plan.Already {
		ctx.Record(Settled{n, g.ID, g.Group, worn})
	} else {
		ctx.Record(Shelved{n, g.ID, g.Group, replaced})
	}
}

// giveBack starts on what is due, the last to come off first, or ends the visit.
func (s *shower) giveBack(ctx feature.Context, n bc.MemberNumber, v *visit) {
	due := s.state.due(n)
	switch {
	case len(due) == 0:
		delete(s.visits, n)
		if v.news {
			s.report(ctx, n)
		}
		return
	case !v.asked && !allows(ctx, n):
		return
	case !v.sure:
		s.fence(ctx, n, v)
		return
	}
	v.news = true
	d, garments := feature.Dressing{Member: n, Claimed: v.asked}, map[string]Garment{}
	for _, g := range slices.Backward(due) {
		if _, newer := garments[g.Group]; newer {
			continue
		}
		c, err := open(ctx, g)
		if err != nil {
			ctx.Logger().Error("a kept garment can't be opened; the town's key may have changed", "member", int(n), "error", err)
			ctx.Record(Shelved{n, g.ID, g.Group, unreadable})
			continue
		}
		delete(v.taken, g.ID)
		garments[g.Group], d.Changes = g, append(d.Changes, c)
	}
	if len(garments) == 0 {
		s.giveBack(ctx, n, v)
		return
	}
	s.change(ctx, v, d, func(pieces feature.Fittings) {
		for _, r := range pieces {
			if g := garments[r.Group]; r.Fate != feature.Untried {
				v.tries[g.ID]++
				s.gaveBack(ctx, n, v, g, r)
			}
		}
	})
}

func (s *shower) gaveBack(ctx feature.Context, n bc.MemberNumber, v *visit, g Garment, r feature.Fitting) {
	m := ctx.Room().Member(n)
	if m == nil || s.state.garment(n, g.ID) == nil {
		return
	}
	_, filled := m.Character.Item(g.Group)
	ours := slices.Contains([]string{feature.NoConsent, feature.Cancelled, feature.Disconnected, feature.TargetLeft, feature.Restarted}, r.Reason)
	switch {
	case r.Fate == feature.Fitted:
		ctx.Record(Settled{n, g.ID, g.Group, returned})
	case r.Fate == feature.Already:
		ctx.Record(Settled{n, g.ID, g.Group, worn})
	case ours && v.tries[g.ID] < maxTries:
		v.sure = false
	case filled:
		s.occupied(ctx, n, g)
	default:
		ctx.Record(Shelved{n, g.ID, g.Group, r.Reason})
	}
}

// fence makes v sure. A removal may have been written and not yet echoed, and
// its garment would pass for one that never came off. The server answers in
// order, so once it has answered a later question, the room shows the truth.
func (s *shower) fence(ctx feature.Context, n bc.MemberNumber, v *visit) {
	v.busy = true
	feature.Ask(ctx, feature.Question[bc.ChatRoomAllowItem]{
		Kind: "shower.check", Target: n, Summary: "check on the outfit of " + n.String(),
		Prepare: func(*bc.Room) (bc.Request, error) { return bc.ChatRoomAllowItem{MemberNumber: n}, nil },
	}, func(_ bc.ChatRoomAllowItem, o feature.Outcome) {
		v.sure = o.Sync != nil
		pause := tickTime
		if !v.sure {
			pause = 30 * time.Second
		}
		ctx.After(pause, func() { v.busy = false })
	})
}

func (s *shower) report(ctx feature.Context, n bc.MemberNumber) {
	owed := s.state.Owed[n]
	if len(owed) == 0 {
		ctx.Tell(n, "You have your clothes back.")
		return
	}
	text := feature.Textf("I am still keeping these. /bot shower clothes tries again, and /bot shower forget gives them up.")
	for _, g := range owed {
		text = feature.Lines(text, explain(g))
	}
	ctx.Tell(n, "%s", text)
}

func explain(g Garment) feature.Text {
	switch g.Shelved {
	case replaced:
		return feature.Textf("%s: you put on something else, which I left alone.", g.Group)
	case unreadable:
		return feature.Textf("%s: I can't open my copy, and my operator can see why.", g.Group)
	case string(feature.Corrected):
		return feature.Textf("%s: your client took it off again.", g.Group)
	}
	return feature.Textf("%s: I could not put it on [%s].", g.Group, g.Shelved)
}
