package helper

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/directory"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

// The waits for another actor, which only a panic keeps from answering.
const (
	answerTime  = 2 * time.Minute
	fittingTime = 10 * time.Minute
)

// A job is work under way. It always waits for exactly one answer.
type job struct {
	feature.Work
	cause runtime.Cause
	// task and requester are 0 for assigned work, which has a name and an assigner.
	task      int
	requester bc.MemberNumber
	words     *events.Sealed
	name      string
	assigner  *promise

	// in is the room where it began, which is nil only for a stranded helper.
	in *directory.Room
	// stopped is set once it has been told to end, and changing once it is too late.
	stopped  *Outcome
	changing bool
	// setbacks counts the legs in a row that got the helper nowhere.
	legs, setbacks int
	// openings counts how often each door was opened for it.
	openings map[string]int
}

// begin makes j the job. Nothing of it happens before the log has caught up.
func (h *core) begin(j *job) {
	h.job, h.abort, j.openings = j, nil, map[string]int{}
	h.sh.SetCause(j.cause)
	h.sh.AnswerDurably(h.expect(0, func(any) {
		if j.stopped != nil {
			h.finish(*j.stopped)
		} else if err := h.check(j); err != nil {
			h.finish(failure(err))
		} else {
			h.perform(j)
		}
	}), true)
}

// check decides whether j may be done where the helper is, and opens its text.
func (h *core) check(j *job) error {
	if j.in = h.where(); j.in == nil && (j.Kind != feature.RoomWork || j.Goal != grid.Region{}) {
		return feature.Refuse(offline, "%s", errOffline.Words)
	}
	// A task to change room is good from any room that its admin rules.
	if j.in != nil && j.Room != "" && j.Room != j.in.Key && (j.task == 0 || j.Kind != feature.RoomWork) {
		return feature.Refuse(wrongRoom, "It was meant for room %s, and the helper is in %s.", j.Room, j.in.Key)
	}
	if j.task == 0 {
		return nil
	}
	if j.words != nil {
		text, err := h.Key.Open(*j.words)
		if err != nil {
			return feature.Refuse("wrong_key", "I can't read the text, because the town's key has changed.")
		}
		j.Text = string(text)
	}
	var err error
	if j.in != nil {
		err = h.authorize(j.requester, j.in.Key)
	}
	if j.Kind == feature.RoomWork {
		err = cmp.Or(err, h.authorize(j.requester, j.Into))
	}
	return err
}

func (h *core) perform(j *job) {
	switch j.Kind {
	case feature.GoWork:
		h.walk(j, "")
	case feature.SayWork:
		h.say(j)
	case feature.DressWork:
		h.dress(j)
	case feature.RoomWork:
		if j.Goal == (grid.Region{}) {
			h.change(j)
		} else {
			h.walk(j, "")
		}
	}
}

// expect is [runtime.Scope.Expect] for a step of the job.
func (h *core) expect(timeout time.Duration, then func(answer any)) runtime.Reply {
	j := h.job
	return h.sh.Expect(timeout, func(answer any) {
		if h.job == j {
			then(answer)
			h.advance()
		}
	})
}

var errNoAnswer = feature.Refuse(feature.Restarted, "Something went wrong inside the bot.")

// run gives a command in the job's room.
func (h *core) run(name string, args map[string]any, timeout time.Duration, then func(result json.RawMessage, err error)) {
	h.sh.Send(h.job.in.Host, host.Request{Command: name, Args: host.Arguments(args), Reply: h.expect(timeout, func(answer any) {
		switch answer := answer.(type) {
		case host.Result:
			then(answer.Value, nil)
		case error:
			then(nil, answer)
		default:
			then(nil, errNoAnswer)
		}
	})})
}

// stop has the job end with o, unless it turns out to have been carried through.
func (h *core) stop(o Outcome) {
	if h.job.stopped == nil {
		h.job.stopped = &o
		if h.abort != nil {
			h.abort(h.sh)
		}
	}
}

func (h *core) finish(o Outcome) {
	j := h.job
	h.job = nil
	if j.task == 0 {
		h.answer(j, o)
	} else {
		h.end(h.state.Open[0], o)
	}
}

// A voice is as much of a [feature.Context] as [feature.Say] uses.
type voice struct {
	feature.Context
	cause feature.Cause
	do    func(feature.Action, func(feature.Outcome))
}

func (v voice) Cause() feature.Cause { return v.cause }

func (v voice) Do(a feature.Action, then func(feature.Outcome)) func() {
	v.do(a, then)
	return func() {}
}

