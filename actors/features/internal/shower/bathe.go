package shower

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/internal/typing"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/wardrobe"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/appearance"
	"github.com/veratown-bot/veratown/internal/world/place"
)

// beat is the pause before the first line and after the last. It also keeps
// someone who steps in and out from filling the chat.
const beat = 2 * time.Second

func (s *shower) crossing(ctx feature.Context) func(place.Crossing) {
	return func(c place.Crossing) {
		switch n := c.Member; {
		case s.bathing(n):
			if !c.Entered && s.visits[n].location == c.Location {
				s.end(ctx, n, "left")
			}
		case c.Arrival() && slices.Contains(s.state.Locations, c.Location) && ctx.Room().Member(n) != nil && n != ctx.Room().Self:
			s.begin(ctx, n, c.Location)
		}
	}
}

func (s *shower) begin(ctx feature.Context, n bc.MemberNumber, location string) {
	if !s.Wardrobe.Allows(n) {
		if !slices.Contains(s.state.Hinted, n) {
			ctx.Record(Hinted{n})
			ctx.Whisper(n, "This is a shower. Say !outfit allow and step in again, and I will take your clothes off and put them back afterwards.")
		}
		return
	}
	ctx.Record(Began{n, location})
	v := s.visit(n)
	v.location, v.narrated, v.asked = location, false, false
	v.toTake = s.Wardrobe.Facts.Removable(admitted(ctx.Room(), n), n)
	s.advance(ctx, n)
}

// admitted returns room as if the server let the bot change member n. The syncs
// can leave that open, and the wardrobe settles it before each write.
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
		was := v.toTake[0]
		v.toTake = v.toTake[1:]
		s.takeOff(ctx, n, v, was)
	} else if !v.narrated {
		v.narrated = true
		s.narrate(ctx, n, v)
	}
}

var errStaysOn = feature.Refuse("stays_on", "It stays on.")

// takeOff keeps and removes a garment, unless it is no longer what they entered in.
func (s *shower) takeOff(ctx feature.Context, n bc.MemberNumber, v *visit, was bc.Item) {
	id := 0
	job := wardrobe.Job{Member: n, Before: func(_ int, item bc.Item) error {
		data, err := json.Marshal(appearance.Restore(item))
		if err != nil || len(data) > maxGarmentSize || item.Name != was.Name || !s.Wardrobe.Facts.CanPutBack(admitted(ctx.Room(), n), n, was.Group).OK() {
			return errStaysOn
		}
		if !s.makeRoom(ctx, n) {
			ctx.Whisper(n, "I have no space to keep more clothes, so the rest stay on. /bot shower clothes or /bot shower forget clears what I keep of yours.")
			v.toTake = nil
			return errStaysOn
		}
		id = s.state.LastID + 1
		ctx.Record(Kept{n, Garment{ID: id, Group: item.Group, Item: ctx.Seal(data), Since: ctx.Now().UTC()}})
		return nil
	}}
	v.recall = s.change(ctx, v, job, appearance.Change{Op: appearance.OpRemove, Group: was.Group}, func(r wardrobe.Result) {
		switch g := s.state.garment(n, id); {
		case g == nil:
		case r.Fate == wardrobe.Changed || r.Fate == wardrobe.Corrected:
			v.taken[id], v.news = true, true // if it is on again, noticeChanges sees that
		case r.Fate == wardrobe.Unconfirmed || r.Reason == feature.Restarted:
			v.sure, v.toTake = false, nil
		default: // nothing was sent
			ctx.Record(Settled{n, id, g.Group, worn})
			if s.Wardrobe.Facts.CanPutBack(ctx.Room(), n, g.Group).Reason == appearance.ReasonPermission {
				v.toTake = nil
				ctx.Whisper(n, "Your item permission setting keeps me out, so your clothes stay on.")
			}
		}
	})
}

// narrate tells the shower, and ends it.
func (s *shower) narrate(ctx feature.Context, n bc.MemberNumber, v *visit) {
	set, song := s.state.settings(), ""
	if songs := s.state.songs(); len(songs) > 0 {
		song = songs[ctx.Random(len(songs))]
	} else {
		set.Sing = ""
	}
	at := func(d time.Duration, f func()) {
		v.timers = append(v.timers, ctx.After(beat+d, func() {
			if s.advance(ctx, n); s.bathing(n) {
				f()
			}
		}))
	}
	length := time.Duration(set.Seconds) * time.Second
	for i, text := range []string{set.Water, set.Sing, set.Towel} {
		at(time.Duration(i)*length/2, func() {
			if m := ctx.Room().Member(n); m != nil && text != "" {
				name := typing.Plain(cmp.Or(m.Character.Nickname, m.Character.Name, n.String()))
				// Only a line with nothing to show is refused.
				_ = feature.Say(ctx, feature.Message{Type: bc.Emote, To: feature.Everyone, Text: fill(text, name, song), Class: feature.Bulk}, nil)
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
		text := "I stopped your shower."
		if len(s.state.due(n)) > 0 {
			text += " I am keeping what I took off. Type /bot shower clothes to have it back: that allows nothing else."
		}
		ctx.Whisper(n, text)
	}
	s.advance(ctx, n)
}
