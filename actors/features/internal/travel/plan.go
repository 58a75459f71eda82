package travel

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/member"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/internal/world/place"
)

const (
	// stepTime is what a step is expected to take: a client reports its tile twice a second.
	stepTime = 500 * time.Millisecond
	// quoteTime is how long a quote holds.
	quoteTime = time.Minute
)

// A leg is a teleport if its ticket names a destination, and otherwise a walk.
type leg struct {
	ticket Ticket
	// goal is where a walk ends. For a teleport it is the tile to prefer, if any.
	goal grid.Region
	// location is the key of the place that a walk's goal is, if it is one.
	location string
	steps    int
	time     time.Duration
}

func (l leg) teleports() bool { return l.ticket.Destination != "" }

// A way leads to a location. It has one teleport at most: every destination can
// be reached from wherever any can, so a second would only add its cast and fare.
type way []leg

func (w way) time() (sum time.Duration) {
	for _, l := range w {
		sum += l.time
	}
	return sum
}

// ticket returns that of w's teleport, or the zero Ticket.
func (w way) ticket() Ticket {
	if i := slices.IndexFunc(w, leg.teleports); i >= 0 {
		return w[i].ticket
	}
	return Ticket{}
}

func (w way) String() string {
	parts := make([]string, len(w))
	for i, l := range w {
		if parts[i] = "walk " + member.Steps(l.steps); l.teleports() {
			parts[i] = "teleport to " + l.ticket.Destination
		}
	}
	return fmt.Sprintf("%s. Fare: %s. Time: about %s", strings.Join(parts, ", then "), w.ticket().price(), w.time())
}

// walk returns the walk to goal, which is empty from inside it, and where it ends.
func (v view) walk(from grid.Point, goal grid.Region, location string) (w way, end grid.Point, ok bool) {
	tiles, err := v.terrain.PlanAround(from, goal, v.avoid, member.MaxMoves)
	if err != nil || len(tiles) == 0 {
		return nil, from, err == nil && len(tiles) == 0
	}
	return way{{goal: goal, location: location, steps: len(tiles), time: time.Duration(len(tiles)) * stepTime}}, tiles[len(tiles)-1], true
}

// quickest returns the quickest way that the member may take to a location, and
// of equally quick ones the cheapest.
func (v view) quickest(to place.Location) (way, error) {
	if to.Region.Contains(v.at) {
		return nil, feature.Refuse("already_there", "You are at %s already.", to.Key)
	}
	var ways []way
	if w, _, ok := v.walk(v.at, to.Region, to.Key); ok {
		ways = append(ways, w)
	}
	var barred error
	if out, start, ok := v.walk(v.at, outside(v.noTravel), ""); ok {
		for _, d := range v.state.All() {
			_, tile, err := v.land(d, start)
			if err != nil {
				continue
			}
			rest, _, ok := v.walk(tile, to.Region, to.Key)
			if !ok {
				continue
			}
			if err := v.admits(d); err != nil {
				barred = cmp.Or(barred, err)
				continue
			}
			jump := leg{ticket: v.state.ticket(d, v.Member), goal: grid.RegionOf(tile), time: d.CastTime()}
			ways = append(ways, slices.Concat(out, way{jump}, rest))
		}
	}
	if ways == nil {
		text := fmt.Sprintf("There is no way for you to %s: by teleport, or on foot within %d steps.", to.Key, member.MaxMoves)
		if barred != nil {
			text += " " + barred.Error()
		}
		return nil, feature.Refuse("no_route", "%s", text)
	}
	return slices.MinFunc(ways, func(a, b way) int {
		return cmp.Or(cmp.Compare(a.time(), b.time()), cmp.Compare(a.ticket().due(), b.ticket().due()))
	}), nil
}

// outside returns the tiles of the map that r lacks.
func outside(r grid.Region) (rest grid.Region) {
	for y := range grid.Size {
		for x := range grid.Size {
			if tile := (grid.Point{X: x, Y: y}); !r.Contains(tile) {
				rest.Add(tile)
			}
		}
	}
	return rest
}

// A quote is the terms that a member may accept.
type quote struct {
	location string
	ticket   Ticket
	// forget stops the timer that expires it.
	forget func()
}

func (t *travel) quote(ctx feature.Context, call feature.Call) error {
	t.dropQuote(call.From)
	if len(t.state.Destinations) == 0 {
		return errNone
	} else if len(call.Args) == 0 {
		return feature.Mistakef("The location is missing.")
	}
	to, err := leniently(spoken(call.Args), t.location)
	if err != nil {
		return err
	}
	t.plan(ctx, call, to, func(w way) { t.offer(ctx, call, "", to, w) })
	return nil
}

// location finds one by its key, its name, or the key of a destination there.
func (t *travel) location(text string) (place.Location, error) {
	l, err := t.Places.ByKey(text)
	if err != nil {
		l, err = t.Places.ByName(text)
	}
	if err == nil {
		return l, nil
	}
	if d, unknown := t.state.ByKey(text); unknown == nil {
		return t.Places.ByKey(d.Location)
	}
	if alike := slices.DeleteFunc(t.Places.All(), func(l place.Location) bool { return !strings.EqualFold(l.Key, text) }); len(alike) == 1 {
		return alike[0], nil
	}
	return l, err
}

// plan hands then the caller's quickest way, or refuses the call.
func (t *travel) plan(ctx feature.Context, call feature.Call, to place.Location, then func(way)) {
	t.view(ctx, call.From, func(v view) {
		var w way
		err := t.ready(ctx, v)
		if err == nil && to.Disabled {
			err = feature.Refuse("location_disabled", "Location %s is disabled.", to.Key)
		} else if err == nil {
			w, err = v.quickest(to)
		}
		if err != nil {
			call.Refuse(err)
			return
		}
		then(w)
	})
}

func (t *travel) offer(ctx feature.Context, call feature.Call, preface string, to place.Location, w way) {
	t.quotes[call.From] = &quote{location: to.Key, ticket: w.ticket(), forget: ctx.After(quoteTime, func() { t.dropQuote(call.From) })}
	call.Reply(fmt.Sprintf("%sThe quickest way to %s: %s. Say !travel yes within a minute to go.", preface, to.Key, w))
}

func (t *travel) dropQuote(n bc.MemberNumber) *quote {
	q := t.quotes[n]
	if q != nil {
		q.forget()
		delete(t.quotes, n)
	}
	return q
}

// accept plans anew. It never spends what was not quoted: credits, an owed trip,
// or another destination's cooldown.
func (t *travel) accept(ctx feature.Context, call feature.Call) error {
	q := t.dropQuote(call.From)
	if q == nil {
		return feature.Refuse("no_quote", "You have no quote, or it has expired. Ask for one with !travel to <location>.")
	}
	to, err := t.Places.ByKey(q.location)
	if err != nil {
		return err
	}
	t.plan(ctx, call, to, func(w way) {
		if now := w.ticket(); now.Destination != q.ticket.Destination || now.due() > q.ticket.due() {
			t.offer(ctx, call, "That quote no longer holds. ", to, w)
			return
		}
		t.setOut(ctx, call, w)
	})
	return nil
}

func (t *travel) decline(_ feature.Context, call feature.Call) error {
	t.dropQuote(call.From)
	call.Reply("You have no quote now.")
	return nil
}
