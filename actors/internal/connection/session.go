package connection

import (
	"errors"
	"fmt"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/directory"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/socket"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// The errors with which a connection is parked.
var (
	ErrLogin  = directory.ErrLogin
	ErrBanned = directory.ErrBanned
)

const (
	// answerTime is how long the server may take over a greeting, login or join.
	answerTime = 15 * time.Second
	// loginQueueTime replaces it once the server says that the login is queued.
	loginQueueTime = 5 * time.Minute
	// After quietTime with no packet, a question is asked; with no packet in
	// probeTime more, the peer counts as dead.
	quietTime = 20 * time.Second
	probeTime = 10 * time.Second
)

// Why a link ended.
const (
	dropped     = "dropped"
	silent      = "silent_peer"
	duplicate   = "duplicate_login"
	rateLimited = "rate_limited"
	kicked      = "kicked"
	shared      = "room_shared"
	foreignRoom = "foreign_room"
	logDown     = "log_down"
	lentOut     = "movement_checks"
)

// A phase is a stage of a session. Each has one deadline, so none can hang.
type phase int

const (
	offline   phase = iota // waiting to dial
	greeting               // waiting for the server's first packet
	loggingIn              // waiting for the login's answer
	seeking                // joining or creating the room
	present                // in the room
	visiting               // in a foreign room, which the town does not see
)

// A session is driven by syncs alone. Its actions only put its packets on record.
type session struct {
	phase    phase
	deadline runtime.Timer
	self     bc.MemberNumber
	friends  []bc.MemberNumber
	search   search
	trust
	foreign  foreign
	probing  bool
	farewell runtime.Timer
	leaveBy  *runtime.Ticket
}

func (c *core) dial() {
	if c.lent {
		return
	}
	if c.sh.Env.LogDown.Load() {
		c.deadline.Set(c.sh, time.Second, c.dial) // no login without a claim
		return
	}
	c.epoch = max(c.epoch, c.state.Epoch) + 1
	l := &link{env: c.sh.Env, owner: c.sh.Self(), gauges: c.Gauges}
	// The greeting's deadline runs from the dial, not from the wait at the gate.
	dialled := c.sh.Expect(0, func(any) {
		if c.link == l && c.phase == greeting {
			c.expect(greeting, answerTime)
		}
	})
	l.conn = c.Gate.Dial(c.Dialer, l, func() { dialled.Answer(true) })
	c.link, c.phase = l, greeting
}

// expect enters a phase that the server must end in time.
func (c *core) expect(p phase, within time.Duration) {
	c.phase = p
	c.deadline.Set(c.sh, within, func() {
		if c.sh.Env.LogDown.Load() {
			c.reconnect(logDown, nil) // the question was never asked
		} else {
			c.reconnect(silent, nil)
		}
	})
}

func (c *core) advance(sync bc.Sync) {
	switch s := sync.(type) {
	case bc.ServerInfo:
		if c.phase == greeting {
			c.logIn()
		}
	case bc.LoginQueue:
		if c.phase == loggingIn {
			c.logger.Info("waiting in the server's login queue", "place", int(s))
			c.expect(loggingIn, loginQueueTime)
		}
	case bc.LoginResponse:
		if c.phase == loggingIn {
			c.loggedIn(s)
		}
	case bc.ChatRoomSearchResponse:
		if c.isGuest() {
			c.guestAnswered(s)
		} else {
			c.joinAnswered(s)
		}
	case bc.ChatRoomCreateResponse:
		c.createAnswered(s)
	case bc.ForceDisconnect:
		c.evicted(s)
	}
}

func (c *core) logIn() {
	c.Gauges.Connected.Store(true)
	c.expect(loggingIn, answerTime)
	claim := coreevent.TownClaimed{Owner: c.Owner, Room: c.Key}
	if c.isGuest() {
		claim.Room, claim.Helper = "", c.Key
	}
	c.sh.RecordIn(coreevent.TownStream, claim)
	account, password := c.Account, c.Password
	c.sh.Do(c.question("session.login", "log in", func() bc.Request {
		return bc.AccountLogin{AccountName: account, Password: password()}
	}, func(s bc.Sync) (answered bool, refusal string) {
		r, ok := s.(bc.LoginResponse)
		return ok, r.Refusal
	}), nil)
}

// question returns an action of the session, which the server answers directly.
func (c *core) question(kind, summary string, request func() bc.Request, answer func(bc.Sync) (answered bool, refusal string)) feature.Action {
	return feature.Action{
		Kind: kind, Summary: summary, Class: control, Timeout: loginQueueTime,
		Prepare: c.onLink(c.epoch, request),
		Match: func(o bc.Observation) feature.Verdict {
			switch answered, refusal := answer(o.Sync); {
			case !answered:
				return feature.Verdict{}
			case refusal != "":
				return feature.Verdict{Status: events.Failed, Reason: "refused", Shows: fmt.Sprintf("%.40s", refusal)}
			}
			return feature.Verdict{Status: events.Acknowledged}
		},
	}
}

// onLink returns a Prepare that fails on any link but that of epoch.
func (c *core) onLink(epoch uint64, request func() bc.Request) func(*bc.Room) (bc.Request, error) {
	return func(*bc.Room) (bc.Request, error) {
		if c.epoch != epoch {
			return nil, feature.Refuse(feature.Disconnected, "The link has ended.")
		}
		return request(), nil
	}
}

func (c *core) loggedIn(r bc.LoginResponse) {
	if r.Refusal == bc.InvalidNamePassword {
		c.quit(fmt.Errorf("%w of account %q: the name or the password is wrong. "+
			"Check both by logging in with a browser, then correct the password in its environment variable or file",
			ErrLogin, c.Account))
		return
	} else if r.Refusal != "" {
		c.reconnect(dropped, fmt.Errorf("%w: %.40q", ErrLogin, r.Refusal))
		return
	}
	c.self, c.friends = r.MemberNumber, r.FriendList
	c.Gauges.SetNumber(c.self)
	c.Gauges.Outage.Store(nil)
	c.sh.Record(coreevent.LoggedIn{Member: c.self, Epoch: c.epoch})
	c.updateProfile(r)
	c.checkOutfit(r)
	c.seek()
}

func (c *core) entered() {
	c.phase, c.refusals, c.foreign = present, backoff{}, foreign{}
	c.Gauges.SetAbsence("")
	c.Gauges.Refusal.Store(nil)
	c.logger.Info("in the room", "name", c.room.Settings.Name, "as", int(c.self), "admin", c.room.IsAdmin(c.self))
	c.watch()
	if c.isGuest() {
		c.arrived()
	}
}

// watch notices a dead peer well before the socket's own pings would.
func (c *core) watch() {
	if c.phase < present {
		return // a guest's probe may end with its room
	}
	heard := c.link.read.Load()
	c.probing = false
	c.deadline.Set(c.sh, quietTime, func() {
		if c.link.read.Load() == heard {
			c.suspectSilence()
		} else {
			c.watch()
		}
	})
}

// suspectSilence asks the server a question. The probe's own time-out is the
// deadline: it runs from the write, so a slow log is never taken for a dead peer.
func (c *core) suspectSilence() {
	if c.phase < present || c.probing {
		return
	}
	if c.sh.Env.LogDown.Load() {
		c.watch()
		return
	}
	c.probing = true
	c.deadline.Stop()
	// The answer names its question, and no feature has a use for this one.
	probe := c.question("session.probe", "ask whether the server is still there", func() bc.Request {
		return bc.AccountQuery{Query: "EmailStatus"}
	}, func(s bc.Sync) (bool, string) {
		r, ok := s.(bc.AccountQueryResult)
		return ok && r.Query == "EmailStatus", ""
	})
	probe.Timeout = probeTime
	l, heard := c.link, c.link.read.Load()
	c.sh.Do(probe, func(o feature.Outcome) {
		switch {
		case c.link != l:
		case o.Reason == feature.TimedOut && l.read.Load() == heard:
			c.reconnect(silent, nil)
		default:
			c.watch()
		}
	})
}

func (c *core) evicted(why bc.ForceDisconnect) {
	switch why {
	case bc.DuplicatedLogin:
		c.reconnect(duplicate, fmt.Errorf("account %q logged in somewhere else: stop the other copy, or give each its own account", c.Account))
	case bc.RateLimited:
		c.reconnect(rateLimited, errors.New("the server counted too many packets or connections from this address"))
	default:
		c.reconnect(dropped, fmt.Errorf("the server closed the link: %.40q", string(why)))
	}
}

func (c *core) lost(cause error) { c.reconnect(dropped, cause) }

// reconnect ends the link, and dials again after a pause that suits the reason.
func (c *core) reconnect(reason string, cause error) {
	c.Gauges.Outage.Store(outageOf(reason, cause))
	c.end(reason)
	if c.leave != nil {
		c.finishLeaving()
		return
	}
	var pause time.Duration
	switch reason {
	case duplicate:
		pause = c.duplicates.next(c.sh, time.Minute, 30*time.Minute)
	case kicked, shared:
		pause = c.kicks.next(c.sh, 20*time.Second, 30*time.Minute)
	default:
		pause = c.drops.next(c.sh, time.Second, 25*time.Second)
	}
	attrs := []any{"reason", reason, "retry_in", pause.Round(100 * time.Millisecond)}
	if cause != nil {
		attrs = append(attrs, "cause", cause)
	}
	c.logger.Warn("not connected", attrs...)
	c.Gauges.Reconnects.Add(1)
	c.redial = c.sh.Now().Add(pause)
	c.deadline.Set(c.sh, pause, c.dial)
}

// end closes the link, and logs why if a login was tried on it.
func (c *core) end(reason string) {
	if c.phase >= loggingIn || reason == feature.Restarted {
		c.sh.Record(coreevent.ConnectionLost{Epoch: c.epoch, Reason: reason})
	}
	c.foreign.room = nil
	c.hangUp(feature.Disconnected)
}

// quit parks the account, for a reason that only its owner can mend.
func (c *core) quit(err error) {
	c.end("refused")
	c.Park(err)
}

func sendFailure(err error) string {
	if errors.Is(err, socket.ErrOffline) {
		return feature.Disconnected
	}
	return feature.Unsendable
}

// A backoff doubles its pause while trouble keeps coming, and forgets after calm.
type backoff struct {
	pause time.Duration
	calm  time.Time
}

// next returns a pause of between half and all of the current one.
func (b *backoff) next(sh *runtime.Scope, first, most time.Duration) time.Duration {
	if sh.Now().After(b.calm) {
		b.pause = first
	} else {
		b.pause = min(2*b.pause, most)
	}
	b.calm = sh.Now().Add(b.pause + 2*most)
	return b.pause/2 + time.Duration(sh.Env.Random()%uint64(b.pause/2))
}
