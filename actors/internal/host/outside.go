package host

import (
	"fmt"
	"sync/atomic"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/shell"
	"github.com/veratown-bot/veratown/internal/errand"
)

// An Ask is a request for one feature. Its answer is an error or an [Answer].
type Ask struct {
	Feature, By string
	Body        any
	Reply       shell.Reply
}

// An Answer holds the result of an [Ask], which may be nil.
type Answer struct{ Result any }

func (h *core) ask(a Ask) {
	if a.By != "" { // another actor's request keeps its cause
		h.sh.SetCause(shell.Cause{By: a.By})
	}
	if u := h.unit(a.Feature); u == nil {
		h.sh.Answer(a.Reply, fmt.Errorf("there is no feature %q", a.Feature))
	} else if !u.sh.Deliver(a) {
		h.sh.Answer(a.Reply, fmt.Errorf("feature %s failed inside the bot, and did nothing", a.Feature))
	}
}

// patience is how often a request that waits is checked for being stranded.
const patience = time.Second

var (
	errLogDown = &errand.Rejection{Reason: errand.LogDown, Detail: "The log can't be written just now, so nothing was done."}
	errLogLost = &errand.Rejection{
		Reason: errand.LogDown, Pending: true,
		Detail: "This request was taken, and then the log failed. It is on hold, and goes on when the log is back, " +
			"unless the bot is stopped first. Repeat a move with the same Idempotency-Key to learn how it went.",
	}
)

// needs says what a request can't do without. What is unlogged needs no log, nor
// does a halt, which is logged after.
func needs(body any) (log, running bool) {
	switch body.(type) {
	case errand.Survey:
		return false, false
	case errand.Inspect:
		return true, false
	case errand.Halt, errand.Preview, errand.ListLocations, errand.ListDoors:
		return false, true
	}
	return true, true
}

func (in *instance) serve(a Ask) {
	needsLog, needsRunning := needs(a.Body)
	switch {
	case needsRunning && !in.running:
		in.sh.Answer(a.Reply, in.off())
	case in.Serve == nil:
		in.sh.Answer(a.Reply, fmt.Errorf("feature %s takes no requests", in.Name))
	case needsLog && in.sh.Env.LogDown.Load():
		in.sh.Answer(a.Reply, errLogDown)
	default:
		r := &request{in: in, reply: a.Reply, durable: needsLog, running: in.running}
		r.watch()
		in.Serve(in, feature.Errand{By: a.By, Body: a.Body, Answer: r.answer})
	}
}

func (in *instance) off() error {
	return &errand.Rejection{Reason: errand.Off, Detail: fmt.Sprintf("feature %s is off in room %s", in.Name, in.host.services.Key)}
}

// A request is an [Ask] that a feature has taken.
type request struct {
	in      *instance
	reply   shell.Reply
	durable bool
	// running is whether the feature was on when it came.
	running bool
	// timer is the host's, so that it outlives the feature's own.
	timer    shell.Timer
	answered bool
	// heard is set, on any goroutine, once the asker has an answer.
	heard atomic.Bool
}

func (r *request) tell(answer any) {
	if !r.heard.Swap(true) {
		r.reply.Answer(answer)
	}
}

func (r *request) answer(result any, err error) {
	var answer any = Answer{result}
	if r.answered = true; err != nil {
		answer = err
	}
	if r.durable {
		r.in.sh.AnswerDurably(shell.ReplyTo(r.tell), answer)
		return
	}
	r.timer.Stop()
	r.in.sh.Answer(shell.ReplyTo(r.tell), answer)
}

// watch refuses the request if the log fails, or the feature ends, before its answer.
func (r *request) watch() {
	in, sh := r.in, r.in.host.sh
	r.timer.Set(sh, patience, func() {
		switch {
		case r.heard.Load():
		case r.durable && sh.Env.LogDown.Load():
			r.tell(errLogLost)
		case r.answered:
			r.watch()
		case r.running && !in.running:
			r.tell(in.off())
		case in.unit.current != in:
			r.tell(fmt.Errorf("feature %s restarted during this request", in.Name))
		default:
			r.watch()
		}
	})
}
