package feature

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/protocol"
)

// answerLinger is how long a late answer is watched for before the server is
// asked whether one can still come.
const answerLinger = 2 * time.Second

// A Send is a packet for [Dispatch]. Its fields are those of an [Action].
type Send struct {
	Kind    string
	Target  bc.MemberNumber
	Summary string
	Class   Class
	Prepare func(*bc.Room) (bc.Request, error)

	// ReadBack, if set, checks afterwards whether the packet had its effect.
	ReadBack *ReadBack
}

// A Question is a packet for [Ask], and the way to know its answer, a sync of
// type S. Its functions run on the connection's goroutine, like an [Action]'s.
type Question[S bc.Sync] struct {
	// Kind, Target and Summary are all that the log learns of the packet. Kind and
	// Summary have defaults.
	Kind    string
	Target  bc.MemberNumber
	Summary string
	Class   Class
	Prepare func(*bc.Room) (bc.Request, error)

	// Match picks the answer from the syncs that can be about the request. It may
	// be nil only if S is one of the request's responses.
	Match func(S) bool
	// Classify, if set, returns a short code if the answer means failure, and
	// otherwise "". A refusal by the server fails without it.
	Classify func(S) (reason string)
	// Current, if set, returns the present state just before the write. If there
	// is one and Match takes it, nothing is sent.
	Current func(*bc.Room) (S, bool)
	// Timeout runs from the write. The default is 5 s.
	Timeout time.Duration
}

// A ReadBack is a question whose answer shows whether a dispatch had its effect.
type ReadBack struct{ action func(Send) Action }

// ReadBackBy returns the read-back that asks a, and gives its answer to shows.
func ReadBackBy[S bc.Sync](a Question[S], shows func(S) bool) *ReadBack {
	return &ReadBack{func(of Send) Action {
		a := a
		a.Kind, a.Target = cmp.Or(a.Kind, of.Kind+".read_back"), cmp.Or(a.Target, of.Target)
		a.Summary = cmp.Or(a.Summary, "check whether I managed to "+of.Summary)
		a.Current = nil // only the server's word counts
		return a.action(new(S), func(s S, _ events.Status) Verdict {
			if shows(s) {
				return Verdict{Status: events.PersistedObserved}
			}
			return Verdict{Status: events.PersistenceNotObserved, Reason: NotShown}
		})
	}}
}

// Dispatch writes a packet and waits for nothing: it ends dispatched_unconfirmed.
//
// A read-back is a second action, which starts once the first is written. If it
// gets its answer, then has its outcome, persisted_observed or
// persistence_not_observed; if not, that of the dispatch. Then may be nil.
func Dispatch(ctx Context, s Send, then func(Outcome)) (cancel func()) {
	if then == nil {
		then = func(Outcome) {}
	}
	s.Kind, s.Summary = cmp.Or(s.Kind, "dispatch"), cmp.Or(s.Summary, "send a packet")
	a := Action{Kind: s.Kind, Target: s.Target, Summary: s.Summary, Class: s.Class}
	a.Prepare = func(room *bc.Room) (bc.Request, error) {
		q, err := s.Prepare(room)
		if err == nil {
			_, err = contractOf(q)
		}
		return q, err
	}

	var cancelled bool
	var cancelStage func()
	cancelStage = ctx.Do(a, func(sent Outcome) {
		if s.ReadBack == nil || !sent.Sent || cancelled {
			then(sent)
			return
		}
		cancelStage = ctx.Do(s.ReadBack.action(s), func(read Outcome) {
			if read.Status != events.PersistedObserved && read.Status != events.PersistenceNotObserved {
				read = sent
			}
			then(read)
		})
	})
	return func() {
		cancelled = true
		cancelStage()
	}
}

