package moves

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/veratown-bot/veratown/bc"
)

// NoticeKept keeps a notice about a move, in case of a restart. Members are told it at the next start,
// unless it is closed by then. It goes in the stream of the room's movement feature, which does the
// telling.
type NoticeKept struct {
	// Ref names the route or the gather. A notice replaces an earlier one with its Ref.
	Ref string            `json:"ref"`
	To  []bc.MemberNumber `json:"to"`
	// Text is in the bot's own words, in English. Words is the same, to be put into each reader's language.
	Text  string          `json:"text"`
	Words json.RawMessage `json:"words,omitempty"`
}

// A Text is a feature.Text. That package imports this one.
type Text interface {
	fmt.Stringer
	json.Marshaler
}

// Notice returns the event that keeps text for members.
func Notice(ref string, to []bc.MemberNumber, text Text) NoticeKept {
	words, _ := text.MarshalJSON() // it holds only strings and numbers
	return NoticeKept{Ref: ref, To: to, Text: text.String(), Words: words}
}

// NoticeClosed records that members no longer need a notice.
type NoticeClosed struct {
	Ref string            `json:"ref"`
	To  []bc.MemberNumber `json:"to"`
}

func (NoticeKept) EventType() string   { return "move.notice_kept" }
func (NoticeClosed) EventType() string { return "move.notice_closed" }

func (e NoticeKept) Describe() string {
	return fmt.Sprintf("Kept a notice for %s, to outlast a restart.", list(e.To))
}

func (e NoticeClosed) Describe() string {
	return fmt.Sprintf("Closed the notice for %s.", list(e.To))
}

func list(members []bc.MemberNumber) string {
	numbers := make([]string, len(members))
	for i, n := range members {
		numbers[i] = n.String()
	}
	return strings.Join(numbers, ", ")
}
