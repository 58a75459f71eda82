package movement

import (
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

// A route is one under way, as a program gets it.
type route struct {
	ID         string           `json:"id"`
	Command    string           `json:"command,omitempty"`
	By         string           `json:"by"`
	Member     bc.MemberNumber  `json:"member"`
	Mode       events.RouteMode `json:"mode"`
	From       grid.Point       `json:"from"`
	Goal       grid.Point       `json:"goal"`
	Location   string           `json:"location,omitempty"`
	Leader     bc.MemberNumber  `json:"leader,omitempty"`
	Generation uint64           `json:"generation"`
	At         grid.Point       `json:"at"`
	Tiles      []grid.Point     `json:"tiles"`
	Steps      int              `json:"steps"`
	InFlight   bool             `json:"in_flight"`
}

func (r route) Text() feature.Text {
	all := steps(r.Steps + len(r.Tiles))
	if r.Mode == events.Teleport {
		return feature.Textf("%s is at %s, on a teleport to %s: %d of %s confirmed.", r.Member, r.At, r.Goal, r.Steps, all)
	}
	return feature.Textf("%s is at %s, on a walk to %s: %d of %s confirmed.", r.Member, r.At, r.Goal, r.Steps, all)
}

// A scene is the routes under way.
type scene struct {
	// MapGeneration changes whenever a way over the map may have.
	MapGeneration uint64  `json:"map_generation"`
	Routes        []route `json:"routes"`
	// Gathering are those whom a gather has yet to bring in, whether they walk or wait.
	Gathering []bc.MemberNumber `json:"gathering,omitempty"`
	text      feature.Text
}

func (s scene) Text() feature.Text { return s.text }

func (m *movement) survey(ctx feature.Context, _ feature.Caller, _ struct{}, done func(scene, error)) error {
	ctx.Routes(func(all []feature.Route, err error) {
		s := scene{m.generation(ctx.Room()), []route{}, nil, feature.Textf("No routes: nobody is being moved.")}
		for _, g := range m.gatherings {
			s.Gathering = append(s.Gathering, g.crowd.Walkers()...)
		}
		if len(all) > 0 {
			s.text = feature.Textf("Routes under way: %d.", len(all))
		}
		for _, r := range all {
			one := route{
				ID: r.Cause.Causation, Command: r.Cause.Correlation, By: r.Cause.By, Member: r.Member, Mode: r.Mode,
				From: r.From, Goal: r.Goal, Location: r.Location, Leader: r.Leader, Generation: r.Generation,
				At: r.At, Tiles: append([]grid.Point{}, r.Tiles...), Steps: r.Steps, InFlight: r.InFlight,
			}
			s.Routes, s.text = append(s.Routes, one), feature.Lines(s.text, one.Text())
		}
		done(s, err)
	})
	return nil
}

func (m *movement) status(ctx feature.Context, by feature.Caller, args struct {
	Member bc.MemberNumber `arg:"member,optional"`
}, done func(scene, error)) error {
	n := args.Member
	return m.survey(ctx, by, struct{}{}, func(s scene, err error) {
		if n == 0 || err != nil {
			done(s, err)
			return
		}
		s.Routes = slices.DeleteFunc(s.Routes, func(r route) bool { return r.Member != n })
		s.Gathering = slices.DeleteFunc(s.Gathering, func(other bc.MemberNumber) bool { return other != n })
		switch {
		case len(s.Routes) > 0:
			s.text = s.Routes[0].Text()
		case ctx.Room().Member(n) == nil:
			s.text = feature.Textf("%s is not in this room.", n)
		default:
			ctx.LastRoute(n, func(last *events.RouteStopped, err error) {
				s.text = describeIdle(ctx.Room(), n, last)
				done(s, err)
			})
			return
		}
		done(s, nil)
	})
}

func describeIdle(room *bc.Room, n bc.MemberNumber, last *events.RouteStopped) feature.Text {
	text := feature.Textf("%s has not been seen on the map, and has no route.", n)
	if at, placed := room.Tile(n); placed {
		text = feature.Textf("%s is at %s, and has no route.", n, at)
	}
	if last != nil {
		text = text.Add(" The last one, to %s, ended %s after %s.", last.Goal, last.Reason, steps(last.Steps))
	}
	return text
}

// resync asks the server a question that no member sees. The server sends in
// order, so every earlier sync has been applied when the answer comes.
//
// Only entering a room makes BC send all of it, and leaving would end every
// route. An update of the room would be announced in its chat.
func (m *movement) resync(ctx feature.Context, by feature.Caller, none struct{}, done func(scene, error)) error {
	if ctx.Room() == nil {
		return errAway
	}
	feature.Ask(ctx, feature.Question[bc.AccountQueryResult]{
		Kind: "resync", Summary: "catch up with the server", Class: feature.Bulk,
		Prepare: func(*bc.Room) (bc.Request, error) { return bc.AccountQuery{Query: bc.OnlineFriends}, nil },
	}, func(_ bc.AccountQueryResult, o feature.Outcome) {
		if o.Status == events.Acknowledged {
			_ = m.survey(ctx, by, none, done) // it always answers through done
		} else {
			done(scene{}, feature.Refuse(o.Reason, "The server did not answer: %s.", o.Reason))
		}
	})
	return nil
}

func steps(n int) feature.Text { return feature.Count(n, "%d step", "%d steps") }
