package host

import (
	"maps"
	"time"

	"github.com/veratown-bot/veratown/bc"
)

// A member may send a burst of commands, and then one in every interval. An
// admin's burst is enough to order a full room about, several times over.
const (
	memberBurst, memberInterval = 20, 250 * time.Millisecond
	adminBurst, adminInterval   = 80, 150 * time.Millisecond
	warnEvery                   = 10 * time.Second
)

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
