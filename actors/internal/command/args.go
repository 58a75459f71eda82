package command

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
)

// Member reads "@1234". Names are not accepted: they are neither unique nor trusted.
func Member(arg string) (bc.MemberNumber, error) {
	digits := strings.TrimPrefix(strings.TrimPrefix(arg, "@"), "#")
	n, err := strconv.ParseUint(digits, 10, 31)
	if err != nil || n == 0 {
		return 0, feature.Mistakef("%s is not a member number, such as @1234.", Quote(arg))
	}
	return bc.MemberNumber(n), nil
}

// Option splits "name:value", and lower-cases the name. An argument without a
// colon is all name.
func Option(arg string) (name, value string) {
	name, value, _ = strings.Cut(arg, ":")
	return strings.ToLower(name), value
}

// NoMore returns a mistake unless args is empty.
func NoMore(args []string) error {
	if len(args) > 0 {
		return feature.Mistakef("I did not expect %s.", Quote(strings.Join(args, " ")))
	}
	return nil
}

// Plain returns a user's text on one line, with single spaces, and without the
// characters that steer a terminal or turn the text around.
func Plain(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool {
		return isSpace(r) || unicode.In(r, unicode.Cc, unicode.Bidi_Control)
	}), " ")
}

// Quote returns a user's text for a reply: in quotes, on one line, and short.
func Quote(text string) string {
	const most = 60
	runes := []rune(Plain(text))
	if len(runes) > most {
		runes = append(runes[:most], '…')
	}
	return `"` + string(runes) + `"`
}

// Page returns the page of lines that args asks for, the first by default,
// under a title. It keeps a long list from filling the send queue.
func Page(title string, lines []string, size int, args []string) (string, error) {
	page, pages := 1, max(1, (len(lines)+size-1)/size)
	if len(args) > 0 {
		var err error
		if page, err = strconv.Atoi(args[0]); err != nil || page < 1 || page > pages {
			return "", feature.Mistakef("%s is not a page from 1 to %d.", Quote(args[0]), pages)
		}
		if err := NoMore(args[1:]); err != nil {
			return "", err
		}
	}
	if pages > 1 {
		title += ", page " + strconv.Itoa(page) + " of " + strconv.Itoa(pages)
	}
	return title + ":\n" + strings.Join(lines[(page-1)*size:min(page*size, len(lines))], "\n"), nil
}
