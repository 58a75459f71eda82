package casino

import (
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/features/internal/casino/internal/blackjack"
	"github.com/veratown-bot/veratown/actors/features/internal/deadline"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

const (
	// holeBytes is the size to which the hole card is padded. A sealed value shows
	// its length, and that of a ten is longer.
	holeBytes = 8
	// maxGraces bounds how often one move's time starts over.
	maxGraces = 3
)

func (c *casino) deal(ctx feature.Context, r *round) {
	r.cards = blackjack.Deal(len(r.bets), ctx.Random)
	hole := r.cards.Dealer[1].String()
	hole += strings.Repeat(" ", holeBytes-len(hole))
	dealt := Dealt{Round: r.number, Up: r.cards.Dealer[0].String(), Hole: ctx.Seal([]byte(hole))}
	for seat, b := range r.bets {
		dealt.Hands = append(dealt.Hands, DealtHand{b.member, r.cards.Seats[seat].Hands[0].Cards.String()})
	}
	r.unlogged = append(r.unlogged, dealt)
	c.goOn(ctx, r, func(open bool) {
		if open {
			c.beginPlay(ctx, r)
		}
	})
}

func (c *casino) beginPlay(ctx feature.Context, r *round) {
	for seat := range r.bets {
		c.startTurn(ctx, r, seat, maxGraces)
	}
	if len(r.bets) == 1 {
		r.announce(ctx, feature.Textf("Blackjack round %d. %s", r.number, r.prompt(ctx, 0)))
		return
	}
	lines := []feature.Text{feature.Textf("Blackjack round %d: the dealer shows %s.", r.number, r.cards.Dealer[0])}
	for seat, b := range r.bets {
		lines = append(lines, feature.Textf("%s: %s.", b.member, describe(r.cards.Seats[seat].Hands[0])))
	}
	lines = append(lines, feature.Textf("All play at once, with %d s a move: !hit, !stand, !double or !split.", r.limits.Turn))
	r.announce(ctx, feature.Lines(lines...))
}

// goOn logs what has been drawn, and pays the hands that it decides. If no hand is
// left to play, it ends the round. It tells then whether the round is still open.
func (c *casino) goOn(ctx feature.Context, r *round, then func(open bool)) {
	if r.cards.Over() {
		c.showdown(ctx, r)
		then(false)
		return
	}
	var moves []feature.Move
	var log []events.Data
	var marks []func()
	for seat, b := range r.bets {
		names := b.reservations
		for i, h := range r.cards.Seats[seat].Hands {
			// The dealer has no blackjack, or the round would be over.
			if decided := h.Natural() || h.Cards.Points() > 21; decided && !slices.Contains(b.paid, i) {
				moves, names = append(moves, r.payments(b, h, names)...), names[h.Stakes():]
				log = append(log, HandSettled{r.number, r.judge(b, h)})
				marks = append(marks, func() { b.paid, b.reservations = append(b.paid, i), b.reservations[h.Stakes():] })
			}
		}
	}
	if len(moves) > 0 {
		c.payOrVoid(ctx, r, moves, log, r.cards.Dealer[1].String(), func(paid bool) {
			for _, mark := range marks {
				mark()
			}
			then(paid)
		})
		return
	}
	within(ctx, r.command, func() {
		for _, d := range r.unlogged {
			ctx.Record(d)
		}
	})
	r.unlogged = nil
	then(true)
}

func (r *round) judge(b *bet, h blackjack.Hand) HandResult {
	outcome, stakes := r.cards.Judge(h), int64(h.Stakes())
	return HandResult{
		Member: b.member, Cards: h.Cards.String(), Points: h.Cards.Points(), Outcome: string(outcome),
		Stake: stakes * b.stake, Payout: stakes * outcome.Payout(b.stake),
	}
}

// payments settles h with the first of b's reservations in names. All hold the same stake.
func (r *round) payments(b *bet, h blackjack.Hand, names []string) (moves []feature.Move) {
	for _, name := range names[:h.Stakes()] {
		moves = append(moves, feature.Settle(name, r.cards.Judge(h).Payout(b.stake)))
	}
	return moves
}

// startTurn gives a seat its time for the next move, if it has one. Time in which
// the bot could take no command is not held against the player.
func (c *casino) startTurn(ctx feature.Context, r *round, seat, graces int) {
	b, began, wait := r.bets[seat], ctx.Now(), time.Duration(r.limits.Turn)*time.Second
	b.timer.stop()
	if r.cards.Seats[seat].Turn() < 0 {
		return
	}
	b.turnEnds = began.Add(wait)
	r.after(ctx, &b.timer, wait, func(lapse deadline.Lapse) {
		deaf := ctx.Room() == nil || c.away.After(began) || lapse.LogDown || lapse.Slept
		if deaf && graces > 0 {
			c.startTurn(ctx, r, seat, graces-1)
			whisper(ctx, b.member, "I could not hear you for a while. %s", r.prompt(ctx, seat))
			return
		}
		r.playOut(ctx, seat, timedOut)
		c.goOn(ctx, r, func(open bool) {
			if open {
				whisper(ctx, b.member, "Your time ran out, so I played for you. %s", r.prompt(ctx, seat))
			}
		})
	})
}

// moving is the arguments of a move. People say "hit me" and "double down".
type moving struct {
	Me   bool `arg:"me,flag" usage:"-"`
	Down bool `arg:"down,flag" usage:"-"`
}

func (c *casino) moveCommand(m blackjack.Move, summary string) feature.Command {
	return feature.DefineLater(string(m), summary, func(ctx feature.Context, by feature.Caller, args moving, done reply) error {
		if args.Down && m != blackjack.Double {
			return feature.Mistakef(`I did not expect "down".`)
		}
		return c.move(ctx, by.Member, m, done)
	}, feature.Personal)
}

func (c *casino) move(ctx feature.Context, n bc.MemberNumber, m blackjack.Move, done reply) error {
	r := c.rounds[Blackjack]
	if r == nil || r.seat(n) < 0 {
		return feature.Refuse("no_hand", "You have no hand. Say %s to get one.", Blackjack.example(limits(ctx, Blackjack)))
	} else if r.cards == nil {
		return feature.Refuse("no_hand", "The cards come in %s, or when all who bet say !deal.", seconds(r.closes.Sub(ctx.Now())))
	}
	seat := r.seat(n)
	if err := r.cards.Seats[seat].Check(m); err != nil {
		return feature.Refuse("bad_move", "You can't %s: %v.", moveWords[m], err)
	}
	play := func(feature.Receipt) {
		r.play(ctx, seat, m, "")
		c.goOn(ctx, r, func(open bool) {
			var prompt feature.Text
			if open {
				c.startTurn(ctx, r, seat, maxGraces)
				prompt = r.prompt(ctx, seat)
			}
			done(prompt, nil)
		})
	}
	if m.Raises() { // no card is drawn until its stake is in
		r.reserve(ctx, r.bets[seat], nil, done, play)
	} else {
		play(feature.Receipt{})
	}
	return nil
}

func (r *round) play(ctx feature.Context, seat int, m blackjack.Move, forced Reason) {
	s := &r.cards.Seats[seat]
	played := Played{
		Round: r.number, Member: r.bets[seat].member, Hand: s.Turn() + 1, Points: s.Hands[s.Turn()].Cards.Points(),
		Move: string(m), Forced: forced,
	}
	played.Drew = s.Play(m, ctx.Random).String()
	r.unlogged = append(r.unlogged, played)
}

// playOut makes all of a seat's remaining moves.
func (r *round) playOut(ctx feature.Context, seat int, why Reason) {
	for s := &r.cards.Seats[seat]; s.Turn() >= 0; {
		r.play(ctx, seat, s.Fallback(), why)
	}
}

func (c *casino) showdown(ctx feature.Context, r *round) {
	r.cards.Finish(ctx.Random)
	end := Showdown{Round: r.number, Dealer: r.cards.Dealer.String(), Points: r.cards.Dealer.Points()}
	var moves []feature.Move
	for seat, b := range r.bets {
		names := b.reservations
		for i, h := range r.cards.Seats[seat].Hands {
			end.Hands = append(end.Hands, r.judge(b, h))
			if !slices.Contains(b.paid, i) {
				moves, names = append(moves, r.payments(b, h, names)...), names[h.Stakes():]
			}
		}
	}
	c.settle(ctx, r, moves, end, r.cards.Dealer[1:].String())
}

// prompt shows a seat its cards and its choices.
func (r *round) prompt(ctx feature.Context, seat int) feature.Text {
	s := &r.cards.Seats[seat]
	var hands []feature.Text
	for i, h := range s.Hands {
		if len(s.Hands) == 1 {
			hands = append(hands, feature.Textf("You have %s.", describe(h)))
		} else {
			hands = append(hands, feature.Textf("Hand %d: %s.", i+1, describe(h)))
		}
	}
	text := joined(hands, " ").Add(" The dealer shows %s.", r.cards.Dealer[0])
	if s.Turn() < 0 {
		return text.Add(" The others are still playing.")
	} else if len(s.Hands) > 1 {
		text = text.Add(" Hand %d is next.", s.Turn()+1)
	}
	var moves []feature.Text
	for _, m := range []blackjack.Move{blackjack.Hit, blackjack.Stand, blackjack.Double, blackjack.Split} {
		if s.Check(m) == nil {
			moves = append(moves, feature.Textf("!%s", moveWords[m]))
		}
	}
	last := len(moves) - 1
	return text.Add(" Say %s or %s within %s.", moves[:last], moves[last], seconds(r.bets[seat].turnEnds.Sub(ctx.Now())))
}

func describe(h blackjack.Hand) feature.Text {
	points, soft := h.Cards.Total()
	if soft && points < 21 {
		return feature.Textf("%s, making soft %d", h.Cards, points)
	}
	return feature.Textf("%s, %s", h.Cards, score(points, h.Natural()))
}
