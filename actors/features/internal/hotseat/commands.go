package hotseat

import (
	"cmp"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/features/internal/relay"
	"github.com/veratown-bot/veratown/bc"
)

// commands has none that is ReadOnly, because a read-only token may not learn who plays.
func (h *hotseat) commands() []feature.Command {
	return []feature.Command{
		feature.DefineLater("hotseat join", "Join the hot seat, a game of questions. !help hotseat has the rules.", h.join, feature.Personal),
		feature.DefineLater("hotseat leave", "Opt out, even from the seat.", h.leave, feature.Personal),
		h.askCommand(),
		feature.DefineLater("hotseat answer", "Answer, for the room to see.", h.answer, feature.Personal|feature.Secret),
		feature.DefineLater("hotseat pass", "Skip the question.", h.pass, feature.Personal),
		feature.DefineLater("hotseat status", "Show the players, the turn, and your question.", h.status),
		feature.DefineLater("hotseat skip", "End the turn.", h.skip, feature.Admin),
		feature.DefineLater("hotseat end", "End the game.", h.end, feature.Admin),
	}
}

// askCommand refuses a question that the room has seen, since a pass could not keep that from it.
func (h *hotseat) askCommand() feature.Command {
	c := feature.DefineLater("hotseat ask", "Ask the one in the seat.", h.ask, feature.Personal|feature.Secret)
	run := c.Run
	c.Run = func(ctx feature.Context, call feature.Call) error {
		if call.Channel == feature.ByChat || call.Channel == feature.ByEmote {
			return feature.Refuse("not_private", "Others could read that, so I did nothing. %s", howToAsk(ctx, call.From))
		}
		return run(ctx, call)
	}
	return c
}

// howToAsk names the most private way that works from where member n stands.
func howToAsk(ctx feature.Context, n bc.MemberNumber) feature.Text {
	if how, fromThere := relay.Privately(ctx.Room(), n, feature.Textf("hotseat ask <question>")); fromThere {
		return how
	}
	return feature.Textf("Type /bot hotseat ask <question>. The game shows that to nobody, though a mod can.")
}

// A reply ends a command. Each command replies before it moves the game on, so that
// players read things in the order in which they happened.
type reply = func(feature.Text, error)

func (h *hotseat) join(ctx feature.Context, by feature.Caller, _ struct{}, done reply) error {
	if h.game.plays(by.Member) {
		return feature.Refuse("already_playing", "You are in the game already.")
	}
	ctx.Record(joined{by.Member})
	text := feature.Textf("You are in. You may pass on any question, or type /bot hotseat leave. " +
		"Answers are posted to the room, with the question and who asked it.")
	switch {
	case h.game.Seat != 0:
		done(text.Add(" %s is in the seat. %s", h.game.Seat, howToAsk(ctx, by.Member)), nil)
	case len(h.game.Players) < minPlayers:
		done(text.Add(" The game begins when another player joins."), nil)
	default:
		done(text, nil)
		h.beginTurn(ctx)
	}
	return nil
}

func (h *hotseat) leave(ctx feature.Context, by feature.Caller, _ struct{}, done reply) error {
	if !h.game.plays(by.Member) {
		return errNotPlaying
	}
	done(feature.Textf("You are out of the game."), nil)
	h.remove(ctx, optedOut, by.Member)
	return nil
}

func (h *hotseat) ask(ctx feature.Context, by feature.Caller, args struct {
	Question string `arg:"question,rest"`
}, done reply) error {
	e, refusal := h.game.ask(by.Member)
	question, badText := relay.NewQuote(args.Question)
	if err := cmp.Or(refusal, badText); err != nil {
		return err
	}
	queued := h.game.waiting()
	ctx.Record(e)
	h.questions = append(h.questions, question)
	if queued {
		done(feature.Textf("%s gets your question after those that came before it.", e.Target), nil)
		return nil
	}
	done(feature.Textf("I have put your question to %s.", e.Target), nil)
	h.proceed(ctx)
	return nil
}

