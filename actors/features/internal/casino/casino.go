// Package casino runs a roulette table and a blackjack table.
//
// Nothing is drawn while a bet can still be taken back, and once cards are out
// only a crash keeps the round from its result: whoever leaves, falls silent or
// closes the casino has their hand played for them. A hand that needs nothing more
// of the dealer is paid at once, so that not even a crash undoes it.
package casino

import (
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/features/internal/casino/internal/blackjack"
	"github.com/veratown-bot/veratown/actors/features/internal/owed"
	"github.com/veratown-bot/veratown/bc"
)

// A Game is "roulette" or "blackjack".
type Game string

// The games. Each has one table in a room.
const (
	Roulette  Game = "roulette"
	Blackjack Game = "blackjack"
)

var games = []Game{Roulette, Blackjack}

// A reply ends a command. With the zero text, the round's own message is all that is said.
type reply = func(feature.Text, error)

type casino struct {
	state  *state
	rounds map[Game]*round
	// invited is when the room was last told that a table takes bets.
	invited map[Game]time.Time
	courier *owed.Courier
	// away is when the bot was last known to be out of its room.
	away time.Time
}

const rules = `Roulette has one zero. A number, 0 to 36, pays 35 to 1. The dozens 1-12, 13-24 and 25-36 pay 2 to 1. Red, black, even, odd, 1-18 and 19-36 pay 1 to 1. Zero loses every bet but one on 0. You may place up to 10 bets on a spin.
Blackjack: get nearer to 21 than the dealer, without going over. A win pays 1 to 1, and a tie returns the stake. A blackjack pays 3 to 2, rounded down. Every card comes from a full deck. The dealer checks for blackjack first, and stands on every 17.
Double on any two cards: a second stake, and one last card. Split two cards of equal value, to at most four hands: a stake for each. Split aces get one card each, and 21 after a split is no blackjack. There is no insurance or surrender.
If you leave, your bets stay and are paid as usual. If your time runs out, or the casino closes in mid-hand, I draw for you on 11 or less and then stand. Bets that wait for a spin or a deal are refunded if it closes, and every undecided stake if I crash.`

// New returns the feature.
func New() feature.Feature {
	c := &casino{state: &state{}, rounds: map[Game]*round{}, invited: map[Game]time.Time{}}
	c.courier = owed.NewCourier(&c.state.Owed)
	return feature.Feature{
		Name: "casino", Summary: "Roulette and blackjack, for credits.", Help: rules, OffByDefault: true,
		Kinds:  []feature.Kind{kind},
		Events: eventTypes,
		State:  c.state,
		Start: func(ctx feature.Context) error {
			c.voidLeftovers(ctx)
			c.observe(ctx)
			return nil
		},
		Idle:    c.voidLeftovers,
		Observe: func(ctx feature.Context, _ bc.Observation) { c.observe(ctx) },
		Stop:    c.stop,
		Commands: []feature.Command{
			feature.Define("casino", "Show the tables, their limits and your bets.", c.show, feature.ReadOnly),
			feature.DefineLater("roulette", "Bet on the next spin, as in !roulette red 5.", c.betRoulette, feature.Personal),
			feature.DefineLater("blackjack", "Join the next deal.", c.betBlackjack, feature.Personal),
			feature.DefineLater("bet", "Roulette, or with a stake alone, blackjack.", c.betEither, feature.Personal),
			feature.Define("spin", "Spin early, once all who bet have said so.", c.ready(Roulette), feature.Personal),
			feature.Define("deal", "Deal early, once all who bet have said so.", c.ready(Blackjack), feature.Personal),
			c.moveCommand(blackjack.Hit, "Take a card."),
			c.moveCommand(blackjack.Stand, "Keep your hand."),
			c.moveCommand(blackjack.Double, "Double the stake, for one last card."),
			c.moveCommand(blackjack.Split, "Make two hands of a pair."),
			feature.DefineLater("casino cancel", "Take your bets back, before the spin or the deal.", c.cancel, feature.Personal),
			feature.Define("casino set", "Set the limits of one table, or both.", c.set, feature.Admin),
		},
	}
}

// voidLeftovers ends the rounds that a crash or a panic left open. The wallet has
// refunded their undecided stakes already.
func (c *casino) voidLeftovers(ctx feature.Context) {
	for _, open := range slices.Clone(c.state.Open) {
		void := Voided{Round: open.Round, Reason: restarted, Settled: open.Settled}
		news := c.courier.Message(ctx, void.text(), open.Players...)
		if open.Hole != nil {
			void.Drawn = "?"
			if card, err := ctx.Open(*open.Hole); err == nil {
				void.Drawn = strings.TrimSpace(string(card))
			}
		}
		within(ctx, open.Command, func() {
			ctx.Record(void)
			ctx.Record(news)
		})
	}
}

func (c *casino) observe(ctx feature.Context) {
	if ctx.Room() == nil {
		c.away = ctx.Now()
	}
	c.courier.Deliver(ctx)
}

// stop plays a dealt round out. To refund it would let an admin with a bad hand
// keep their stake, and take a good hand from anyone else.
func (c *casino) stop(ctx feature.Context) {
	why := disabled
	if ctx.Status().Stopping {
		why = stopped
	}
	for _, game := range games {
		if r := c.rounds[game]; r != nil && r.cards == nil {
			c.void(ctx, r, Voided{Round: r.number, Reason: why})
		} else if r != nil {
			for seat := range r.bets {
				r.playOut(ctx, seat, why)
			}
			c.showdown(ctx, r)
		}
	}
}

func (c *casino) show(ctx feature.Context, by feature.Caller, _ struct{}) (all tables, _ error) {
	for _, game := range games {
		all.add(tableOf(ctx, game), c.status(ctx, game, by.Member))
	}
	all.text = all.text.Add("\nSay !help casino for the rules.")
	return all, nil
}

// status describes one table to member n.
func (c *casino) status(ctx feature.Context, game Game, n bc.MemberNumber) feature.Text {
	r := c.rounds[game]
	if r == nil {
		return feature.Textf("%s: %s. %s starts a round.", game.title(), limits(ctx, game), game.example(limits(ctx, game)))
	}
	if r.cards != nil {
		text := feature.Textf("%s: %s. Round %d is being played.", game.title(), r.limits, r.number)
		if r.seat(n) >= 0 {
			return text.Add(" %s", r.prompt(ctx, r.seat(n)))
		}
		return text
	}
	text := feature.Textf("%s: %s. Round %d takes bets for %s.", game.title(), r.limits, r.number, seconds(r.closes.Sub(ctx.Now())))
	var own []feature.Text
	for _, b := range r.betsOf(n) {
		own = append(own, feature.Textf("%d on %s", b.stake, b.subject()))
	}
	if len(own) > 0 {
		return text.Add(" You have %s.", own)
	}
	return text
}
