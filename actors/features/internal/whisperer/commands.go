package whisperer

import (
	"fmt"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/features/internal/relay"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/command"
)

func (w *whisperer) commands() []feature.Command {
	return []feature.Command{
		{Name: "whisperer join", Summary: "Opt in, until you leave the room.", Run: w.join},
		{Name: "whisperer leave", Summary: "Opt out.", Run: w.leave},
		// It is not Private, since it has a warning of its own.
		{Name: "whisperer say", Usage: "<message>", Summary: "Have it posted without your name. By whisper or beep only.", Secret: true, Run: w.say},
		{Name: "whisperer guess", Usage: "@<member>", Summary: "Guess the author.", Run: w.guess},
		{Name: "whisperer status", Summary: "Show the players and the round.", Run: w.status},
		{Name: "whisperer end", Summary: "Call the round off, and refund it.", Admin: true, Run: w.end},
		{Name: "whisperer bar", Usage: "@<member>", Summary: "Keep a member out of the game.", Admin: true, Run: w.bar},
		{Name: "whisperer unbar", Usage: "@<member>", Summary: "Let them join again.", Admin: true, Run: w.unbar},
		{Name: "whisperer barred", Usage: "[<page>]", Summary: "List who is barred.", Admin: true, Run: w.listBarred},
	}
}

func (w *whisperer) join(ctx feature.Context, call feature.Call) error {
	if err := command.NoMore(call.Args); err != nil {
		return err
	} else if slices.Contains(w.game.Barred, call.From) {
		return errBarred
	}
	if !slices.Contains(w.game.Players, call.From) {
		ctx.Record(joined{call.From})
	}
	call.Reply("You are in, and will be listed as a suspect. Whisper or beep me !whisperer say <message>. " + auditNotice)
	return nil
}

func (w *whisperer) leave(ctx feature.Context, call feature.Call) error {
	if err := command.NoMore(call.Args); err != nil {
		return err
	} else if !slices.Contains(w.game.Players, call.From) {
		return feature.Refuse("not_playing", "You have not joined the whisperer.")
	}
	ctx.Record(left{call.From})
	call.Reply("You are out of the whisperer. A round that has begun keeps its suspects and its stakes.")
	return nil
}

func (w *whisperer) say(ctx feature.Context, call feature.Call) error {
	if !call.Channel.Private() {
		return feature.Refuse("not_private", "Others could read that, with your name: even /bot reaches every client in the room. "+
			"I posted nothing. Send a different message, by whisper or beep.")
	}
	message, err := relay.NewQuote(call.Text)
	if err != nil {
		return err
	}
	e, err := w.game.submit(call.From)
	if err != nil {
		return err
	}
	ctx.Record(e)
	call.Reply(fmt.Sprintf("I will post your message within %d s. You may guess like anyone else, so as not to stand out.", maxDelay))
	w.schedule(ctx, message)
	return nil
}

func (w *whisperer) guess(ctx feature.Context, call feature.Call) error {
	target, err := command.OnlyTarget(call.Args)
	if err != nil {
		return err
	}
	e, err := w.game.guess(call.From, target)
	if err != nil {
		return err
	}
	op := feature.Operation{
		Moves: []feature.Move{feature.Reserve(guessStake(e.Member), e.Member, guessPrice)}, Memo: memo(e.Round), Events: []events.Data{e},
	}
	// The last guess decides the round, so no crash may come between it and the result.
	after := *w.game.Open
	after.Guesses = append(slices.Clone(after.Guesses), e)
	if after.complete(w.game.Players) {
		result := w.result(ctx, &after)
		op.Moves, op.Events = append(op.Moves, result.Moves...), append(op.Events, result.Events...)
	}
	ctx.Pay(op, func(r feature.Receipt) {
		if r.Err != nil {
			call.Refuse(r.Err)
			return
		}
		call.Reply(fmt.Sprintf("You guessed %s, for %s. The result comes when the round ends.", target, command.Credits(guessPrice)))
		if w.game.Open == nil {
			w.cancel()
			w.courier.Deliver(ctx)
		}
	})
	return nil
}

// status says nothing of a message that waits: its time could point to its author.
func (w *whisperer) status(ctx feature.Context, call feature.Call) error {
	if err := command.NoMore(call.Args); err != nil {
		return err
	}
	text := "Nobody has joined the whisperer."
	if len(w.game.Players) > 0 {
		text = "Players: " + relay.Members(w.game.Players) + "."
	}
	if r := w.game.Open; r != nil && r.Posted {
		text += fmt.Sprintf("\nRound %d has %d s left, and a pot of %s. It was one of %s.",
			r.Number, w.deadline.Sub(ctx.Now()).Round(time.Second)/time.Second, command.Credits(r.pot()), relay.Members(r.Suspects))
	} else {
		text += "\n" + errNoRound.Error()
	}
	call.Reply(text)
	return nil
}

func (w *whisperer) end(ctx feature.Context, call feature.Call) error {
	if err := command.NoMore(call.Args); err != nil {
		return err
	} else if w.game.Open == nil {
		return feature.Refuse("no_round", "No round is under way.")
	}
	call.Reply("I am calling the round off. Every stake is refunded, and the author is not named.")
	w.callOff(ctx, byAdmin)
	return nil
}

func (w *whisperer) bar(ctx feature.Context, call feature.Call) error {
	n, err := command.OnlyTarget(call.Args)
	if err != nil {
		return err
	} else if slices.Contains(w.game.Barred, n) {
		return feature.Refuse("already_barred", "%s is barred already.", n)
	}
	ctx.Record(barred{n})
	call.Reply(fmt.Sprintf("%s is barred from the whisperer, until !whisperer unbar.", n))
	// A barred member's message must not appear, and the admin must not learn whose it was.
	if r := w.game.Open; r != nil && !r.Posted && slices.Contains(r.Suspects, n) {
		w.callOff(ctx, byAdmin)
	}
	return nil
}

func (w *whisperer) unbar(ctx feature.Context, call feature.Call) error {
	n, err := command.OnlyTarget(call.Args)
	if err != nil {
		return err
	} else if !slices.Contains(w.game.Barred, n) {
		return feature.Refuse("not_barred", "%s is not barred.", n)
	}
	ctx.Record(unbarred{n})
	call.Reply(fmt.Sprintf("%s may join the whisperer again.", n))
	return nil
}

func (w *whisperer) listBarred(_ feature.Context, call feature.Call) error {
	if len(w.game.Barred) == 0 {
		call.Reply("Nobody is barred from the whisperer.")
		return nil
	}
	var lines []string
	for _, n := range w.game.Barred {
		lines = append(lines, n.String())
	}
	return command.ReplyPage(call, "Barred from the whisperer", lines, 50, call.Args)
}
