package host

import (
	"fmt"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/roomedit"
	"github.com/veratown-bot/veratown/actors/internal/shell"
	"github.com/veratown-bot/veratown/bc/grid"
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
	h.sh.SetCause(shell.Cause{By: a.By})
	if u := h.unit(a.Feature); u == nil {
		h.sh.Answer(a.Reply, fmt.Errorf("there is no feature %q", a.Feature))
	} else if !u.sh.Deliver(a) {
		h.sh.Answer(a.Reply, fmt.Errorf("feature %s failed inside the bot, and did nothing", a.Feature))
	}
}

func (in *instance) serve(a Ask) {
	answer := func(result any, err error) {
		if err != nil {
			in.sh.AnswerDurably(a.Reply, err)
		} else {
			in.sh.AnswerDurably(a.Reply, Answer{result})
		}
	}
	switch {
	case !in.running:
		answer(nil, fmt.Errorf("feature %s is off in room %s", in.Name, in.host.services.Key))
	case in.Serve == nil:
		answer(nil, fmt.Errorf("feature %s takes no requests", in.Name))
	default:
		in.Serve(in, feature.Errand{By: a.By, Body: a.Body, Answer: answer})
	}
}

func (in *instance) SetObject(at grid.Point, object string, then func(feature.Outcome)) (cancel func(), err error) {
	s := in.host.services
	id, err := roomedit.Object(s.Facts, object)
	if err != nil {
		return func() {}, err
	}
	return in.Do(s.Edits.SetObject(at, id), then), nil
}
