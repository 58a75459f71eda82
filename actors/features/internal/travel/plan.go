package travel

import (
	"cmp"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/internal/moves"
)

// stepTime is what a step is expected to take: a client reports its tile twice a second.
const stepTime = 500 * time.Millisecond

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

// Text gives w's legs, its fare and its time.
func (w way) Text() (text feature.Text) {
	for _, l := range w {
		part := feature.Textf("walk %s", steps(l.steps))
		if l.teleports() {
			part = feature.Textf("teleport to %s", l.ticket.Destination)
		}
		if !text.IsZero() {
			part = feature.Textf("%s, then %s", text, part)
		}
		text = part
	}
	return feature.Textf("%s. Fare: %s. Time: about %s", text, w.ticket().price(), w.time())
}

func steps(n int) feature.Text { return feature.Count(n, "%d step", "%d steps") }

// walk returns the walk to goal, which is empty from inside it, and where it ends.
func (v view) walk(from grid.Point, goal grid.Region, location string) (w way, end grid.Point, ok bool) {
	tiles, err := v.terrain.PlanAround(from, goal, v.avoid, moves.MaxSteps)
	if err != nil || len(tiles) == 0 {
		return nil, from, err == nil && len(tiles) == 0
	}
	return way{{goal: goal, location: location, steps: len(tiles), time: time.Duration(len(tiles)) * stepTime}}, tiles[len(tiles)-1], true
}

// quickest returns the quickest way that the member may take to a location, and
// of equally quick ones the cheapest.
func (v view) quickest(to world.Location) (way, error) {
	if to.Region.Contains(v.at) {
		return nil, feature.Refuse("already_there", "You are at %s already.", to.Key)
	}
	var ways []way
	if w, _, ok := v.walk(v.at, to.Region, to.Key); ok {
		ways = append(ways, w)
	}
	var barred error
	if out, start, ok := v.walk(v.at, outside(v.noTravel), ""); ok {
		for d := range feature.All[Destination](v.Definitions) {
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
			jump := leg{ticket: v.state.ticket(d, v.Member), goal: grid.RegionOf(tile), time: d.castTime()}
			ways = append(ways, slices.Concat(out, way{jump}, rest))
		}
	}
	if ways == nil {
		text := feature.Textf("There is no way for you to %s: by teleport, or on foot within %d steps.", to.Key, moves.MaxSteps)
		if barred != nil {
			text = text.Add(" %s", barred)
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
