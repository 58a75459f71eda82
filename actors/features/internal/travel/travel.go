// Package travel lets members teleport themselves for a fare.
//
// A crash refunds every reservation, so a fare is settled just before its
// teleport is ordered, and given back if that turns out never to have been sent.
// The member's actor knows which, after a restart too.
package travel

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/features/internal/owed"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/moves"
	"github.com/veratown-bot/veratown/internal/typing"
)

const pageSize = 15

const help = `The fare is set aside when you type the command, and the teleport follows after a short cast. Walking doesn't cancel it; /bot stop or an admin's order does, with a refund.
Once the teleport is sent, the fare is kept and the cooldown starts, unless your game shows that you did not arrive. If you leave during the cast you have paid, and your next trip there is free.`

type travel struct {
	state   *state
	courier *owed.Courier
	// journeys holds those under way. None outlives the instance.
	journeys map[bc.MemberNumber]*journey
	quotes   map[bc.MemberNumber]*quote
	luck     map[bc.MemberNumber]*luck
	// reported holds the members whose clients have named a tile since their teleport was sent.
	reported map[bc.MemberNumber]bool
	// surveyed is the map that state.Closed agrees with.
	surveyed *grid.Map
	repaying bool
	// replying is set during an admin's edit in chat, whose reply says if the destination is closed.
	replying bool
	// orders counts those given, so that two in one millisecond get different names.
	orders int
}

// New returns the feature.
func New() feature.Feature {
	t := &travel{
		state: &state{}, luck: map[bc.MemberNumber]*luck{},
		journeys: map[bc.MemberNumber]*journey{}, quotes: map[bc.MemberNumber]*quote{}, reported: map[bc.MemberNumber]bool{},
	}
	t.courier = owed.NewCourier(&t.state.Untold)
	return feature.Feature{
		Name:    "travel",
		Summary: "Teleport yourself, for a fare.",
		Help:    help,
		Events: append(owed.EventTypes(),
			Closed{}, Opened{},
			Booked{}, CalledOff{}, Departed{}, Sent{}, Arrived{}, Missed{}, Unseen{}, Owed{}, Refunded{}, Repaid{},
		),
		State: t.state,
		Kinds: []feature.Kind{t.kind()},
		Start: func(ctx feature.Context) error {
			t.reconcile(ctx)
			return nil
		},
		Idle:     t.reconcile,
		Observe:  t.observe,
		Changed:  t.changed,
		Stop:     t.stop,
		Commands: append(t.guestCommands(), t.adminCommands()...),
	}
}

func (t *travel) guestCommands() []feature.Command {
	all := []feature.Command{
		feature.DefineLater("travel", "List the destinations, or go to one.", t.travel, feature.Personal),
		feature.DefineLater("travel to", "Quote the quickest way, by teleport and on foot.", t.quote, feature.Personal),
		feature.DefineLater("travel yes", "Go the way that was quoted.", t.accept, feature.Personal),
		feature.Define("travel no", "Drop the quote.", t.decline, feature.Personal),
		feature.DefineLater("travel list", "List the destinations.", t.list, feature.ReadOnly),
	}
	for i := range all {
		all[i].Relevant = func(ctx feature.Context, _ feature.Caller) bool {
			return slices.ContainsFunc(destinations(ctx.Definitions()), func(d Destination) bool { return !d.Disabled })
		}
	}
	return all
}

var errNone = feature.Refuse("no_destinations", "This room has no travel destinations. An admin adds one with !travel add.")

func (t *travel) travel(ctx feature.Context, by feature.Caller, args struct {
	Destination []string `arg:"destination,optional" usage:"<destination>"`
}, done answer) error {
	list := func(page int) error {
		return t.list(ctx, by, feature.Page{Page: page}, func(l listing, err error) { done(l.text, err) })
	}
	if len(args.Destination) == 0 {
		return list(1)
	}
	d, err := leniently(ctx.Definitions(), args.Destination, findDestination)
	if err != nil {
		if page, notPage := strconv.Atoi(args.Destination[0]); notPage == nil {
			return list(page)
		}
		return err
	}
	t.view(ctx, by.Member, func(v view) {
		if err := cmp.Or(t.ready(ctx, v), v.mayTeleport(d)); err != nil {
			done(feature.Text{}, err)
			return
		}
		t.setOut(ctx, by.Member, way{{ticket: t.state.ticket(d, by.Member)}}, done)
	})
	return nil
}

// findDestination finds the one that text names: by its key, or else by its location's name.
func findDestination(in feature.Definitions, text string) (Destination, error) {
	all := destinations(in)
	if len(all) == 0 {
		return Destination{}, errNone
	}
	d, err := byKey(in, text)
	if err == nil {
		return d, nil
	}
	if l, unknown := world.Named(in, text); unknown == nil {
		if there := slices.DeleteFunc(all, func(d Destination) bool { return string(d.Location) != l.Key }); len(there) == 1 {
			return there[0], nil
		}
	}
	return d, err
}

