// Package travel lets members teleport themselves for a fare.
//
// A crash refunds every reservation, so a fare is settled just before its
// teleport is ordered, and given back if that turns out never to have been sent.
// The member's actor knows which, after a restart too.
package travel

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/veratown-bot/veratown/internal/typing"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/features/internal/owed"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/command"
	"github.com/veratown-bot/veratown/internal/world/fare"
)

const pageSize = 15

const help = `The fare is set aside when you type the command, and the teleport follows after a short cast. Walking doesn't cancel it; /bot stop or an admin's order does, with a refund.
Once the teleport is sent, the fare is kept and the cooldown starts, unless your game shows that you did not arrive. If you leave during the cast you have paid, and your next trip there is free.`

type travel struct {
	*host.Services
	state   *state
	courier *owed.Courier
	// journeys holds those under way. None outlives the instance.
	journeys map[bc.MemberNumber]*journey
	quotes   map[bc.MemberNumber]*quote
	// reported holds the members whose clients have named a tile since their teleport was sent.
	reported map[bc.MemberNumber]bool
	// surveyed is the map that state.Closed agrees with.
	surveyed *grid.Map
	repaying bool
	// orders counts those given, so that two in one millisecond get different names.
	orders int
}

// New returns the feature.
func New(s *host.Services) feature.Feature {
	t := &travel{
		Services: s, state: &state{},
		journeys: map[bc.MemberNumber]*journey{}, quotes: map[bc.MemberNumber]*quote{}, reported: map[bc.MemberNumber]bool{},
	}
	t.courier = owed.NewCourier(&t.state.Untold)
	const options = `[key:<location>] [fare:<credits>] [cast:<time>] [cooldown:<time>] [if:<condition>]… [unless:<condition>]…`
	return feature.Feature{
		Name:    "travel",
		Summary: "Teleport yourself, for a fare.",
		Help:    help,
		Events: append(owed.EventTypes(),
			fare.Saved{}, fare.Removed{}, Closed{}, Opened{},
			Booked{}, CalledOff{}, Departed{}, Sent{}, Arrived{}, Missed{}, Unseen{}, Owed{}, Refunded{}, Repaid{},
		),
		State: t.state,
		Start: func(ctx feature.Context) error {
			t.reconcile(ctx)
			return nil
		},
		Idle:    t.reconcile,
		Observe: t.observe,
		Stop:    t.stop,
		Commands: []feature.Command{
			{Name: "travel", Usage: "[<destination>]", Summary: "List the destinations, or go to one.", Run: t.travel},
			{Name: "travel to", Usage: "<location>", Summary: "Quote the quickest way, by teleport and on foot.", Run: t.quote},
			{Name: "travel yes", Summary: "Go the way that was quoted.", Run: t.accept},
			{Name: "travel no", Summary: "Drop the quote.", Run: t.decline},
			{Name: "travel list", Usage: "[<page>]", Summary: "List the destinations.", Run: t.list},
			{Name: "travel add", Usage: "<key> " + options, Summary: "Add a destination.", Admin: true, Run: t.add},
			{Name: "travel edit", Usage: "<key> " + options, Summary: "Change it. if:none drops its conditions.", Admin: true, Run: t.edit},
			{Name: "travel remove", Usage: "<key>", Summary: "Delete it, and repay the trips that are owed.", Admin: true, Run: t.remove},
			{Name: "travel enable", Usage: "<key>", Summary: "Open it again.", Admin: true, Run: t.setDisabled(false)},
			{Name: "travel disable", Usage: "<key>", Summary: "Keep it, but close it.", Admin: true, Run: t.setDisabled(true)},
			{Name: "travel show", Usage: "<key>", Summary: "Show one, and who is owed a trip.", Admin: true, Run: t.show},
		},
	}
}

var errNone = feature.Refuse("no_destinations", "This room has no travel destinations. An admin adds one with !travel add.")

