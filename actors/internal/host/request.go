package host

import (
	"encoding/json"
	"errors"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/command"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/typing"
)

// A Request is a command from anyone but a member: a token, the shell, a feature or a
// helper. Its Reply gets one answer: a [Result], or a [*feature.Refusal].
type Request struct {
	// By is who asks from outside the town. It is empty for one of the town's own
	// actors, whose cause the command then keeps.
	By string
	// Command is a whole line or, if Args is not nil, a command's name.
	Command string
	Args    map[string]json.RawMessage
	// ID, in place of Command, asks after an earlier request of By's.
	ID string
	// Key, if set, makes a repeat get the first request's answer.
	Key string
	// ReadOnly refuses a command that could change anything.
	ReadOnly bool
	// Wait is how long the command may take before a Result that is not Done is given.
	// The town's own actors always wait.
	Wait  time.Duration
	Reply runtime.Reply
}

// A Result is how a request's command has gone.
type Result struct {
	// ID is the correlation of all that it caused. A command that only reads has none.
	ID             string
	Done, Repeated bool
	Text           string
	Value          json.RawMessage
}

var (
	errLogDown = feature.Refuse("log_down", "The log can't be written just now, so nothing was done.")
	errOnHold  = &feature.Refusal{
		Reason: "log_down", Details: map[string]any{"pending": true},
		Text: "This request was taken, and then the log failed. It is on hold, and goes on when the log is back, " +
			"unless the bot is stopped first. Repeat it with the same Idempotency-Key to learn how it went.",
	}
)

func (h *core) take(r Request) {
	channel := feature.Channel(coreevent.ChannelTown)
	if r.By != "" {
		channel = coreevent.ChannelAPI
		h.sh.SetCause(runtime.Cause{By: r.By})
	}
	if r.ID != "" {
		h.follow(&r)
		return
	}
	match, err := h.match(r)
	if errors.Is(err, errLogDown) && h.repeats(&r) {
		return // the first request was taken, so it would be wrong to say that nothing was done
	}
	if err != nil {
		if outcomeOf(err).Reason == "unknown_command" && h.notesRefusalOf(&r) {
			h.noteUnheard(command.Match{})
		}
		h.sh.Answer(r.Reply, err)
		return
	}
	if match.Traits&feature.ReadOnly != 0 {
		r.Key = ""
	}
	h.deliver(invocation{Match: match, values: r.Args, channel: channel, request: &r})
}

// notesRefusalOf reports whether the log gets the refusal of a request that reaches no feature.
// A read-only token never adds to the log.
func (h *core) notesRefusalOf(r *Request) bool {
	return r != nil && r.By != "" && !r.ReadOnly && !h.sh.Env.LogDown.Load()
}

func (h *core) match(r Request) (m command.Match, err error) {
	line := typing.Bare(r.Command)
	var known bool
	if r.Args == nil {
		m, known = h.resolve(h.registry, 0, line)
		m.Args = h.respell(m, false)
	} else {
		m, known = h.registry.Match(line)
		known = known && m.Args == nil
	}
	reads := m.Traits&feature.ReadOnly != 0
	switch {
	case line == "":
		err = feature.Mistakef("The command is missing.")
	case !known:
		err = feature.Refuse("unknown_command", "%s", h.hint(true, line, feature.ByBot))
	case len(r.Args) > 0 && m.Result == nil:
		err = feature.Mistakef("!%s has no typed arguments. Give its whole line.", m.Name)
	case m.Traits&feature.Personal != 0:
		err = feature.Refuse("members_only", "!%s acts as the member who gives it, so only a member can.", m.Name)
	case r.ReadOnly && (!reads || m.Traits&feature.Confidential != 0):
		err = feature.Refuse("read_only", "!%s needs a full token, and this one is read-only.", m.Name)
	case len(r.Key) > maxKeyBytes:
		err = feature.Mistakef("An idempotency key has at most %d bytes.", maxKeyBytes)
	case h.sh.Env.LogDown.Load() && !reads && !m.Urgent:
		err = errLogDown
	}
	return m, err
}

func (in *instance) Run(line string, args map[string]any, then func(json.RawMessage, error)) {
	in.runAt(in.sh.Self(), line, args, then)
}

// runAt gives a command to a room's host.
func (in *instance) runAt(host *runtime.Ref, line string, args map[string]any, then func(json.RawMessage, error)) {
	r := Request{Command: line, Args: Arguments(args)}
	r.Reply = in.sh.Expect(0, func(answer any) {
		result, _ := answer.(Result)
		err, _ := answer.(error)
		if then != nil {
			then(result.Value, err)
		}
	})
	in.sh.Send(host, r)
}

// Arguments returns args for a [Request]. It panics on a value that has no JSON.
func Arguments(args map[string]any) map[string]json.RawMessage {
	if args == nil {
		return nil
	}
	values := map[string]json.RawMessage{}
	for name, value := range args {
		var err error
		if values[name], err = json.Marshal(value); err != nil {
			panic(err)
		}
	}
	return values
}