// Ask makes a request: it writes a packet and waits for the answer. It ends
// acknowledged if docs/developers/protocol.md lists S as a response, observed if as an
// observation, and failed on a refusal or a listed failure. With
// any other S, such as a progress event, it fails unsent as [Unsupported].
//
// Requests for the same S run one at a time. One that has timed out or was
// cancelled keeps its turn until its answer has come, or can no longer come.
//
// Then, which may be nil, gets the answer or the current state, if there is one.
func Ask[S bc.Sync](ctx Context, a Question[S], then func(S, Outcome)) (cancel func()) {
	current := new(S)
	action := a.action(current, func(_ S, status events.Status) Verdict { return Verdict{Status: status} })
	return ctx.Do(action, func(o Outcome) {
		answer, _ := o.Sync.(S)
		if o.Status == events.AlreadySatisfied {
			answer = *current
		}
		if then != nil {
			then(answer, o)
		}
	})
}

// Subscribe calls f with every sync of type S, until cancel is called or the
// feature stops.
func Subscribe[S bc.Sync](ctx Context, f func(S)) (cancel func()) {
	return ctx.Watch(func(o bc.Observation) {
		if s, ok := o.Sync.(S); ok {
			f(s)
		}
	})
}

// action turns the question into an [Action]. If the present state already answers it, that state
// is stored in current. accept judges any answer that is not a failure.
func (a Question[S]) action(current *S, accept func(S, events.Status) Verdict) Action {
	event := (*current).ServerEvent()
	// Prepare sets these, and Match, on the same goroutine, reads them.
	var sent bc.Request
	var contract protocol.Contract
	var success events.Status
	return Action{
		Kind: cmp.Or(a.Kind, "request"), Target: a.Target, Summary: cmp.Or(a.Summary, "ask for "+event), Class: a.Class,
		Timeout: a.Timeout, Exclusive: event, Linger: answerLinger, Fence: true,
		Prepare: func(room *bc.Room) (_ bc.Request, err error) {
			if sent, err = a.Prepare(room); err != nil {
				return nil, err
			}
			if contract, err = contractOf(sent); err != nil {
				return nil, err
			}
			if success, err = a.success(contract, event); err != nil {
				return nil, err
			}
			if a.Current != nil {
				if s, ok := a.Current(room); ok && a.matches(s) && a.reason(s) == "" {
					*current = s
					return nil, ErrAlreadySatisfied
				}
			}
			return sent, nil
		},
		Match: func(o bc.Observation) Verdict {
			if o.Sync == nil || !protocol.Concerns(sent, o.Sync) {
				return Verdict{}
			}
			name := o.Sync.ServerEvent()
			why := protocol.Refused(o.Sync)
			if slices.Contains(contract.Failures, name) || why != "" && slices.Contains(contract.Responses, name) {
				return Verdict{Status: events.Failed, Reason: Refused, Shows: fmt.Sprintf("%.40s", why)}
			}
			s, ok := o.Sync.(S)
			if !ok || !a.matches(s) {
				return Verdict{}
			}
			if reason := a.reason(s); reason != "" {
				return Verdict{Status: events.Failed, Reason: reason}
			}
			return accept(s, success)
		},
	}
}

func (a Question[S]) matches(s S) bool { return a.Match == nil || a.Match(s) }

func (a Question[S]) reason(s S) string {
	if a.Classify == nil {
		return ""
	}
	return a.Classify(s)
}

// success returns the status with which event ends a request under c.
func (a Question[S]) success(c protocol.Contract, event string) (events.Status, error) {
	switch {
	case c.Model == protocol.DispatchOnly:
		return "", Refuse(Unsupported, "BC never answers %s: dispatch it instead.", c.Event)
	case slices.Contains(c.Responses, event):
		return events.Acknowledged, nil
	case !slices.Contains(c.Observations, event):
		return "", Refuse(Unsupported, "%s can't complete %s.", event, c.Event)
	case a.Match == nil:
		return "", Refuse(Unsupported, "Anyone can cause a %s, so the request needs a Match.", event)
	}
	return events.Observed, nil
}

// contractOf returns q's contract, if a feature may send q.
func contractOf(q bc.Request) (protocol.Contract, error) {
	if q == nil {
		return protocol.Contract{}, errors.New("no packet was prepared")
	}
	c, ok := protocol.ContractOf(q)
	switch {
	case !ok:
		return c, Refuse(Unsupported, "BC has no event %s.", q.ClientEvent())
	case c.Session:
		return c, Refuse(Unsupported, "Only the connection sends %s: it keeps the bot in its room.", c.Event)
	}
	return c, nil
}
