package hotseat

import (
	"fmt"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/features/internal/owed"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/phrase"
)

var eventTypes = append(owed.EventTypes(), joined{}, left{}, seated{}, asked{}, answered{}, passed{}, turnEnded{}, closed{})

// Why a player leaves, a turn ends, or the game closes.
const (
	finished     = "finished"
	noQuestion   = "no_question"
	timedOut     = "timed_out"
	optedOut     = "opted_out"
	leftRoom     = "left_room"
	tooFew       = "too_few"
	byAdmin      = "ended_by_admin"
	disconnected = "disconnected"
	stopped      = "stopped"
	restarted    = "restarted"
)

// joined opts a member in.
type joined struct {
	Member bc.MemberNumber `json:"member"`
}

// left opts a member out.
type left struct {
	Member bc.MemberNumber `json:"member"`
	Reason string          `json:"reason"`
}

// seated begins a turn. Member was drawn from Among. Circuit is set on the first
// of the turns in which each player sits once.
type seated struct {
	Turn    int               `json:"turn"`
	Member  bc.MemberNumber   `json:"member"`
	Among   []bc.MemberNumber `json:"among"`
	Circuit bool              `json:"circuit,omitempty"`
}

// asked records a question from Member to Target, who is in the seat.
type asked struct {
	Member bc.MemberNumber `json:"member"`
	Target bc.MemberNumber `json:"target"`
}

// answered records Member's answer to Target's question.
type answered struct {
	Member bc.MemberNumber `json:"member"`
	Target bc.MemberNumber `json:"target"`
	Reward int64           `json:"reward"`
}

// passed records that the one in the seat skipped a question.
type passed struct {
	Member bc.MemberNumber `json:"member"`
	Target bc.MemberNumber `json:"target"`
}

// turnEnded empties the seat.
type turnEnded struct {
	Member bc.MemberNumber `json:"member"`
	Reason string          `json:"reason"`
}

// closed ends the turn, if there is one, and opts every player out.
type closed struct {
	Reason string `json:"reason"`
}

func (joined) EventType() string    { return "hotseat.joined" }
func (left) EventType() string      { return "hotseat.left" }
func (seated) EventType() string    { return "hotseat.seated" }
func (asked) EventType() string     { return "hotseat.asked" }
func (answered) EventType() string  { return "hotseat.answered" }
func (passed) EventType() string    { return "hotseat.passed" }
func (turnEnded) EventType() string { return "hotseat.turn_ended" }
func (closed) EventType() string    { return "hotseat.closed" }

func (e joined) Describe() string { return fmt.Sprintf("%s opted in to the hot seat.", e.Member) }

func (e left) Describe() string {
	return fmt.Sprintf("%s is out of the hot seat game: %s.", e.Member, phrase.Words(e.Reason))
}

func (e seated) Describe() string {
	return feature.Textf("Drew %s for turn %d of the hot seat, from %s.", e.Member, e.Turn, e.Among).String()
}

func (e asked) Describe() string { return fmt.Sprintf("%s asked %s a question.", e.Member, e.Target) }

func (e answered) Describe() string {
	return fmt.Sprintf("%s answered the question of %s, for %s.", e.Member, e.Target, feature.Credits(e.Reward))
}

func (e passed) Describe() string {
	return fmt.Sprintf("%s passed on the question of %s.", e.Member, e.Target)
}

func (e turnEnded) Describe() string {
	return fmt.Sprintf("The turn of %s ended: %s.", e.Member, phrase.Words(e.Reason))
}

func (e closed) Describe() string { return "The hot seat game closed: " + phrase.Words(e.Reason) + "." }
