package member

import (
	"fmt"
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/errand"
)

// A NoticeKept records what members are told about a move at the next start, unless
// it is closed by then. It goes in the stream of the room's movement feature, which
// does the telling.
type NoticeKept struct {
	// Ref names the route or the gather. A notice replaces an earlier one with its Ref.
	Ref string            `json:"ref"`
	To  []bc.MemberNumber `json:"to"`
	// Text is in the bot's own words.
	Text string `json:"text"`
}

// NoticeClosed records that members no longer need a notice.
type NoticeClosed struct {
	Ref string            `json:"ref"`
	To  []bc.MemberNumber `json:"to"`
}

func (NoticeKept) EventType() string   { return "move.notice_kept" }
func (NoticeClosed) EventType() string { return "move.notice_closed" }

func (e NoticeKept) Describe() string {
	return fmt.Sprintf("Kept a notice for %s, to outlast a restart.", feature.Textf("%s", e.To))
}

func (e NoticeClosed) Describe() string {
	return fmt.Sprintf("Closed the notice for %s.", feature.Textf("%s", e.To))
}

func noticeStream(room string) string { return events.FeatureStream(room, errand.Movement) }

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
	NoticeKept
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
		m.owed = &lastWord{NoticeKept{Ref: last.end.Route, To: to, Text: last.String()}, m.sh.Cause(), t.planned.Epoch}
		m.sh.RecordIn(noticeStream(m.Key), m.owed.NoticeKept)
		return
	}
	for _, n := range to {
		m.tell(n, last.String())
	}
}

// say delivers w. It stays open for the next start only if the bot fails to send it.
func (m *core) say(w lastWord) {
	defer m.sh.SetCause(m.sh.Cause())
	m.sh.SetCause(w.cause)
	for _, to := range w.To {
		for _, a := range runtime.Whispers(to, w.Text) {
			m.sh.Do(a, func(o feature.Outcome) {
				if o.Sent || o.Reason == feature.TargetLeft {
					m.sh.RecordIn(noticeStream(m.Key), NoticeClosed{Ref: w.Ref, To: []bc.MemberNumber{to}})
				}
				m.retire()
			})
		}
	}
}
