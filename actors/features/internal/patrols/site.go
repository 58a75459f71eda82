package patrols

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/helper"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/world/condition"
	"github.com/veratown-bot/veratown/internal/world/patrol"
)

// sameGround reports whether a walk that is possible in a is so in b.
func sameGround(a, b *bc.Room) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Map == b.Map && slices.Equal(a.Settings.Admin, b.Settings.Admin) && slices.Equal(a.Settings.Whitelist, b.Settings.Whitelist)
}

// look publishes the room's site, if it has changed.
func (p *patrols) look(ctx feature.Context) {
	home := p.Directory.Room(p.Key)
	if home == nil {
		return
	}
	site := patrol.Site{Room: ctx.Room(), Facts: p.Facts, Exits: p.state.AllExits()}
	if p.Places != nil {
		site.Places.Locations = p.Places.Locations
	}
	if p.Doors != nil {
		site.Doors.Doors = p.Doors.Doors
	}
	if p.Groups != nil {
		site.Groups.Groups = p.Groups.Groups
	}
	for _, def := range p.state.All() {
		for _, in := range def.Interrupts {
			site.Watched = append(site.Watched, p.absolute(in.Waypoint()))
		}
	}
	if old := home.Site.Load(); old != nil && sameGround(old.Room, site.Room) && slices.Equal(old.Exits, site.Exits) &&
		maps.Equal(old.Places.Locations, site.Places.Locations) && reflect.DeepEqual(old.Watched, site.Watched) &&
		reflect.DeepEqual(old.Doors, site.Doors) && reflect.DeepEqual(old.Groups, site.Groups) {
		return
	}
	site.Places.Locations, site.Doors.Doors = maps.Clone(site.Places.Locations), maps.Clone(site.Doors.Doors)
	site.Groups.Groups = maps.Clone(site.Groups.Groups)
	for key, g := range site.Groups.Groups {
		g.Members = slices.Clone(g.Members)
		site.Groups.Groups[key] = g
	}
	home.Site.Store(&site)
}

func (p *patrols) absolute(w patrol.Waypoint) patrol.Waypoint {
	w.Room = patrol.Survey{Home: p.Key}.RoomOf(w)
	return w
}

func (p *patrols) allSites() map[string]*patrol.Site {
	sites := map[string]*patrol.Site{}
	for _, r := range p.Directory.Rooms() {
		sites[r.Key] = r.Site.Load()
	}
	return sites
}

// survey returns the town as the helper with that number finds it now.
func (p *patrols) survey(n bc.MemberNumber) patrol.Survey {
	sites := p.allSites()
	return patrol.Survey{Home: p.Key, Sites: sites, Reaches: func(from patrol.Spot, goal grid.Region) bool {
		_, err := p.ground(sites[from.Room], from.Room, n).Plan(from.Tile, goal)
		return err == nil
	}}
}

// ground has every keypad door locked, so that no verdict turns on who has just used one.
func (p *patrols) ground(site *patrol.Site, key string, n bc.MemberNumber) helper.Ground {
	room := *site.Room
	if now := p.Directory.Room(key).Now(); now != nil {
		room.Members = now.Members // the helper's map keys
	}
	var closing []grid.Change
	for _, d := range site.Doors.Doors {
		locked, open, err := d.Objects(p.Facts)
		if cell := room.Map.Cell(d.At()); err == nil && !d.Disabled && cell.Object == open {
			closing = append(closing, grid.Change{At: d.At(), Tile: cell.Tile, Object: locked})
		}
	}
	if closing != nil {
		room.Map = room.Map.With(closing...)
	}
	return helper.Ground{Room: &room, Member: n, Facts: p.Facts, Doors: &site.Doors, Groups: &site.Groups}
}

// check returns why def can't be walked, or [patrol.ErrUnseen] if that can't be told yet.
func (p *patrols) check(def patrol.Patrol) error {
	w, err := p.walker(def.Helper)
	if err != nil {
		return err
	}
	s := p.survey(w.account.Number())
	if w.account.Number() == 0 {
		// Its rights are unknown until it has logged in.
		s.Reaches = func(patrol.Spot, grid.Region) bool { return true }
		if err := s.Check(def, nil); err != nil {
			return err
		}
		return patrol.ErrUnseen
	}
	if at, placed := w.spot(); placed && slices.Contains(def.Rooms(p.Key), at.Room) {
		return s.Check(def, &at)
	}
	return s.Check(def, nil)
}

