package connection

import (
	"errors"
	"fmt"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/directory"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

const (
	// hostPoll is how often a guest looks whether its room's bot has opened the room.
	hostPoll = 500 * time.Millisecond
	// After a change of room, the answer waits for the room's bot to see the guest,
	// so that the next order finds it there.
	sightPoll = 50 * time.Millisecond
	sightTime = 2 * time.Second
)

// Settled records the room to which a helper returns after a reconnect or a restart.
type Settled struct {
	Room string `json:"room"`
	// Home is the home that it had then. A new one in the configuration outranks Room.
	Home string `json:"home"`
}

func (Settled) EventType() string  { return "connection.settled" }
func (e Settled) Describe() string { return "The helper now belongs in room " + e.Room + "." }

// A visit is what a guest's connection has under way. It outlives a panic.
//
// A guest never leaves one room to ask for another: the server moves it only if
// the join succeeds, so a refusal costs it neither its seat nor its tile.
type visit struct {
	// change is the order that is still to be answered.
	change *directory.ChangeRoom
	// joining is the key of the room that the one open join asks for.
	joining string
	// spot is the tile to appear on in the room with the key spotIn.
	spot   *grid.Point
	spotIn string
}

func (c *core) isGuest() bool { return c.Home != "" }

// belongs returns the key of the room that the guest joins unless told otherwise.
func (c *core) belongs() string {
	if s := c.state.Settled; s != nil && s.Home == c.Home {
		if r := c.Directory.Room(s.Room); r != nil && r.Bot.Parked() == nil {
			return s.Room
		}
	}
	return c.Home
}

// roomKey returns the key of the room that the connection is in, or is entering.
func (c *core) roomKey() string {
	if !c.isGuest() {
		return c.Key
	} else if c.room == nil {
		return c.joining
	}
	key, _ := c.Gauges.Where()
	return key
}

func (c *core) changeRoom(order directory.ChangeRoom) {
	refuse := func(o directory.Outcome) {
		here, _ := c.Gauges.Where()
		c.sh.Answer(order.Reply, directory.RoomChange{Outcome: o, Room: here})
	}
	switch {
	case !c.isGuest() || c.Directory.Room(order.Room) == nil:
		refuse(directory.Missing)
	case c.change != nil:
		refuse(directory.Busy)
	case c.phase < seeking || c.leave != nil:
		refuse(directory.Offline)
	default:
		c.change = &order
		c.call()
	}
}

// call asks for the room that the guest is sent to, or else for the one where it
// belongs. It joins only where the room's bot is: any other room of that name is
// a stranger's.
func (c *core) call() {
	if c.joining != "" {
		return // its answer leads here again
	}
	if c.change != nil {
		if c.phase == present && c.roomKey() == c.change.Room {
			c.settle(c.change.Room)
			c.changed(directory.Entered)
		} else if !c.join(c.change.Room) {
			c.changed(directory.Missing)
		}
	}
	if c.phase == seeking && c.joining == "" && !c.join(c.belongs()) {
		c.deadline.Set(c.sh, hostPoll, c.call)
	}
}

// join reports whether the room is open, and if so asks to enter it.
func (c *core) join(key string) bool {
	room := c.Directory.Room(key).Now()
	if room == nil {
		return false
	}
	c.joining = key
	if c.phase == seeking {
		c.deadline.Stop()
	}
	name, l := room.Settings.Name, c.link
	ask := c.question("session.join", fmt.Sprintf("join %q", name), func() bc.Request { return bc.ChatRoomJoin{Name: name} },
		answerOf(bc.JoinedRoom))
	ask.Timeout = answerTime
	c.sh.Do(ask, func(o feature.Outcome) {
		switch {
		case c.link != l || o.Sync != nil:
		case o.Sent:
			// Only a new link can tell which room the guest is in.
			c.changed(directory.TimedOut)
			c.reconnect(silent, nil)
		default:
			c.joining = ""
			c.changed(directory.TimedOut)
			if c.phase == seeking {
				c.deadline.Set(c.sh, hostPoll, c.call)
			}
		}
	})
	return true
}

var refusals = map[bc.ChatRoomSearchResponse]directory.Outcome{
	bc.RoomFull: directory.Full, bc.RoomLocked: directory.Locked, bc.RoomBanned: directory.Banned, bc.CannotFindRoom: directory.Missing,
}

func (c *core) guestAnswered(answer bc.ChatRoomSearchResponse) {
	key := c.joining
	outcome, refused := refusals[answer]
	switch {
	case answer == bc.RoomKicked:
		c.reconnect(kicked, errors.New("an admin kicked the helper; ban it to keep it out"))
	case answer == bc.RoomBanned && key == "" && c.phase == present:
		c.barred(c.roomKey())
	case key == "" || !refused && answer != bc.JoinedRoom:
		c.reconnect(dropped, fmt.Errorf("the server's answer %.40q fits no join", string(answer)))
	case !refused:
		c.stepOut()
		c.expect(seeking, answerTime)
	case c.change != nil:
		c.joining = ""
		if c.change.Room == key {
			c.changed(outcome)
		}
		c.call()
	case outcome == directory.Banned:
		c.joining = ""
		c.barred(key)
	default:
		c.joining = ""
		c.seekLater(answer, "")
	}
}

// stepOut ends all that was meant for the room that the guest has just lost.
func (c *core) stepOut() {
	if c.room == nil {
		return
	}
	c.publish(nil, nil)
	c.standing.Stop()
	pings := c.pings // they count for the link, which goes on
	c.endAll(feature.Disconnected)
	c.pings = pings
}

// barred sends a helper to its home room after a ban. If the ban is in that room, the helper is
// parked.
func (c *core) barred(key string) {
	if home := c.Directory.Room(c.Home).Now(); key == c.Home && (home == nil || home.Kept != nil) {
		c.stepOut()
		c.phase = seeking
		c.changed(directory.Banned)
		c.seekLater(bc.RoomBanned, "the room may be a stranger's, so the helper keeps trying")
		return
	}
	if key == c.Home {
		c.quit(fmt.Errorf("%w from room %s, the home of helper %s: ask one of its admins to unban member %d, then start again",
			ErrBanned, key, c.Key, c.self))
		return
	}
	c.logger.Warn("banned from a room; going home", "from", key, "home", c.Home)
	c.stepOut()
	c.phase = seeking
	c.settle(c.Home)
	c.changed(directory.Banned)
	c.call()
}

func (c *core) settle(key string) {
	was := Settled{Room: c.Home, Home: c.Home}
	if c.state.Settled != nil {
		was = *c.state.Settled
	}
	if now := (Settled{Room: key, Home: c.Home}); now != was {
		c.sh.Record(now)
	}
}

// arrived follows a guest's entry into a room.
func (c *core) arrived() {
	key, order := c.joining, c.change
	c.joining = ""
	c.settle(key)
	if c.spotIn != key {
		c.spot, c.chosen = nil, nil
	}
	if order == nil || order.Room != key {
		c.stand()
		c.call()
		return
	}
	c.spot, c.spotIn = order.Entry, key
	c.stand()
	c.awaitSight(order, c.sh.Now().Add(sightTime))
}

func (c *core) awaitSight(order *directory.ChangeRoom, until time.Time) {
	if c.change != order {
		return
	}
	m := c.Directory.Room(order.Room).Now().Member(c.self)
	if m != nil && (m.Placed || !c.room.HasMap()) || !c.sh.Now().Before(until) {
		c.changed(directory.Entered)
		return
	}
	c.sh.After(sightPoll, func() {
		c.awaitSight(order, until)
		c.pump()
	})
}

// changed answers the open order, if any: at once, so that no panic takes it back.
func (c *core) changed(o directory.Outcome) {
	if order := c.change; order != nil {
		c.change = nil
		here, _ := c.Gauges.Where()
		order.Reply.Answer(directory.RoomChange{Outcome: o, Room: here})
	}
}

// noteSpot keeps the guest's tile, to return to after a reconnect.
func (c *core) noteSpot() {
	if at, placed := c.room.Tile(c.self); placed && c.isGuest() {
		c.spot, c.spotIn = &at, c.roomKey()
	}
}
