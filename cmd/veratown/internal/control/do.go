package control

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/feature"
)

// answerTime outlasts an action's wait in the send queue, and for its sync.
const answerTime = 45 * time.Second

// A Command is the input of [Do]. Its fields are those of an [actors.Request].
type Command struct {
	Room, Command string
	Args          map[string]json.RawMessage
	ID, Key       string
	Wait          time.Duration
}

// An Answer is the output of [Do]. It has a Refusal, or else a Result.
type Answer struct {
	actors.Result
	Refusal *feature.Refusal
}

// Do gives a room any command.
var Do = Op[Command, Answer]{
	name: "do",
	run: func(ctx context.Context, s Services, in Command) (Answer, error) {
		r := actors.Request{Room: in.Room, Command: in.Command, ID: in.ID, Key: in.Key, Wait: in.Wait}
		if in.Args != nil {
			r.Args = map[string]any{}
		}
		for name, value := range in.Args {
			r.Args[name] = value
		}
		if len(s.Config.Rooms) == 0 {
			r.Wait = max(r.Wait, answerTime) // the town stops after the answer, which would cut the command short
		}
		ctx, cancel := context.WithTimeout(ctx, r.Wait+answerTime)
		defer cancel()
		result, err := s.Town.Do(ctx, r)
		if refusal, refused := errors.AsType[*feature.Refusal](err); refused {
			return Answer{Refusal: refusal}, nil
		}
		return Answer{Result: result}, err
	},
}

// Call gives a room a typed command, waits for its end, and reads its value into result,
// unless that is nil. The error for a refusal is a [*feature.Refusal].
func Call(ctx context.Context, t Target, room, name string, args map[string]any, result any) error {
	in := Command{Room: room, Command: name, Args: map[string]json.RawMessage{}, Wait: answerTime}
	for name, value := range args {
		var err error
		if in.Args[name], err = json.Marshal(value); err != nil {
			return err
		}
	}
	switch answer, err := Do.Do(ctx, t, in); {
	case err != nil:
		return err
	case answer.Refusal != nil:
		return answer.Refusal
	case !answer.Done:
		return errors.New(`the bot has not finished yet; "veratown events" shows whether it made the change`)
	case result == nil:
		return nil
	default:
		return json.Unmarshal(answer.Value, result)
	}
}
