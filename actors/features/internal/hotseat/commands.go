package hotseat

import (
	"cmp"
	"fmt"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/features/internal/relay"
	"github.com/veratown-bot/veratown/internal/command"
)

func (h *hotseat) commands() []feature.Command {
	all := []feature.Command{
		{Name: "hotseat join", Summary: "Opt in.", Run: h.join},
		{Name: "hotseat leave", Summary: "Opt out, even from the seat.", Run: h.leave},
		{Name: "hotseat ask", Usage: "<question>", Summary: "Ask the one in the seat.", Secret: true, Run: h.ask},
		{Name: "hotseat answer", Usage: "<answer>", Summary: "Answer, for the room to see.", Secret: true, Run: h.answer},
		{Name: "hotseat pass", Summary: "Skip the question.", Run: h.pass},
		{Name: "hotseat status", Summary: "Show the players, the turn, and your question.", Run: h.status},
		{Name: "hotseat skip", Summary: "End the turn.", Admin: true, Run: h.skip},
		{Name: "hotseat end", Summary: "End the game.", Admin: true, Run: h.end},
	}
	// A way out must work from any tile, and for a member whose whispers are garbled.
	for i, c := range all {
		all[i].Private = c.Name != "hotseat leave" && c.Name != "hotseat pass"
	}
	return all
}

func (h *hotseat) join(ctx feature.Context, call feature.Call) error {
	if err := command.NoMore(call.Args); err != nil {
		return err
	} else if h.game.plays(call.From) {
		return feature.Refuse("already_playing", "You are in the game already.")
	}
	ctx.Record(joined{call.From})
	text := "You are in. You may pass on any question, or type /bot hotseat leave. Answers are posted to the room, with the question and who asked it."
	switch {
	case h.game.Seat != 0:
		call.Reply(fmt.Sprintf("%s %s is in the seat: whisper me !hotseat ask <question>.", text, h.game.Seat))
	case len(h.game.Players) < minPlayers:
		call.Reply(text + " The game begins when another player joins.")
	default:
		call.Reply(text)
		h.beginTurn(ctx)
	}
	return nil
}

func (h *hotseat) leave(ctx feature.Context, call feature.Call) error {
	if err := command.NoMore(call.Args); err != nil {
		return err
	} else if !h.game.plays(call.From) {
		return errNotPlaying
	}
	call.Reply("You are out of the game.")
	h.remove(ctx, optedOut, call.From)
	return nil
}

func (h *hotseat) ask(ctx feature.Context, call feature.Call) error {
	e, refusal := h.game.ask(call.From)
	question, err := relay.NewQuote(call.Text)
	if err = cmp.Or(refusal, err); err != nil {
		return err
	}
	queued := h.game.waiting()
	ctx.Record(e)
	h.questions = append(h.questions, question)
	if queued {
		call.Reply(fmt.Sprintf("%s gets your question after those that came before it.", e.Target))
		return nil
	}
	call.Reply(fmt.Sprintf("I have put your question to %s.", e.Target))
	h.proceed(ctx)
	return nil
}

func (h *hotseat) answer(ctx feature.Context, call feature.Call) error {
	asker, refusal := h.game.asker(call.From)
	answer, err := relay.NewQuote(call.Text)
	if err = cmp.Or(refusal, err); err != nil {
		return err
	}
	question := h.questions[h.game.Done]
	payAnswer(ctx, answered{Member: call.From, Target: asker}, 1, func(earned string) {
		call.Reply(earned)
		relay.Say(ctx, feature.Everyone, fmt.Sprintf("Hot seat: %s asked: %s\n%s answered: %s", asker, question, call.From, answer), func(sent bool) {
			if !sent {
				h.tell(ctx, fmt.Sprintf("Hot seat: I could not post the answer of %s to %s. Any credits for it are paid.", call.From, asker), call.From, asker)
			}
		})
		h.proceed(ctx)
	})
	return nil
}

// payAnswer records e with the first of the day's payments, from the nth, that
// is still to be had, or else with none. It hands then the news for the player.
func payAnswer(ctx feature.Context, e answered, nth int, then func(earned string)) {
	if nth > paidAnswers {
		ctx.Record(e)
		then(fmt.Sprintf("You have earned today's %s already, so that answer is for fun. The day turns at midnight UTC.", command.Credits(reward*paidAnswers)))
		return
	}
	ctx.Pay(payment(e, nth, ctx.Now()), func(r feature.Receipt) {
		switch {
		case r.Repeated:
			payAnswer(ctx, e, nth+1, then)
		case r.Err != nil:
			ctx.Record(e)
			then("I could not pay for that answer. " + r.Err.Error())
		default:
			then(fmt.Sprintf("You earned %s: %d of today's %d.", command.Credits(reward), reward*nth, reward*paidAnswers))
		}
	})
}

func (h *hotseat) pass(ctx feature.Context, call feature.Call) error {
	asker, refusal := h.game.asker(call.From)
	if err := cmp.Or(command.NoMore(call.Args), refusal); err != nil {
		return err
	}
	ctx.Record(passed{Member: call.From, Target: asker})
	call.Reply("You passed. The room won't see that question.")
	if h.game.plays(asker) {
		ctx.Whisper(asker, fmt.Sprintf("%s passed on your question.", call.From))
	}
	h.proceed(ctx)
	return nil
}

func (h *hotseat) status(ctx feature.Context, call feature.Call) error {
	if err := command.NoMore(call.Args); err != nil {
		return err
	}
	g := h.game
	if len(g.Players) == 0 {
		call.Reply("Nobody is playing. Whisper me !hotseat join.")
		return nil
	}
	text, seconds := "Players: "+relay.Members(g.Players)+".\n", h.deadline.Sub(ctx.Now()).Round(time.Second)/time.Second
	switch {
	case g.Seat == 0:
		text += "The game waits for another player."
	case g.waiting():
		text += fmt.Sprintf("%s is in the seat, and has %d s left to answer.", g.Seat, seconds)
	default:
		text += fmt.Sprintf("%s is in the seat. There are %d s left to ask.", g.Seat, seconds)
	}
	call.Reply(text)
	if call.From == g.Seat && g.waiting() {
		relay.Say(ctx, g.Seat, h.prompt(), nil)
	}
	return nil
}

func (h *hotseat) skip(ctx feature.Context, call feature.Call) error {
	if err := command.NoMore(call.Args); err != nil {
		return err
	} else if h.game.Seat == 0 {
		return feature.Refuse("no_turn", "Nobody is in the seat.")
	}
	call.Reply(fmt.Sprintf("The turn of %s is over.", h.game.Seat))
	h.endTurn(ctx, byAdmin)
	return nil
}

func (h *hotseat) end(ctx feature.Context, call feature.Call) error {
	if err := command.NoMore(call.Args); err != nil {
		return err
	} else if !h.close(ctx, byAdmin) {
		return feature.Refuse("no_game", "Nobody is playing.")
	}
	call.Reply("The game is over, and every player is opted out.")
	relay.Announce(ctx, "Hot seat: an admin has ended the game.")
	return nil
}
