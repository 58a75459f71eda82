package actors

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/directory"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/actors/internal/room"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// A Request is a command from outside the game. Its caller has an admin's rights.
type Request struct {
	// By names the caller in the log, such as "token:planner". The default is "cli".
	By string
	// Room is a room's key.
	Room string
	// Command is a whole line, as in chat. If Args is not nil, it is a command's name alone.
	Command string
	// Args are a typed command's arguments, by name. They go through JSON.
	Args map[string]any
	// ID, in place of Command, asks after an earlier request of the same caller.
	ID string
	// Key, if set, is an idempotency key: for 24 hours, a repeat gets the first answer.
	Key string
	// ReadOnly refuses any command that could change something.
	ReadOnly bool
	// Wait is how long to wait for the command's end. After that, the result is not Done.
	Wait time.Duration
}

// A Result is how a [Request] has gone.
type Result struct {
	// ID is the correlation of all that the command caused. One that only reads has none.
	ID string
	// Done is false while the command goes on. Repeated is set if the request's key was known.
	Done, Repeated bool
	// Text is the result for a person. Value is its JSON, if it has more than a text.
	Text  string
	Value json.RawMessage
}

// Do gives a room a command, and returns once what it has done so far is durable. If
// the command is refused, the error is a [*feature.Refusal]. Give ctx a deadline.
// The command sees the room as [Town.Room] last gave it, or newer.
//
// A room that the town does not run gets its features for the purpose, with the
// state that the log has for them. They are in no room, and their actions fail.
func (t *Town) Do(ctx context.Context, r Request) (Result, error) {
	to, wrap, err := t.wayTo(r.Room)
	if err != nil {
		return Result{}, err
	}
	args := host.Arguments(r.Args)
	answer, err := t.ask(ctx, to, func(reply runtime.Reply) any {
		return wrap(host.Request{By: cmp.Or(r.By, events.ByCLI), Command: r.Command, Args: args, ID: r.ID, Key: r.Key, ReadOnly: r.ReadOnly, Wait: r.Wait, Reply: reply})
	})
	result, _ := answer.(host.Result)
	return Result(result), err
}

// Definitions returns the newest of the room with that key, or nil if the town does not
// run it. It never waits for an actor.
func (t *Town) Definitions(key string) feature.Definitions {
	if r := t.directory.Room(key); r != nil {
		return r.Definitions.Load()
	}
	return nil
}

// Name returns the name that member n was last seen with, or "".
func (t *Town) Name(n bc.MemberNumber) string { return t.env.Names.Name(n) }

// A Visitor is a member whose name the town knows.
type Visitor struct {
	Member bc.MemberNumber
	// Name is their nickname, if they have one.
	Name string
	// Came is the start of the day, in UTC, on which the town last saw them arrive.
	Came time.Time
}

// Visitors returns up to limit members, here or not, by a part of their name or by their number.
func (t *Town) Visitors(typed string, limit int) (found []Visitor) {
	for _, l := range t.env.Names.Search(typed, limit) {
		found = append(found, Visitor{l.Member, cmp.Or(l.Nickname, l.Name.Name), l.Seen})
	}
	return found
}

// Forget erases member n's name, and reports whether the town had one. It learns the name
// again when they next enter.
func (t *Town) Forget(n bc.MemberNumber) (known bool, err error) { return t.env.Names.Forget(n) }

// wayTo returns where to send a message for a room's host, and how to wrap it. While the bot is in the
// room, that is the way that observations take, so a command never overtakes what its caller has seen.
func (t *Town) wayTo(key string) (to *runtime.Ref, wrap func(any) any, err error) {
	for _, a := range t.rooms {
		if a.key == key && a.gauges.Room.Load() != nil && a.gauges.Parked() == nil {
			return a.room, func(msg any) any { return room.Relay{Message: msg} }, nil
		}
	}
	to, err = t.hostOf(key)
	return to, func(msg any) any { return msg }, err
}

func (t *Town) hostOf(key string) (*runtime.Ref, error) {
	if key == "" || strings.Contains(key, "/") {
		return nil, fmt.Errorf("%q is not a room's key", key)
	}
	if i := slices.IndexFunc(t.rooms, func(a *roomActors) bool { return a.key == key }); i >= 0 {
		return t.rooms[i].host, nil
	}
	ref, running := t.offline.LoadOrStore(key, t.env.NewRef())
	h := ref.(*runtime.Ref)
	if running {
		return h, nil
	}
	nowhere := t.env.NewRef()
	nowhere.Serve(func(msg any) {
		if s, ok := msg.(runtime.Submit); ok {
			end := coreevent.ActionFinished{Action: s.Ticket.ID, Status: events.Failed, Reason: feature.Disconnected}
			runtime.Report{Ticket: s.Ticket, Events: []events.Data{end}, Outcome: &feature.Outcome{Status: end.Status, Reason: end.Reason}}.Send(h)
		}
	})
	t.runHost(Room{Key: key}, &roomActors{key: key, connection: nowhere, room: nowhere, host: h, gauges: &directory.Gauges{}, park: t.fail})
	return h, nil
}