func (h *hotseat) answer(ctx feature.Context, by feature.Caller, args struct {
	Answer string `arg:"answer,rest"`
}, done reply) error {
	seat := by.Member
	asker, refusal := h.game.asker(seat)
	answer, badText := relay.NewQuote(args.Answer)
	if err := cmp.Or(refusal, badText); err != nil {
		return err
	}
	post := feature.Textf("Hot seat: %s asked: %s\n%s answered: %s", asker, h.questions[h.game.Done], seat, answer)
	payAnswer(ctx, answered{Member: seat, Target: asker}, 1, func(earned feature.Text) {
		done(earned, nil)
		relay.Say(ctx, feature.Everyone, post, func(sent bool) {
			if !sent {
				h.tell(ctx, feature.Textf("Hot seat: I could not post the answer of %s to %s. Any credits for it are paid.", seat, asker), seat, asker)
			}
		})
		h.proceed(ctx)
	})
	return nil
}

// payAnswer records e with the first of the day's payments, from the nth, that
// is still to be had, or else with none. It hands then the news for the player.
func payAnswer(ctx feature.Context, e answered, nth int, then func(earned feature.Text)) {
	if nth > paidAnswers {
		ctx.Record(e)
		then(feature.Textf("You have earned today's %s already, so that answer is for fun. The day turns at midnight UTC.", feature.Credits(reward*paidAnswers)))
		return
	}
	ctx.Pay(payment(e, nth, ctx.Now()), func(r feature.Receipt) {
		switch {
		case r.Repeated:
			payAnswer(ctx, e, nth+1, then)
		case r.Err != nil:
			ctx.Record(e)
			then(feature.Textf("I could not pay for that answer. %s", r.Err))
		default:
			then(feature.Textf("You earned %s: %d of today's %d.", feature.Credits(reward), reward*nth, reward*paidAnswers))
		}
	})
}

func (h *hotseat) pass(ctx feature.Context, by feature.Caller, _ struct{}, done reply) error {
	asker, err := h.game.asker(by.Member)
	if err != nil {
		return err
	}
	ctx.Record(passed{Member: by.Member, Target: asker})
	done(feature.Textf("You passed. The room won't see that question."), nil)
	if h.game.plays(asker) {
		ctx.Tell(asker, "%s passed on your question.", by.Member)
	}
	h.proceed(ctx)
	return nil
}

// A standing is what anyone in the room may know of the game. It never holds a question.
type standing struct {
	Players []bc.MemberNumber `json:"players"`
	Seat    bc.MemberNumber   `json:"seat,omitempty"`
	// Answering is set while a question is before the seat.
	Answering   bool `json:"answering,omitempty"`
	SecondsLeft int  `json:"seconds_left,omitempty"`
}

func (s standing) Text() feature.Text {
	text := feature.Textf("Players: %s.\n", s.Players)
	switch {
	case len(s.Players) == 0:
		return feature.Textf("Nobody is playing. Type /bot hotseat join.")
	case s.Seat == 0:
		return text.Add("The game waits for another player.")
	case s.Answering:
		return text.Add("%s is in the seat, and has %d s left to answer.", s.Seat, s.SecondsLeft)
	}
	return text.Add("%s is in the seat. There are %d s left to ask.", s.Seat, s.SecondsLeft)
}

func (h *hotseat) status(ctx feature.Context, by feature.Caller, _ struct{}, done func(standing, error)) error {
	g := h.game
	s := standing{Players: append([]bc.MemberNumber{}, g.Players...), Seat: g.Seat, Answering: g.waiting()}
	if g.Seat != 0 {
		s.SecondsLeft = int(h.due.Sub(ctx.Now()).Round(time.Second) / time.Second)
	}
	done(s, nil)
	if by.Member == g.Seat && g.waiting() {
		relay.Say(ctx, g.Seat, h.prompt(), nil)
	}
	return nil
}

func (h *hotseat) skip(ctx feature.Context, _ feature.Caller, _ struct{}, done reply) error {
	if h.game.Seat == 0 {
		return feature.Refuse("no_turn", "Nobody is in the seat.")
	}
	done(feature.Textf("The turn of %s is over.", h.game.Seat), nil)
	h.endTurn(ctx, byAdmin)
	return nil
}

func (h *hotseat) end(ctx feature.Context, _ feature.Caller, _ struct{}, done reply) error {
	if !h.close(ctx, byAdmin) {
		return feature.Refuse("no_game", "Nobody is playing.")
	}
	done(feature.Textf("The game is over, and every player is opted out."), nil)
	relay.Announce(ctx, "Hot seat: an admin has ended the game.")
	return nil
}
