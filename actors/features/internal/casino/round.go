package casino

import (
	"fmt"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/features/internal/casino/internal/blackjack"
	"github.com/veratown-bot/veratown/actors/features/internal/casino/internal/roulette"
	"github.com/veratown-bot/veratown/actors/features/internal/deadline"
	"github.com/veratown-bot/veratown/actors/features/internal/relay"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

// A round is one game from its first bet to its result.
type round struct {
	game    Game
	number  int
	command string // see [Opened]
	limits  Limits
	closes  time.Time
	timer   timer
	// bets are in the order of their placing. At blackjack, bet i has seat i.
	bets []*bet
	// reserved counts its reservations, to name them.
	reserved int

	// cards is nil until the deal.
	cards *blackjack.Round
	// unlogged holds what this turn has drawn. If that decides a hand, it goes
	// with the payment, so that no crash comes between the two.
	unlogged []events.Data
}

type bet struct {
	member bc.MemberNumber
	on     roulette.Bet
	stake  int64
	// reservations hold one stake each: the bet's own, then its doubles and splits.
	reservations []string
	// paid holds the indexes of the hands that are settled. Their stakes have left reservations.
	paid []int
	// ready is set if the member has asked to end the betting.
	ready bool

	turnEnds time.Time
	timer    timer
}

func (b *bet) subject() feature.Text {
	if b.on.String() == "" {
		return feature.Textf("the next hand")
	}
	return wheelText(b.on.String())
}

func (r *round) seat(n bc.MemberNumber) int {
	return slices.IndexFunc(r.bets, func(b *bet) bool { return b.member == n })
}

func (r *round) betsOf(n bc.MemberNumber) []*bet {
	return slices.DeleteFunc(slices.Clone(r.bets), func(b *bet) bool { return b.member != n })
}

func (r *round) players() (all []bc.MemberNumber) {
	for _, b := range r.bets {
		all = append(all, b.member)
	}
	return all
}

func refunds(bets []*bet) (moves []feature.Move) {
	for _, b := range bets {
		for _, name := range b.reservations {
			moves = append(moves, feature.Refund(name))
		}
	}
	return moves
}

// within runs f as a consequence of the command that opened a round, whoever
// acts, so that "veratown explain" tells the round as one story.
func within(ctx feature.Context, command string, f func()) {
	ctx.Under(feature.Cause{Correlation: command, Causation: command, By: ctx.Cause().By}, f)
}

// A timer cancels a pending call. It is nil until there has been one.
type timer func()

func (t timer) stop() {
	if t != nil {
		t()
	}
}

// after sets a timer, whose work is the bot's own and no member's.
func (r *round) after(ctx feature.Context, t *timer, d time.Duration, f func(deadline.Lapse)) {
	t.stop()
	ctx.Under(feature.Cause{Correlation: r.command, Causation: r.command}, func() { *t = deadline.After(ctx, d, f) })
}

func (r *round) pay(ctx feature.Context, moves []feature.Move, log []events.Data, then func(feature.Receipt)) {
	op := feature.Operation{Moves: moves, Events: log, Memo: fmt.Sprintf("%s round %d", r.game, r.number)}
	within(ctx, r.command, func() { ctx.Pay(op, then) })
}

// reserve adds one stake to b, and then calls then. If the wallet refuses, it ends the command.
func (r *round) reserve(ctx feature.Context, b *bet, log []events.Data, done reply, then func(feature.Receipt)) {
	r.reserved++
	name := fmt.Sprintf("%d.%d", r.number, r.reserved)
	r.pay(ctx, []feature.Move{feature.Reserve(name, b.member, b.stake)}, log, func(receipt feature.Receipt) {
		if receipt.Err != nil {
			done(feature.Text{}, receipt.Err)
			return
		}
		b.reservations = append(b.reservations, name)
		then(receipt)
	})
}

// clear frees r's table.
func (c *casino) clear(r *round) {
	r.timer.stop()
	for _, b := range r.bets {
		b.timer.stop()
	}
	delete(c.rounds, r.game)
}

// A result is the event that ends a round which was played.
type result interface {
	events.Data
	lines() []feature.Text
}

// settle commits a result with its payments, and with the news for its players.
func (c *casino) settle(ctx feature.Context, r *round, moves []feature.Move, res result, drawn string) {
	c.clear(r)
	var notes []feature.Text
	for _, d := range r.unlogged {
		if p, ok := d.(Played); ok && p.Forced != "" {
			notes = append(notes, feature.Textf("I finished the open hands, as %s.", p.Forced.text()))
			break
		}
	}
	news := c.courier.Message(ctx, feature.Lines(append(notes, res.lines()...)...), r.players()...)
	c.payOrVoid(ctx, r, moves, []events.Data{res, news}, drawn, func(bool) { c.courier.Deliver(ctx) })
}

// payOrVoid commits what has been drawn together with log and its payments. If the
// wallet can't make them all, the round is void, and drawn is what nothing else shows.
func (c *casino) payOrVoid(ctx feature.Context, r *round, moves []feature.Move, log []events.Data, drawn string, then func(paid bool)) {
	r.pay(ctx, moves, slices.Concat(r.unlogged, log), func(receipt feature.Receipt) {
		if receipt.Err != nil {
			ctx.Logger().Warn("a round could not be paid, and is void", "round", r.number, "error", receipt.Err)
			c.void(ctx, r, Voided{Round: r.number, Reason: unpayable, Drawn: drawn})
		} else {
			r.unlogged = nil
		}
		then(receipt.Err == nil)
	})
}

func (c *casino) void(ctx feature.Context, r *round, void Voided) {
	c.clear(r)
	void.Settled = c.state.round(r.number).Settled
	news := c.courier.Message(ctx, void.text(), r.players()...)
	r.pay(ctx, refunds(r.bets), append(r.unlogged, void, news), func(receipt feature.Receipt) {
		if receipt.Err != nil {
			// The restart refunds the stakes and voids the round.
			panic(fmt.Sprintf("refund round %d: %v", r.number, receipt.Err))
		}
		c.courier.Deliver(ctx)
	})
}

// announce costs one message however many play: a lone player's game is kept out
// of the room's chat.
func (r *round) announce(ctx feature.Context, text feature.Text) {
	first := r.bets[0].member
	if len(r.betsOf(first)) < len(r.bets) {
		relay.Announce(ctx, "%s", text)
	} else {
		whisper(ctx, first, "%s", text)
	}
}

func whisper(ctx feature.Context, n bc.MemberNumber, format string, args ...any) {
	if ctx.Room().Member(n) != nil {
		ctx.Tell(n, format, args...)
	}
}
