package movement

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/actors/internal/member"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/command"
	"github.com/veratown-bot/veratown/internal/errand"
)

// A job is a command that is not over yet.
type job struct {
	m   *movement
	ctx feature.Context
	id  string
	// requester is the admin who typed it, or 0 if it came from outside the game.
	requester bc.MemberNumber
	replan    bool
	avoid     grid.Region

	// refuse answers a command that was typed. One that was submitted has an entry
	// instead, and only then does the rest matter.
	refuse func(error)
	entry  *entry

	// queued is set once the member's actor has said that the order waits.
	queued bool
	// waiters are called once it is queued or has come further.
	waiters []func()
	// withdrawal is the cause of the request to withdraw it, while there is one.
	withdrawal runtime.Cause
	// replies may never be answered, and so are released when it is over.
	replies []runtime.Reply
}

// adopt returns the job of a submitted command.
func (m *movement) adopt(ctx feature.Context, e *entry) *job {
	if m.jobs[e.Command] == nil {
		m.jobs[e.Command] = &job{m: m, ctx: ctx, id: e.Command, entry: e}
	}
	return m.jobs[e.Command]
}

// say tells the requester, if there is one.
func (j *job) say(text string) {
	if j.requester != 0 && j.ctx.Room().Member(j.requester) != nil {
		j.ctx.Whisper(j.requester, text)
	}
}

// booked reports whether the book still takes the job's news.
func (j *job) booked() bool { return j.entry != nil && j.entry.open() }

// record keeps d in the command's correlation, whatever brought it about.
func (j *job) record(d events.Data, by runtime.Cause) {
	sh := host.Shell(j.ctx)
	defer sh.SetCause(sh.Cause())
	sh.SetCause(runtime.Cause{Correlation: j.id, Causation: cmp.Or(by.Causation, j.id), By: cmp.Or(by.By, j.entry.Asker)})
	sh.Record(d)
}

// ended notes the end of one of the job's routes.
func (j *job) ended(end events.RouteStopped) {
	if j.booked() {
		j.record(Ended{Command: j.id, Ending: end}, runtime.Cause{Causation: end.Route})
	}
}

// finish ends a job that is running.
func (j *job) finish() { j.advance(Progressed{State: errand.Finished}) }

// reject ends a job that moved nobody. An order that gave way while it waited
// was not at fault, and counts as cancelled.
func (j *job) reject(err error) {
	if j.entry == nil {
		j.refuse(err)
		return
	}
	p := Progressed{State: errand.Rejected, Rejection: command.Rejection(err)}
	switch events.StopReason(p.Rejection.Reason) {
	case events.Cancelled, events.Replaced, events.Restarted:
		p.State = errand.Withdrawn
	default:
		if j.booked() {
			j.record(events.CommandRefused{Reason: p.Rejection.Reason}, runtime.Cause{})
		}
	}
	j.advance(p)
}

func (j *job) advance(p Progressed) {
	if !j.booked() {
		return
	}
	var by runtime.Cause
	if p.Command = j.id; p.State == errand.Withdrawn {
		by = j.withdrawal
	}
	j.record(p, by)
	j.report()
	if !j.booked() {
		delete(j.m.jobs, j.id)
		for _, r := range j.replies {
			host.Shell(j.ctx).Answer(r, nil)
		}
	}
}

// await calls f once the member's actor has queued, taken or refused the order.
func (j *job) await(f func()) {
	if j.waiters = append(j.waiters, f); j.queued || j.entry.State != errand.Queued {
		j.report()
	}
}

func (j *job) report() {
	for _, f := range j.waiters {
		f()
	}
	j.waiters = nil
}

// expect returns a Reply that waits for as long as the job does.
func (j *job) expect(then func(any)) runtime.Reply {
	r := host.Shell(j.ctx).Expect(0, then)
	j.replies = append(j.replies, r)
	return r
}

// supervise notices a route that has ended unannounced, as it does if the
// member's actor panics.
func (j *job) supervise() {
	if !j.booked() {
		return
	}
	j.ctx.After(askTime, func() {
		if !j.booked() {
			return
		}
		j.query(func(p member.Progress, err error) {
			if err != nil || p.Route != nil && p.Route.ID() == j.entry.Route {
				j.supervise()
			} else {
				j.conclude(p.Last)
			}
		})
	})
}

func (j *job) query(then func(member.Progress, error)) {
	ask(j.m, j.ctx, func(r runtime.Reply) any { return member.Query{Member: j.entry.Member, Reply: r} }, then)
}

// recentRoutes is how many of a member's routes are searched for a lost ending.
const recentRoutes = 8

// conclude finishes a job whose route is over. last is the member's latest ending;
// if that is a later route's, the job's own is copied from the history.
func (j *job) conclude(last *events.RouteStopped) {
	if last != nil && (j.entry.Route == "" || j.entry.Route == last.Route) {
		j.ended(*last)
		j.finish()
		return
	}
	history, room, n := j.m.History, j.m.Key, j.entry.Member
	host.Shell(j.ctx).Go(askTime, func(ctx context.Context) any {
		found, _ := history.Routes(ctx, room, n, recentRoutes) // the job finishes even without its ending
		return found
	}, func(result any) {
		found, _ := result.([]events.Event)
		for _, e := range found {
			var end events.RouteStopped
			if e.Correlation == j.id && e.Type == end.EventType() && json.Unmarshal(e.Data, &end) == nil {
				j.ended(end)
			}
		}
		j.finish()
	})
}

var errInterrupted = feature.Refuse(feature.Restarted, "The order was interrupted before it began.")

// lost closes a job whose answers will not come, by what the member's actor has
// in its stream: finished if a route began, and otherwise cancelled.
func (j *job) lost() {
	switch {
	case j.entry == nil:
		j.refuse(errLost)
		return
	case j.entry.Kind == errand.Gather:
		j.finish() // it runs from the turn in which it is submitted
		return
	}
	n := j.entry.Member
	host.Shell(j.ctx).Send(j.m.Room, member.Withdraw{Member: n, Ref: j.id})
	ask(j.m, j.ctx, func(r runtime.Reply) any { return member.Await{Member: n, Ref: j.id, Reply: r} }, func(end member.Ending, err error) {
		switch {
		case !j.booked():
		case err != nil: // the route goes on
			j.lost()
		case end.Reason == "" && j.entry.State == errand.Queued:
			j.reject(errInterrupted)
		default:
			j.query(func(p member.Progress, _ error) { j.conclude(p.Last) })
		}
	})
}

// closeBook closes the commands that nobody is following any more.
func (m *movement) closeBook(ctx feature.Context) {
	for _, e := range m.book.Commands {
		if e.open() {
			m.adopt(ctx, e).lost()
		}
	}
}
