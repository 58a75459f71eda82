package owed

import (
	"fmt"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
)

// mentions returns the offsets of the members in text.String(). They are where that
// differs from the same text with "@" in place of each member's "#".
func mentions(text feature.Text) (offsets []int) {
	plain := text.String()
	marked := text.For(feature.Reader{Name: func(n bc.MemberNumber) string { return fmt.Sprintf("@%d", n) }})
	for i := range len(plain) {
		if plain[i] != marked[i] {
			offsets = append(offsets, i)
		}
	}
	return offsets
}

// words turns the message back into the Text that it was made from.
func (e Message) words() (text feature.Text) {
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
