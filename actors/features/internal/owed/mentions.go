package owed

import (
	"fmt"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
)

// words returns what to tell. An older message is turned back into a Text, which stays English.
func (e Message) words() (text feature.Text) {
	if !e.Words.IsZero() {
		return e.Words
	}
	from := 0
	for _, at := range e.Mentions {
		if at < from || at > len(e.Text) {
			break
		}
		var n bc.MemberNumber
		if _, err := fmt.Sscanf(e.Text[at:], "#%d", &n); err == nil {
			text, from = text.Add("%s%s", e.Text[from:at], n), at+len(n.String())
		}
	}
	return text.Add("%s", e.Text[from:])
}
