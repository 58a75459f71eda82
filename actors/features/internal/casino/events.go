package casino

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/features/internal/casino/internal/roulette"
	"github.com/veratown-bot/veratown/actors/features/internal/owed"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

var eventTypes = append(owed.EventTypes(),
	Opened{}, BetPlaced{}, BetsCancelled{}, Spun{}, Dealt{}, Played{}, HandSettled{}, Showdown{}, Voided{},
)

// LimitsSet records a table's limits, which hold from its next round on.
type LimitsSet struct {
	Game   Game   `json:"game"`
	Limits Limits `json:"limits"`
}

// Opened begins a round, together with its first bet. Exactly one casino.spun,
// casino.showdown or casino.voided ends it.
type Opened struct {
	// Round counts the rounds of both games in one room.
	Round int  `json:"round"`
	Game  Game `json:"game"`
	// Command is the ID of the first bet's command: the correlation of the whole round.
	Command string `json:"command"`
}

// BetPlaced records that a member has bet. It is committed with the reservation of its stake.
type BetPlaced struct {
	Round  int             `json:"round"`
	Member bc.MemberNumber `json:"member"`
	// On is a roulette bet, such as "17", "red" or "13-24".
	On    string `json:"on,omitempty"`
	Stake int64  `json:"stake"`
}

// BetsCancelled records that a member has taken back their bets in a round. It is committed with their
// refund.
type BetsCancelled struct {
	Round  int             `json:"round"`
	Member bc.MemberNumber `json:"member"`
}

// Spun ends a round of roulette, in one commit with all its payments.
type Spun struct {
	Round  int         `json:"round"`
	Pocket int         `json:"pocket"`
	Bets   []BetResult `json:"bets"`
}

// A BetResult is how one roulette bet did.
type BetResult struct {
	Member bc.MemberNumber `json:"member"`
	On     string          `json:"on"`
	Stake  int64           `json:"stake"`
	// Payout is what came back, the stake included.
	Payout int64 `json:"payout"`
}

// Dealt records the first cards of a round of blackjack.
type Dealt struct {
	Round int         `json:"round"`
	Hands []DealtHand `json:"hands"`
	// Up is the dealer's open card. Hole is the other, which the round's last event shows.
	Up   string        `json:"up"`
	Hole events.Sealed `json:"hole"`
}

// A DealtHand is a player's first two cards.
type DealtHand struct {
	Member bc.MemberNumber `json:"member"`
	// Cards are separated by spaces, such as "10♠ A♦".
	Cards string `json:"cards"`
}

// Played records one move of blackjack.
type Played struct {
	Round  int             `json:"round"`
	Member bc.MemberNumber `json:"member"`
	// Hand counts the member's hands from 1, and Points is its total before the move.
	Hand   int `json:"hand"`
	Points int `json:"points"`
	// Move is "hit", "stand", "double" or "split".
	Move string `json:"move"`
	// Drew holds the cards that it drew: after a split, one for each hand.
	Drew string `json:"drew,omitempty"`
	// Forced says why the bot chose the move: "timed_out", "disabled" or "stopped".
	Forced Reason `json:"forced,omitempty"`
}

// HandSettled pays a bust or a blackjack while other hands are still played. It is
// in one commit with its payment, and with the card that decided it.
type HandSettled struct {
	Round int        `json:"round"`
	Hand  HandResult `json:"hand"`
}

// Showdown ends a round of blackjack, in one commit with the payments that are left.
// It lists every hand, those of casino.hand_settled too.
type Showdown struct {
	Round int `json:"round"`
	// Dealer holds the up card, the hole card, and then the dealer's draws.
	Dealer string       `json:"dealer"`
	Points int          `json:"points"`
	Hands  []HandResult `json:"hands"`
}

// A HandResult is how one hand of blackjack did.
type HandResult struct {
	Member bc.MemberNumber `json:"member"`
	Cards  string          `json:"cards"`
	Points int             `json:"points"`
	// Outcome is "blackjack", "win", "push", "lose" or "bust".
	Outcome string `json:"outcome"`
	// Stake includes a double. Payout is what came back, the stake included.
	Stake  int64 `json:"stake"`
	Payout int64 `json:"payout"`
}

