package whisperer

import (
	"fmt"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/features/internal/owed"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/lists"
)

// The help text states these numbers too.
const (
	// A message is free: any price would show in its author's balance.
	guessPrice = 2
	// minSuspects leaves each of them three others to choose from.
	minSuspects = 4
	// maxGuesses keeps a round's settlement within one operation of the wallet.
	maxGuesses = 100
	guessTime  = 2 * time.Minute
	// A message waits for some seconds, so that it doesn't follow its author's typing.
	minDelay, maxDelay = 10, 30
)

// A game is the durable state, and the rules that decide from it. Until a round
// is settled, no rule may treat its author unlike the other suspects.
type game struct {
	// Players and Barred are sorted, so that their order says nothing.
	Players []bc.MemberNumber `json:"players,omitempty"`
	Barred  []bc.MemberNumber `json:"barred,omitempty"`
	Rounds  int               `json:"rounds,omitempty"`
	Open    *round            `json:"open,omitempty"`
	Owed    owed.Book         `json:"owed,omitzero"`
}

type round struct {
	Number   int               `json:"number"`
	Author   bc.MemberNumber   `json:"author"`
	Suspects []bc.MemberNumber `json:"suspects"`
	Posted   bool              `json:"posted,omitempty"`
	Guesses  []guessed         `json:"guesses,omitempty"`
}

func (g *game) Evolve(d events.Data) {
	g.Owed.Evolve(d)
	switch e := d.(type) {
	case joined:
		g.Players = with(g.Players, e.Member)
	case left:
		g.Players = lists.Without(g.Players, e.Member)
	case barred:
		g.Players, g.Barred = lists.Without(g.Players, e.Member), with(g.Barred, e.Member)
	case unbarred:
		g.Barred = lists.Without(g.Barred, e.Member)
	case submitted:
		g.Rounds, g.Open = e.Round, &round{Number: e.Round, Author: e.Member, Suspects: e.Suspects}
	case posted:
		if g.Open != nil {
			g.Open.Posted = true
		}
	case guessed:
		if g.Open != nil {
			g.Open.Guesses = append(g.Open.Guesses, e)
		}
	case ended:
		g.Open = nil
	}
}

func with(sorted []bc.MemberNumber, n bc.MemberNumber) []bc.MemberNumber {
	if i, found := slices.BinarySearch(sorted, n); !found {
		return slices.Insert(sorted, i, n)
	}
	return sorted
}

var (
	errBarred  = feature.Refuse("barred", "An admin has barred you from the whisperer.")
	errNoRound = feature.Refuse("no_round", "There is no message to guess at just now.")
)

func (g *game) mayPlay(n bc.MemberNumber) error {
	if slices.Contains(g.Barred, n) {
		return errBarred
	} else if !slices.Contains(g.Players, n) {
		return feature.Refuse("not_playing", "Say !whisperer join first.")
	}
	return nil
}

// submit opens a round, in which every player is a suspect.
func (g *game) submit(author bc.MemberNumber) (submitted, error) {
	err := g.mayPlay(author)
	switch {
	case err != nil:
	case len(g.Players) < minSuspects:
		err = feature.Refuse("too_few", "It would be too plain that you wrote it, so I dropped your message. "+
			"It takes %d players, and there are %d.", minSuspects, len(g.Players))
	case g.Open != nil: // last, so that nobody can poll for a waiting message at no risk
		err = feature.Refuse("busy", "A round is under way, so I dropped your message. Send it again afterwards.")
	}
	return submitted{Round: g.Rounds + 1, Member: author, Suspects: slices.Clone(g.Players)}, err
}

func drawDelay(random func(n int) int) int { return minDelay + random(maxDelay-minDelay+1) }

// guess takes the author's guess like any other: a refusal would give them away.
func (g *game) guess(n, target bc.MemberNumber) (guessed, error) {
	r, err := g.Open, g.mayPlay(n)
	switch {
	case err != nil:
	case r == nil || !r.Posted:
		err = errNoRound
	case r.hasGuessed(n):
		err = feature.Refuse("already_guessed", "You have had your guess for this round.")
	case target == n:
		err = feature.Refuse("bad_target", "Nobody can guess themselves.")
	case !slices.Contains(r.Suspects, target):
		err = feature.Refuse("bad_target", "%s is not a suspect. It was one of %s.", target, r.Suspects)
	case len(r.Guesses) >= maxGuesses:
		err = feature.Refuse("full", "A round takes no more than %d guesses.", maxGuesses)
	}
	if err != nil {
		return guessed{}, err
	}
	return guessed{Round: r.Number, Member: n, Target: target}, nil
}

func (r *round) hasGuessed(n bc.MemberNumber) bool {
	return slices.ContainsFunc(r.Guesses, func(g guessed) bool { return g.Member == n })
}

// complete waits for the author too. Ending without them would name the one who had not guessed.
func (r *round) complete(players []bc.MemberNumber) bool {
	return !slices.ContainsFunc(players, func(n bc.MemberNumber) bool { return !r.hasGuessed(n) })
}

// audience returns those who must hear how the round ends.
func (r *round) audience() []bc.MemberNumber {
	all := slices.Clone(r.Suspects)
	for _, g := range r.Guesses {
		all = append(all, g.Member)
	}
	return all
}

func (r *round) pot() int64 { return guessPrice * int64(len(r.Guesses)) }

func (r *round) end(reason string) ended {
	return ended{Round: r.Number, Member: r.Author, Reason: reason, Pot: r.pot()}
}

// settle splits the pot among the right guesses. The house keeps what doesn't
// divide, and all of it if there are none.
func (r *round) settle() (feature.Operation, ended) {
	e := r.end(unguessed)
	for _, g := range r.Guesses {
		if g.Target == r.Author {
			e.Winners = append(e.Winners, g.Member)
		}
	}
	if len(e.Winners) > 0 {
		e.Reason, e.Share = unmasked, e.Pot/int64(len(e.Winners))
	}
	var moves []feature.Move
	for _, g := range r.Guesses {
		var payout int64
		if g.Target == r.Author {
			payout = e.Share
		}
		moves = append(moves, feature.Settle(guessStake(g.Member), payout))
	}
	return feature.Operation{Moves: moves, Memo: memo(r.Number), Events: []events.Data{e}}, e
}

func (r *round) refund(reason string) feature.Operation {
	var moves []feature.Move
	for _, g := range r.Guesses {
		moves = append(moves, feature.Refund(guessStake(g.Member)))
	}
	return feature.Operation{Moves: moves, Memo: memo(r.Number), Events: []events.Data{r.end(reason)}}
}

func guessStake(n bc.MemberNumber) string { return fmt.Sprintf("guess-%d", n) }

func memo(round int) string { return fmt.Sprintf("whisperer round %d", round) }
