package host

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/shell"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/backstage"
)

// maxReworkBytes is under the shell's limit on a commit by enough for what the
// features record as they observe the change. envelopeBytes is about the most that
// the shell counts for an event besides its data.
const maxReworkBytes, envelopeBytes = 900 << 10, 400

// A Rework changes the streams of several features, on or off, in one turn and
// so in one commit. Each of them then observes the room, with no sync and nothing
// changed, to hold it against its new state. The answer is an error or an [Answer].
type Rework struct {
	By string
	// Decide may read the features' states, and must change and keep none.
	Decide func([]feature.State) backstage.Decision
	Reply  shell.Reply
}

// A visit is called with a feature's instance, once that waits for nothing.
type visit func(*instance)

// instances returns every feature's instance. If one is loading, or waits for the
// wallet, its state is behind the log: r then comes again when it has caught up.
func (h *core) instances(r Rework) (all []*instance, ok bool) {
	for _, u := range h.nested() {
		var found *instance
		late := false
		alive := u.sh.Deliver(visit(func(in *instance) {
			if found = in; late {
				in.sh.Send(in.sh.Self(), r)
			}
		}))
		if late = true; found != nil {
			all = append(all, found)
		} else if alive {
			return nil, false
		} else {
			h.sh.Answer(r.Reply, fmt.Errorf("feature %s has failed inside the bot, so nothing was changed; restart the bot", u.Name))
			return nil, false
		}
	}
	return all, true
}

func (h *core) rework(r Rework) {
	h.sh.SetCause(shell.Cause{By: r.By})
	all, ok := h.instances(r)
	if !ok {
		return
	}
	states := make([]feature.State, len(all))
	for i, in := range all {
		states[i] = in.State
	}
	decision := r.Decide(states)
	owners, err := ownersOf(decision, all)
	if err != nil {
		h.sh.Answer(r.Reply, err)
		return
	}
	for i, d := range decision.Events {
		owners[i].Record(d)
	}
	for stream, list := range decision.Elsewhere {
		for _, d := range list {
			h.sh.RecordIn(stream, d)
		}
	}
	if h.room != nil {
		same := *h.room
		for _, in := range all {
			if slices.Contains(owners, in) {
				in.sh.Deliver(bc.Observation{Before: &same, Room: h.room})
			}
		}
	}
	h.sh.AnswerDurably(r.Reply, Answer{decision.Result})
}

// ownersOf returns the feature of each of a decision's events, if they can all be recorded.
func ownersOf(decision backstage.Decision, all []*instance) (owners []*instance, err error) {
	for _, d := range decision.Events {
		i := slices.IndexFunc(all, func(in *instance) bool {
			return slices.ContainsFunc(in.Events, func(own events.Data) bool { return reflect.TypeOf(own) == reflect.TypeOf(d) })
		})
		if i < 0 {
			return nil, fmt.Errorf("no feature records %s", d.EventType())
		}
		owners = append(owners, all[i])
	}
	recorded, size := slices.Clone(decision.Events), 0
	for _, list := range decision.Elsewhere {
		recorded = append(recorded, list...)
	}
	for _, d := range recorded {
		_, data, err := events.Encode(d)
		if err != nil {
			return nil, err
		}
		size += len(data) + envelopeBytes
	}
	if size > maxReworkBytes {
		return nil, fmt.Errorf("%d changes of %d KiB are too much for one commit, so none was made; make them in parts", len(owners), size>>10)
	}
	return owners, nil
}