func (h *core) say(j *job) {
	m := feature.Message{Type: bc.Chat, To: feature.Everyone, Text: j.Text}
	if j.Target != 0 {
		m.Type, m.To = bc.Whisper, j.Target
	}
	var tickets []*runtime.Ticket
	account, key, requester, sent := h.Account, j.in.Key, j.requester, false
	err := feature.Say(voice{cause: h.sh.Cause(), do: func(a feature.Action, then func(feature.Outcome)) {
		prepare := a.Prepare
		a.Prepare = func(room *bc.Room) (bc.Request, error) {
			if in, _ := account.Where(); in != key {
				return nil, feature.Refuse(wrongRoom, "The helper has left room %s.", key)
			} else if requester != 0 && !room.IsAdmin(requester) {
				return nil, feature.Refuse(string(events.Unauthorized), "%s is no longer a room admin.", requester)
			}
			return prepare(room)
		}
		tickets = append(tickets, h.sh.Do(a, func(o feature.Outcome) {
			sent = sent || o.Sent
			then(o)
		}))
	}}, m, func(said feature.Outcome) {
		if h.job == j {
			h.finish(j.afterSaying(said, sent))
			h.advance()
		}
	})
	if err != nil {
		h.finish(failure(err))
		return
	}
	h.abort = func(sh *runtime.Scope) {
		for _, t := range tickets {
			sh.Withdraw(t)
		}
	}
}

// afterSaying judges a message, of which some part has left if sent is set.
func (j *job) afterSaying(said feature.Outcome, sent bool) Outcome {
	o := Outcome{Result: Failed, Reason: said.Reason, Words: feature.Textf("It could not be sent.")}
	switch {
	case said.Status != events.Failed:
		return Outcome{Result: Unconfirmed, Words: feature.Textf("It was sent. BC confirms no chat.")}
	case j.stopped != nil:
		o = *j.stopped
	case said.Err != nil:
		o = failure(said.Err)
	}
	if sent {
		o.Words = o.Words.Add(" A part of it had been sent.")
	}
	return o
}

// dress leaves the fitting to the room's feature "helpers", as outfits are changed through a [feature.Dresser].
func (h *core) dress(j *job) {
	room, key := j.in.Host, h.Account.Key
	h.abort = func(sh *runtime.Scope) {
		sh.Send(room, host.Request{Command: "helper fitting stop", Args: host.Arguments(map[string]any{"helper": key})})
	}
	args := map[string]any{"helper": key, "set": j.Set, "member": cmp.Or(j.Target, h.Account.Number())}
	if j.requester != 0 {
		args["requester"] = j.requester
	}
	h.run("helper fitting start", args, fittingTime, func(result json.RawMessage, err error) {
		var o Outcome
		if err == nil {
			err = json.Unmarshal(result, &o)
		}
		if err != nil {
			o = failure(err)
		}
		if err != nil && slices.Contains([]string{"error", "internal_error", "log_down", feature.Restarted}, o.Reason) {
			o.Result, o.Words = Interrupted, feature.Textf("I lost track of it. Some pieces may have landed, and I won't repeat them.")
		}
		if j.stopped != nil && o.Result != Done {
			o.Result, o.Reason, o.Words = j.stopped.Result, j.stopped.Reason, j.stopped.Words.Add(" %s", o.Words)
		}
		h.finish(o)
	})
}

// refusal says why the helper did not get into a room.
func refusal(why directory.Outcome, room string) feature.Text {
	switch why {
	case directory.Full:
		return feature.Textf("Room %s is full.", room)
	case directory.Locked:
		return feature.Textf("Room %s is locked.", room)
	case directory.Missing:
		return feature.Textf("Room %s is not open.", room)
	case directory.Banned:
		return feature.Textf("The helper is banned from room %s.", room)
	case directory.TimedOut:
		return feature.Textf("BC did not confirm the entry into room %s.", room)
	case directory.Offline:
		return feature.Textf("The helper had no link on its way to room %s.", room)
	}
	return feature.Textf("The helper could not enter room %s.", room)
}

func (h *core) change(j *job) {
	j.changing, h.abort = true, nil
	h.sh.Send(h.Account.Connection, directory.ChangeRoom{Room: j.Into, Entry: j.Entry, Reply: h.expect(answerTime, func(answer any) {
		c, answered := answer.(directory.RoomChange)
		switch {
		case !answered:
			h.finish(failure(errNoAnswer))
		case c.Outcome != directory.Entered:
			h.finish(Outcome{Result: Failed, Reason: string(c.Outcome), Words: refusal(c.Outcome, j.Into)})
		default:
			h.finish(Outcome{Result: Done, Words: feature.Textf("BC shows the helper in room %s.", j.Into)})
		}
	})})
}
