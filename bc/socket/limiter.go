package socket

import "time"

// The server disconnects a client when 21 of its packets arrive within a
// second. The short window is the pace of BC's own client. The long one keeps
// any 21 packets over 1.7 s apart, so that they still arrive over a second
// apart when the network holds the first of them back for 0.7 s.
const (
	shortCount, shortWindow = 14, 1200 * time.Millisecond
	longCount, longWindow   = 20, 1700 * time.Millisecond

	// margin covers the server's clock, which counts whole milliseconds.
	margin = time.Millisecond
)

// A Limiter paces the packets of one link: at most 14 in any 1.2 s and 20 in
// any 1.7 s, which sustains just under 11.67 a second. It has no clock of its
// own; the times that it is given must not run backwards.
//
// The zero value is ready to use. A Limiter is not safe for concurrent use.
type Limiter struct {
	sent [longCount]time.Time // the latest sends, newest first
	n    int                  // how many of sent are set
}

// Delay returns how long after now the next packet may be sent: zero if at once.
func (l *Limiter) Delay(now time.Time) time.Duration {
	return max(l.wait(now, shortCount, shortWindow), l.wait(now, longCount, longWindow))
}

// Sent records that a packet was sent at now.
func (l *Limiter) Sent(now time.Time) {
	copy(l.sent[1:], l.sent[:])
	l.sent[0] = now
	l.n = min(l.n+1, len(l.sent))
}

// wait returns the time until fewer than count sends lie within window.
func (l *Limiter) wait(now time.Time, count int, window time.Duration) time.Duration {
	if l.n < count {
		return 0
	}
	return max(0, l.sent[count-1].Add(window+margin).Sub(now))
}
