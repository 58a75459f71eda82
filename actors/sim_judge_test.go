package actors_test

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/internal/command"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/memlog"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/testkit/fakeclock"
)

// A judge is the simulation's log. It checks each event as it is committed, and
// each packet as it is written, for what the kit's own rules leave out.
type judge struct {
	*memlog.Log
	t       *testing.T
	dice    dice
	clock   *fakeclock.Clock
	catalog *events.Catalog
	// reached counts events by type, and commands that were carried out.
	reached map[string]int

	head, townHead events.Event
	usurped        bool
	claims         map[string]int // by account: those that no login has used
	actions        map[string]*judgedAction
	routes         map[string]*judgedRoute // by stream
	reservations   map[string]string       // their IDs, by owner and name
	owed           map[string]bool         // doors to lock and clothes to return
	ledger         events.Ledger
	accounts       map[bc.MemberNumber]string // each one's stream
	lostAt         map[string][]lostLink      // by that stream
	commands       map[string]string          // their names, by correlation
	forbidden      map[string]bool            // the correlations of commands without the right

	outsider    bc.MemberNumber // is never an admin
	lastRequest string
	patrolling  bool
	failedTiles []grid.Point

	fair fairBooks

	links []*watchedLink
	// lagging is when the mailboxes were last empty, if time now passes without them.
	lagging  time.Time
	meddling bool
}

type judgedAction struct {
	coreevent.ActionRequested
	event      events.Event
	dispatched bool
}

type judgedRoute struct {
	events.RouteStarted
	id    string
	tiles []grid.Point
	steps int
}

type lostLink struct{ epoch, position uint64 }

var (
	simCatalog  = sync.OnceValues(func() (*events.Catalog, error) { return events.NewCatalog(actors.EventTypes()...) })
	simRegistry = sync.OnceValue(func() (r command.Registry) {
		for _, f := range actors.Features() {
			_ = r.Add(f) // a town checks this as it starts
		}
		return r
	})
)

func newJudge(t *testing.T, d dice) *judge {
	catalog, err := simCatalog()
	if err != nil {
		t.Fatal(err)
	}
	return &judge{
		Log: memlog.New(), t: t, dice: d, catalog: catalog, clock: fakeclock.New(time.Time{}), meddling: true, patrolling: true,
		reached: map[string]int{"start": 1}, claims: map[string]int{}, actions: map[string]*judgedAction{}, routes: map[string]*judgedRoute{},
		reservations: map[string]string{}, owed: map[string]bool{}, accounts: map[bc.MemberNumber]string{}, lostAt: map[string][]lostLink{},
		commands: map[string]string{}, forbidden: map[string]bool{}, fair: newFairBooks(),
	}
}

func (j *judge) now() time.Time { return j.clock.Now() }

// broken fails the seed on a rule, which has a number or a name.
func (j *judge) broken(rule any, format string, args ...any) {
	j.tell("BROKEN")
	j.t.Errorf("rule %v: after event %d: %s", rule, j.head.Position, fmt.Sprintf(format, args...))
}

func (j *judge) Append(ctx context.Context, commit []events.Event) error {
	if err := j.Log.Append(ctx, commit); err != nil {
		return err
	}
	for _, e := range commit {
		if e.Position > j.head.Position { // an append may be repeated
			j.logged(e)
		}
	}
	j.checkGamesData()
	return nil
}

func (j *judge) SaveSnapshot(ctx context.Context, s events.Snapshot) error {
	j.checkPrivacy("a snapshot", s.State)
	return j.Log.SaveSnapshot(ctx, s)
}

func (j *judge) checkPrivacy(where string, data []byte) {
	for _, secret := range []string{plantedText, plantedCode, plantedColor, actortest.Password} {
		if bytes.Contains(data, []byte(secret)) {
			j.broken(7, "%s has %s: %.300s", where, secret, data)
		}
	}
}

