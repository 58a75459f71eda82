package hotseat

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
	minPlayers   = 2
	maxQuestions = 3
	askTime      = 2 * time.Minute
	answerTime   = 2 * time.Minute
	// maxIdle turns in a row without a question close a game that nobody plays.
	maxIdle = 3

	reward      = 5
	paidAnswers = 4
	day         = 24 * time.Hour
)

// A game is the durable state, and the rules that decide from it.
type game struct {
	Players []bc.MemberNumber `json:"players,omitempty"`
	// Sat has those who have had the seat in this circuit, in order. Leaving
	// doesn't clear it, so that joining again buys no second turn.
	Sat   []bc.MemberNumber `json:"sat,omitempty"`
	Turns int               `json:"turns,omitempty"`
	Idle  int               `json:"idle,omitempty"`

	// Seat is 0 between turns. Of the turn's Askers, the first Done have had their
	// answer or a pass.
	Seat   bc.MemberNumber   `json:"seat,omitempty"`
	Askers []bc.MemberNumber `json:"askers,omitempty"`
	Done   int               `json:"done,omitempty"`

	Owed owed.Book `json:"owed,omitzero"`
}

func (g *game) Evolve(d events.Data) {
	g.Owed.Evolve(d)
	switch e := d.(type) {
	case joined:
		g.Players = append(g.Players, e.Member)
	case left:
		g.Players = lists.Without(g.Players, e.Member)
	case seated:
		if e.Circuit {
			g.Sat = nil
		}
		g.Turns, g.Seat, g.Sat = e.Turn, e.Member, append(g.Sat, e.Member)
	case asked:
		g.Askers, g.Idle = append(g.Askers, e.Member), 0
	case answered, passed:
		g.Done++
	case turnEnded:
		if e.Reason == noQuestion && len(g.Askers) == 0 {
			g.Idle++
		}
		g.Seat, g.Askers, g.Done = 0, nil, 0
	case closed:
		*g = game{Turns: g.Turns, Owed: g.Owed}
	}
}

func (g *game) plays(n bc.MemberNumber) bool { return slices.Contains(g.Players, n) }

// draw picks the next for the seat, of at least minPlayers. Nobody sits twice in
// a circuit, or twice in a row.
func (g *game) draw(random func(n int) int) seated {
	e := seated{Turn: g.Turns + 1, Among: lists.Without(g.Players, g.Sat...), Circuit: len(g.Sat) == 0}
	if len(e.Among) == 0 {
		e.Among, e.Circuit = lists.Without(g.Players, g.Sat[len(g.Sat)-1]), true
	}
	e.Member = e.Among[random(len(e.Among))]
	return e
}

// waiting reports whether a question is before the one in the seat.
func (g *game) waiting() bool { return g.Done < len(g.Askers) }

// spent reports whether the turn has had every question that it can get.
func (g *game) spent() bool {
	return !g.waiting() && (g.Done >= maxQuestions || len(lists.Without(lists.Without(g.Players, g.Seat), g.Askers...)) == 0)
}

var errNotPlaying = feature.Refuse("not_playing", "You are not in the game. Type /bot hotseat join.")

func (g *game) ask(n bc.MemberNumber) (asked, error) {
	var err error
	switch {
	case !g.plays(n):
		err = errNotPlaying
	case g.Seat == 0:
		err = feature.Refuse("no_turn", "Nobody is in the seat. It takes %d players.", minPlayers)
	case n == g.Seat:
		err = feature.Refuse("in_the_seat", "You are in the seat, so the others ask you.")
	case slices.Contains(g.Askers, n):
		err = feature.Refuse("already_asked", "You have had your question for this turn.")
	case len(g.Askers) >= maxQuestions:
		err = feature.Refuse("full", "%s has the %d questions of this turn already.", g.Seat, maxQuestions)
	}
	return asked{Member: n, Target: g.Seat}, err
}

// asker returns who asked the question that is n's to answer or pass.
func (g *game) asker(n bc.MemberNumber) (bc.MemberNumber, error) {
	if n != g.Seat {
		return 0, feature.Refuse("not_in_the_seat", "You are not in the seat.")
	} else if !g.waiting() {
		return 0, feature.Refuse("no_question", "No question is waiting for you.")
	}
	return g.Askers[g.Done], nil
}

// payment pays an answer as a member's nth of the day. The wallet takes each such
// ID once, which makes the cap hold across rooms and restarts.
func payment(e answered, nth int, now time.Time) feature.Operation {
	e.Reward = reward
	return feature.Operation{
		ID:     feature.OperationID(now.UTC().Truncate(day), fmt.Sprintf("hotseat-%d-%d", e.Member, nth)),
		Moves:  []feature.Move{feature.Grant(e.Member, reward, 0)},
		Memo:   "hot seat answer",
		Events: []events.Data{e},
	}
}
