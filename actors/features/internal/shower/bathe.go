package shower

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/appearance"
)

// beat is the pause before the first line and after the last. It also keeps
// someone who steps in and out from filling the chat.
const beat = 2 * time.Second

func (s *shower) entered(ctx feature.Context, e world.Entered) {
	n, room := e.Member, ctx.Room()
	if e.Arrival() && !s.bathing(n) && isShower(ctx, e.Location) && room.Member(n) != nil && n != room.Self {
		s.begin(ctx, n, e.Location)
	}
}

func (s *shower) left(ctx feature.Context, e world.Left) {
	if s.bathing(e.Member) && s.visits[e.Member].location == e.Location {
		s.end(ctx, e.Member, "left")
	}
}

// endRemoved ends the showers in locations that no longer are one.
func (s *shower) endRemoved(ctx feature.Context) {
	for _, n := range s.state.Bathing {
		if !isShower(ctx, s.visits[n].location) {
			s.end(ctx, n, "removed")
		}
	}
}

func (s *shower) begin(ctx feature.Context, n bc.MemberNumber, location string) {
	if !allows(ctx, n) {
		if !slices.Contains(s.state.Hinted, n) {
			ctx.Record(Hinted{n})
			ctx.Tell(n, "This is a shower. Say !outfit allow and step in again, and I will take your clothes off and put them back afterwards.")
		}
		return
	}
	ctx.Record(Began{n, location})
	v := s.visit(n)
	v.location, v.narrated, v.asked = location, false, false
	v.toTake = ctx.Definitions().Assets().Removable(admitted(ctx.Room(), n), n)
	s.advance(ctx, n)
}

// admitted returns room as if the server let the bot change member n. The syncs
// can leave that open, and the town settles it before each write.
func admitted(room *bc.Room, n bc.MemberNumber) *bc.Room {
	next, m := *room, *room.Member(n)
	m.Character = new(*m.Character)
	m.Character.ItemPermission = new(0)
	next.Members = slices.Clone(room.Members)
	next.Members[slices.Index(room.Members, room.Member(n))] = &m
	return &next
}

func (s *shower) bathe(ctx feature.Context, n bc.MemberNumber, v *visit) {
	if len(v.toTake) > 0 {
		s.takeOff(ctx, n, v)
	} else if !v.narrated {
		v.narrated = true
		s.narrate(ctx, n, v)
	}
}

var errStaysOn = feature.Refuse("stays_on", "It stays on.")

// takeOff keeps and removes each garment, unless it is no longer what they entered in.
func (s *shower) takeOff(ctx feature.Context, n bc.MemberNumber, v *visit) {
	clothes, facts := v.toTake, ctx.Definitions().Assets()
	v.toTake = nil
	ids, full := map[string]int{}, false
	d := feature.Dressing{Member: n, Before: func(item bc.Item) error {
		data, err := json.Marshal(appearance.Restore(item))
		entered := slices.ContainsFunc(clothes, func(was bc.Item) bool { return was.Group == item.Group && was.Name == item.Name })
		if err != nil || full || s.visits[n] != v || len(data) > maxGarmentSize || !entered || !facts.CanPutBack(admitted(ctx.Room(), n), n, item.Group).OK() {
			return errStaysOn
		}
		if !s.makeRoom(ctx, n) {
			full = true
			ctx.Tell(n, "I have no space to keep more clothes, so the rest stay on. /bot shower clothes or /bot shower forget clears what I keep of yours.")
			return errStaysOn
		}
		ids[item.Group] = s.state.LastID + 1
		ctx.Record(Kept{n, Garment{ID: ids[item.Group], Group: item.Group, Item: ctx.Seal(data), Since: ctx.Now().UTC()}})
		return nil
	}}
	for _, was := range clothes {
		d.Changes = append(d.Changes, appearance.Change{Op: appearance.OpRemove, Group: was.Group})
	}
	v.recall = s.change(ctx, v, d, func(pieces feature.Fittings) {
		shutOut := false
		for _, r := range pieces {
			switch g := s.state.garment(n, ids[r.Group]); {
			case g == nil:
			case r.Fate == feature.Fitted || r.Fate == feature.Corrected:
				v.taken[g.ID], v.news = true, true // if it is on again, noticeChanges sees that
			case r.Fate == feature.Unconfirmed || r.Reason == feature.Restarted:
				v.sure = false
			default: // nothing was sent
				shutOut = shutOut || facts.CanPutBack(ctx.Room(), n, g.Group).Reason == appearance.ReasonPermission
				ctx.Record(Settled{n, g.ID, g.Group, worn})
			}
		}
		if shutOut {
			ctx.Tell(n, "Your item permission setting keeps me out, so your clothes stay on.")
		}
	})
}

// narrate tells the shower, and ends it.
func (s *shower) narrate(ctx feature.Context, n bc.MemberNumber, v *visit) {
	set, song := settingsOf(ctx), feature.Text{}
	if songs := songsOf(ctx); len(songs) > 0 {
		song = songs[ctx.Random(len(songs))]
	}
	at := func(d time.Duration, f func()) {
		v.timers = append(v.timers, ctx.After(beat+d, func() {
			s.advance(ctx, n)
			if s.bathing(n) {
				f()
			}
		}))
	}
	length := time.Duration(set.withDefaults().Seconds) * time.Second
	for i := range 3 {
		at(time.Duration(i)*length/2, func() {
			m := ctx.Room().Member(n)
			if m == nil {
				return
			}
			name := feature.Plain(cmp.Or(m.Character.Nickname, m.Character.Name, n.String()))
			if line := set.lines(name, song)[i]; !line.IsZero() {
				// Only a line with nothing to show is refused.
				_ = feature.Say(ctx, feature.Message{Type: feature.Narration, To: feature.Everyone, Words: line, Class: feature.Bulk}, nil)
			}
		})
	}
	at(length+beat, func() { s.end(ctx, n, "finished") })
}

// end stops the shower of member n, and turns to giving back.
func (s *shower) end(ctx feature.Context, n bc.MemberNumber, why string) {
	v := s.visits[n]
	ctx.Record(Ended{n, why})
	for _, cancel := range v.timers {
		cancel()
	}
	v.timers, v.toTake = nil, nil
	if v.recall != nil {
		v.recall()
	}
	if why == "denied" {
		text := feature.Textf("I stopped your shower.")
		if len(s.state.due(n)) > 0 {
			text = text.Add(" I am keeping what I took off. Type /bot shower clothes to have it back: that allows nothing else.")
		}
		ctx.Tell(n, "%s", text)
	}
	s.advance(ctx, n)
}
