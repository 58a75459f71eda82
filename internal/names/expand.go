package names

import (
	"regexp"
	"strconv"

	"github.com/veratown-bot/veratown/bc"
)

// mention matches a member's number, or else a whole quotation, so that the numbers in one are passed over.
var mention = regexp.MustCompile(`"(?:[^"\\]|\\.)*"?|\B#[1-9]\d*\b`)

// Expand puts names before the members' numbers in the description of an event. What is in
// double quotes is a user's text, and stays as it is.
func (b *Book) Expand(description string) string {
	return mention.ReplaceAllStringFunc(description, func(match string) string {
		n, err := strconv.ParseInt(match[1:], 10, 32)
		if err != nil || match[0] != '#' {
			return match
		}
		return b.Label(bc.MemberNumber(n))
	})
}
