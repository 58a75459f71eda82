package casino

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/internal/typing"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/features/internal/casino/internal/roulette"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/command"
)

const (
	// A full table's reservations must fit one operation of the wallet, which takes
	// 256: ten for a player at roulette, and eight at blackjack.
	maxPlayers = 20
	maxBets    = 10
	// inviteEvery keeps a busy table from filling the room's chat.
	inviteEvery = 5 * time.Minute
)

// meaningful drops the words that people put around a bet.
func meaningful(args []string) []string {
	args = without(args, "bet", "for", "credit", "credits", "chip", "chips")
	if len(args) > 0 && strings.EqualFold(args[0], "on") {
		return args[1:]
	}
	return args
}

func without(args []string, words ...string) []string {
	return slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return slices.Contains(words, strings.ToLower(arg)) })
}

func (c *casino) betEither(ctx feature.Context, call feature.Call) error {
	args := meaningful(call.Args)
	if len(args) == 0 {
		return c.show(ctx, call)
	} else if len(without(args, string(Blackjack))) < len(args) {
		call.Args = without(args, string(Blackjack), "on")
		return c.betBlackjack(ctx, call)
	} else if _, err := command.Amount(args[0]); err == nil && len(args) == 1 {
		return c.betBlackjack(ctx, call)
	}
	call.Args = without(args, string(Roulette))
	return c.betRoulette(ctx, call)
}

func (c *casino) betBlackjack(ctx feature.Context, call feature.Call) error {
	args := meaningful(call.Args)
	if len(args) == 0 {
		call.Reply(c.table(ctx, Blackjack, call.From))
		return nil
	}
	stake, err := command.Amount(args[0])
	if err != nil {
		return err
	} else if err := command.NoMore(args[1:]); err != nil {
		return err
	}
	return c.place(ctx, call, Blackjack, &bet{member: call.From, stake: stake})
}

func (c *casino) betRoulette(ctx feature.Context, call feature.Call) error {
	args := meaningful(call.Args)
	if len(args) == 0 {
		call.Reply(c.table(ctx, Roulette, call.From))
		return nil
	} else if len(args) == 1 {
		return feature.Mistakef("Name a bet and a stake, such as red 5.")
	}
	// The stake comes last, but in "5 on 17" and "5 red" it can only be the first.
	where, amount := args[:len(args)-1], args[len(args)-1]
	_, lastErr := command.Amount(amount)
	_, firstErr := command.Amount(args[0])
	_, named := roulette.Parse(strings.Join(args[1:], " "))
	if strings.EqualFold(args[1], "on") {
		where, amount = args[2:], args[0]
	} else if firstErr == nil && lastErr != nil && named && amount != "0" {
		where, amount = args[1:], args[0]
	}
	on, ok := roulette.Parse(strings.Join(where, " "))
	if !ok {
		return feature.Mistakef("%s is not a bet. There are: a number from 0 to 36, red, black, even, odd, 1-18, 19-36, 1-12, 13-24 and 25-36.",
			typing.Quote(strings.Join(where, " ")))
	}
	stake, err := command.Amount(amount)
	if err != nil {
		return err
	}
	return c.place(ctx, call, Roulette, &bet{member: call.From, on: on, stake: stake})
}

// admit returns the reason why r can't take b, if there is one.
func (r *round) admit(b *bet) error {
	own, players := r.betsOf(b.member), map[bc.MemberNumber]bool{b.member: true}
	for _, other := range r.bets {
		players[other.member] = true
	}
	var staked int64
	for _, other := range own {
		staked += other.stake
	}
	switch {
	case r.cards != nil:
		return feature.Refuse("round_running", "The cards of round %d are out. Bet again when it is over.", r.number)
	case r.game == Blackjack && len(own) > 0:
		return feature.Refuse("already_bet", "You have %d on the next hand. To change that, type /bot casino cancel first.", staked)
	case len(own) == maxBets:
		return feature.Refuse("too_many_bets", "%d bets on one spin are the most.", maxBets)
	case len(players) > maxPlayers:
		return feature.Refuse("table_full", "The table is full. Bet again when this round is over.")
	case b.stake < r.limits.Min || b.stake > r.limits.Max:
		return feature.Refuse("table_limit", "Stakes at this table run from %d to %d.", r.limits.Min, r.limits.Max)
	case staked+b.stake > r.limits.Max:
		return feature.Refuse("table_limit", "The most on one spin is %d, and you have bet %d.", r.limits.Max, staked)
	}
	return nil
}