// Voided ends a round without a result. Every stake that is not settled is refunded.
type Voided struct {
	Round int `json:"round"`
	// Reason is "cancelled", "disabled", "stopped", "restarted" or "unpayable".
	Reason Reason `json:"reason"`
	// Drawn is what had been drawn and is in no other event: the pocket, or the
	// dealer's cards after the first. It is "?" if the town's key can't open the hole card.
	Drawn string `json:"drawn,omitempty"`
	// Settled holds the hands that were decided before, and stand.
	Settled []HandResult `json:"settled,omitempty"`
}

// A Reason says why a round was voided, or a move forced.
type Reason string

const (
	cancelled Reason = "cancelled"
	disabled  Reason = "disabled"
	stopped   Reason = "stopped"
	restarted Reason = "restarted"
	unpayable Reason = "unpayable"
	timedOut  Reason = "timed_out"
)

var reasonTexts = map[Reason]feature.Text{
	cancelled: feature.Textf("every bet was taken back"),
	disabled:  feature.Textf("the casino was closed"),
	stopped:   feature.Textf("the bot was stopping"),
	restarted: feature.Textf("the bot restarted"),
	unpayable: feature.Textf("the town could not pay the winnings"),
	timedOut:  feature.Textf("the time ran out"),
}

func (r Reason) text() feature.Text {
	if text, known := reasonTexts[r]; known {
		return text
	}
	return feature.Textf("%s", string(r))
}

func (LimitsSet) EventType() string     { return "casino.limits_set" }
func (Opened) EventType() string        { return "casino.opened" }
func (BetPlaced) EventType() string     { return "casino.bet_placed" }
func (BetsCancelled) EventType() string { return "casino.bets_cancelled" }
func (Spun) EventType() string          { return "casino.spun" }
func (Dealt) EventType() string         { return "casino.dealt" }
func (Played) EventType() string        { return "casino.played" }
func (HandSettled) EventType() string   { return "casino.hand_settled" }
func (Showdown) EventType() string      { return "casino.showdown" }
func (Voided) EventType() string        { return "casino.voided" }

func (e LimitsSet) Describe() string { return fmt.Sprintf("Set %s: %s.", e.Game, e.Limits) }
func (e Opened) Describe() string    { return fmt.Sprintf("Opened round %d, of %s.", e.Round, e.Game) }

func (e BetPlaced) Describe() string {
	return fmt.Sprintf("Round %d: %s bet %s on %s.", e.Round, e.Member, feature.Credits(e.Stake), cmp.Or(e.On, "a hand"))
}

func (e BetsCancelled) Describe() string {
	return fmt.Sprintf("Round %d: %s took their bets back.", e.Round, e.Member)
}

func (e Spun) Describe() string { return oneLine(e.lines()) }

// lines is what the players are told too, so that they and the operator read the same.
func (e Spun) lines() []feature.Text {
	lines := []feature.Text{feature.Textf("Roulette round %d: the ball lands on %s.", e.Round, wheelText(roulette.Pocket(e.Pocket).String()))}
	var members []bc.MemberNumber
	results := map[bc.MemberNumber][]feature.Text{}
	for _, b := range e.Bets {
		if results[b.Member] == nil {
			members = append(members, b.Member)
		}
		results[b.Member] = append(results[b.Member], feature.Textf("%d on %s %s", b.Stake, wheelText(b.On), gain(b.Stake, b.Payout)))
	}
	for _, n := range members {
		lines = append(lines, feature.Textf("%s: %s.", n, joined(results[n], "; ")))
	}
	return lines
}

func (e Dealt) Describe() string {
	parts := []string{fmt.Sprintf("Blackjack round %d: the dealer shows %s.", e.Round, e.Up)}
	for _, h := range e.Hands {
		parts = append(parts, fmt.Sprintf("%s has %s.", h.Member, h.Cards))
	}
	return strings.Join(parts, " ")
}

