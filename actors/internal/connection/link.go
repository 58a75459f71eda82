package connection

import (
	"errors"
	"sync/atomic"
	"time"

	"github.com/veratown-bot/veratown/actors/internal/directory"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/socket"
)

// Mailboxes have no bound, so the town's backlog is limited here, at the entrance.
// Only a link that is itself noisy loses packets, so a flood in one room does not affect the
// others.
const (
	// shedAbove drops chat, which changes no state.
	shedAbove = 5_000
	// closeAbove drops the link: without a sync, the room value would be wrong.
	closeAbove = 100_000
	// closeAllAbove drops quiet links too: together they are too much.
	closeAllAbove = 2 * closeAbove
	// noisyAbove is more packets in a second than a full room sends in earnest.
	noisyAbove = 100
)

var errFlooded = errors.New("the server sends faster than this machine can follow")

// A link is one socket. Its Handler methods run in the socket's reader, where
// they stamp each sync in the order of the wire.
type link struct {
	env    *runtime.Env
	owner  *runtime.Ref
	gauges *directory.Gauges

	// read counts every packet; posted is the number of the last one passed on.
	read, posted atomic.Uint64
	flooded      bool
	// burst counts the packets since burstFrom, while the town has a backlog.
	burst     int
	burstFrom time.Time

	// Only the actor touches these.
	conn   socket.Conn
	folded uint64
}

type inbound struct {
	link *link
	seq  uint64
	sync bc.Sync
}

type closed struct {
	link  *link
	cause error
}

func (l *link) Receive(p bc.Packet) {
	seq, backlog := l.read.Add(1), l.env.Backlog()
	noisy := backlog > shedAbove && l.noisy()
	if l.flooded || noisy && backlog > closeAbove || backlog > closeAllAbove {
		if !l.flooded {
			l.Closed(errFlooded)
		}
		l.flooded = true
		return
	}
	if noisy && p.Event == (bc.ChatRoomMessage{}).ServerEvent() {
		l.gauges.Shed.Add(1)
		return
	}
	sync, err := bc.Decode(p)
	if err != nil {
		if !errors.Is(err, bc.ErrUnknownEvent) {
			l.gauges.Malformed.Add(1)
		}
		return
	}
	l.owner.Tell(inbound{l, seq, sync})
	l.posted.Store(seq)
}

// noisy counts a packet, and reports whether the link has sent too many this second.
func (l *link) noisy() bool {
	if now := l.env.Clock.Now(); now.Sub(l.burstFrom) >= time.Second {
		l.burst, l.burstFrom = 0, now
	}
	l.burst++
	return l.burst > noisyAbove
}

func (l *link) Closed(cause error) { l.owner.Tell(closed{l, cause}) }
