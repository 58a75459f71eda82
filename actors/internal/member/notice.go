package member

import (
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/moves"
)

// foldTime is the longest pause after which a member is moved again without a new notice.
const foldTime = 8 * time.Second

// warn tells the member that they are being moved, once for a series of moves.
func (m *core) warn(text feature.Text) {
	if !m.isWarned() {
		m.tell(m.Member, text)
	}
	m.warned = m.sh.Now()
}

// isWarned reports whether the member's last notice still holds.
func (m *core) isWarned() bool {
	return m.trip != nil && m.trip.warned || m.sh.Now().Sub(m.warned).Abs() <= foldTime
}

// forgetWarning has the next move announced, as the member has left or asked to stay.
func (m *core) forgetWarning() {
	m.warned = time.Time{}
	if m.trip != nil {
		m.trip.warned = false
	}
}

func noticeStream(room string) string { return events.FeatureStream(room, moves.Feature) }

// notified returns who is told if the route is cut short.
func (r *Route) notified() (all []bc.MemberNumber) {
	if r.NotifyRequester {
		all = append(all, r.Requester)
	}
	if r.NotifyMember {
		all = append(all, r.Member)
	}
	return slices.Compact(all)
}

// A lastWord is the reply that ends a route whose link was lost.
type lastWord struct {
	moves.NoticeKept
	words feature.Text
	cause runtime.Cause
	epoch uint64 // of that link
}

// announce tells of a route's end: at once, or else when the bot is back in the room.
func (m *core) announce(t *trip, last report) {
	reason := last.end.Reason
	away := t.planned != nil && (reason == events.Disconnected || m.room == nil)
	all := t.watchers
	if away || m.closed || reason == events.Restarted {
		all = slices.Concat(all, last.route.notified())
	}
	var to []bc.MemberNumber
	for _, n := range all {
		if n != 0 && !slices.Contains(to, n) {
			to = append(to, n)
		}
	}
	if away && len(to) > 0 {
		m.owed = &lastWord{moves.Notice(last.end.Route, to, last.text()), last.text(), m.sh.Cause(), t.planned.Epoch}
		m.sh.RecordIn(noticeStream(m.Key), m.owed.NoticeKept)
		return
	}
	for _, n := range to {
		m.tell(n, last.text())
	}
}

// say delivers w. It stays open for the next start only if the bot fails to send it.
func (m *core) say(w lastWord) {
	defer m.sh.SetCause(m.sh.Cause())
	m.sh.SetCause(w.cause)
	for _, to := range w.To {
		for _, a := range runtime.Whispers(to, m.sh.RenderFor(to, w.words)) {
			m.sh.Do(a, func(o feature.Outcome) {
				if o.Sent || o.Reason == feature.TargetLeft {
					m.sh.RecordIn(noticeStream(m.Key), moves.NoticeClosed{Ref: w.Ref, To: []bc.MemberNumber{to}})
				}
				m.retire()
			})
		}
	}
}