// place reserves b's stake. A first bet opens a round only if that works.
func (c *casino) place(ctx feature.Context, call feature.Call, game Game, b *bet) error {
	var log []events.Data
	r := c.rounds[game]
	if r == nil {
		r = &round{game: game, number: c.state.Rounds + 1, command: host.Shell(ctx).Cause().Correlation, limits: c.limits(game)}
		log = append(log, Opened{r.number, game, r.command})
	}
	if err := r.admit(b); err != nil {
		return err
	}
	log = append(log, BetPlaced{r.number, b.member, b.on.String(), b.stake})
	r.reserve(ctx, call, b, log, func(receipt feature.Receipt) {
		first := len(r.bets) == 0
		if r.bets = append(r.bets, b); first {
			wait := time.Duration(r.limits.Betting) * time.Second
			c.rounds[game], r.closes = r, ctx.Now().Add(wait)
			r.after(ctx, &r.timer, wait, func() { c.closeBetting(ctx, r) })
		}
		left := seconds(r.closes.Sub(ctx.Now()))
		call.Reply(fmt.Sprintf("%s round %d: you bet %d on %s, and have %d left. I %s in %s, or when all who bet say !%[6]s.",
			game.title(), r.number, b.stake, b.subject(), receipt.Balance.Available, game.verb(), left))
		if first && ctx.Now().Sub(c.invited[game]) >= inviteEvery {
			c.invited[game] = ctx.Now()
			say(ctx, fmt.Sprintf("%s takes bets for %s. To join, say %s.", game.title(), left, game.example(r.limits)))
		}
	})
	return nil
}

func (c *casino) ready(game Game) func(feature.Context, feature.Call) error {
	return func(ctx feature.Context, call feature.Call) error {
		r := c.rounds[game]
		if err := command.NoMore(call.Args); err != nil {
			return err
		} else if r != nil && r.cards != nil {
			return feature.Refuse("round_running", "The cards of round %d are out already.", r.number)
		} else if r == nil || r.seat(call.From) < 0 {
			return feature.Refuse("no_bet", "Bet first, as in %s.", game.example(c.limits(game)))
		}
		for _, b := range r.betsOf(call.From) {
			b.ready = true
		}
		if !c.closeIfReady(ctx, r) {
			call.Reply(fmt.Sprintf("I %s when the others are ready too, or in %s.", game.verb(), seconds(r.closes.Sub(ctx.Now()))))
		}
		return nil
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
	if r.timer.Stop(); r.game == Roulette {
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

func (c *casino) cancel(ctx feature.Context, call feature.Call) error {
	chosen, rest := namedGames(call.Args)
	if err := command.NoMore(rest); err != nil {
		return err
	}
	var withdrawn, dealt bool
	for _, game := range chosen {
		if r := c.rounds[game]; r == nil || r.seat(call.From) < 0 {
			continue
		} else if r.cards != nil {
			dealt = true
		} else {
			withdrawn = true
			c.withdraw(ctx, call, r)
		}
	}
	if dealt {
		return feature.Refuse("round_running", "Your cards are out, so your blackjack stake stays.")
	} else if !withdrawn {
		return feature.Refuse("no_bet", "You have no bet to take back.")
	}
	return nil
}

func (c *casino) withdraw(ctx feature.Context, call feature.Call, r *round) {
	own := r.betsOf(call.From)
	log := []events.Data{BetsCancelled{r.number, call.From}}
	if len(own) == len(r.bets) {
		log = append(log, Voided{Round: r.number, Reason: cancelled})
	}
	r.pay(ctx, refunds(own), log, func(receipt feature.Receipt) {
		if receipt.Err != nil {
			call.Refuse(receipt.Err)
			return
		}
		var total int64
		for _, b := range own {
			total += b.stake
		}
		call.Reply(fmt.Sprintf("You took %s back from %s.", command.Credits(total), r.game))
		if r.bets = slices.DeleteFunc(r.bets, func(b *bet) bool { return b.member == call.From }); len(r.bets) == 0 {
			c.clear(r)
		} else {
			c.closeIfReady(ctx, r)
		}
	})
}