// review checks the patrols if they or a room have changed, and reports each fault once.
func (p *patrols) review(ctx feature.Context) {
	if len(p.state.Patrols) == 0 {
		return
	}
	sites := p.allSites()
	changed := !maps.Equal(sites, p.sites) || !reflect.DeepEqual(p.checked, p.state.Patrols)
	if changed {
		p.sites, p.checked = sites, maps.Clone(p.state.Patrols)
	}
	for _, def := range p.state.All() {
		if changed {
			p.judge(ctx, def)
		}
		if st := p.state.Standings[def.Key]; st.Fault != "" && !st.Reported && p.alert(ctx, p.complaint(def)) {
			ctx.Record(Reported{Ref{def.Key}})
		}
	}
}

// doubt has the next review check everything, as the helper has moved or logged in.
func (p *patrols) doubt() { p.sites = nil }

func (p *patrols) judge(ctx feature.Context, def patrol.Patrol) {
	err, st := p.check(def), p.state.Standings[def.Key]
	switch {
	case errors.Is(err, patrol.ErrUnseen):
	case err != nil && st.Fault == "":
		ctx.Record(Invalidated{Ref{def.Key}, err.Error()})
		for _, room := range def.Rooms(p.Key) {
			if room != p.Key {
				p.tell(ctx, room, notice("From room "+p.Key+": "+p.complaint(def)), runtime.Reply{})
			}
		}
	case err == nil && st.Fault != "":
		back := Revalidated{Ref{def.Key}}
		if ctx.Record(back); st.Reported {
			p.alert(ctx, back.Describe())
		}
	}
}

func (p *patrols) complaint(def patrol.Patrol) string {
	st := p.state.Standings[def.Key]
	text := Invalidated{Ref{def.Key}, st.Fault}.Describe()
	if st.running() {
		text += " Until that is mended, " + def.Helper + " wanders in its room."
	}
	return text
}

// subject returns what conditions can know about a member of any room.
func (p *patrols) subject(site *patrol.Site, room *bc.Room, n bc.MemberNumber) condition.Subject {
	return condition.Subject{Room: room, Member: n, Assets: p.Wardrobe.Facts, InGroup: func(key string) (in, exists bool) {
		_, exists = site.Groups.Groups[key]
		return site.Groups.Has(key, n), exists
	}}
}

// moment returns a room as it is now, without the town's own accounts.
func (p *patrols) moment(ctx feature.Context, key string) patrol.Moment {
	m := patrol.Moment{Now: ctx.Now()}
	if r := p.Directory.Room(key); r != nil {
		m.Site, m.Room = r.Site.Load(), r.Now()
	}
	if m.Site == nil || m.Room == nil {
		return m
	}
	for _, in := range m.Room.Members {
		if !p.Directory.Ours(in.Number) {
			s := p.subject(m.Site, m.Room, in.Number)
			if p.balances != nil {
				s.Credits = new(p.balances[in.Number].Available)
			}
			m.Members = append(m.Members, s)
		}
	}
	return m
}

func (p *patrols) fetchBalances(ctx feature.Context) {
	const fresh = 5 * time.Second
	needed := slices.ContainsFunc(p.state.All(), func(def patrol.Patrol) bool {
		return p.state.Standings[def.Key].running() &&
			slices.ContainsFunc(def.Waypoints, func(w patrol.Waypoint) bool { return w.If.OfMember().NeedsCredits() })
	})
	if !needed {
		p.balances = nil
	} else if ctx.Now().Sub(p.balancesAt) >= fresh {
		p.balancesAt = ctx.Now()
		p.Ledger(ctx, 0, func(l events.Ledger) {
			if p.balances = l.Members; p.balances == nil {
				p.balances = map[bc.MemberNumber]events.Balance{}
			}
		})
	}
}