func (t *travel) travel(ctx feature.Context, call feature.Call) error {
	if len(call.Args) == 0 {
		return t.list(ctx, call)
	}
	d, err := leniently(spoken(call.Args), t.destination)
	if err != nil {
		if _, notPage := strconv.Atoi(call.Args[0]); notPage == nil {
			return t.list(ctx, call)
		}
		return err
	}
	t.view(ctx, call.From, func(v view) {
		if err := cmp.Or(t.ready(ctx, v), v.mayTeleport(d)); err != nil {
			call.Refuse(err)
			return
		}
		t.setOut(ctx, call, []leg{{ticket: t.state.ticket(d, call.From)}})
	})
	return nil
}

// destination finds the one that text names: by its key, or else by its location's name.
func (t *travel) destination(text string) (fare.Destination, error) {
	if len(t.state.Destinations) == 0 {
		return fare.Destination{}, errNone
	}
	d, err := t.state.ByKey(text)
	if err == nil {
		return d, nil
	}
	if l, unknown := t.Places.ByName(text); unknown == nil {
		if there := slices.DeleteFunc(t.state.All(), func(d fare.Destination) bool { return d.Location != l.Key }); len(there) == 1 {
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

// leniently finds text as it is, or else without a full stop after it and a "the"
// before it. Either may be part of a key or a name.
func leniently[T any](text string, find func(string) (T, error)) (T, error) {
	found, err := find(text)
	if err == nil {
		return found, nil
	}
	bare := strings.TrimRight(text, ".")
	tries := []string{bare}
	if first, rest, _ := strings.Cut(bare, " "); strings.EqualFold(first, "the") {
		tries = append(tries, rest)
	}
	for _, try := range tries {
		if other, err := find(try); err == nil {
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
	if err := t.running(ctx); err != nil {
		return err
	}
	if !v.placed {
		return feature.Refuse("position_unknown", "I have not seen you on the map. Take a step in map view, and ask again.")
	}
	return v.unleashed()
}

// running returns why nobody can be moved, if that is so.
func (t *travel) running(ctx feature.Context) error {
	switch room := ctx.Room(); {
	case room == nil:
		return feature.Refuse(string(events.Disconnected), "I am not in the room.")
	case !ctx.Enabled("movement"):
		return feature.Refuse("movement_off", "Nobody can travel while movement is disabled in this room.")
	case !t.Qualified.Load():
		return feature.Refuse("not_qualified", "Nobody can travel until my operator has checked movement on this server, with: veratown qualify")
	case !room.IsAdmin(room.Self):
		return feature.Refuse(string(events.Unauthorized), "Nobody can travel while I am not a room admin.")
	}
	return nil
}

func (t *travel) list(ctx feature.Context, call feature.Call) error {
	if len(t.state.Destinations) == 0 {
		call.Reply(errNone.Error())
		return nil
	}
	t.view(ctx, call.From, func(v view) {
		var lines []string
		for _, d := range t.state.All() {
			lines = append(lines, v.line(d))
		}
		text, err := command.Page("Destinations", lines, pageSize, call.Args)
		if err != nil {
			call.Refuse(err)
		} else if err := t.running(ctx); err != nil {
			call.Reply(text + "\n" + err.Error())
		} else {
			call.Reply(fmt.Sprintf("%s\nYou have %s. !travel <destination> goes.", text, command.Credits(*v.Credits)))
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
	// With no sync, a world file may have changed the definitions.
	if o.Room.HasMap() && (o.Room.Map != t.surveyed || o.Sync == nil) {
		t.survey(ctx, true)
	}
	if o.Sync == nil {
		t.repay(ctx)
	}
}

// stop leaves the reservations to the host, which refunds them. When the town
// stops, the room ends the routes, and the next start hears how.
func (t *travel) stop(ctx feature.Context) {
	for _, n := range slices.Sorted(maps.Keys(t.journeys)) {
		j := t.journeys[n]
		if j.cancelCast != nil {
			ctx.Record(CalledOff{j.legs[0].ticket, string(events.Cancelled)})
			ctx.Whisper(n, "Your trip is called off, as travel has stopped. You pay nothing.")
		}
		j.end()
	}
	if !host.Closing(ctx) {
		t.reconcile(ctx)
	}
}
