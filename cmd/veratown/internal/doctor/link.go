package doctor

import (
	"context"
	"fmt"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/socket"
)

const (
	// queueTime replaces answerTime once the server says that a login is queued.
	queueTime = 5 * time.Minute
	// closeTime is a little over the time that a closed link has to send its last packets.
	closeTime = 1100 * time.Millisecond
)

// A link is a connection that asks one question at a time.
type link struct {
	conn    socket.Conn
	answers chan bc.Sync
	closed  chan struct{}
	cause   error // set before closed is
}

// dial returns a link that the server has greeted.
func dial(ctx context.Context, d socket.Dialer) (*link, error) {
	l := &link{answers: make(chan bc.Sync, 64), closed: make(chan struct{})}
	l.conn = d.Dial(l)
	if _, err := await[bc.ServerInfo](ctx, l); err != nil {
		l.conn.Close()
		return nil, err
	}
	return l, nil
}

// Receive keeps only the server's own answers, so a busy room can't crowd them out.
func (l *link) Receive(p bc.Packet) {
	sync, _ := bc.Decode(p) // a bad packet answers nothing
	switch sync.(type) {
	case bc.ServerInfo, bc.LoginQueue, bc.LoginResponse, bc.ChatRoomSearchResponse, bc.ChatRoomCreateResponse, bc.ChatRoomSync, bc.ForceDisconnect:
		select {
		case l.answers <- sync:
		default:
		}
	}
}

func (l *link) Closed(cause error) {
	l.cause = cause
	close(l.closed)
}

func (l *link) send(q bc.Request) error {
	p, err := bc.Encode(q)
	if err != nil {
		return err
	}
	return l.conn.Send(p)
}

func (l *link) close() {
	l.conn.Close()
	select {
	case <-l.closed:
	case <-time.After(closeTime):
	}
}

func ask[S bc.Sync](ctx context.Context, l *link, q bc.Request) (answer S, err error) {
	if err := l.send(q); err != nil {
		return answer, err
	}
	return await[S](ctx, l)
}

func await[S bc.Sync](ctx context.Context, l *link) (none S, _ error) {
	limit := answerTime
	deadline := time.NewTimer(limit)
	defer deadline.Stop()
	for {
		select {
		case sync := <-l.answers:
			if s, ok := sync.(S); ok {
				return s, nil
			}
			switch s := sync.(type) {
			case bc.LoginQueue:
				limit = queueTime
				deadline.Reset(limit)
			case bc.ForceDisconnect:
				return none, fmt.Errorf("the server closed the link: %.40q", string(s))
			}
		case <-l.closed:
			if len(l.answers) == 0 {
				return none, fmt.Errorf("the link ended: %w", l.cause)
			}
		case <-deadline.C:
			return none, fmt.Errorf("the server did not answer within %s", limit)
		case <-ctx.Done():
			return none, ctx.Err()
		}
	}
}
