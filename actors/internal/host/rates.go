package host

import (
	"maps"
	"time"

	"github.com/veratown-bot/veratown/actors/internal/connection"
	"github.com/veratown-bot/veratown/bc"
)

// A member may send a burst of commands, and then one in every interval. An
// admin's burst is enough to order a full room about, several times over.
const (
	memberBurst, memberInterval = 20, 250 * time.Millisecond
	adminBurst, adminInterval   = 80, 150 * time.Millisecond
	warnEvery                   = 10 * time.Second
)

// withinRate counts one of a member's commands, and tells them if it is one too many.
func (h *core) withinRate(n bc.MemberNumber, urgent bool) bool {
	admin, now, logDown := h.room.IsAdmin(n), h.sh.Now(), h.sh.Env.LogDown.Load()
	if !admin && !logDown {
		spent, news := h.sh.Env.Allowances.Spent(n, now)
		if news {
			h.sh.Tell(n, "You have sent me a great many commands, so for some hours I take only a few a minute. !stop and !outfit deny always work.")
		}
		if spent {
			return false
		}
	}
	budget := h.rates
	if urgent {
		budget = h.urgentRates
	}
	allowed, warn := budget.take(n, admin, now)
	if !allowed && logDown {
		h.sh.Send(h.Connection, connection.Notice{To: n})
	} else if warn {
		h.sh.Tell(n, "That is too many commands at once, so I skip some. Wait a few seconds.")
	}
	return allowed
}

// bill counts what f leads to against a guest's allowance. Admins and programs have no need of one.
func (h *core) bill(n bc.MemberNumber, f func()) {
	if n == 0 || h.room.IsAdmin(n) {
		f()
		return
	}
	h.sh.Bill(n, f)
}

// rates holds those who have used some of their burst.
type rates map[bc.MemberNumber]rate

type rate struct {
	rested time.Time // when the whole burst is theirs again
	warned time.Time
}

// take counts one command. Of those that it does not allow, a few get a warning.
func (rs rates) take(n bc.MemberNumber, admin bool, now time.Time) (allowed, warn bool) {
	maps.DeleteFunc(rs, func(_ bc.MemberNumber, r rate) bool { return !r.rested.After(now) })
	credit, interval := memberBurst*memberInterval, memberInterval
	if admin {
		credit, interval = adminBurst*adminInterval, adminInterval
	}
	r, ok := rs[n]
	if !ok {
		r.rested = now
	}
	if allowed = r.rested.Sub(now) < credit; allowed {
		r.rested = r.rested.Add(interval)
	} else if warn = now.Sub(r.warned) >= warnEvery; warn {
		r.warned = now
	}
	rs[n] = r
	return allowed, warn
}

// A tally counts what each member has done since their window began.
type tally map[bc.MemberNumber]count

type count struct {
	since time.Time
	n     int
}

// count adds one, and returns the member's sum.
func (t tally) count(n bc.MemberNumber, now time.Time, window time.Duration) int {
	maps.DeleteFunc(t, func(_ bc.MemberNumber, c count) bool { return now.Sub(c.since) >= window })
	c, ok := t[n]
	if !ok {
		c.since = now
	}
	c.n++
	t[n] = c
	return c.n
}
