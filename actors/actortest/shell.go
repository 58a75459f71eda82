package actortest

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
)

// ask gives the town a command from outside, and returns its result or its refusal.
func (s *scenario) ask(command string, args map[string]any) (actors.Result, error) {
	if !s.tn.Running() {
		s.fail("the bot is not running, so write start first")
	}
	result, err := s.tn.Actors().Do(context.Background(), actors.Request{Room: Room, Command: command, Args: args, Wait: 30 * time.Second})
	if _, refused := errors.AsType[*feature.Refusal](err); err != nil && !refused {
		s.fail("%v", err)
	}
	s.tn.quiet()
	return result, err
}

func (in *input) shell() {
	if result, err := in.s.ask(in.text, nil); err != nil {
		in.s.tn.note("refused: %v", err)
	} else {
		in.s.tn.note("done: %s", result.Text)
	}
}

// grant gives a member credits, and leaves that out of the trace.
func (in *input) grant(n bc.MemberNumber, amount int) {
	before := len(in.s.tn.trace)
	if _, err := in.s.ask(fmt.Sprintf("credits grant @%d %d", n, amount), nil); err != nil && amount > 0 {
		in.s.fail("%v", err)
	}
	in.s.tn.trace = in.s.tn.trace[:before]
}
