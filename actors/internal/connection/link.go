package connection

import (
	"errors"
	"sync/atomic"

	"github.com/veratown-bot/veratown/actors/internal/crew"
	"github.com/veratown-bot/veratown/actors/internal/shell"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/socket"
)

// Mailboxes have no bound, so the town's backlog is limited here, at the entrance.
const (
	// shedAbove drops chat, which changes no state.
	shedAbove = 5_000
	// closeAbove drops the link: without a sync, the room value would be wrong.
	closeAbove = 100_000
)

var errFlooded = errors.New("the server sends faster than this machine can follow")

// A link is one socket. Its Handler methods run in the socket's reader, where
// they stamp each sync in the order of the wire.
type link struct {
	env    *shell.Env
	owner  *shell.Ref
	gauges *crew.Gauges

	// read counts every packet; posted is the number of the last one passed on.
	read, posted atomic.Uint64
	flooded      bool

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
	if l.flooded || backlog > closeAbove {
		if !l.flooded {
			l.Closed(errFlooded)
		}
		l.flooded = true
		return
	}
	if backlog > shedAbove && p.Event == (bc.ChatRoomMessage{}).ServerEvent() {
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

func (l *link) Closed(cause error) { l.owner.Tell(closed{l, cause}) }
