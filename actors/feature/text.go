package feature

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/typing"
)

// A Text is a format and its arguments, which are put together only when a reader
// is known. The zero Text says nothing.
type Text struct {
	format string
	args   []any
}

// Textf returns a Text, with the verbs of package fmt. These arguments are shown with
// members' names: a member, a list of members, a [Caller], a [Refusal] and another Text.
// A user's words belong among the arguments, never in the format.
func Textf(format string, args ...any) Text { return Text{format, args} }

// Lines returns the texts that say anything, each on a line of its own.
func Lines(lines ...Text) Text {
	var all Text
	for _, line := range lines {
		if all.format == "" {
			all = line
		} else if line.format != "" {
			all = all.Add("\n%s", line)
		}
	}
	return all
}

// Add returns t followed by more.
func (t Text) Add(format string, args ...any) Text {
	return Text{t.format + format, slices.Concat(t.args, args)}
}

// Text makes a Text the [Result] of a command that has nothing else to return.
func (t Text) Text() Text { return t }

// String returns the text with members as bare numbers. That is the form for the log.
func (t Text) String() string { return t.Render(bc.MemberNumber.String) }

// Render returns the text with each member as name gives them.
func (t Text) Render(name func(bc.MemberNumber) string) string {
	args := slices.Clone(t.args)
	for i, arg := range args {
		switch arg := arg.(type) {
		case bc.MemberNumber:
			args[i] = named{arg, name(arg)}
		case []bc.MemberNumber:
			names := make([]string, len(arg))
			for i, n := range arg {
				names[i] = name(n)
			}
			args[i] = strings.Join(names, ", ")
		case Caller:
			args[i] = "The operator"
			if arg.Member != 0 {
				args[i] = name(arg.Member)
			} else if key := arg.Rule(); key != "" {
				args[i] = "Rule " + key
			} else if key := arg.Game(); key != "" {
				args[i] = "Game " + key
			}
		case Text:
			args[i] = arg.Render(name)
		case *Refusal:
			if arg.words.format != "" {
				args[i] = arg.words.Render(name)
			}
		}
	}
	return fmt.Sprintf(t.format, args...)
}

// named prints as a member's name, or with %d as their number.
type named struct {
	number bc.MemberNumber
	name   string
}

func (n named) Format(f fmt.State, verb rune) {
	if verb == 'd' {
		fmt.Fprint(f, int64(n.number))
	} else {
		fmt.Fprint(f, n.name)
	}
}

// Quote returns a user's text for a reply: in quotes, on one line, and short.
func Quote(text string) string { return typing.Quote(text) }

// Plain returns a user's text on one line, with single spaces, and without the
// characters that steer a terminal or turn the text around.
func Plain(text string) string { return typing.Plain(text) }

// Credits is an amount that prints as "1 credit" or "5 credits".
type Credits int64

func (c Credits) String() string {
	if c == 1 {
		return "1 credit"
	}
	return fmt.Sprintf("%d credits", int64(c))
}

// When says when t was, for a reader in any time zone.
func When(t, now time.Time) string { return typing.When(t, now) }

// Page is the arguments of a command that lists something.
type Page struct {
	Page int `arg:"page,optional" min:"1"`
}

// Of returns this page of lines under a title, or none if there are no lines. Pages
// keep a long list from filling the send queue.
func (p Page) Of(title string, lines []Text, size int, none string) (Text, error) {
	page, pages := max(p.Page, 1), (len(lines)+size-1)/size
	switch {
	case len(lines) == 0:
		return Textf("%s", none), nil
	case page > pages:
		return Text{}, Mistakef(`"%d" is not a page from 1 to %d.`, page, pages)
	case pages > 1:
		title += fmt.Sprintf(", page %d of %d", page, pages)
	}
	return Textf("%s:\n%s", title, Lines(lines[(page-1)*size:min(page*size, len(lines))]...)), nil
}

// BareName returns a member's name without their number, or the number if no name is known.
// Render is [Context.Render].
func BareName(render func(Text) string, n bc.MemberNumber) string {
	return strings.TrimSuffix(render(Textf("%s", n)), " "+n.String())
}

// TellAdmins is [Context.Tell] for each admin who is in the room.
func TellAdmins(ctx Context, format string, args ...any) {
	if room := ctx.Room(); room != nil {
		for _, m := range room.Members {
			if room.IsAdmin(m.Number) && !ctx.Ours(m.Number) {
				ctx.Tell(m.Number, format, args...)
			}
		}
	}
}
