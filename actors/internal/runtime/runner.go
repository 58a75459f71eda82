package runtime

import (
	"encoding/json"
	"slices"

	"github.com/veratown-bot/veratown/events"
)

// Append asks the writer to commit one turn's events, all or none. The writer
// never refuses: it keeps trying, in order, until they are durable or the town
// has stopped.
type Append struct {
	// Events lack what the writer gives them: position, commit, version and hash.
	Events []events.Event
	// Then is run once they and all earlier events are durable.
	Then []func()
}

// Load asks the writer for a stream's state, with every earlier [Append] in it.
// The answer is a [json.RawMessage], which is nil for an empty stream.
type Load struct {
	Stream string
	Reply  Reply
}

// A runner is one actor: a mailbox, the turn under way, and the scopes in it.
type runner struct {
	env    *Env
	self   *Ref
	scopes []*Scope // the root first

	cause Cause
	out   Append
	posts []post
	// undo holds what takes back the turn's changes outside the state of the core that made them.
	undo []func()
	// A turn takes several steps when it goes on to messages that had to wait.
	steps []int // where in out.Events each begins
	depth int   // of calls to try
}

// A post is a message that waits for the end of the turn. It goes to an actor,
// or else is the answer to a Reply.
type post struct {
	to    *Ref
	reply Reply
	envelope
}

// An internal message is for a scope, not for its core.
type internal interface{ deliver(r *runner) }

// Run starts an actor whose core is made by build, and whose events go to
// stream. Its actions go to the connection at outlet.
func (r *Ref) Run(stream string, outlet *Ref, build Builder) {
	run := &runner{env: r.env, self: r}
	root := run.newScope(stream, outlet, build)
	r.spawn(run.turn, func() {
		for _, s := range run.scopes {
			s.DropCalls()
			if s.OnClose != nil {
				s.OnClose()
			}
		}
	})
	r.Tell(begin{root})
}

type begin struct{ scope *Scope }

func (b begin) deliver(r *runner) {
	if slices.Contains(r.scopes, b.scope) {
		b.scope.load()
	}
}

func (r *runner) turn(e envelope) {
	r.cause = e.cause
	if msg, ok := e.body.(internal); ok {
		msg.deliver(r)
	} else {
		r.scopes[0].Deliver(e.body)
	}
	// The append goes first, so that no event can precede its cause in the log.
	r.commit()
	for _, p := range r.posts {
		if p.to != nil {
			p.to.post(p.envelope)
		} else {
			p.reply.Answer(p.body)
		}
	}
	r.undo = nil
	clear(r.posts)
	r.posts = r.posts[:0]
}

// commit hands the turn's events to the writer, a step at a time if they are too
// many for one commit.
func (r *runner) commit() {
	if len(r.steps) > 1 && weight(r.out.Events) > maxStepBytes {
		from := 0
		for _, to := range r.steps {
			if to > from {
				r.env.Writer.Tell(Append{Events: r.out.Events[from:to:to]})
			}
			from = to
		}
		r.out.Events = r.out.Events[from:]
	}
	if len(r.out.Events)+len(r.out.Then) > 0 {
		r.env.Writer.Tell(r.out)
	}
	r.out, r.steps = Append{}, r.steps[:0]
}

// weight returns an upper bound of the size of list in KurrentDB, the backend with the lowest
// limit for a commit. An envelope outweighs most events' data.
func weight(list []events.Event) (size int) {
	const envelope = 250 // its keys, numbers, time and hash
	for _, e := range list {
		size += envelope + len(e.Data) + 2*len(e.Type) + len(e.Stream) + len(e.ID) + len(e.Correlation) + len(e.Causation) + len(e.By)
	}
	return size
}

// A savepoint is a place in a turn's output, to which a panic rolls back.
type savepoint struct{ events, then, posts, undo int }

func (r *runner) save() savepoint {
	return savepoint{len(r.out.Events), len(r.out.Then), len(r.posts), len(r.undo)}
}

func (r *runner) rollBack(to savepoint) {
	for _, undo := range slices.Backward(r.undo[to.undo:]) {
		undo()
	}
	r.undo = r.undo[:to.undo]
	r.steps = slices.DeleteFunc(r.steps, func(begins int) bool { return begins > to.events })
	for _, p := range r.posts[to.posts:] {
		if submit, ok := p.body.(Submit); ok {
			submit.Ticket.owner.forget(submit.Ticket)
		}
	}
	r.out.Events, r.out.Then, r.posts = r.out.Events[:to.events], r.out.Then[:to.then], r.posts[:to.posts]
}

// LoadInto asks for another stream's state, and calls then once it is in state.
func (s *Scope) LoadInto(stream string, state any, then func()) {
	s.Send(s.Env.Writer, Load{Stream: stream, Reply: s.Expect(0, func(answer any) {
		if data, _ := answer.(json.RawMessage); data != nil && state != nil {
			if err := json.Unmarshal(data, state); err != nil {
				panic(err)
			}
		}
		then()
	})})
}
