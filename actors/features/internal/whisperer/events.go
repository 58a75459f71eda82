package whisperer

import (
	"fmt"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/features/internal/owed"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/phrase"
)

var eventTypes = append(owed.EventTypes(), joined{}, left{}, barred{}, unbarred{}, submitted{}, posted{}, guessed{}, ended{})

// Why a round ends. The first two settle its stakes, and the others refund them.
const (
	unmasked     = "unmasked"
	unguessed    = "unguessed"
	byAdmin      = "ended_by_admin"
	notPosted    = "not_posted"
	disconnected = "disconnected"
	stopped      = "stopped"
	restarted    = "restarted"
	logDown      = "log_down"
)

// joined opts a member in.
type joined struct {
	Member bc.MemberNumber `json:"member"`
}

// left opts a member out.
type left struct {
	Member bc.MemberNumber `json:"member"`
}

// barred keeps a member out of the game.
type barred struct {
	Member bc.MemberNumber `json:"member"`
}

// unbarred lets a barred member back.
type unbarred struct {
	Member bc.MemberNumber `json:"member"`
}

// submitted records that a message was given, which opens a round. Member is the author.
type submitted struct {
	Round    int               `json:"round"`
	Member   bc.MemberNumber   `json:"member"`
	Suspects []bc.MemberNumber `json:"suspects"`
}

// posted records that the message was posted, which opens the guessing. Delay is the seconds that were
// drawn to wait for it.
type posted struct {
	Round int `json:"round"`
	Delay int `json:"delay"`
}

// guessed records a player's guess, with its stake.
type guessed struct {
	Round  int             `json:"round"`
	Member bc.MemberNumber `json:"member"`
	Target bc.MemberNumber `json:"target"`
}

// ended closes a round. Member is the author, and each of the Winners gets Share.
type ended struct {
	Round   int               `json:"round"`
	Member  bc.MemberNumber   `json:"member"`
	Reason  string            `json:"reason"`
	Pot     int64             `json:"pot"`
	Winners []bc.MemberNumber `json:"winners,omitempty"`
	Share   int64             `json:"share,omitempty"`
}

func (joined) EventType() string    { return "whisperer.joined" }
func (left) EventType() string      { return "whisperer.left" }
func (barred) EventType() string    { return "whisperer.barred" }
func (unbarred) EventType() string  { return "whisperer.unbarred" }
func (submitted) EventType() string { return "whisperer.submitted" }
func (posted) EventType() string    { return "whisperer.posted" }
func (guessed) EventType() string   { return "whisperer.guessed" }
func (ended) EventType() string     { return "whisperer.ended" }

func (e joined) Describe() string { return fmt.Sprintf("%s opted in to the whisperer.", e.Member) }
func (e left) Describe() string   { return fmt.Sprintf("%s left the whisperer.", e.Member) }
func (e barred) Describe() string { return fmt.Sprintf("Barred %s from the whisperer.", e.Member) }

func (e unbarred) Describe() string {
	return fmt.Sprintf("Let %s play the whisperer again.", e.Member)
}

func (e submitted) Describe() string {
	return feature.Textf("%s wrote the message of round %d. The suspects are %s.", e.Member, e.Round, e.Suspects).String()
}

func (e posted) Describe() string {
	return fmt.Sprintf("Posted the message of round %d, after a drawn wait of %d s.", e.Round, e.Delay)
}

func (e guessed) Describe() string {
	return fmt.Sprintf("%s guessed that %s wrote the message of round %d.", e.Member, e.Target, e.Round)
}

func (e ended) Describe() string {
	text := feature.Textf("Round %d, by %s, ended with a pot of %d: %s.", e.Round, e.Member, e.Pot, phrase.Words(e.Reason))
	if len(e.Winners) > 0 {
		text = text.Add(" %s got %s each.", e.Winners, feature.Credits(e.Share))
	}
	return text.String()
}
