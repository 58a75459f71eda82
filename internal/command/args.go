// Package command is what is left of the old parsers, until their last user has moved.
package command

import (
	"errors"
	"regexp"
	"strconv"
	"strings"

	"github.com/veratown-bot/veratown/internal/typing"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
)

// Member reads "@1234". Names are not accepted: they are neither unique nor trusted.
func Member(arg string) (bc.MemberNumber, error) {
	digits := strings.TrimPrefix(strings.TrimPrefix(arg, "@"), "#")
	n, err := strconv.ParseUint(digits, 10, 31)
	if err != nil || n == 0 {
		return 0, feature.Mistakef("%s is not a member number, such as @1234.", typing.Quote(arg))
	}
	return bc.MemberNumber(n), nil
}

// NoMore returns a mistake unless args is empty.
func NoMore(args []string) error {
	if len(args) > 0 {
		return feature.Mistakef("I did not expect %s.", typing.Quote(strings.Join(args, " ")))
	}
	return nil
}

// Page returns the page of lines that args asks for, the first by default,
// under a title. It keeps a long list from filling the send queue.
func Page(title string, lines []string, size int, args []string) (string, error) {
	page, pages := 1, max(1, (len(lines)+size-1)/size)
	if len(args) > 0 {
		var err error
		if page, err = strconv.Atoi(args[0]); err != nil || page < 1 || page > pages {
			return "", feature.Mistakef("%s is not a page from 1 to %d.", typing.Quote(args[0]), pages)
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

// ReplyPage answers call with a [Page], or returns why args names none.
func ReplyPage(call feature.Call, title string, lines []string, size int, args []string) error {
	text, err := Page(title, lines, size, args)
	if err == nil {
		call.Reply(text)
	}
	return err
}

// ReplyList is [ReplyPage], but answers with none if there are no lines.
func ReplyList(call feature.Call, title string, lines []string, size int, args []string, none string) error {
	if len(lines) == 0 {
		call.Reply(none)
		return nil
	}
	return ReplyPage(call, title, lines, size, args)
}

var groupedDigits = regexp.MustCompile(`^\d{1,3}([,_]\d{3})+$`)

// Amount reads a whole number of credits above 0, such as "25" or "1,000".
func Amount(arg string) (int64, error) {
	digits := arg
	if groupedDigits.MatchString(arg) {
		digits = strings.NewReplacer(",", "", "_", "").Replace(arg)
	}
	n, err := strconv.ParseUint(digits, 10, 53)
	if errors.Is(err, strconv.ErrRange) {
		return 0, feature.Refuse(feature.Overflow, "%s is more credits than a town can hold.", typing.Quote(arg))
	} else if err != nil || n == 0 {
		return 0, feature.Mistakef("%s is not a whole number above 0.", typing.Quote(arg))
	}
	return int64(n), nil
}

// Credits returns "1 credit" or "n credits".
func Credits(n int64) string {
	if n == 1 {
		return "1 credit"
	}
	return strconv.FormatInt(n, 10) + " credits"
}

// Target reads the member that args begin with.
func Target(args []string) (bc.MemberNumber, error) {
	if len(args) == 0 {
		return 0, feature.Mistakef("The member is missing.")
	}
	return Member(args[0])
}

// OnlyTarget reads args as a member and nothing else.
func OnlyTarget(args []string) (bc.MemberNumber, error) {
	n, err := Target(args)
	if err != nil {
		return 0, err
	}
	return n, NoMore(args[1:])
}
