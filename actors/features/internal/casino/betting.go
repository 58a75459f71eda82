package casino

import (
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/features/internal/casino/internal/roulette"
	"github.com/veratown-bot/veratown/actors/features/internal/deadline"
	"github.com/veratown-bot/veratown/actors/features/internal/relay"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

const (
	// A full table's reservations must fit one operation of the wallet, which takes
	// 256: ten for a player at roulette, and eight at blackjack.
	maxPlayers = 20
	maxBets    = 10
	// inviteEvery keeps a busy table from filling the room's chat.
	inviteEvery = 5 * time.Minute
)

func (c *casino) betRoulette(ctx feature.Context, by feature.Caller, args struct {
	Wager rouletteWager `arg:"bet,optional,rest" usage:"<bet> <stake>"`
}, done reply) error {
	return c.place(ctx, by.Member, Roulette, args.Wager.wager, done)
}

func (c *casino) betBlackjack(ctx feature.Context, by feature.Caller, args struct {
	Wager blackjackWager `arg:"stake,optional,rest"`
}, done reply) error {
	return c.place(ctx, by.Member, Blackjack, args.Wager.wager, done)
}

func (c *casino) betEither(ctx feature.Context, by feature.Caller, args struct {
	Wager eitherWager `arg:"bet,optional,rest" usage:"[<bet>] <stake>"`
}, done reply) error {
	if args.Wager.game == "" {
		all, err := c.show(ctx, by, struct{}{})
		done(all.text, err)
		return nil
	}
	return c.place(ctx, by.Member, args.Wager.game, args.Wager.wager, done)
}

// admit returns the reason why r can't take b, if there is one.
func (r *round) admit(b *bet) error {
	own, players := r.betsOf(b.member), map[bc.MemberNumber]bool{b.member: true}
	for _, other := range r.bets {
		players[other.member] = true
	}
	switch {
	case r.cards != nil:
		return feature.Refuse("round_running", "The cards of round %d are out. Bet again when it is over.", r.number)
	case r.game == Blackjack && len(own) > 0:
		return feature.Refuse("already_bet", "You have %d on the next hand. To change that, type /bot casino cancel first.", staked(own))
	case len(own) == maxBets:
		return feature.Refuse("too_many_bets", "%d bets on one spin are the most.", maxBets)
	case len(players) > maxPlayers:
		return feature.Refuse("table_full", "The table is full. Bet again when this round is over.")
	case b.stake < r.limits.Min || b.stake > r.limits.Max:
		return feature.Refuse("table_limit", "Stakes at this table run from %d to %d.", r.limits.Min, r.limits.Max)
	case staked(own)+b.stake > r.limits.Max:
		return feature.Refuse("table_limit", "The most on one spin is %d, and you have bet %d.", r.limits.Max, staked(own))
	}
	return nil
}

// place reserves w's stake. A first bet opens a round only if that works.
func (c *casino) place(ctx feature.Context, n bc.MemberNumber, game Game, w wager, done reply) error {
	if w.stake == 0 {
		done(c.status(ctx, game, n), nil)
		return nil
	}
	var log []events.Data
	r, b := c.rounds[game], &bet{member: n, on: w.on, stake: w.stake}
	if r == nil {
		r = &round{game: game, number: c.state.Rounds + 1, command: ctx.Cause().Correlation, limits: limits(ctx, game)}
		log = append(log, Opened{r.number, game, r.command})
	}
	if err := r.admit(b); err != nil {
		return err
	}
	log = append(log, BetPlaced{r.number, b.member, b.on.String(), b.stake})
	r.reserve(ctx, b, log, done, func(receipt feature.Receipt) {
		first := len(r.bets) == 0
		r.bets = append(r.bets, b)
		if first {
			wait := time.Duration(r.limits.Betting) * time.Second
			c.rounds[game], r.closes = r, ctx.Now().Add(wait)
			r.after(ctx, &r.timer, wait, func(deadline.Lapse) { c.closeBetting(ctx, r) })
		}
		left := seconds(r.closes.Sub(ctx.Now()))
		done(feature.Textf("%s round %d: you bet %d on %s, and have %d left. I %s in %s, or when all who bet say !%[6]s.",
			game.title(), r.number, b.stake, b.subject(), receipt.Balance.Available, game.verb(), left), nil)
		if first && ctx.Now().Sub(c.invited[game]) >= inviteEvery {
			c.invited[game] = ctx.Now()
			relay.Announce(ctx, "%s takes bets for %s. To join, say %s.", game.title(), left, game.example(r.limits))
		}
	})
	return nil
}

func (c *casino) ready(game Game) func(feature.Context, feature.Caller, struct{}) (feature.Text, error) {
	return func(ctx feature.Context, by feature.Caller, _ struct{}) (feature.Text, error) {
		r := c.rounds[game]
		if r != nil && r.cards != nil {
			return feature.Text{}, feature.Refuse("round_running", "The cards of round %d are out already.", r.number)
		} else if r == nil || r.seat(by.Member) < 0 {
			return feature.Text{}, feature.Refuse("no_bet", "Bet first, as in %s.", game.example(limits(ctx, game)))
		}
		for _, b := range r.betsOf(by.Member) {
			b.ready = true
		}
		if c.closeIfReady(ctx, r) {
			return feature.Text{}, nil
		}
		return feature.Textf("I %s when the others are ready too, or in %s.", game.verb(), seconds(r.closes.Sub(ctx.Now()))), nil
	}
}

func (c *casino) closeIfReady(ctx feature.Context, r *round) bool {
	ready := !slices.ContainsFunc(r.bets, func(b *bet) bool { return !b.ready })
	if ready {
		c.closeBetting(ctx, r)
	}
	return ready
}

func (c *casino) closeBetting(ctx feature.Context, r *round) {
	r.timer.stop()
	if r.game == Roulette {
		c.spin(ctx, r)
	} else {
		c.deal(ctx, r)
	}
}

func (c *casino) spin(ctx feature.Context, r *round) {
	pocket := roulette.Spin(ctx.Random)
	spun := Spun{Round: r.number, Pocket: int(pocket)}
	var moves []feature.Move
	for _, b := range r.bets {
		payout := b.on.Payout(b.stake, pocket)
		spun.Bets = append(spun.Bets, BetResult{b.member, b.on.String(), b.stake, payout})
		moves = append(moves, feature.Settle(b.reservations[0], payout))
	}
	c.settle(ctx, r, moves, spun, pocket.String())
}

func (c *casino) cancel(ctx feature.Context, by feature.Caller, args choice, done reply) error {
	var rounds []*round
	for _, game := range args.games() {
		if r := c.rounds[game]; r != nil && r.seat(by.Member) >= 0 {
			rounds = append(rounds, r)
		}
	}
	if rounds == nil {
		return feature.Refuse("no_bet", "You have no bet to take back.")
	}
	c.withdraw(ctx, by.Member, rounds, feature.Text{}, done)
	return nil
}

// withdraw takes member n's bets back from one round after another, and adds a line to said for each.
func (c *casino) withdraw(ctx feature.Context, n bc.MemberNumber, rounds []*round, said feature.Text, done reply) {
	if len(rounds) == 0 {
		done(said, nil)
		return
	}
	r := rounds[0]
	if r.cards != nil { // blackjack comes last
		done(said, feature.Refuse("round_running", "%s", feature.Lines(said, feature.Textf("Your cards are out, so your blackjack stake stays."))))
		return
	}
	own := r.betsOf(n)
	log := []events.Data{BetsCancelled{r.number, n}}
	if len(own) == len(r.bets) {
		log = append(log, Voided{Round: r.number, Reason: cancelled})
	}
	r.pay(ctx, refunds(own), log, func(receipt feature.Receipt) {
		if receipt.Err != nil {
			done(said, receipt.Err)
			return
		}
		r.bets = slices.DeleteFunc(r.bets, func(b *bet) bool { return b.member == n })
		c.withdraw(ctx, n, rounds[1:], feature.Lines(said, feature.Textf("You took %s back from %s.", feature.Credits(staked(own)), r.game)), done)
		if len(r.bets) == 0 {
			c.clear(r)
		} else {
			c.closeIfReady(ctx, r)
		}
	})
}

func staked(bets []*bet) (total int64) {
	for _, b := range bets {
		total += b.stake
	}
	return total
}
