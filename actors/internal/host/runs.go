package host

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/internal/typing"
)

const (
	// maxEnded is how many finished requests can still be asked after by their ID.
	maxEnded = 1000
	// logPoll is how often a request that waits looks whether the log has failed.
	logPoll = time.Second
)

// An outcome is how a command ended. It was refused if it has a Reason.
type outcome struct {
	Text    string          `json:"text,omitempty"`
	Value   json.RawMessage `json:"value,omitempty"`
	Reason  string          `json:"reason,omitempty"`
	Details map[string]any  `json:"details,omitempty"`
	// words is Text, with its members not yet named.
	words feature.Text
}

// kept returns what is left of o for one who asks later.
func (o outcome) kept() *outcome {
	if len(o.Value) > maxKeptResult {
		o.Value = nil
	}
	return &o
}

func outcomeOf(err error) outcome {
	o := outcome{Reason: "failed", words: feature.Textf("%v", err)}
	if refusal, ok := errors.AsType[*feature.Refusal](err); ok {
		o.Reason, o.Details = cmp.Or(refusal.Reason, o.Reason), refusal.Details
	}
	return o
}

var interrupted = outcomeOf(feature.Refuse(feature.Restarted, "The command was cut short, by a restart or because its feature stopped. Some of it may have happened."))

// A run is a request that a feature has taken.
type run struct {
	id, by, feature string
	// durable is set if its answer waits for the log.
	durable, keyed bool
	outcome        *outcome
	// waiters are called when it ends.
	waiters []func()
}

// runs holds the open ones and the last that ended, oldest first. It outlives a panic.
type runs struct{ open, ended []*run }

func (rs *runs) find(id, by string) *run {
	for _, r := range slices.Concat(rs.open, rs.ended) {
		if r.id == id && r.by == by {
			return r
		}
	}
	return nil
}

func (h *core) open(c *call) *run {
	r := &run{by: c.request.By, feature: c.Feature, durable: c.request.By != "" && c.logged && !c.Urgent}
	if c.logged {
		r.id = c.cause.Correlation
	}
	h.runs.open = append(h.runs.open, r)
	return r
}

// accept follows the turn in which a command ran. A malformed request does not use its key up.
func (h *core) accept(r *run, request *Request) {
	if request.Key != "" && (r.outcome == nil || r.outcome.Reason != feature.Mistake) {
		h.useKey(r, request)
	}
	h.await(r, request, false)
}

// end gives a run its outcome, unless it has one.
func (h *core) end(r *run, o outcome) {
	if r.outcome != nil {
		return
	}
	was := *h.runs
	h.sh.OnUndo(func() { r.outcome, *h.runs = nil, was })
	r.outcome = &o
	h.runs.open = slices.DeleteFunc(slices.Clone(h.runs.open), func(other *run) bool { return other == r })
	if r.by != "" && r.id != "" {
		kept := &run{id: r.id, by: r.by, durable: r.durable, outcome: o.kept()}
		h.runs.ended = append(h.runs.ended[max(0, len(h.runs.ended)+1-maxEnded):], kept)
	}
	if r.keyed {
		h.keepAnswer(r)
	}
	for _, waiter := range r.waiters {
		waiter()
	}
}

// abandon ends the runs of a unit whose instance is gone, or with nil of all.
func (h *core) abandon(u *unit) {
	for _, r := range h.runs.open {
		if u == nil || r.feature == u.name {
			h.end(r, interrupted)
		}
	}
}

// follow answers a request that asks after an earlier one.
func (h *core) follow(request *Request) {
	if r := h.runs.find(request.ID, request.By); r != nil {
		h.await(r, request, false)
		return
	}
	h.sh.Answer(request.Reply, feature.Refuse("not_found", "You gave this room no command %s, or it is too old.", typing.Quote(request.ID)))
}

// await answers a request once r has ended, or has outlasted the request's patience.
func (h *core) await(r *run, request *Request, repeated bool) {
	var heard atomic.Bool
	reply := runtime.ReplyTo(func(answer any) {
		if !heard.Swap(true) {
			request.Reply.Answer(answer)
		}
	})
	answer := func() {
		if r.durable {
			h.sh.AnswerDurably(reply, h.answerOf(r, repeated))
		} else {
			h.sh.Answer(reply, h.answerOf(r, repeated))
		}
	}
	switch {
	case r.outcome != nil, request.By != "" && r.id != "" && request.Wait <= 0:
		answer()
	case request.By != "" && r.id != "":
		h.sh.After(request.Wait, answer)
		fallthrough
	default:
		r.waiters = append(r.waiters, answer)
	}
	if r.durable {
		h.watchLog(&heard, reply)
	}
}

// watchLog says that a request is on hold, if the log fails before it is answered.
func (h *core) watchLog(heard *atomic.Bool, reply runtime.Reply) {
	h.sh.After(logPoll, func() {
		switch {
		case heard.Load():
		case h.sh.Env.LogDown.Load():
			h.sh.Answer(reply, error(errOnHold))
		default:
			h.watchLog(heard, reply)
		}
	})
}

func (h *core) answerOf(r *run, repeated bool) any {
	o := r.outcome
	if o == nil {
		return Result{ID: r.id, Repeated: repeated}
	}
	text := cmp.Or(o.Text, h.sh.Render(o.words))
	if r.by == "" {
		text = o.words.String() // an actor may record it, and names stay out of the log
	}
	if o.Reason == "" {
		return Result{ID: r.id, Done: true, Repeated: repeated, Text: text, Value: o.Value}
	}
	refusal := &feature.Refusal{Reason: o.Reason}
	if !o.words.IsZero() { // a feature may pass it on to a member, in their language
		refusal, _ = errors.AsType[*feature.Refusal](feature.Refuse(o.Reason, "%s", o.words))
	}
	refusal.Text, refusal.Details = text, map[string]any{}
	maps.Copy(refusal.Details, o.Details)
	if r.id != "" && r.by != "" {
		refusal.Details["command"] = r.id
	}
	return error(refusal)
}