func (j *judge) logged(e events.Event) {
	j.tellEvent(e)
	j.head = e
	if e.Stream == coreevent.TownStream {
		j.townHead = e
	}
	j.reached["event"]++
	j.reached[e.Type]++
	j.checkPrivacy(e.Type, e.Data)
	j.noteDebt(e)
	d, _ := j.catalog.Decode(e) // the kit reports what can't be decoded
	j.checkAuthority(e, d)
	j.checkTrust(e, d)
	j.checkRoute(e, d)
	j.checkGame(e, d)
	switch d := d.(type) {
	case coreevent.TownClaimed:
		j.claims[d.Room+d.Helper]++
	case coreevent.LoggedIn:
		j.accounts[d.Member] = e.Stream
	case coreevent.ConnectionLost:
		j.lostAt[e.Stream] = append(j.lostAt[e.Stream], lostLink{d.Epoch, e.Position})
	case coreevent.ActionRequested:
		j.actions[e.ID] = &judgedAction{ActionRequested: d, event: e}
	case coreevent.ActionDispatched:
		if a := j.actions[d.Action]; a != nil {
			j.checkDispatch(a, e, d)
		}
	case coreevent.ActionFinished:
		if a := j.actions[d.Action]; a != nil && !d.Status.Confirmed() {
			if to, ok := a.goal(); ok && to.Y < 2 && to.X < 6 {
				j.failedTiles = append(j.failedTiles, to)
			}
		}
		delete(j.actions, d.Action)
	case events.CreditsMoved:
		j.checkMove(e, d)
	}
}

// goal returns the tile of a step or a teleport.
func (a *judgedAction) goal() (to grid.Point, ok bool) {
	if a.Kind != "map.step" && a.Kind != "map.teleport" {
		return to, false
	}
	_, err := fmt.Sscanf(a.Summary[strings.LastIndexByte(a.Summary, ' ')+1:], "%d,%d", &to.X, &to.Y)
	return to, err == nil
}

func (j *judge) checkDispatch(a *judgedAction, e events.Event, d coreevent.ActionDispatched) {
	a.dispatched = true
	if waited := withoutJumps(e.Time.Sub(a.event.Time)); waited > 31*time.Second {
		j.broken(9, "%q waited %v to be written", a.Summary, waited)
	}
	link := coreevent.ConnectionStream(coreevent.StreamRoom(e.Stream))
	if d.Witness != 0 || d.Writer == 0 && a.Kind != "reply" && a.Kind != "map.step" && a.Kind != "map.teleport" {
		return // the event doesn't say whose epoch it has
	} else if d.Writer != 0 {
		link = j.accounts[d.Writer]
	}
	for _, lost := range j.lostAt[link] {
		if lost.epoch < d.Epoch && lost.position > a.event.Position {
			j.broken(3, "%q was requested before link %d ended, and written on link %d", a.Summary, lost.epoch, d.Epoch)
		}
	}
}

func (j *judge) checkAuthority(e events.Event, d events.Data) {
	switch d := d.(type) {
	case coreevent.CommandReceived:
		j.commands[e.Correlation] = d.Command
		j.reached["!"+d.Command]++
		switch d.Channel {
		case coreevent.ChannelAPI:
			j.lastRequest = e.ID
			return
		case coreevent.ChannelTown: // a feature gave it, for a command that is judged itself
			return
		}
		if m, _ := simRegistry().Match(d.Command); m.Admin && (!d.Admin || e.By == events.ByMember(j.outsider)) {
			j.forbidden[e.Correlation] = true
		}
	case coreevent.CommandRefused:
		j.reached["!"+j.commands[e.Correlation]]--
	case coreevent.ActionDispatched, coreevent.ActionFinished:
	default:
		if request, _ := d.(coreevent.ActionRequested); j.forbidden[e.Correlation] && request.Kind != "reply" {
			j.broken(8, "!%s from %s, who is no admin, led to %s", j.commands[e.Correlation], e.By, e.Type)
		}
	}
}

