// Package whisperer is a game: one player has a message posted without
// their name, and the others guess who it was.
//
// The log names the author and never holds the text. What members can see must
// not depend on who the author is, until someone has guessed it.
package whisperer

import (
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/features/internal/deadline"
	"github.com/veratown-bot/veratown/actors/features/internal/owed"
	"github.com/veratown-bot/veratown/actors/features/internal/relay"
	"github.com/veratown-bot/veratown/bc"
)

const auditNotice = "Other players and room admins are not told who wrote a message, unless someone guesses right. " +
	"The bot's operator can always see who wrote it, in the audit log. The text itself is never stored."

const rules = `Join, then send me a message of up to 200 characters: by whisper, which on a map needs a tile next to mine, or by beep if I list you as a friend. That is free, and needs 4 players.
I post it without your name 10 to 30 s later, and list the suspects.
For 2 minutes, each player may make one guess for 2 credits. Right guesses share the pot of all guesses; if there are none, the house keeps it.
Stakes stand if you leave. If an admin or a restart ends the round, they are refunded.
` + auditNotice

const (
	calledOff = "Whisperer: the round is called off, and every stake is refunded."
	dropped   = "Whisperer: a round was called off before it began. If its message was yours, it is dropped."
)

type whisperer struct {
	game    *game
	courier *owed.Courier
	// cancel stops the open round's timer, which until the posting holds the only
	// copy of the text, or holds back a message that is in the send queue.
	cancel func()
	due    time.Time
}

// New returns the feature.
func New() feature.Feature {
	w := &whisperer{game: &game{}, cancel: func() {}}
	w.courier = owed.NewCourier(&w.game.Owed)
	return feature.Feature{
		Name: "whisperer", Summary: "A game: guess who wrote the anonymous message.", Help: rules, OffByDefault: true,
		Events: eventTypes, State: w.game, Commands: w.commands(),
		Start: func(ctx feature.Context) error {
			w.abandon(ctx)
			w.catchUp(ctx, ctx.Room())
			return nil
		},
		Idle:    w.abandon,
		Observe: w.observe,
		Stop: func(ctx feature.Context) {
			if w.game.Open != nil {
				w.callOff(ctx, stopped)
			}
		},
	}
}

// abandon closes a round that a crash or a panic left open. The town has refunded it.
func (w *whisperer) abandon(ctx feature.Context) {
	if r := w.game.Open; r != nil {
		ctx.Record(r.end(restarted))
		ctx.Record(w.newsOfCallOff(ctx, r))
	}
}

func (w *whisperer) observe(ctx feature.Context, o bc.Observation) {
	if o.Room == nil && w.game.Open != nil {
		w.callOff(ctx, disconnected)
	}
	w.catchUp(ctx, o.Room)
}

// catchUp opts out whoever is not in the room. They stay suspects, and their stakes stand.
func (w *whisperer) catchUp(ctx feature.Context, room *bc.Room) {
	if room == nil {
		return
	}
	for _, n := range slices.Clone(w.game.Players) {
		if room.Member(n) == nil {
			ctx.Record(left{n})
		}
	}
	w.courier.Deliver(ctx)
}

// schedule posts the open round's message after a random wait.
func (w *whisperer) schedule(ctx feature.Context, message relay.Quote) {
	r, delay := w.game.Open, drawDelay(ctx.Random)
	w.cancel = ctx.After(time.Duration(delay)*time.Second, func() {
		text := feature.Textf("Whisperer: who wrote this, of %s? Players have %d minutes to say !whisperer guess @<member>. These are a player's words, not mine: %s",
			r.Suspects, guessTime/time.Minute, message)
		post := recallable{ctx, new(atomic.Bool)}
		w.cancel = func() { post.recalled.Store(true) }
		relay.Say(post, feature.Everyone, text, func(sent bool) {
			switch {
			case w.game.Open != r && sent: // it was called off just after the write
				relay.Announce(ctx, calledOff)
			case w.game.Open != r:
			case !sent:
				w.callOff(ctx, notPosted)
			default:
				ctx.Record(posted{Round: r.Number, Delay: delay})
				w.awaitGuesses(ctx)
			}
		})
	})
}

// A recallable is a context whose actions fail unsent once recalled is set. A cancel
// would not do: it is mail, which the write may overtake.
type recallable struct {
	feature.Context
	recalled *atomic.Bool
}

func (r recallable) Do(a feature.Action, then func(feature.Outcome)) (cancel func()) {
	prepare := a.Prepare
	a.Prepare = func(room *bc.Room) (bc.Request, error) {
		if r.recalled.Load() {
			return nil, feature.Refuse(feature.Cancelled, "The round was called off.")
		}
		return prepare(room)
	}
	return r.Context.Do(a, then)
}

// awaitGuesses ends the round when its time is up. No guess is taken in an outage
// of the log or while the machine sleeps, so after either nobody loses a stake.
func (w *whisperer) awaitGuesses(ctx feature.Context) {
	w.due = ctx.Now().Add(guessTime)
	w.cancel = deadline.After(ctx, guessTime, func(lapse deadline.Lapse) {
		switch {
		case lapse.LogDown:
			w.callOff(ctx, logDown)
		case lapse.Slept:
			w.callOff(ctx, disconnected)
		default:
			w.close(ctx, w.result(ctx, w.game.Open))
		}
	})
}

// result returns the operation that settles r, and owes its players the news.
func (w *whisperer) result(ctx feature.Context, r *round) feature.Operation {
	op, e := r.settle()
	text := feature.Textf("Whisperer: nobody guessed right, so the author stays unknown.")
	if e.Reason == unmasked {
		text = feature.Textf("Whisperer: it was %s. A right guess wins %s: %s.", e.Member, feature.Credits(e.Share), e.Winners)
	} else if e.Pot > 0 {
		text = text.Add(" The house keeps %s.", feature.Credits(e.Pot))
	}
	op.Events = append(op.Events, w.courier.Message(ctx, text, r.audience()...))
	return op
}

// callOff refunds the open round.
func (w *whisperer) callOff(ctx feature.Context, reason string) {
	op := w.game.Open.refund(reason)
	op.Events = append(op.Events, w.newsOfCallOff(ctx, w.game.Open))
	w.close(ctx, op)
}

// newsOfCallOff is for the room if it saw the message, and else for every suspect.
// A whisper to the author alone would show, in the bot's counters, whether the
// author is still in the room.
func (w *whisperer) newsOfCallOff(ctx feature.Context, r *round) owed.Message {
	if r.Posted {
		return w.courier.Message(ctx, feature.Textf(calledOff), r.audience()...)
	}
	m := w.courier.Message(ctx, feature.Textf(dropped), r.audience()...)
	m.Private = true
	return m
}

// close ends the open round with op. The wallet can refuse that only by a fault.
// The panic then has the town refund the stakes.
func (w *whisperer) close(ctx feature.Context, op feature.Operation) {
	w.cancel()
	if len(op.Moves) == 0 { // nobody has guessed
		for _, d := range op.Events {
			ctx.Record(d)
		}
		w.courier.Deliver(ctx)
		return
	}
	ctx.Pay(op, func(r feature.Receipt) {
		if r.Err != nil {
			panic(fmt.Errorf("close a round of the whisperer: %w", r.Err))
		}
		w.courier.Deliver(ctx)
	})
}
