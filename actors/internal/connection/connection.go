// Package connection is the actor that owns one BC account: its socket, its
// login, its room, and its send queue.
//
// Syncs, deadlines and cancellations all meet in its mailbox, so it decides each
// race alone and gives every action exactly one outcome. It never waits for the disk.
package connection

import (
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/directory"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/bc/socket"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// Config is what a connection needs.
type Config struct {
	// Key names the room in the log, and Owner this process.
	Key, Owner string
	Dialer     socket.Dialer
	Gate       *socket.Gate
	Account    string
	Password   func() string
	// Dressable lets members change the account's outfit in the game.
	Dressable bool
	// Settings name the room, and describe it in case it has to be created.
	Settings bc.Settings
	// Admins are the configured ones, who are always trusted.
	Admins []bc.MemberNumber
	Facts  *grid.Facts
	// Room gets every [bc.Observation].
	Room      *runtime.Ref
	Gauges    *directory.Gauges
	Directory *directory.Town
	// Home, if set, makes the connection a helper's, with Key the helper's key: a
	// guest, which joins that room first, and never creates one.
	Home string
	// Park is told why the connection can't go on.
	Park func(error)
}

// Leave ends the connection for good: it sends what it can in a short time,
// leaves the room and answers. With Now it only closes the socket.
type Leave struct {
	Now   bool
	Reply runtime.Reply
}

// State is the connection's stream, folded.
type State struct {
	Epoch   uint64   `json:"epoch"`
	Settled *Settled `json:"settled,omitempty"`
	// Posts holds, by room, the tile that an admin has chosen for the account.
	Posts map[string]grid.Point `json:"posts,omitempty"`
}

// Evolve implements [runtime.State].
func (s *State) Evolve(_ events.Event, d events.Data) {
	switch d := d.(type) {
	case coreevent.LoggedIn:
		s.Epoch = d.Epoch
	case Posted:
		if s.Posts == nil {
			s.Posts = map[string]grid.Point{}
		}
		s.Posts[d.Room] = d.At
	case Settled:
		s.Settled = &d
	case coreevent.ConnectionLost:
		s.Epoch = d.Epoch
	}
}

// A desk holds the state that must outlive a panic of the connection: the socket to close, the
// actions that are owed an outcome, and the pace of the packets and dials already made.
type desk struct {
	link    *link
	epoch   uint64
	queue   queue
	waits   []*wait
	pings   pings
	limiter socket.Limiter
	// unpaired holds the tickets of which only one of Submit and Release has come, and when.
	unpaired map[*runtime.Ticket]time.Time
	leave    *Leave
	visit
	// chosen is the tile that the connection picked by itself. It is cleared when the account is sent
	// elsewhere.
	chosen *grid.Point
	// attending is set from a [directory.Attend] to the next [directory.Return].
	attending bool
	outing    *outing
	// lent is set from a [Lend] to the next [Reclaim].
	lent bool
	// saidUndressed is set once the operator has been told that the account has no outfit.
	saidUndressed bool

	// Each kind of trouble has its own pace: a fight with a second copy of the
	// bot, or with an admin, must be slow.
	drops, duplicates, kicks, refusals backoff
	// redial is the end of the pause before the next dial.
	redial time.Time
}

type core struct {
	Config
	*desk
	sh     *runtime.Scope
	state  *State
	logger *slog.Logger

	session
	room      *bc.Room
	pumpTimer runtime.Timer
	yielded   bool // the pump is waiting for syncs that were already read
	standing  runtime.Timer
	floor     *floor
	notices   notices
	loading   arrivals
	folds     folds
	version   version
}

// New returns the builder of a connection's core.
func New(cfg Config) runtime.Builder {
	d := &desk{unpaired: map[*runtime.Ticket]time.Time{}}
	role := "room"
	if cfg.Home != "" {
		role = "helper"
	}
	return func(sh *runtime.Scope) (runtime.Core, runtime.State) {
		c := &core{
			Config: cfg, desk: d, sh: sh, state: &State{}, loading: arrivals{}, folds: folds{},
			logger: sh.Env.Logger.With(role, cfg.Key), room: cfg.Gauges.Room.Load(),
		}
		// A core that is still loading, or has given up, never hears its Leave.
		sh.OnClose = func() {
			if d.link != nil {
				d.link.conn.Close()
			}
			cfg.Gauges.Connected.Store(false)
			cfg.Gauges.Room.Store(nil)
		}
		return c, c.state
	}
}

func (c *core) Receive(msg any) {
	// Session events have no cause, whichever message happens to lead to them.
	c.sh.SetCause(runtime.Cause{})
	switch msg := msg.(type) {
	case runtime.Started:
		c.start()
	case inbound:
		if msg.link == c.link {
			c.receive(msg)
		}
	case closed:
		if msg.link == c.link {
			c.lost(msg.cause)
		}
	case sighting:
		c.sighted(msg)
	case runtime.Submit:
		c.submit(msg.Ticket)
	case runtime.Release:
		c.pair(msg.Ticket)
	case runtime.Cancel:
		c.cancel(msg)
	case resume:
		c.pumpNow()
		c.yielded = false
	case Notice:
		c.notify(msg)
	case Overheard:
		c.tell(msg.Member, overheard)
	case directory.ChangeRoom:
		c.changeRoom(msg)
	case directory.Attend:
		c.attend(msg)
	case directory.Return:
		c.endOuting()
	case directory.Post:
		c.post(msg)
	case directory.Reconsider:
		c.reconsider()
	case directory.StandAside:
		c.standAside()
	case Adopt:
		c.serveAdopt(msg)
	case Lend:
		c.lend(msg)
	case Reclaim:
		c.reclaim()
	case evacuate:
		c.evacuate(msg.room)
	case Leave:
		c.leave = &msg
		c.beginLeaving()
	}
	c.pump()
}

func (c *core) start() {
	switch {
	case c.leave != nil:
		c.finishLeaving()
	case c.link != nil:
		c.reconnect(feature.Restarted, nil)
	case c.redial.After(c.sh.Now()):
		c.deadline.Set(c.sh, c.redial.Sub(c.sh.Now()), c.dial)
	default:
		c.dial()
	}
}

func (c *core) receive(in inbound) {
	c.link.folded = in.seq
	next := c.room.Apply(in.sync)
	if s, ok := in.sync.(bc.ChatRoomSync); ok && c.phase == seeking && c.roomKey() != "" {
		if other := c.rival(s); other != nil {
			c.reconnect(shared, fmt.Errorf("room %s's bot runs the room named %q; rename one of the two", other.Key, s.Name))
			return
		}
		next = bc.NewRoom(c.epoch, c.self, s)
		next.Friends = c.friends
		c.Gauges.Entering(c.roomKey())
	}
	c.show(in.sync, c.vet(next, in.sync))
}

// show passes a sync and the room after it to the town, the waiting actions and the session.
func (c *core) show(sync bc.Sync, room *bc.Room) {
	o := c.publish(sync, room)
	c.noteArrival(sync)
	c.judge(o)
	c.advance(sync)
	if c.room != nil && c.phase != present {
		c.entered()
	}
	c.review(sync)
	c.keepStanding(o)
	c.followVersion(sync)
}

// publish makes room the newest value, and passes it on.
func (c *core) publish(s bc.Sync, room *bc.Room) bc.Observation {
	o := bc.Observation{Epoch: c.epoch, Seq: c.link.folded, Sync: s, Before: c.room, Room: room}
	if room == nil && c.room == nil && s != nil && strings.HasPrefix(s.ServerEvent(), "ChatRoom") {
		return o // it may be of a foreign room, and nothing of that reaches the town
	}
	c.room = room
	c.Gauges.Room.Store(room)
	// Like reports, observations leave at once: a panic must not take them back.
	c.Room.Tell(o)
	// The room's actor is told first, so it has the observation before any outcome that this decides
	// on another connection.
	c.Gauges.Lookout.Show(o, &c.link.read)
	return o
}

// hangUp closes the link. No action outlives it.
func (c *core) hangUp(reason string) {
	if c.link != nil {
		c.link.conn.Close()
		c.noteSpot()
		if c.room != nil {
			c.publish(nil, nil)
		}
	}
	c.link, c.phase = nil, offline
	c.Gauges.Connected.Store(false)
	c.standing.Stop()
	c.deadline.Stop()
	c.endAll(reason)
	c.joining = ""
	c.changed(directory.Offline)
}