// checkRoute checks that a member has one route at a time, that it follows its
// plan, and that its end tells the truth.
func (j *judge) checkRoute(e events.Event, d events.Data) {
	r, sound := j.routes[e.Stream], true
	switch d := d.(type) {
	case events.RouteStarted:
		sound, j.routes[e.Stream] = r == nil, &judgedRoute{RouteStarted: d, id: e.ID}
	case coreevent.RouteChanged:
		if sound = r != nil; sound {
			r.tiles = d.Tiles
		}
	case coreevent.ActionRequested:
		sound = d.Kind != "map.step" && d.Kind != "map.teleport" || r != nil
	case coreevent.RouteStepped:
		if sound = r != nil && len(r.tiles) > 0 && d.At == r.tiles[0]; sound {
			r.tiles = r.tiles[1:]
			if !d.Unseen {
				r.steps++
			}
		}
	case events.RouteStopped:
		sound = r != nil && d.Steps == r.steps && (d.Reason != events.Completed || r.Leader != 0 || d.At == d.Goal)
		delete(j.routes, e.Stream)
	}
	if !sound {
		j.broken(5, "%s %s does not fit the route %+v", e.Type, e.Data, r)
	}
}

func (j *judge) checkMove(e events.Event, d events.CreditsMoved) {
	j.ledger.Post(d.Entries)
	var sum int64
	for _, entry := range d.Entries {
		sum += entry.Amount
		if b := j.ledger.Members[entry.Member]; b.Available < 0 || b.Reserved < 0 {
			j.t.Errorf("books: event %d leaves %s with %+v", e.Position, entry.Member, b)
		}
	}
	key := d.Owner + " " + d.Reservation
	_, held := j.reservations[key]
	switch d.Kind {
	case events.Reserve:
		j.reservations[key], held = e.ID, !held
	case events.Settle, events.Refund:
		delete(j.reservations, key)
	default:
		held = true
	}
	if sum != 0 || !held {
		j.t.Errorf("books: event %d makes or loses credits: %s", e.Position, e.Data)
	}
}

// noteDebt follows the doors and the clothes.
func (j *judge) noteDebt(e events.Event) {
	var what string
	switch e.Type {
	case "door.opening", "door.found_unlocked", "door.closed":
		what = fmt.Sprintf("an open door at %s in %s", gjson.GetBytes(e.Data, "at").Raw, e.Stream)
	case "shower.garment_kept", "shower.garment_settled", "shower.garment_shelved":
		what = fmt.Sprintf("garment %s to return to #%s in %s", gjson.GetBytes(e.Data, "id").Raw, gjson.GetBytes(e.Data, "member").Raw, e.Stream)
	default:
		return
	}
	j.owed[what] = true
	if e.Type != "door.opening" && e.Type != "door.found_unlocked" && e.Type != "shower.garment_kept" {
		delete(j.owed, what)
	}
}

// open describes each open action, route and reservation, by its ID.
func (j *judge) open() map[string]string {
	open := map[string]string{}
	for id, a := range j.actions {
		open[id] = fmt.Sprintf("the action %q of event %d", a.Summary, a.event.Position)
	}
	for stream, r := range j.routes {
		open[r.id] = "the route of " + stream
	}
	for key, id := range j.reservations {
		open[id] = "the reservation " + key
	}
	return open
}

func (j *judge) stillOpen(before map[string]string) []string {
	open := j.open()
	maps.DeleteFunc(open, func(id, _ string) bool { return before[id] == "" })
	return slices.Sorted(maps.Values(open))
}

// restarting returns what the last process has left open. Its claims are void.
func (j *judge) restarting() map[string]string {
	j.reached["start"]++
	j.usurped = false
	clear(j.claims)
	return j.open()
}

func (j *judge) rivalClaim() events.Event {
	j.usurped = true
	e := events.Event{
		Position: j.head.Position + 1, Commit: j.head.Position + 1, Stream: coreevent.TownStream, Version: j.townHead.Version + 1,
		Type: coreevent.TownClaimed{}.EventType(), Schema: 1, Time: j.head.Time, ID: events.NewID(j.head.Time, j.dice.Uint64()),
		By: events.BySystem, Data: []byte(`{"owner":"rival"}`),
	}
	e.Correlation = e.ID
	e.Hash = e.Sum(j.head.Hash)
	return e
}