func (e Played) Describe() string {
	text := fmt.Sprintf("Round %d: %s, hand %d: %s on %d", e.Round, e.Member, e.Hand, e.Move, e.Points)
	if e.Drew != "" {
		text += ", drawing " + e.Drew
	}
	if e.Forced != "" {
		text += ". The bot chose that, as " + e.Forced.text().String()
	}
	return text + "."
}

func (e HandSettled) Describe() string { return fmt.Sprintf("Round %d: %s", e.Round, e.Hand.line()) }

func (h HandResult) line() feature.Text {
	return feature.Textf("%s: %s, %s: a stake of %d %s.", h.Member, h.Cards, score(h.Points, h.Outcome == "blackjack"), h.Stake, gain(h.Stake, h.Payout))
}

func (e Showdown) Describe() string { return oneLine(e.lines()) }

func (e Showdown) lines() []feature.Text {
	lines := []feature.Text{feature.Textf("Blackjack round %d: the dealer has %s, %s.", e.Round, e.Dealer,
		score(e.Points, e.Points == 21 && len(strings.Fields(e.Dealer)) == 2))}
	for _, h := range e.Hands {
		lines = append(lines, h.line())
	}
	return lines
}

func (e Voided) Describe() string { return e.text().String() }

func (e Voided) text() feature.Text {
	text := feature.Textf("Round %d is void, as %s.", e.Round, e.Reason.text())
	for _, h := range e.Settled {
		text = text.Add(" %s", h.line())
	}
	if len(e.Settled) > 0 {
		text = text.Add(" Every other stake is refunded.")
	} else {
		text = text.Add(" Every stake is refunded.")
	}
	if e.Drawn != "" {
		text = text.Add(" Drawn and not yet shown: %s.", e.Drawn)
	}
	return text
}

func oneLine(lines []feature.Text) string {
	return strings.ReplaceAll(feature.Lines(lines...).String(), "\n", " ")
}

func score(points int, natural bool) feature.Text {
	if natural {
		return feature.Textf("blackjack")
	} else if points > 21 {
		return feature.Textf("bust with %d", points)
	}
	return feature.Textf("making %d", points)
}

func gain(stake, payout int64) feature.Text {
	switch payout {
	case 0:
		return feature.Textf("is lost")
	case stake:
		return feature.Textf("comes back")
	}
	return feature.Textf("wins %d", payout-stake)
}

// state holds what outlasts an instance. No round does, since its stakes don't:
// of an open one it keeps only what voiding it takes.
type state struct {
	Rounds int         `json:"rounds,omitempty"`
	Open   []openRound `json:"open,omitempty"`
	Owed   owed.Book   `json:"owed,omitzero"`
}

type openRound struct {
	Opened
	Players []bc.MemberNumber `json:"players,omitempty"`
	Hole    *events.Sealed    `json:"hole,omitempty"`
	Settled []HandResult      `json:"settled,omitempty"`
}

func (s *state) Evolve(d events.Data) {
	s.Owed.Evolve(d)
	switch d := d.(type) {
	case Opened:
		s.Rounds, s.Open = d.Round, append(s.Open, openRound{Opened: d})
	case BetPlaced:
		if r := s.round(d.Round); !slices.Contains(r.Players, d.Member) {
			r.Players = append(r.Players, d.Member)
		}
	case BetsCancelled:
		r := s.round(d.Round)
		r.Players = slices.DeleteFunc(r.Players, func(n bc.MemberNumber) bool { return n == d.Member })
	case Dealt:
		s.round(d.Round).Hole = &d.Hole
	case HandSettled:
		r := s.round(d.Round)
		r.Settled = append(r.Settled, d.Hand)
	case Spun:
		s.close(d.Round)
	case Showdown:
		s.close(d.Round)
	case Voided:
		s.close(d.Round)
	}
}

// round returns an open round, or a blank that belongs to nothing.
func (s *state) round(number int) *openRound {
	if i := slices.IndexFunc(s.Open, func(r openRound) bool { return r.Round == number }); i >= 0 {
		return &s.Open[i]
	}
	return &openRound{}
}

func (s *state) close(number int) {
	s.Open = slices.DeleteFunc(s.Open, func(r openRound) bool { return r.Round == number })
}
