package movement

import (
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/lists"
	"github.com/veratown-bot/veratown/internal/moves"
)

// notices are those that are open, oldest first. Each start closes them all.
type notices []moves.NoticeKept

func (all *notices) keep(n moves.NoticeKept) {
	*all = append(slices.DeleteFunc(*all, func(old moves.NoticeKept) bool { return old.Ref == n.Ref }), n)
}

func (all *notices) close(c moves.NoticeClosed) {
	for i, n := range *all {
		if n.Ref == c.Ref {
			(*all)[i].To = lists.Without(n.To, c.To...)
		}
	}
	*all = slices.DeleteFunc(*all, func(n moves.NoticeKept) bool { return len(n.To) == 0 })
}

// sendNotices tells members of the moves that the last run did not see through.
func (m *movement) sendNotices(ctx feature.Context) {
	for _, n := range slices.Clone(m.book.Notices) {
		ctx.Record(moves.NoticeClosed{Ref: n.Ref, To: n.To})
		m.owe(ctx, textOf(n), n.To)
	}
	m.courier.Deliver(ctx)
}

// textOf returns a notice's words or, if it was stored without them, its English.
func textOf(n moves.NoticeKept) (text feature.Text) {
	if text.UnmarshalJSON(n.Words) != nil {
		return feature.Textf("%s", n.Text)
	}
	return text
}

// owe has text whispered to each member, as soon as they and the bot are in the room.
func (m *movement) owe(ctx feature.Context, text feature.Text, members []bc.MemberNumber) {
	if len(members) > 0 {
		message := m.courier.Message(ctx, text, members...)
		message.Private = true
		ctx.Record(message)
	}
}

// notify has members told at the next start, unless the gather is over by then.
func (g *gathering) notify(members ...bc.MemberNumber) {
	before := len(g.notified)
	for _, n := range members {
		if n != 0 && !g.ctx.Ours(n) && !slices.Contains(g.notified, n) {
			g.notified = append(g.notified, n)
		}
	}
	if len(g.notified) > before {
		g.ctx.Record(moves.Notice(g.id(), slices.Clone(g.notified), g.stopped(events.Restarted, feature.Textf("I had to restart"))))
	}
}

// spare undoes notify.
func (g *gathering) spare(members ...bc.MemberNumber) {
	if len(members) > 0 {
		g.ctx.Record(moves.NoticeClosed{Ref: g.id(), To: slices.Clone(members)})
		g.notified = lists.Without(g.notified, members...)
	}
}
