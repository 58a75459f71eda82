package movement

import (
	"cmp"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// A job keeps the book's entry of a submitted command up to date, until that is over.
type job struct {
	m     *movement
	ctx   feature.Context
	entry *entry
	// queued is set once the member's actor has said that the order waits.
	queued bool
	// waiters are called once it is queued or has come further.
	waiters []func()
	// withdrawal is the cause of the request to withdraw it, while there is one.
	withdrawal feature.Cause
}

// adopt returns the job of a submitted command.
func (m *movement) adopt(ctx feature.Context, e *entry) *job {
	if m.jobs[e.Command] == nil {
		m.jobs[e.Command] = &job{m: m, ctx: ctx, entry: e}
	}
	return m.jobs[e.Command]
}

func (j *job) send(o feature.Order) {
	o.Ref = j.entry.Command
	o.Progress = func(stage feature.Stage, route string) {
		switch stage {
		case feature.OrderQueued:
			j.queued = true
			j.report()
		case feature.RouteBegun:
			j.advance(Progressed{State: running, Route: route})
		}
	}
	j.m.send(j.ctx, o, func(end events.RouteStopped, err error) {
		if err != nil {
			j.reject(err)
			return
		}
		j.ended(end)
		j.finish()
	})
}

func (j *job) gather(o feature.Order, members []bc.MemberNumber) {
	g := &gathering{
		ctx: j.ctx, to: world.Place{Location: o.Location, Region: o.Goal}, replan: o.Replan,
		walked: j.ended, done: func(gathered) { j.finish() },
	}
	if err := j.m.gather(g, members); err != nil {
		j.reject(err)
	} else {
		j.advance(Progressed{State: running})
	}
}

// record keeps d in the command's correlation, whatever brought it about. Once the
// command is over, it does nothing.
func (j *job) record(d events.Data, by feature.Cause) {
	if j.entry.open() {
		id := j.entry.Command
		cause := feature.Cause{Correlation: id, Causation: cmp.Or(by.Causation, id), By: cmp.Or(by.By, j.entry.Asker)}
		j.ctx.Under(cause, func() { j.ctx.Record(d) })
	}
}

// ended notes the end of one of the job's routes.
func (j *job) ended(end events.RouteStopped) {
	j.record(Ended{Command: j.entry.Command, Ending: end}, feature.Cause{Causation: end.Route})
}

// finish ends a job that is running.
func (j *job) finish() { j.advance(Progressed{State: finished}) }

// reject ends a job that moved nobody. An order that gave way while it waited
// was not at fault, and counts as cancelled.
func (j *job) reject(err error) {
	p := Progressed{State: rejected, Rejection: rejectionOf(err)}
	switch events.StopReason(p.Rejection.Reason) {
	case events.Cancelled, events.Replaced, events.Restarted:
		p.State = withdrawn
	default:
		j.record(coreevent.CommandRefused{Reason: p.Rejection.Reason}, feature.Cause{})
	}
	j.advance(p)
}

func (j *job) advance(p Progressed) {
	var by feature.Cause
	if p.State == withdrawn {
		by = j.withdrawal
	}
	p.Command = j.entry.Command
	j.record(p, by)
	j.report()
	if !j.entry.open() {
		delete(j.m.jobs, p.Command)
	}
}

// await calls f once the member's actor has queued, taken or refused the order.
func (j *job) await(f func()) {
	j.waiters = append(j.waiters, f)
	if j.queued || j.entry.State != queued {
		j.report()
	}
}

func (j *job) report() {
	for _, f := range j.waiters {
		f()
	}
	j.waiters = nil
}

// closeBook closes the commands that nobody is following any more.
func (m *movement) closeBook(ctx feature.Context) {
	for _, e := range m.book.Commands {
		if e.open() {
			m.adopt(ctx, e).close()
		}
	}
}

// close goes by what the member's actor has in its stream: the command is finished
// if a route began, and otherwise cancelled.
func (j *job) close() {
	e := j.entry
	if e.Kind == gatherAll {
		j.finish() // it runs from the turn in which it is submitted
		return
	}
	j.ctx.WithdrawMove(e.Member, e.Command, func(bool, error) {})
	j.ctx.AwaitMove(e.Member, e.Command, func(end events.RouteStopped) {
		switch {
		case end.Reason == "" && e.State == queued:
			j.reject(feature.Refuse(feature.Restarted, "The order was interrupted before it began."))
		case end.Route != "":
			j.ended(end)
			j.finish()
		default: // a state that an older version stored has only the latest route's whole ending
			j.ctx.LastRoute(e.Member, func(last *events.RouteStopped, _ error) {
				if last != nil && last.Route == cmp.Or(e.Route, last.Route) {
					j.ended(*last)
				}
				j.finish()
			})
		}
	})
}