// spoken returns args as one key or name, without what people put around it.
func spoken(args []string) string {
	text := strings.Join(args, " ")
	if name, value := typing.Option(text); name == "key" || name == "name" {
		text = cmp.Or(value, text)
	}
	return strings.TrimRight(text, "!?,")
}

// leniently finds what words say as it is, or else without a full stop after it and a "the"
// before it. Either may be part of a key or a name.
func leniently[T any](in feature.Definitions, words []string, find func(feature.Definitions, string) (T, error)) (T, error) {
	text := spoken(words)
	found, err := find(in, text)
	if err == nil {
		return found, nil
	}
	bare := strings.TrimRight(text, ".")
	tries := []string{bare}
	if first, rest, _ := strings.Cut(bare, " "); strings.EqualFold(first, "the") {
		tries = append(tries, rest)
	}
	for _, try := range tries {
		if other, err := find(in, try); err == nil {
			return other, nil
		}
	}
	return found, err
}

// ready returns why the member can't set out at all, if they can't.
func (t *travel) ready(ctx feature.Context, v view) error {
	_, departed := t.state.Departed[v.Member]
	if departed || t.journeys[v.Member] != nil {
		return feature.Refuse("travelling", "You are on your way already. Wait for that to end, or type /bot stop.")
	}
	if sent, waiting := t.state.Unconfirmed[v.Member]; waiting {
		return feature.Refuse("unconfirmed", "Your game has yet to confirm your trip to %s. Open the map, take a step, and ask again.", sent.Destination)
	}
	return t.movable(ctx, v)
}

// movable returns why the member can't be moved, if they can't.
func (t *travel) movable(ctx feature.Context, v view) error {
	if err := running(ctx); err != nil {
		return err
	}
	if !v.placed {
		return feature.Refuse("position_unknown", "I have not seen you on the map. Take a step in map view, and ask again.")
	}
	return v.unleashed()
}

// running returns why nobody can be moved, if that is so.
func running(ctx feature.Context) error {
	switch room := ctx.Room(); {
	case room == nil:
		return feature.Refuse(string(events.Disconnected), "I am not in the room.")
	case !ctx.Enabled(moves.Feature):
		return feature.Refuse("movement_off", "Nobody can travel while movement is disabled in this room.")
	case !ctx.Status().Qualified:
		return feature.Refuse("not_qualified", "Nobody can travel until my operator has checked movement on this server, from the console's Movement page or with: veratown qualify")
	case !room.IsAdmin(room.Self):
		return feature.Refuse(string(events.Unauthorized), "Nobody can travel while I am not a room admin.")
	}
	return nil
}

// A listing is the destinations. A member gets them with their own fares and cooldowns.
type listing struct {
	Items []feature.Stored `json:"items"`
	text  feature.Text
}

func (l listing) Text() feature.Text { return l.text }

func (t *travel) list(ctx feature.Context, by feature.Caller, page feature.Page, done func(listing, error)) error {
	finish := func(line func(Destination) feature.Text, footer feature.Text) {
		all := listing{Items: []feature.Stored{}}
		var lines []feature.Text
		for d := range feature.All[Destination](ctx.Definitions()) {
			_, revision := ctx.Definitions().Find(d.Kind(), d.Key)
			all.Items, lines = append(all.Items, feature.Stored{Definition: d, Revision: revision}), append(lines, line(d))
		}
		text, err := page.Of(feature.Textf("Destinations"), lines, pageSize, feature.Textf("%v", errNone))
		all.text = feature.Lines(text, footer)
		done(all, err)
	}
	if by.Member == 0 || len(destinations(ctx.Definitions())) == 0 {
		finish(Destination.Text, feature.Text{})
		return nil
	}
	t.view(ctx, by.Member, func(v view) {
		if err := running(ctx); err != nil {
			finish(v.line, feature.Textf("%s", err))
		} else {
			finish(v.line, feature.Textf("You have %s. !travel <destination> goes.", feature.Credits(*v.Credits)))
		}
	})
	return nil
}

func (t *travel) observe(ctx feature.Context, o bc.Observation) {
	if o.Room != o.Before {
		for _, n := range slices.Sorted(maps.Keys(t.journeys)) {
			if j := t.journeys[n]; o.Room == nil || o.Room.Epoch != j.epoch {
				j.interrupt(errDisconnected)
			} else if o.Room.Member(n) == nil {
				j.interrupt(errLeft)
			}
		}
	}
	t.courier.Deliver(ctx)
	t.watchArrivals(ctx, o)
	if o.Room.HasMap() && o.Room.Map != t.surveyed {
		t.survey(ctx)
	}
}

// stop leaves the reservations to the host, which refunds them. When the town
// stops, the room ends the routes, and the next start hears how.
func (t *travel) stop(ctx feature.Context) {
	for _, n := range slices.Sorted(maps.Keys(t.journeys)) {
		j := t.journeys[n]
		if j.cancelCast != nil {
			ctx.Record(CalledOff{j.legs[0].ticket, string(events.Cancelled)})
			ctx.Tell(n, "Your trip is called off, as travel has stopped. You pay nothing.")
		}
		j.end()
	}
	if !ctx.Status().Stopping {
		t.reconcile(ctx)
	}
}
