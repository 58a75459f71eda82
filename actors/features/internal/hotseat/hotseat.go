// Package hotseat is a game: players take turns to answer each other's questions,
// and earn credits for it. Questions and answers are never stored, so a game
// does not outlast a restart.
package hotseat

import (
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/features/internal/deadline"
	"github.com/veratown-bot/veratown/actors/features/internal/owed"
	"github.com/veratown-bot/veratown/actors/features/internal/relay"
	"github.com/veratown-bot/veratown/bc"
)

const rules = `With 2 players, I draw one for the seat, until each has had a turn.
Each of the others may ask one question, up to 3 a turn, by whisper, beep or /bot. I show it only to the one in the seat, with who asked. A mod can show others what is sent by /bot.
An answer is posted to the room, with the question and its asker. After a pass, the question is not.
An answer earns 5 credits, up to 20 a day.
A turn ends after 2 minutes without a question. Leave one for 2 minutes, and you are out of the game.
Questions and answers have up to 200 characters, and are never stored.`

type hotseat struct {
	game *game
	// questions has the text for each of the game's Askers.
	questions []relay.Quote
	cancel    func()
	due       time.Time
	courier   *owed.Courier
}

// New returns the feature.
func New() feature.Feature {
	h := &hotseat{game: &game{}, cancel: func() {}}
	h.courier = owed.NewCourier(&h.game.Owed)
	return feature.Feature{
		Name: "hotseat", Summary: "A game: take turns to answer questions, for credits.", Help: rules, OffByDefault: true,
		Events: eventTypes, State: h.game, Commands: h.commands(),
		Start: func(ctx feature.Context) error {
			h.interrupt(ctx, restarted)
			h.courier.Deliver(ctx)
			return nil
		},
		Idle:    func(ctx feature.Context) { h.interrupt(ctx, restarted) },
		Observe: h.observe,
		Stop: func(ctx feature.Context) {
			players := h.game.Players
			if h.close(ctx, stopped) {
				h.tell(ctx, feature.Textf("Hot seat: the game is over."), players...)
			}
		},
	}
}

// close opts every player out, and reports whether there were any.
func (h *hotseat) close(ctx feature.Context, reason string) bool {
	if len(h.game.Players) == 0 {
		return false
	}
	h.cancel()
	h.questions = nil
	ctx.Record(closed{reason})
	return true
}

func (h *hotseat) interrupt(ctx feature.Context, reason string) {
	players := h.game.Players
	if h.close(ctx, reason) {
		h.tell(ctx, feature.Textf("Hot seat: the game was interrupted. Type /bot hotseat join to play again."), players...)
	}
}

// tell gets text to members, now or as soon as they can hear it.
func (h *hotseat) tell(ctx feature.Context, text feature.Text, members ...bc.MemberNumber) {
	ctx.Record(h.courier.Message(ctx, text, members...))
	h.courier.Deliver(ctx)
}

func (h *hotseat) observe(ctx feature.Context, o bc.Observation) {
	if o.Room == nil {
		h.interrupt(ctx, disconnected)
		return
	}
	h.courier.Deliver(ctx)
	gone := slices.DeleteFunc(slices.Clone(h.game.Players), func(n bc.MemberNumber) bool { return o.Room.Member(n) != nil })
	if len(gone) > 0 {
		h.remove(ctx, leftRoom, gone...)
	}
}

// remove takes players out of the game. A question of theirs stays.
func (h *hotseat) remove(ctx feature.Context, reason string, players ...bc.MemberNumber) {
	for _, n := range players {
		ctx.Record(left{Member: n, Reason: reason})
	}
	switch g := h.game; {
	case g.Seat == 0:
	case !g.plays(g.Seat):
		h.endTurn(ctx, reason)
	case len(g.Players) < minPlayers && !g.waiting():
		h.endTurn(ctx, tooFew)
	case g.spent():
		h.endTurn(ctx, finished)
	}
}

func (h *hotseat) beginTurn(ctx feature.Context) {
	e := h.game.draw(ctx.Random)
	ctx.Record(e)
	relay.Announce(ctx, "Hot seat: %s is in the seat. Players, type /bot hotseat ask <question>.", e.Member)
	h.proceed(ctx)
}

// proceed puts the next question to the seat, waits for one, or ends the turn.
func (h *hotseat) proceed(ctx feature.Context) {
	switch g := h.game; {
	case g.waiting():
		relay.Say(ctx, g.Seat, h.prompt(), nil)
		h.wait(ctx, answerTime, feature.Textf("answer"), func() {
			ctx.Tell(g.Seat, "Your time ran out, so you are out of the game. !hotseat join brings you back.")
			h.remove(ctx, timedOut, g.Seat)
		})
	case g.spent():
		h.endTurn(ctx, finished)
	default:
		h.wait(ctx, askTime, feature.Textf("ask"), func() { h.endTurn(ctx, noQuestion) })
	}
}

func (h *hotseat) prompt() feature.Text {
	return feature.Textf("Hot seat: type /bot hotseat answer <answer>, which the room will see, or /bot hotseat pass. %s asks you: %s",
		h.game.Askers[h.game.Done], h.questions[h.game.Done])
}

// wait gives players d to do what verb says, and then calls then. An outage of the
// log refuses their commands, so after one they get d again.
func (h *hotseat) wait(ctx feature.Context, d time.Duration, verb feature.Text, then func()) {
	h.cancel()
	h.due = ctx.Now().Add(d)
	h.cancel = deadline.After(ctx, d, func(lapse deadline.Lapse) {
		if !lapse.LogDown {
			then()
			return
		}
		h.wait(ctx, d, verb, then)
		if !ctx.Status().LogDown {
			relay.Announce(ctx, "Hot seat: I could not hear you for a while. %s is still in the seat, and there are %d more minutes to %s.",
				h.game.Seat, d/time.Minute, verb)
		}
	})
}

func (h *hotseat) endTurn(ctx feature.Context, reason string) {
	g := h.game
	for _, n := range g.Askers[g.Done:] {
		if g.plays(n) {
			ctx.Tell(n, "The turn of %s ended before your question was answered.", g.Seat)
		}
	}
	h.cancel()
	h.questions = nil
	ctx.Record(turnEnded{Member: g.Seat, Reason: reason})
	switch {
	case g.Idle >= maxIdle:
		h.close(ctx, noQuestion)
		relay.Announce(ctx, "Hot seat: nobody is asking, so the game is over. Type /bot hotseat join for a new one.")
	case len(g.Players) < minPlayers:
		relay.Announce(ctx, "Hot seat: the game waits for another player. Type /bot hotseat join.")
	default:
		h.beginTurn(ctx)
	}
}
